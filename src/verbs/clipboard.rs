//! `clipboard`.

use super::shared::prelude::*;
use super::shared::setting::SettingStep;
use crate::device::Setting;

pub const SPEC: Spec = Spec {
    about: "Set the clipboard, or read it",
    usage: "[TEXT]",
    examples: &["simfast clipboard SAVE20"],
    mcp_usage: "clipboard [TEXT]",
    ..Spec::DEVICE
};

pub type Clipboard = SettingStep;

pub fn parse(operands: &Operands) -> Result<Clipboard> {
    let value = (!operands.words.is_empty()).then(|| operands.phrase());
    Ok(SettingStep { setting: Setting::Clipboard, value })
}
