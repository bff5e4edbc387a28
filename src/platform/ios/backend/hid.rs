//! Turns input into the HID events that a companion plays.

use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};
use tokio::sync::oneshot;
use tokio_stream::wrappers::UnboundedReceiverStream;
use tokio_util::task::AbortOnDropHandle;

use super::{PendingInput, keys};
use crate::common::prelude::*;
use crate::device::{BETWEEN_TAPS, Button, HeldTap, Input, Key, LONGEST_HOLD, Orientation, Pace};
use crate::platform::ios::idb::hid_event::HidDirection::{self, Down, Up};
use crate::platform::ios::idb::hid_event::hid_press_action::Action;
use crate::platform::ios::idb::hid_event::{self as event, Event, HidPinch, HidSwipe};
use crate::platform::ios::idb::{self, HidEvent};
use crate::platform::ios::machine::{CompanionProcess, Reply};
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
/// Resting the finger does not stop a list from coasting. Three moves of one point after this rest
/// bring its speed to nearly zero.
const DRAG_REST: f64 = 0.06;
const BRAKING_MOVES: i32 = 3;
/// Lets a held tap still slide away if that is chosen at the last moment.
const CHOICE_GRACE: Duration = Duration::from_millis(30);

#[derive(Default)]
pub struct Gesture {
    pub events: Vec<Event>,
    pub duration: Duration,
}

impl Gesture {
    /// Accessibility actions are not HID input, and give an empty gesture.
    pub fn of(input: &Input) -> Gesture {
        let mut gesture = Gesture::default();
        match *input {
            Input::Tap { at, hold, count } => {
                for tap in 0..count {
                    gesture.pause(if tap == 0 { 0.0 } else { BETWEEN_TAPS.as_secs_f64() });
                    gesture.hold(touch(at), hold.as_secs_f64());
                }
            }
            Input::Swipe { from, to, duration } => {
                gesture.duration = duration;
                // The oldest companions compute NaN if the distance is shorter than one step.
                let delta = f64::from(to.x - from.x).hypot(f64::from(to.y - from.y)).min(10.0);
                let (start, end) = (Some(point(from)), Some(point(to)));
                let swipe = HidSwipe { start, end, delta, duration: duration.as_secs_f64() };
                gesture.events.push(Event::Swipe(swipe));
            }
            Input::DragAndDrop { from, to, duration } => {
                gesture.press(touch(from), Down).pause(CARRY_HOLD);
                gesture.slide(from, to, (duration.as_secs_f64() / DRAG_FRAME) as i32);
                gesture.pause(CARRY_REST).press(touch(to), Up);
            }
            Input::Pinch { center, radius, scale, duration } => {
                gesture.duration = duration;
                let (center, duration) = (Some(point(center)), duration.as_secs_f64());
                gesture.events.push(Event::Pinch(HidPinch { center, scale, duration, radius }));
            }
            Input::Drag { from, to } => {
                gesture.slide(from, to, DRAG_MOVES);
                gesture.pause(DRAG_REST - DRAG_FRAME);
                let (dx, dy) = ((to.x - from.x).signum(), (to.y - from.y).signum());
                let past = |by: i32| touch(Point { x: to.x + dx * by, y: to.y + dy * by });
                for by in 1..=BRAKING_MOVES {
                    gesture.press(past(by), Down).pause(DRAG_FRAME);
                }
                gesture.press(past(BRAKING_MOVES), Up);
            }
            Input::Text(ref text, pace) => {
                // A read follows the last key, so that needs no pause.
                let mut keys = text.chars().filter_map(keys::for_char).peekable();
                while let Some((modifier, code)) = keys.next() {
                    gesture.keystroke(modifier, code, keys.peek().map_or(Pace::Quick, |_| pace));
                }
            }
            Input::Key { key, times, pace } => {
                (0..times).for_each(|_| gesture.keystroke(None, key, pace))
            }
            // The slower pace leaves a pause, so that the next key is not lost.
            Input::CaretToEnd => gesture.keystroke(Some(keys::COMMAND), Key::Down, Pace::Careful),
            Input::Button(name) => gesture.hold(button(name), 0.05),
            Input::Rotate(to) => gesture.events.push(rotation(to)),
            Input::Back | Input::Press { .. } | Input::SetValue { .. } => {}
        }
        gesture
    }

    /// Lifts whatever the input could have left down, had it been cut short.
    pub fn release(pending: &PendingInput) -> Gesture {
        let mut release = Gesture::default();
        let PendingInput::Known(input) = pending else {
            for code in KEYS_IN_USE.map(Key::Code).chain([keys::SHIFT, keys::COMMAND]) {
                release.press(key(code), Up);
            }
            // The finger comes up in a corner, where it completes no tap.
            release.press(touch(Point { x: 0, y: 0 }), Up);
            return release;
        };
        if let Input::Swipe { to: at, .. } | Input::Pinch { center: at, .. } = *input {
            release.press(touch(at), Up);
        }
        for event in Gesture::of(input).events {
            let is_up = matches!(event, Event::Press(press) if press.direction() == Up);
            if is_up && !release.events.contains(&event) {
                release.events.push(event);
            }
        }
        release
    }

    /// A stream that begins with this gesture, and ends once the sender is dropped.
    pub fn into_stream(self) -> (UnboundedSender<HidEvent>, UnboundedReceiverStream<HidEvent>) {
        let (sender, receiver) = unbounded_channel();
        self.send_to(&sender);
        (sender, receiver.into())
    }

    fn send_to(self, stream: &UnboundedSender<HidEvent>) {
        self.events.into_iter().for_each(|it| _ = stream.send(HidEvent { event: Some(it) }));
    }

    /// A finger that is down already moves when it is pressed again.
    fn slide(&mut self, from: Point, to: Point, moves: i32) {
        for step in 0..=moves {
            let along = |from: i32, to: i32| from + (to - from) * step / moves;
            let at = Point { x: along(from.x, to.x), y: along(from.y, to.y) };
            self.press(touch(at), Down).pause(DRAG_FRAME);
        }
    }

    fn keystroke(&mut self, modifier: Option<Key>, code: Key, pace: Pace) {
        modifier.map(|modifier| self.press(key(modifier), Down));
        self.hold(key(code), KEY_HOLD);
        modifier.map(|modifier| self.press(key(modifier), Up));
        self.pause((pace.interval().as_secs_f64() - KEY_HOLD).max(0.0));
    }

    fn hold(&mut self, action: Action, seconds: f64) {
        self.press(action, Down).pause(seconds).press(action, Up);
    }

    fn press(&mut self, action: Action, direction: HidDirection) -> &mut Gesture {
        let action = Some(event::HidPressAction { action: Some(action) });
        self.events.push(Event::Press(event::HidPress { action, direction: direction.into() }));
        self
    }

    fn pause(&mut self, seconds: f64) -> &mut Gesture {
        self.duration += Duration::from_secs_f64(seconds);
        if seconds > 0.0 {
            self.events.push(Event::Delay(event::HidDelay { duration: seconds }));
        }
        self
    }
}

/// A tap whose end is chosen while the finger is down. It is one stream, since a companion lifts
/// the finger when a stream ends.
pub struct TapStream {
    slides_away: oneshot::Sender<bool>,
    call: AbortOnDropHandle<Reply<()>>,
}

impl TapStream {
    /// Unless an ending is chosen in time, the finger lifts where it is.
    pub fn begin(process: Arc<dyn CompanionProcess>, tap: HeldTap) -> TapStream {
        let (slides_away, choice) = oneshot::channel();
        let deadline = Instant::now() + LONGEST_HOLD + CHOICE_GRACE;
        let (mut down, mut up) = (Gesture::default(), Gesture::default());
        down.press(touch(tap.at), Down).pause(tap.hold.as_secs_f64());
        up.press(touch(tap.at), Up);
        let (sender, events) = down.into_stream();
        let ending = async move {
            let gesture = match tokio::time::timeout_at(deadline, choice).await {
                Ok(Ok(true)) => Gesture::of(&Input::Drag { from: tap.at, to: tap.escape }),
                _ => up,
            };
            gesture.send_to(&sender)
        };
        let call = tokio::spawn(async move { tokio::join!(process.hid(events), ending).0 });
        TapStream { slides_away, call: AbortOnDropHandle::new(call) }
    }

    pub async fn end(self, slides_away: bool) -> Reply<()> {
        _ = self.slides_away.send(slides_away);
        self.call.await.unwrap_or_else(|error| match error.try_into_panic() {
            Ok(panic) => std::panic::resume_unwind(panic),
            Err(_) => Err(tonic::Status::cancelled("the gesture was cut short")),
        })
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
        Button::Home => event::HidButtonType::Home,
        Button::Lock => event::HidButtonType::Lock,
        Button::Siri => event::HidButtonType::Siri,
        Button::Side => event::HidButtonType::SideButton,
        Button::ApplePay => event::HidButtonType::ApplePay,
    };
    Action::Button(event::HidButton { button: button.into() })
}

fn rotation(to: Orientation) -> Event {
    Event::Orientation(event::HidOrientation { orientation: orientation(to).into() })
}

pub fn orientation(of: Orientation) -> event::HidOrientationType {
    match of {
        Orientation::Portrait => event::HidOrientationType::Portrait,
        Orientation::UpsideDown => event::HidOrientationType::PortraitUpsideDown,
        Orientation::LandscapeLeft => event::HidOrientationType::LandscapeLeft,
        Orientation::LandscapeRight => event::HidOrientationType::LandscapeRight,
    }
}
