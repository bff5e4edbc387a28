//! How sliders and wheels follow a finger, and take a value that is set.

use super::model::{Finger, Phone};
use crate::virtual_device::apps::{PageRow, RunningApp, ViewKind};
use crate::virtual_device::views::View;

/// How far the middle of a slider's thumb stays from the ends of its track.
const INSET: f64 = 15.0;
/// How far from its middle a thumb takes a touch.
const THUMB_REACH: f64 = 20.0;
const WHEEL_ROW: f64 = 32.0;

impl Phone {
    /// Moves a slider with the finger, if that came down on its thumb. Says whether it did.
    pub(super) fn slide(&mut self, slider: &View, finger: &mut Finger, x: f64) -> bool {
        let (Some(row), Some(app)) = (slider.any_row(), self.scene.app_mut()) else { return false };
        let (left, length) = (slider.frame.x + INSET, slider.frame.width - INSET * 2.0);
        if finger.speeds.len() == 1 {
            let offset = finger.start.0 - left - share_of(app, row) * length;
            finger.grip = Some(offset).filter(|it| it.abs() <= THUMB_REACH && !row.disabled);
        }
        finger.grip.inspect(|offset| set_share(app, row, (x - offset - left) / length)).is_some()
    }

    /// Turns a wheel by this many points, towards its later rows.
    pub(super) fn turn_wheel(&mut self, wheel: &PageRow, points: f64, now: u64) {
        self.animate_app(now, |app| {
            let (choices, value) = (wheel.all_choices(), app.value(wheel));
            let at = choices.iter().position(|it| *it == value).unwrap_or(0) as f64;
            let to = (at + points / WHEEL_ROW).round() as usize;
            app.store(wheel, choices.get(to).or(choices.last()).cloned().unwrap_or(value));
        });
    }
}

/// Says whether the control takes such a value, even if it then ignores it.
pub(super) fn set_value(app: &mut RunningApp, row: &PageRow, value: &str) -> bool {
    match (row.kind, value.parse::<f64>()) {
        (ViewKind::Slider | ViewKind::Wheel, _) if row.ignores_value => {}
        (ViewKind::Slider, Ok(share)) if share.is_finite() => set_share(app, row, share),
        (ViewKind::Wheel, _) if row.all_choices().iter().any(|it| it == value) => {
            app.store(row, value.into())
        }
        _ => return false,
    }
    true
}

fn share_of(app: &RunningApp, slider: &PageRow) -> f64 {
    let (choices, value) = (slider.all_choices(), app.value(slider));
    match choices.iter().position(|it| *it == value) {
        Some(at) => at as f64 / (choices.len() - 1).max(1) as f64,
        None => value.parse().unwrap_or(0.0),
    }
}

fn set_share(app: &mut RunningApp, slider: &PageRow, share: f64) {
    let (choices, share) = (slider.all_choices(), share.clamp(0.0, 1.0));
    let nearest = choices.get((share * choices.len().saturating_sub(1) as f64).round() as usize);
    app.store(slider, nearest.cloned().unwrap_or(format!("{share:.2}")));
}
