//! `keyboard dismiss`. The system may have no call for it, so this tries what a person would,
//! harmless things only: Return would submit, and Escape or a pull downwards could close a sheet.

use super::shared::prelude::*;
use crate::common::text::is_among;
use crate::screen::Node;

pub const SPEC: Spec = Spec {
    about: "Put the keyboard away without submitting",
    details: "It never presses Return, and fails if the keyboard stays.",
    usage: "dismiss",
    examples: &["simfast keyboard dismiss"],
    mcp_usage: "keyboard dismiss",
    ..Spec::ACT
};

const HIDE_KEY: &str =
    "hide keyboard|dismiss keyboard|tastatur ausblenden|masquer le clavier|ocultar teclado";
const DONE: &str = "done|fertig|ok|terminé|listo|fine|完了|完成|완료";
const ATTEMPTS: [(Attempt, &str); 3] = [
    (Attempt::Button, "its button"),
    (Attempt::Scroll, "a scroll"),
    (Attempt::TapBeside, "a tap beside the field"),
];
const SHORT_SCROLL: f64 = 30.0;
/// How far a tap stays from anything that might take it.
const CLEARANCE: f64 = 6.0;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Keyboard;

#[derive(Clone, Copy)]
enum Attempt {
    Button,
    Scroll,
    TapBeside,
}

pub fn parse(operands: &Operands) -> Result<Keyboard> {
    match &*operands.phrase().to_lowercase() {
        "dismiss" | "hide" | "dismiss keyboard" => Ok(Keyboard),
        _ => bail!(
            Usage,
            "to put the keyboard away write `keyboard dismiss`; for an alert, `alert dismiss`"
        ),
    }
}

#[async_trait]
impl Verb for Keyboard {
    fn print(&self, line: &mut Line) {
        line.syntax("dismiss");
    }

    fn secret(&mut self) -> Secret<'_> {
        Secret::MaskKnown
    }

    fn only_moves_focus(&self) -> bool {
        true
    }

    async fn run(&self, driver: &mut Driver) -> Result<Effect> {
        let first = driver.observe(Look::Ready).await?;
        if !first.screen().keyboard {
            return Ok(effect!["no keyboard was up"]);
        }
        if driver.conventions().has_back_button {
            let after = driver.act([Input::Back], |now| !now.screen().keyboard).await?;
            return match (after.since(&first).title, after.screen().keyboard) {
                (true, _) => Err(page_changed()),
                (_, true) => {
                    bail!(NotVerified, "the back button was pressed, but the keyboard is still up")
                }
                (_, false) => Ok(effect!["put the keyboard away with the back button"]),
            };
        }
        let mut tried = vec![];
        for (attempt, name) in ATTEMPTS {
            let seen = driver.observe(Look::Ready).await?;
            let Some((input, way)) = plan(driver, &seen, attempt).await? else { continue };
            driver.send(input).await?;
            tried.push(name);
            let after = driver.observe(Look::Settled).await?;
            driver.note_no_effect_expected();
            if after.since(&first).title {
                return Err(page_changed());
            }
            if !after.screen().keyboard {
                return Ok(effect!["put the keyboard away with ", way]);
            }
        }
        let how = match &tried[..] {
            [] => "there is no harmless way to put it away".into(),
            ways => format!("it stays through {}", ways.join(" and ")),
        };
        bail!(
            NotVerified,
            [
                "the keyboard is still up: {how}. Tap a control of the app's that ends editing, or use ",
                step("key return"),
                ", which may submit"
            ]
        )
    }
}

fn page_changed() -> Failure {
    Code::NotVerified.with("the page changed while the keyboard was being put away")
}

/// The input for an attempt and the words for it, if the screen allows that attempt.
async fn plan(
    driver: &mut Driver,
    seen: &Observation,
    attempt: Attempt,
) -> Result<Option<(Input, Part)>> {
    Ok(match attempt {
        Attempt::Button => {
            let Some(Node { frame, label, .. }) = button(seen) else { return Ok(None) };
            let hit = driver.node_at(frame.center(), seen).await?.filter(|hit| hit.label == *label);
            hit.map(|hit| {
                (finger::tap_at(frame.center()), Part::Quoted(hit.label.unwrap_or_default()))
            })
        }
        Attempt::Scroll => {
            let viewport = seen.snapshot.main_viewport();
            let (from, to) =
                gesture::across(Some(&seen.snapshot), viewport, Direction::Up, SHORT_SCROLL);
            // Where nothing scrolls, a button takes a short drag for a tap.
            let is_safe = viewport.node.is_some() || is_empty_at(seen, from);
            is_safe.then(|| (Input::Drag { from, to }, "a short scroll".into()))
        }
        Attempt::TapBeside => {
            let Some(at) = blank_point(seen) else { return Ok(None) };
            let hit = driver.node_at(at, seen).await?;
            let is_safe = hit.is_none_or(|hit| !hit.kind.is_listed() && hit.kind != Kind::Dimming);
            is_safe.then(|| (finger::tap_at(at), "a tap beside the field".into()))
        }
    })
}

/// A tablet's own key, or Done in a toolbar on the keyboard. A key named Done is Return.
fn button(seen: &Observation) -> Option<&Node> {
    let (tree, keyboard) = (seen.tree(), seen.tree().keyboard?);
    let is_it = |&(index, node): &(usize, &Node)| {
        let is_on_keyboard = (node.frame.bottom() - keyboard.y).abs() <= node.frame.height * 1.5;
        is_among(HIDE_KEY, &node.label)
            || is_among(DONE, &node.label)
                && is_on_keyboard
                && tree.is_inside(index, |it| it == Kind::Toolbar)
    };
    tree.nodes.iter().enumerate().find(is_it).map(|(_, node)| node)
}

fn blank_point(seen: &Observation) -> Option<Point> {
    let area = seen.snapshot.main_viewport().area;
    let heights = (1..)
        .map(|step| area.bottom() - f64::from(step) * CLEARANCE * 2.0)
        .take_while(|y| *y > area.y);
    let mut points = [area.center().x.into(), area.right() - CLEARANCE]
        .into_iter()
        .flat_map(|x| heights.clone().map(move |y| Point::rounded(x, y)));
    points.find(|at| is_empty_at(seen, *at))
}

fn is_empty_at(seen: &Observation, at: Point) -> bool {
    let [left, top] = [at.x, at.y].map(|it| f64::from(it) - CLEARANCE);
    let around = Rect::new(left, top, CLEARANCE * 2.0, CLEARANCE * 2.0);
    !seen.tree().nodes.iter().any(|node| node.kind.is_listed() && node.frame.overlaps(around))
}
