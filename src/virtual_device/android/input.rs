//! The `input` command, and the keys that it and the helper send.

use std::sync::LazyLock;

use regex::Regex;

use super::console::{Console, STDOUT};
use super::guest::{Guest, in_points};
use crate::common::prelude::*;
use crate::virtual_device::phone::{Button, Phone};
use crate::virtual_device::shared::clock::pause;
use crate::virtual_device::shared::{Exit, ToolResult, no_output};
use crate::virtual_device::views::keyboard::{
    self, A, BACKSPACE, COMMAND, DOWN, LEFT, RETURN, RIGHT, SHIFT, SPACE, TAB, UP,
};

/// `input text` sends its keys as quickly as the app takes them.
const KEY_MS: u64 = 4;
const LONG_PRESS_MS: u64 = 600;

/// The seconds after which the script lifts the finger by itself.
pub fn held_tap(script: &str) -> Option<f64> {
    static SCRIPT: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^read x y .*motionevent DOWN \$x \$y .*echo down.*timeout ([\d.]+) head")
            .expect("the pattern is well formed")
    });
    SCRIPT.captures(script)?[1].parse().ok()
}

pub async fn hold(guest: &Guest, seconds: f64, console: &mut Console) -> ToolResult {
    let line = console.read().await?.unwrap_or_default();
    let numbers =
        String::from_utf8_lossy(&line).split_whitespace().flat_map(str::parse).collect_vec();
    let [x, y] = numbers[..] else { return Err(Exit(1, String::new())) };
    let at = in_points(x, y);
    start(guest).await?;
    guest.device.with_phone(|phone, now| phone.touch_down(at, now))?;
    if guest.device.has(|it| it.leaves_finger_down) {
        return Err(Exit(137, "Killed\n".into()));
    }
    _ = console.write(STDOUT, b"down\n").await;
    let choice = timeout(Duration::from_secs_f64(seconds), console.read()).await;
    let cancels = matches!(choice, Ok(Ok(Some(line))) if line == b"CANCEL\n");
    guest.wait(|it| it.timing.input_ms).await?;
    guest.device.with_phone(if cancels { Phone::withdraw_touch } else { Phone::touch_up })?;
    if guest.device.has(|it| it.crash_on_hid) {
        return Err(Exit(137, "Killed\n".into()));
    }
    Ok(if cancels { "CANCEL\n" } else { "UP\n" }.into())
}

pub async fn command(guest: &Guest, operands: &[&str]) -> ToolResult {
    start(guest).await?;
    let (device, numbers) =
        (&guest.device, operands.iter().flat_map(|it| it.parse::<f64>()).collect_vec());
    match (operands, &numbers[..]) {
        (["text", text], _) if !text.is_ascii() => Err(Exit(
            255,
            "java.lang.NullPointerException: Attempt to get length of null array\n".into(),
        )),
        (["text", text], _) => {
            for (code, is_shifted) in text.replace("%s", " ").chars().filter_map(keyboard::key_for)
            {
                device.with_phone(|phone, now| {
                    type_key(phone, code, is_shifted.then_some(SHIFT), now)
                })?;
                pause(KEY_MS).await;
            }
            Ok(String::new())
        }
        (["keyevent", ..], codes) => no_output(
            codes
                .iter()
                .try_for_each(|it| device.with_phone(|phone, now| key(phone, *it as u64, now))),
        ),
        (["keycombination", "113", key @ ("29" | "123")], _) if guest.api_level() >= 33 => {
            let code = if *key == "29" { A } else { DOWN };
            no_output(device.with_phone(|phone, now| type_key(phone, code, Some(COMMAND), now)))
        }
        (["motionevent", "CANCEL", ..], _) if guest.api_level() >= 31 => {
            no_output(device.with_phone(Phone::withdraw_touch))
        }
        (["tap", ..], &[x, y]) => {
            no_output(device.swipe(in_points(x, y), in_points(x, y), 0).await)
        }
        ([verb @ ("swipe" | "draganddrop"), ..], &[x, y, to_x, to_y, ms]) => {
            if *verb == "draganddrop" {
                device.with_phone(|phone, now| phone.touch_down(in_points(x, y), now))?;
                pause(LONG_PRESS_MS).await;
            }
            no_output(device.swipe(in_points(x, y), in_points(to_x, to_y), ms as u64).await)
        }
        _ => Err(Exit(255, "java.lang.IllegalArgumentException: Unknown command\n".into())),
    }
}

/// By Android's key code.
pub fn key(phone: &mut Phone, code: u64, now: u64) {
    let on_usb = match code {
        3 => return phone.press_button(Button::Home, now),
        4 => return phone.press_back(now),
        26 => return phone.press_button(Button::Lock, now),
        7 => 39,
        8..=16 => code + 22,
        19 => UP,
        20 | 123 => DOWN,
        21 => LEFT,
        22 => RIGHT,
        29..=54 => code - 25,
        61 => TAB,
        62 => SPACE,
        66 => RETURN,
        67 => BACKSPACE,
        _ => return phone.record("key", json!({"android": code}), now),
    };
    type_key(phone, on_usb, None, now)
}

fn type_key(phone: &mut Phone, code: u64, modifier: Option<u64>, now: u64) {
    let keys = || modifier.into_iter().chain([code]);
    // An injected key has its own modifiers, whatever is held on a keyboard.
    phone.key_up(SHIFT, now);
    keys().for_each(|key| phone.key_down(key, now));
    keys().rev().for_each(|key| phone.key_up(key, now));
}

async fn start(guest: &Guest) -> ToolResult<()> {
    guest.device.hang_while(|it| it.hang_hid).await;
    Ok(guest.wait(|it| it.timing.input_ms).await?)
}
