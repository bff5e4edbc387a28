//! Plays a stream of HID events into the phone.

use std::time::Duration;

use futures_util::{Stream, StreamExt};
use tokio::time::sleep;
use tonic::Status;

use super::hooks::ProcessHooks;
use crate::platform::ios::idb::hid_event::hid_press_action::Action;
use crate::platform::ios::idb::hid_event::{Event, HidDirection, HidOrientationType, HidPress};
use crate::platform::ios::idb::{HidEvent, Point};
use crate::virtual_device::device::VirtualDevice;
use crate::virtual_device::orientation::{Spot, Turn};
use crate::virtual_device::phone::Phone;
use crate::virtual_device::profile::Generation;

pub async fn perform(
    device: &VirtualDevice,
    hooks: &ProcessHooks,
    mut events: impl Stream<Item = Result<HidEvent, Status>> + Unpin,
) -> Result<(), Status> {
    device.hang_while(|profile| profile.hang_hid).await;
    let state = device.state()?;
    if !state.is_booted() {
        return Err(Status::internal("Mach port not connected, device may not be ready yet"));
    }
    let profile = state.phone.profile;
    let lift = (profile.generation == Generation::D).then(|| Lift(device));
    while let Some(HidEvent { event }) = events.next().await.transpose()? {
        let mut has_pressed = false;
        match event {
            Some(Event::Press(event)) => {
                has_pressed = event.direction() == HidDirection::Down;
                act(device, |phone, now| press(phone, event, now))?;
            }
            Some(Event::Swipe(swipe)) if profile.crash_on_hid => {
                has_pressed = true;
                act(device, |phone, now| phone.touch_down(spot(phone, swipe.start), now))?;
            }
            Some(Event::Swipe(swipe)) => {
                let phone = device.state()?.phone;
                let (from, to) = (spot(&phone, swipe.start), spot(&phone, swipe.end));
                device.swipe(from, to, seconds(swipe.duration).as_millis() as u64).await?;
            }
            Some(Event::Pinch(pinch)) if profile.generation > Generation::A => {
                sleep(seconds(pinch.duration)).await;
                act(device, |phone, now| {
                    phone.pinch(spot(phone, pinch.center), pinch.radius, pinch.scale, now)
                })?;
            }
            Some(Event::Delay(delay)) => sleep(seconds(delay.duration)).await,
            Some(Event::Orientation(turn)) if profile.generation > Generation::A => {
                act(device, |phone, now| phone.rotate(orientation(turn.orientation()), now))?;
            }
            _ => return Err(Status::invalid_argument("Unrecognized request.event")),
        }
        if has_pressed && profile.crash_on_hid {
            device.cure(&["crash_on_hid"])?;
            std::mem::forget(lift);
            match hooks.crash().await {}
        }
        // In a test's own process, this unwinds whoever sent the gesture.
        if has_pressed && profile.panic_on_hid {
            device.cure(&["panic_on_hid"])?;
            panic!("a panic in mid-gesture was asked for");
        }
    }
    Ok(())
}

/// Newer builds lift a finger that is still down, however its stream ends.
struct Lift<'a>(&'a VirtualDevice);

impl Drop for Lift<'_> {
    fn drop(&mut self) {
        _ = act(self.0, Phone::touch_up);
    }
}

fn press(phone: &mut Phone, press: HidPress, now: u64) {
    match (press.action.and_then(|it| it.action), press.direction()) {
        (Some(Action::Touch(touch)), HidDirection::Down) => {
            phone.touch_down(spot(phone, touch.point), now)
        }
        (Some(Action::Touch(_)), HidDirection::Up) => phone.touch_up(now),
        (Some(Action::Key(key)), HidDirection::Down) => phone.key_down(key.keycode, now),
        (Some(Action::Key(key)), HidDirection::Up) => phone.key_up(key.keycode, now),
        (Some(Action::Button(button)), HidDirection::Up) => phone.button(button.button(), now),
        (Some(Action::Button(_)), HidDirection::Down) | (None, _) => {}
    }
}

fn act(device: &VirtualDevice, input: impl FnOnce(&mut Phone, u64)) -> Result<(), Status> {
    Ok(device.update(|state, now| input(&mut state.phone, now))?)
}

/// The real companion accepts NaN too, but JSON could not store it.
fn spot(phone: &Phone, point: Option<Point>) -> Spot {
    let point = point.filter(|at| at.x.is_finite() && at.y.is_finite()).unwrap_or_default();
    phone.upright((point.x, point.y))
}

fn seconds(seconds: f64) -> Duration {
    Duration::try_from_secs_f64(seconds).unwrap_or_default()
}

fn orientation(orientation: HidOrientationType) -> Turn {
    match orientation {
        HidOrientationType::Portrait => Turn::Portrait,
        HidOrientationType::PortraitUpsideDown => Turn::UpsideDown,
        HidOrientationType::LandscapeLeft => Turn::LandscapeLeft,
        HidOrientationType::LandscapeRight => Turn::LandscapeRight,
    }
}
