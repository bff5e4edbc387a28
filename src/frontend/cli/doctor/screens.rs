//! The trials of `doctor --live` on how real screens are read: type names, momentum and layers.

use super::trial::{Trial, screen, value};
use crate::common::prelude::*;
use crate::platform::ios::parse_tree;
use crate::screen::{Screen, Snapshot};
use crate::supervisor::{Body, Work};

/// Short enough that the list of Settings does not reach its end.
const FLICK: i32 = 60;
/// Others have measured 0.3 s from a braked stroke to rest, and 2.8 s from a flick.
const LONGEST_BRAKING_MS: u128 = 1500;

pub async fn vocabulary(trial: &Trial<'_>) -> Result<Option<String>> {
    let tree: Value = serde_json::from_str(&raw(trial).await?)
        .context(Code::Unreadable, "the tree is no JSON")?;
    let outermost = &tree.get("elements").unwrap_or(&tree)[0];
    let [app, child] = [outermost, &outermost["children"][0]]
        .map(|node| clipped(node["type"].as_str().unwrap_or("nothing")));
    let name = screen(trial.see().await?)?.app;
    let types = format!("the outermost element is typed {app}, and its first child {child}");
    if name == "?" {
        bail!(NotVerified, "the app's name was not found; {types}");
    }
    Ok(Some(format!("the app is {}; {types}", clipped(&name))))
}

pub async fn momentum(trial: &Trial<'_>) -> Result<Option<String>> {
    let before = screen(trial.see().await?)?;
    let middle = before.bounds.center();
    let flick = format!("swipe {0},{1} {0},{2}", middle.x, middle.y, middle.y - FLICK);
    let flicked = trial.steps(&[&flick]).await?;
    let (coasted_ms, listed) = (flicked.timing.settle.as_millis(), screen(flicked)?);
    let Some(coasted) = travel(&before, &listed) else { return Ok(None) };
    trial.steps(&["wait 1000"]).await?;
    if travel(&listed, &screen(trial.see().await?)?).is_some() {
        bail!(NotVerified, "the list was listed while it was still coasting");
    }
    let braked = trial.steps(&["scroll down"]).await?;
    trial.steps(&["scroll up", "scroll up"]).await?;
    let Some(points) = value(&braked) else { return Ok(None) };
    let braked_ms = braked.timing.settle.as_millis();
    let figures = format!(
        "a flick of {FLICK} pt moved the list {coasted:.0} pt, at rest in {coasted_ms} ms; a braked stroke moved it {points} pt, at rest in {braked_ms} ms"
    );
    if braked_ms > LONGEST_BRAKING_MS && braked_ms > coasted_ms {
        bail!(NotVerified, "the stroke did not brake: {figures}");
    }
    Ok(Some(figures))
}

/// The search results and the keyboard lie over the page by now.
pub async fn layers(trial: &Trial<'_>) -> Result<Option<String>> {
    let by_tree = parse_tree(&raw(trial).await?, None)?.map(Snapshot::of);
    let Some(by_tree) = by_tree.filter(|it| it.screen.keyboard || it.question.is_some()) else {
        return Ok(None);
    };
    let listed = screen(trial.see().await?)?.elements;
    for (index, element) in listed.iter().enumerate() {
        let found = trial.steps(&[&format!("assert {index}")]).await;
        found.map_err(|failure| failure.prefixed(format!("{element} is listed, but")))?;
    }
    Ok(Some(format!(
        "with a search open, a point read found each of the {} listed; the tree alone gives {}, and {} out of reach",
        counted(listed.len(), "element"),
        by_tree.screen.elements.len(),
        by_tree.hidden.len()
    )))
}

async fn raw(trial: &Trial<'_>) -> Result<String> {
    match trial.ask(Work::Raw).await? {
        Body::Raw(json) => Ok(json),
        _ => bail!(Supervisor, "the supervisor gave the wrong kind of answer"),
    }
}

/// The furthest that an element has moved up, if any has.
fn travel(before: &Screen, after: &Screen) -> Option<f64> {
    let moved = |old| Some((old, after.elements.iter().find(|new| new.is(old))?));
    let moves =
        before.elements.iter().filter_map(moved).map(|(old, new)| old.frame.y - new.frame.y);
    moves.filter(|by| *by >= 1.0).reduce(f64::max)
}
