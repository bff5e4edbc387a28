//! `appearance`.

use super::shared::prelude::*;
use super::shared::setting::{self, SettingStep};
use crate::device::Setting;

pub const SPEC: Spec = Spec {
    about: "Switch between light and dark mode",
    usage: "[light|dark]",
    examples: &["simfast appearance dark"],
    mcp_usage: "appearance light|dark",
    ..Spec::DEVICE
};

pub type Appearance = SettingStep;

pub fn parse(operands: &Operands) -> Result<Appearance> {
    setting::parse(Setting::Appearance, &["light", "dark"], operands)
}
