//! Android's key codes.

use crate::common::prelude::*;
use crate::device::{Button, Key};
use crate::platform::android::conventions::not_on_android;

pub const BACK: u16 = 4;
pub const A: u16 = 29;
pub const CONTROL: u16 = 113;
pub const END: u16 = 123;

pub fn of_key(key: Key) -> Result<u16> {
    Ok(match key.usb_code().into() {
        letter @ 4..=29 => letter + 25,
        digit @ 30..=38 => digit - 22,
        39 => 7,
        40 => 66,
        41 => 111,
        42 => 67,
        43 => 61,
        44 => 62,
        function @ 58..=69 => function + 73,
        74 => 122,
        75 => 92,
        76 => 112,
        77 => END,
        78 => 93,
        79 => 22,
        80 => 21,
        81 => 20,
        82 => 19,
        // The menu key, which opens React Native's developer menu.
        101 | 118 => 82,
        119 => 23,
        128 => 24,
        129 => 25,
        other => return not_on_android(&format!("the key {other}")),
    })
}

pub fn of_button(button: Button) -> Result<u16> {
    match button {
        Button::Home => Ok(3),
        Button::Lock | Button::Side => Ok(26),
        Button::Siri | Button::ApplePay => not_on_android(&format!("the button {button}")),
    }
}
