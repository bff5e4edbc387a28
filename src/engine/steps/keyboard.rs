//! `keyboard dismiss`. iOS has no call for it, so this tries what a person would, harmless things
//! only: Return would submit, and Escape or a pull downwards could close a sheet.

use super::stroke;
use crate::common::{Result, bail, folded};
use crate::device::Input;
use crate::engine::driver::{Driver, Look, Observation};
use crate::engine::effect::{Effect, KeyboardWay};
use crate::engine::finger::HOLD;
use crate::screen::{Direction, Kind, Node, Point, Rect};

const HIDE_KEY: &str =
    "hide keyboard|dismiss keyboard|tastatur ausblenden|masquer le clavier|ocultar teclado";
const DONE: &str = "done|fertig|ok|terminé|listo|fine|完了|完成|완료";
const SHORT_SCROLL: f64 = 30.0;
/// How far a tap stays from anything that might take it.
const CLEARANCE: f64 = 6.0;

#[derive(Clone, Copy)]
enum Attempt {
    Button,
    Scroll,
    TapBeside,
}

pub async fn dismiss(driver: &mut Driver) -> Result<Effect> {
    let first = driver.observe(Look::Ready).await?;
    if !first.screen().keyboard {
        return Ok(Effect::DismissedKeyboard(None));
    }
    let mut tried = vec![];
    for attempt in [Attempt::Button, Attempt::Scroll, Attempt::TapBeside] {
        let seen = driver.observe(Look::Ready).await?;
        let Some((input, way)) = plan(driver, &seen, attempt).await? else { continue };
        driver.send(input).await?;
        tried.push(match attempt {
            Attempt::Button => "its button",
            Attempt::Scroll => "a scroll",
            Attempt::TapBeside => "a tap beside the field",
        });
        let after = driver.observe(Look::Settled).await?;
        driver.excuse_silence();
        if after.since(&first).title {
            bail!(NotVerified, "the page changed while the keyboard was being put away");
        }
        if !after.screen().keyboard {
            return Ok(Effect::DismissedKeyboard(Some(way)));
        }
    }
    let how = match &tried[..] {
        [] => "there is no harmless way to put it away".into(),
        ways => format!("it stays through {}", ways.join(" and ")),
    };
    bail!(
        NotVerified,
        "the keyboard is still up: {how}. Tap a control of the app's that ends editing, or use `key return`, which may submit"
    )
}

async fn plan(
    driver: &mut Driver,
    seen: &Observation,
    attempt: Attempt,
) -> Result<Option<(Input, KeyboardWay)>> {
    let tap = |at| Input::Tap { at, hold: HOLD, count: 1, may_press: false };
    Ok(match attempt {
        Attempt::Button => match button(seen) {
            Some(button)
                if driver
                    .node_at(button.frame.center(), seen)
                    .await?
                    .is_some_and(|hit| hit.label == button.label) =>
            {
                Some((
                    tap(button.frame.center()),
                    KeyboardWay::Button(button.label.clone().unwrap_or_default()),
                ))
            }
            _ => None,
        },
        Attempt::Scroll => {
            let (from, to) = stroke::across(
                Some(&seen.snapshot),
                seen.snapshot.main_viewport(),
                Direction::Up,
                SHORT_SCROLL,
            );
            // Where nothing scrolls, a button takes a short drag for a tap.
            let is_safe = seen.snapshot.main_viewport().node.is_some() || is_blank(seen, from);
            is_safe.then_some((Input::Drag { from, to }, KeyboardWay::Scroll))
        }
        Attempt::TapBeside => match blank_point(seen) {
            Some(at)
                if driver
                    .node_at(at, seen)
                    .await?
                    .is_none_or(|hit| !hit.kind.is_listed() && hit.kind != Kind::Dimming) =>
            {
                Some((tap(at), KeyboardWay::TapBeside))
            }
            _ => None,
        },
    })
}

/// The iPad's own key, or Done in a toolbar on the keyboard. A key named Done is Return.
fn button(seen: &Observation) -> Option<&Node> {
    let (tree, keyboard) = (seen.tree(), seen.tree().keyboard?);
    let is_named = |node: &Node, names: &str| {
        node.label
            .as_deref()
            .map(folded)
            .is_some_and(|label| names.split('|').any(|it| it == label))
    };
    let is_it = |&(index, node): &(usize, &Node)| {
        let is_on_keyboard = (node.frame.bottom() - keyboard.y).abs() <= node.frame.height * 1.5;
        is_named(node, HIDE_KEY)
            || is_named(node, DONE)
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
    points.find(|at| is_blank(seen, *at))
}

fn is_blank(seen: &Observation, at: Point) -> bool {
    let around = Rect::new(
        f64::from(at.x) - CLEARANCE,
        f64::from(at.y) - CLEARANCE,
        CLEARANCE * 2.0,
        CLEARANCE * 2.0,
    );
    !seen.tree().nodes.iter().any(|node| node.kind.is_listed() && node.frame.overlaps(around))
}
