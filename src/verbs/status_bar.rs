//! `status-bar`.

use super::shared::prelude::*;
use super::shared::setting::{self, SettingStep};
use crate::device::Setting;

pub const SPEC: Spec = Spec {
    about: "Show 9:41 and full bars, or the real status again",
    usage: "[clean|clear]",
    examples: &["simfast status-bar clean"],
    mcp_usage: "status-bar clean|clear",
    ..Spec::DEVICE
};

pub type StatusBar = SettingStep;

pub fn parse(operands: &Operands) -> Result<StatusBar> {
    setting::parse(Setting::StatusBar, &["clean", "clear"], operands)
}
