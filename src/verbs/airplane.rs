//! `airplane`.

use super::shared::prelude::*;
use super::shared::setting::{self, SettingStep};
use crate::device::Setting;

pub const SPEC: Spec = Spec {
    about: "Turn airplane mode on or off, on Android",
    usage: "[on|off]",
    examples: &["simfast airplane on"],
    mcp_usage: "airplane on|off",
    ..Spec::DEVICE
};

pub type Airplane = SettingStep;

pub fn parse(operands: &Operands) -> Result<Airplane> {
    setting::parse(Setting::Airplane, &["on", "off"], operands)
}
