//! Plays a stream of HID events into the phone.

use std::convert::Infallible;

use futures_util::{Stream, StreamExt};
use tonic::Status;

use crate::common::prelude::*;
use crate::platform::ios::idb::hid_event::hid_press_action::Action;
use crate::platform::ios::idb::hid_event::{Event, HidDirection, HidOrientationType, HidPress};
use crate::platform::ios::idb::{self, HidEvent};
use crate::virtual_device::apps::{Orientation, Point};
use crate::virtual_device::phone::{Button, Generation, Phone};
use crate::virtual_device::shared::Device;

/// Awaits `crash` if the profile makes the companion crash in the middle of a gesture.
pub async fn play(
    device: &Device,
    crash: impl Future<Output = Infallible>,
    mut events: impl Stream<Item = Result<HidEvent, Status>> + Unpin,
) -> Result<(), Status> {
    device.hang_while(|profile| profile.hang_hid).await;
    let state = device.state()?;
    if !state.is_booted() {
        return Err(Status::internal("Mach port not connected, device may not be ready yet"));
    }
    let profile = state.phone.profile;
    let lift = (profile.generation == Generation::D).then(|| LiftOnDrop(device));
    while let Some(HidEvent { event }) = events.next().await.transpose()? {
        let mut has_pressed = false;
        match event {
            Some(Event::Press(event)) => {
                has_pressed = event.direction() == HidDirection::Down;
                device.with_phone(|phone, now| press(phone, event, now))?;
            }
            Some(Event::Swipe(swipe)) if profile.crash_on_hid => {
                has_pressed = true;
                device.with_phone(|phone, now| phone.touch_down(point(phone, swipe.start), now))?;
            }
            Some(Event::Swipe(swipe)) => {
                let phone = device.state()?.phone;
                let (from, to) = (point(&phone, swipe.start), point(&phone, swipe.end));
                device.swipe(from, to, seconds(swipe.duration).as_millis() as u64).await?;
            }
            Some(Event::Pinch(pinch)) if profile.generation > Generation::A => {
                sleep(seconds(pinch.duration)).await;
                device.with_phone(|phone, now| {
                    phone.pinch(point(phone, pinch.center), pinch.radius, pinch.scale, now)
                })?;
            }
            Some(Event::Delay(delay)) => sleep(seconds(delay.duration)).await,
            Some(Event::Orientation(turn)) if profile.generation > Generation::A => {
                let to = orientation(turn.orientation());
                let to = if profile.has_device_motion { to.mirrored() } else { to };
                device.with_phone(|phone, now| phone.rotate(to, now))?;
            }
            _ => return Err(Status::invalid_argument("Unrecognized request.event")),
        }
        if has_pressed && profile.crash_on_hid {
            device.clear_faults(&["crash_on_hid"])?;
            std::mem::forget(lift);
            match crash.await {}
        }
        // In a test's own process, this unwinds the task that sent the gesture.
        if has_pressed && profile.panic_on_hid {
            device.clear_faults(&["panic_on_hid"])?;
            panic!("a panic in mid-gesture was asked for");
        }
    }
    Ok(())
}

/// Newer builds lift a finger that is still down, however the stream ends.
struct LiftOnDrop<'a>(&'a Device);

impl Drop for LiftOnDrop<'_> {
    fn drop(&mut self) {
        _ = self.0.with_phone(Phone::touch_up);
    }
}

fn press(phone: &mut Phone, press: HidPress, now: u64) {
    match (press.action.and_then(|it| it.action), press.direction()) {
        (Some(Action::Touch(touch)), HidDirection::Down) => {
            phone.touch_down(point(phone, touch.point), now)
        }
        (Some(Action::Touch(_)), HidDirection::Up) => phone.touch_up(now),
        (Some(Action::Key(key)), HidDirection::Down) => phone.key_down(key.keycode, now),
        (Some(Action::Key(key)), HidDirection::Up) => phone.key_up(key.keycode, now),
        (Some(Action::Button(button)), HidDirection::Up) => {
            let name = button.button().as_str_name();
            phone.press_button(name.parse::<Button>().expect("the phone has every button"), now);
        }
        (Some(Action::Button(_)), HidDirection::Down) | (None, _) => {}
    }
}

/// Converts a point that was sent to the companion. Older builds take it on the portrait display.
pub fn upright(phone: &Phone, at: Point) -> Point {
    let profile = &phone.profile;
    let (x, y) =
        if profile.rotates() { at } else { phone.scene.orientation.upright(at, profile.display()) };
    profile.window.map_or((x, y), |it| ((x - it.origin.0) / it.scale, (y - it.origin.1) / it.scale))
}

/// The real companion accepts NaN too. Here it becomes zero, because JSON cannot store it.
fn point(phone: &Phone, point: Option<idb::Point>) -> Point {
    let point = point.filter(|at| at.x.is_finite() && at.y.is_finite()).unwrap_or_default();
    upright(phone, (point.x, point.y))
}

fn seconds(seconds: f64) -> Duration {
    Duration::try_from_secs_f64(seconds).unwrap_or_default()
}

pub fn orientation(orientation: HidOrientationType) -> Orientation {
    match orientation {
        HidOrientationType::Portrait => Orientation::Portrait,
        HidOrientationType::PortraitUpsideDown => Orientation::UpsideDown,
        HidOrientationType::LandscapeLeft => Orientation::LandscapeLeft,
        HidOrientationType::LandscapeRight => Orientation::LandscapeRight,
    }
}
