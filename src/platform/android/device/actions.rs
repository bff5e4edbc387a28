//! Turns input into requests to the helper, or into `input` commands. No I/O.

use super::keys;
use crate::common::prelude::*;
use crate::device::{BETWEEN_TAPS, Input, Pace};
use crate::screen::Point;

const FRAME_MS: u64 = 16;
const DRAG_MS: u64 = 192;
/// A finger that rests for 40 ms counts as stopped. Moves of a pixel follow, for lists that go by the last moves.
const DRAG_REST_MS: u64 = 60;
const BRAKING_MOVES: u64 = 3;
/// Longer than the longest time that Android's settings allow before a long press.
const CARRY_HOLD_MS: u64 = 1100;
const CARRY_REST_MS: u64 = 300;
/// `input` cannot brake, so it drags at this many milliseconds a point, which leaves little to coast.
const SLOW_DRAG: f64 = 4.0;
const LONGEST_TYPED: usize = 24;
/// A shorter hold is an ordinary tap.
const LONG_TAP: Duration = Duration::from_millis(150);

pub enum Action {
    /// A verb, its payload, and how long it takes to play.
    Helper(&'static str, Value, Duration),
    /// The operands of `input`.
    Input(Vec<String>),
    /// For `input text`.
    Text(String),
    Pause(Duration),
}

/// What the device has to send input with.
#[derive(Clone, Copy)]
pub struct Means {
    /// The pixels in a point.
    pub scale: f64,
    pub has_helper: bool,
    pub has_key_combinations: bool,
}

/// Where a finger is at each time, in milliseconds and pixels.
struct Path(Vec<(u64, Pixel)>);

type Pixel = (f64, f64);

impl Means {
    pub fn actions(self, input: &Input) -> Result<Vec<Action>> {
        let spaced = |all: Vec<Action>, pause| {
            all.into_iter().flat_map(move |it| [Action::Pause(pause), it]).skip(1).collect()
        };
        Ok(match *input {
            Input::Tap { at, hold, count } => {
                spaced((0..count).map(|_| self.tap(at, hold)).collect(), BETWEEN_TAPS)
            }
            Input::Press { at } => vec![self.tap(at, LONG_TAP / 2)],
            Input::Swipe { from, to, duration } if self.has_helper => {
                vec![gesture([
                    Path::at(self.pixel(from)).sliding(self.pixel(to), duration.as_millis() as u64)
                ])]
            }
            Input::Swipe { from, to, duration } => vec![self.stroke("swipe", from, to, duration)],
            Input::Drag { from, to } if self.has_helper => {
                vec![gesture([Path::at(self.pixel(from))
                    .sliding(self.pixel(to), DRAG_MS)
                    .braking()])]
            }
            Input::Drag { from, to } => {
                let length = f64::from(to.x - from.x).hypot((to.y - from.y).into());
                vec![self.stroke(
                    "swipe",
                    from,
                    to,
                    Duration::from_millis((length * SLOW_DRAG) as u64),
                )]
            }
            Input::DragAndDrop { from, to, duration } if self.has_helper => {
                let held = Path::at(self.pixel(from)).resting(CARRY_HOLD_MS);
                vec![gesture([held
                    .sliding(self.pixel(to), duration.as_millis() as u64)
                    .resting(CARRY_REST_MS)])]
            }
            Input::DragAndDrop { from, to, duration } => {
                vec![self.stroke("draganddrop", from, to, duration)]
            }
            Input::Pinch { center, radius, scale, duration } if self.has_helper => {
                let (x, y) = self.pixel(center);
                let finger = |reach: f64| {
                    Path::at((x + reach, y))
                        .sliding((x + reach * scale, y), duration.as_millis() as u64)
                };
                vec![gesture([-radius, radius].map(|it| finger(it * self.scale)))]
            }
            // The helper taps a field before it sets its text, so text that has keys is typed over it instead.
            Input::SetValue { ref value, .. }
                if self.has_key_combinations && is_worth_typing(value) =>
            {
                let typing = self.actions(&Input::Text(value.clone(), Pace::Careful))?;
                let selecting = [
                    command("keycombination", [keys::CONTROL, keys::A]),
                    Action::Pause(Pace::Careful.interval()),
                ];
                selecting.into_iter().chain(typing).collect()
            }
            Input::SetValue { at, ref value } if self.has_helper => {
                let (x, y) = self.pixel(at);
                let fill = json!({"kind": "fill", "x": x as i32, "y": y as i32, "text": value});
                vec![Action::Helper("input", fill, Duration::ZERO)]
            }
            Input::Pinch { .. } | Input::SetValue { .. } => {
                bail!(
                    Unsupported,
                    ["this needs the helper; ", Advice::Status, " says why it is not in use"]
                )
            }
            // `input text` reads "%s" as a space, so no piece has anything after a "%".
            Input::Text(ref text, Pace::Quick) => {
                text.split_inclusive('%').map(|it| Action::Text(it.into())).collect()
            }
            Input::Text(ref text, pace) => text
                .chars()
                .flat_map(|it| [Action::Text(it.into()), Action::Pause(pace.interval())])
                .collect(),
            Input::Key { key, times, pace: Pace::Quick } if !self.has_helper => {
                vec![command("keyevent", vec![keys::of_key(key)?; times])]
            }
            Input::Key { key, times, pace } => {
                let code = keys::of_key(key)?;
                let pause = if pace == Pace::Quick { Duration::ZERO } else { pace.interval() };
                (0..times).flat_map(|_| [self.key(code), Action::Pause(pause)]).collect()
            }
            // End alone goes only to the end of a line.
            Input::CaretToEnd if self.has_key_combinations => {
                vec![command("keycombination", [keys::CONTROL, keys::END])]
            }
            Input::CaretToEnd => vec![self.key(keys::END)],
            Input::Button(button) => vec![self.key(keys::of_button(button)?)],
            Input::Back => vec![self.key(keys::BACK)],
            Input::Rotate(_) => Vec::new(),
        })
    }

    fn tap(self, at: Point, hold: Duration) -> Action {
        match self.pixel(at) {
            pixel if self.has_helper => gesture([Path::at(pixel).resting(hold.as_millis() as u64)]),
            (x, y) if hold < LONG_TAP => command("tap", [x, y]),
            _ => self.stroke("swipe", at, at, hold),
        }
    }

    fn key(self, code: u16) -> Action {
        match self.has_helper {
            true => {
                Action::Helper("input", json!({"kind": "key", "keyCode": code}), Duration::ZERO)
            }
            false => command("keyevent", [code]),
        }
    }

    fn stroke(self, verb: &str, from: Point, to: Point, duration: Duration) -> Action {
        let (from, to) = (self.pixel(from), self.pixel(to));
        command(verb, [from.0, from.1, to.0, to.1, duration.as_millis() as f64])
    }

    fn pixel(self, at: Point) -> Pixel {
        pixel(at, self.scale)
    }
}

fn is_worth_typing(text: &str) -> bool {
    (1..=LONGEST_TYPED).contains(&text.len()) && text.bytes().all(|it| (b' '..=b'~').contains(&it))
}

pub fn pixel(at: Point, scale: f64) -> Pixel {
    ((f64::from(at.x) * scale).round(), (f64::from(at.y) * scale).round())
}

fn command(verb: &str, operands: impl IntoIterator<Item: ToString>) -> Action {
    Action::Input(
        [verb.into()].into_iter().chain(operands.into_iter().map(|it| it.to_string())).collect(),
    )
}

fn gesture<const FINGERS: usize>(paths: [Path; FINGERS]) -> Action {
    let (ms, kind) = (paths[0].end().0, if FINGERS == 1 { "swipe" } else { "transform" });
    let pointer = |(id, path): (usize, &Path)| {
        let samples = path.0.iter().map(|(ms, (x, y))| json!({"offsetMs": ms, "x": x, "y": y}));
        json!({"pointerId": id, "samples": samples.collect_vec()})
    };
    let pointers = paths.iter().enumerate().map(pointer).collect_vec();
    let plan = json!({"protocol": "android-touch-plan-v1", "kind": kind, "durationMs": ms, "pointers": pointers});
    Action::Helper("gesture", plan, Duration::from_millis(ms))
}

impl Path {
    fn at(start: Pixel) -> Path {
        Path(vec![(0, start)])
    }

    fn end(&self) -> (u64, Pixel) {
        self.0[self.0.len() - 1]
    }

    /// The helper refuses two samples with one time.
    fn then(mut self, to: Pixel, ms: u64) -> Path {
        self.0.push((self.end().0 + ms.max(1), to));
        self
    }

    fn resting(self, ms: u64) -> Path {
        let at = self.end().1;
        self.then(at, ms)
    }

    fn sliding(self, to: Pixel, ms: u64) -> Path {
        let (from, moves) = (self.end().1, (ms / FRAME_MS).max(2));
        (1..=moves).fold(self, |path, step| {
            let along = |from: f64, to: f64| from + (to - from) * step as f64 / moves as f64;
            path.then((along(from.0, to.0), along(from.1, to.1)), ms / moves)
        })
    }

    fn braking(self) -> Path {
        let (from, to) = (self.0[0].1, self.end().1);
        let [right, down] = [to.0 - from.0, to.1 - from.1].map(|it| it.clamp(-1.0, 1.0));
        let past = |by: u64| (to.0 + right * by as f64, to.1 + down * by as f64);
        let moves =
            (1..=BRAKING_MOVES).map(|by| (past(by), if by == 1 { DRAG_REST_MS } else { FRAME_MS }));
        moves.fold(self, |path, (to, ms)| path.then(to, ms)).resting(FRAME_MS)
    }
}
