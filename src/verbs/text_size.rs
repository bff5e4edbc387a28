//! `text-size`.

use super::shared::prelude::*;
use super::shared::setting::{self, SettingStep};
use crate::device::Setting;

pub const SPEC: Spec = Spec {
    about: "Set the Dynamic Type size; large is the usual one",
    details: "The largest sizes are `extra-extra-extra-large` and \
        `accessibility-extra-extra-extra-large`.",
    usage: "[extra-small|small|medium|large|extra-large|...|accessibility-medium|...]",
    examples: &["simfast text-size accessibility-large"],
    mcp_usage: "text-size large|accessibility-large|...",
    ..Spec::DEVICE
};

pub const SIZES: [&str; 12] = [
    "extra-small",
    "small",
    "medium",
    "large",
    "extra-large",
    "extra-extra-large",
    "extra-extra-extra-large",
    "accessibility-medium",
    "accessibility-large",
    "accessibility-extra-large",
    "accessibility-extra-extra-large",
    "accessibility-extra-extra-extra-large",
];

pub type TextSize = SettingStep;

pub fn parse(operands: &Operands) -> Result<TextSize> {
    setting::parse(Setting::TextSize, &SIZES, operands)
}
