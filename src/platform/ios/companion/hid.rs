//! Spells gestures out as HID events.

use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};
use tokio_stream::wrappers::UnboundedReceiverStream;

use crate::common::prelude::*;
use crate::device::{BETWEEN_TAPS, Button, Input, Key, Orientation, Pace};
use crate::platform::ios::idb::hid_event::hid_press_action::Action;
use crate::platform::ios::idb::hid_event::{
    self as event, Event, HidButtonType, HidDirection, HidOrientationType,
};
use crate::platform::ios::idb::{self, HidEvent};
use crate::platform::ios::keys;
use crate::screen::Point;

/// iOS 27 loses keys that are not held.
const KEY_HOLD: f64 = 0.02;
/// From A to the arrows.
const KEYS_IN_USE: std::ops::RangeInclusive<u8> = 4..=82;
/// UIKit lifts a row or starts a drag after half a second.
const CARRY_HOLD: f64 = 0.8;
/// A list makes room under the finger a moment after it has arrived.
const CARRY_REST: f64 = 0.3;
const DRAG_MOVES: i32 = 12;
const DRAG_FRAME: f64 = 0.016;
/// A finger that only rests keeps the list's momentum in full. After this rest, three moves of one
/// point give it a speed of nearly nothing.
const DRAG_REST: f64 = 0.06;
const BRAKING_MOVES: i32 = 3;

#[derive(Default)]
pub struct Gesture {
    pub events: Vec<HidEvent>,
    pub duration: Duration,
}

impl Gesture {
    /// Accessibility actions are not HID input, and give an empty gesture.
    pub fn of(input: &Input) -> Gesture {
        let mut gesture = Gesture::default();
        match *input {
            Input::Tap { at, hold, count, .. } => {
                for tap in 0..count {
                    gesture
                        .pause(if tap == 0 { 0.0 } else { BETWEEN_TAPS.as_secs_f64() })
                        .hold(touch(at), hold.as_secs_f64());
                }
            }
            Input::Swipe { from, to, duration } => {
                // The oldest companions compute NaN if the distance is shorter than one step.
                let delta = f64::from(to.x - from.x).hypot(f64::from(to.y - from.y)).min(10.0);
                let (start, end) = (Some(point(from)), Some(point(to)));
                gesture.push(Event::Swipe(event::HidSwipe {
                    start,
                    end,
                    delta,
                    duration: duration.as_secs_f64(),
                }));
                gesture.duration += duration;
            }
            Input::Carry { from, to, duration } => {
                gesture.press(touch(from), HidDirection::Down).pause(CARRY_HOLD);
                gesture.slide(from, to, (duration.as_secs_f64() / DRAG_FRAME) as i32);
                gesture.pause(CARRY_REST).press(touch(to), HidDirection::Up);
            }
            Input::Pinch { center, radius, scale, duration } => {
                let center = Some(point(center));
                gesture.push(Event::Pinch(event::HidPinch {
                    center,
                    scale,
                    duration: duration.as_secs_f64(),
                    radius,
                }));
                gesture.duration += duration;
            }
            Input::Drag { from, to } => {
                gesture.slide(from, to, DRAG_MOVES);
                gesture.pause(DRAG_REST - DRAG_FRAME);
                let (dx, dy) = ((to.x - from.x).signum(), (to.y - from.y).signum());
                let past = |by: i32| touch(Point { x: to.x + dx * by, y: to.y + dy * by });
                for by in 1..=BRAKING_MOVES {
                    gesture.press(past(by), HidDirection::Down).pause(DRAG_FRAME);
                }
                gesture.press(past(BRAKING_MOVES), HidDirection::Up);
            }
            Input::Text(ref text, pace) => {
                for (code, shifted) in text.chars().filter_map(keys::for_char) {
                    gesture.chord(shifted.then_some(keys::SHIFT), code, pace);
                }
            }
            Input::Key { key, times, pace } => {
                (0..times).for_each(|_| gesture.chord(None, key, pace))
            }
            // The pause spares the key that follows.
            Input::CaretToEnd => gesture.chord(Some(keys::COMMAND), Key::Down, Pace::Careful),
            Input::Button(name) => _ = gesture.hold(button(name), 0.05),
            Input::Rotate(to) => _ = gesture.push(rotation(to)),
            Input::Back | Input::Press { .. } | Input::SetValue { .. } => {}
        }
        gesture
    }

    /// A stream that begins with this gesture, and ends once the sender is dropped.
    pub fn into_stream(self) -> (UnboundedSender<HidEvent>, UnboundedReceiverStream<HidEvent>) {
        let (sender, receiver) = unbounded_channel();
        self.events.into_iter().for_each(|event| _ = sender.send(event));
        (sender, receiver.into())
    }

    /// The first half of a tap.
    pub fn down(at: Point, hold: Duration) -> Gesture {
        let mut gesture = Gesture::default();
        gesture.press(touch(at), HidDirection::Down).pause(hold.as_secs_f64());
        gesture
    }

    pub fn lift(at: Point) -> Gesture {
        let mut gesture = Gesture::default();
        gesture.press(touch(at), HidDirection::Up);
        gesture
    }

    /// Lifts whatever this gesture could have left down, had it been cut short.
    pub fn release(&self) -> Gesture {
        let mut release = Gesture::default();
        for event in &self.events {
            match &event.event {
                Some(Event::Press(press))
                    if press.direction() == HidDirection::Up && !release.events.contains(event) =>
                {
                    release.events.push(*event);
                }
                Some(Event::Swipe(swipe)) => {
                    release.press(
                        Action::Touch(event::HidTouch { point: swipe.end }),
                        HidDirection::Up,
                    );
                }
                Some(Event::Pinch(pinch)) => {
                    release.press(
                        Action::Touch(event::HidTouch { point: pinch.center }),
                        HidDirection::Up,
                    );
                }
                _ => {}
            }
        }
        release
    }

    /// Lifts whatever any gesture could have left down. The finger comes up in a corner, where
    /// it completes no tap.
    pub fn release_of_anything() -> Gesture {
        let mut release = Gesture::default();
        for code in KEYS_IN_USE.chain([keys::SHIFT.usb_code(), keys::COMMAND.usb_code()]) {
            release.press(key(Key::Code(code)), HidDirection::Up);
        }
        release.press(touch(Point { x: 0, y: 0 }), HidDirection::Up);
        release
    }

    /// A finger that is down already moves when it is pressed again.
    fn slide(&mut self, from: Point, to: Point, moves: i32) {
        for step in 0..=moves {
            let along = |from: i32, to: i32| from + (to - from) * step / moves;
            let at = Point { x: along(from.x, to.x), y: along(from.y, to.y) };
            self.press(touch(at), HidDirection::Down).pause(DRAG_FRAME);
        }
    }

    fn chord(&mut self, modifier: Option<Key>, code: Key, pace: Pace) {
        modifier.map(|modifier| self.press(key(modifier), HidDirection::Down));
        self.hold(key(code), KEY_HOLD);
        modifier.map(|modifier| self.press(key(modifier), HidDirection::Up));
        self.pause((pace.interval().as_secs_f64() - KEY_HOLD).max(0.0));
    }

    fn hold(&mut self, action: Action, seconds: f64) -> &mut Gesture {
        self.press(action, HidDirection::Down).pause(seconds).press(action, HidDirection::Up)
    }

    fn press(&mut self, action: Action, direction: HidDirection) -> &mut Gesture {
        let action = Some(event::HidPressAction { action: Some(action) });
        self.push(Event::Press(event::HidPress { action, direction: direction.into() }))
    }

    fn pause(&mut self, seconds: f64) -> &mut Gesture {
        self.duration += Duration::from_secs_f64(seconds);
        if seconds > 0.0 {
            self.push(Event::Delay(event::HidDelay { duration: seconds }))
        } else {
            self
        }
    }

    fn push(&mut self, event: Event) -> &mut Gesture {
        self.events.push(HidEvent { event: Some(event) });
        self
    }
}

pub fn point(at: Point) -> idb::Point {
    idb::Point { x: at.x.into(), y: at.y.into() }
}

fn touch(at: Point) -> Action {
    Action::Touch(event::HidTouch { point: Some(point(at)) })
}

fn key(key: Key) -> Action {
    Action::Key(event::HidKey { keycode: key.usb_code().into() })
}

fn button(button: Button) -> Action {
    let button = match button {
        Button::Home => HidButtonType::Home,
        Button::Lock => HidButtonType::Lock,
        Button::Siri => HidButtonType::Siri,
        Button::Side => HidButtonType::SideButton,
        Button::ApplePay => HidButtonType::ApplePay,
    };
    Action::Button(event::HidButton { button: button.into() })
}

fn rotation(to: Orientation) -> Event {
    let orientation = match to {
        Orientation::Portrait => HidOrientationType::Portrait,
        Orientation::UpsideDown => HidOrientationType::PortraitUpsideDown,
        Orientation::LandscapeLeft => HidOrientationType::LandscapeLeft,
        Orientation::LandscapeRight => HidOrientationType::LandscapeRight,
    };
    Event::Orientation(event::HidOrientation { orientation: orientation.into() })
}
