//! `key`.

use super::shared::prelude::*;
use crate::device;
use crate::device::Key::*;

pub const SPEC: Spec = Spec {
    about: "Press a key",
    details: "CODE is a HID key code from 1 to 231.",
    usage: "return|tab|backspace|escape|space|up|down|left|right|CODE",
    examples: &["simfast key return"],
    mcp_usage: "key K",
    mcp_tool: Some(McpTool {
        name: "key",
        about: "Press return, tab, backspace, escape, space or an arrow.",
        fields: &[("key", Field::Text)],
    }),
    ..Spec::ACT
};

pub const NAMES: [(&str, device::Key); 11] = [
    ("return", Return),
    ("enter", Return),
    ("tab", Tab),
    ("backspace", Backspace),
    ("delete", Backspace),
    ("escape", Escape),
    ("space", Space),
    ("right", Right),
    ("left", Left),
    ("down", Down),
    ("up", Up),
];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Key(pub device::Key);

pub fn parse(operands: &Operands) -> Result<Key> {
    let (name, lower) = (operands.phrase(), operands.phrase().to_lowercase());
    let bare =
        lower.trim_start_matches("arrow").trim_end_matches("arrow").trim_matches(['-', '_', ' ']);
    let code = name.parse().ok().filter(|code| (1..=231).contains(code));
    let named = NAMES.iter().find(|(known, key)| *known == bare || Some(key.usb_code()) == code);
    let Some(key) = named.map(|it| it.1).or(code.map(Code)) else {
        let (names, name) = (NAMES.map(|(name, _)| name).join(", "), quoted(&name));
        bail!(Usage, "the key is one of {names}, or a HID code from 1 to 231, not {name}")
    };
    Ok(Key(key))
}

#[async_trait]
impl Verb for Key {
    fn print(&self, line: &mut Line) {
        line.syntax(self.name());
    }

    fn secret(&mut self) -> Secret<'_> {
        Secret::MaskKnown
    }

    fn only_moves_focus(&self) -> bool {
        self.0 == Tab
    }

    async fn run(&self, driver: &mut Driver) -> Result<Effect> {
        driver.observe_if_readable().await?;
        driver.send(Input::key(self.0)).await?;
        Ok(effect!["key ", self.name()])
    }
}

impl Key {
    fn name(&self) -> String {
        let named = NAMES.iter().find(|(_, key)| *key == self.0);
        named.map_or(self.0.usb_code().to_string(), |(name, _)| name.to_string())
    }
}
