//! `type`, `fill` and `clear`.

use super::Engine;
use super::entry::{Entered, Entry, KEYS_AT_ONCE, focused, value};
use super::readback;
use crate::device::{Device, Input};
use crate::failure::{Result, bail};
use crate::screen::text::{counted, quoted};
use crate::screen::{Element, Kind, Target};
use crate::step::{Key, Text};

/// Typed to learn whether what an erased field shows is its placeholder. Number fields take it too.
const PROBE: &str = "1";

impl<D: Device> Engine<D> {
    pub(super) async fn type_text(&mut self, text: &Text, submit: bool) -> Result<String> {
        let entered = self.enter_lines(text, false).await?;
        let may_have_moved = text.content.trim_end().contains(['\n', '\t']);
        let place = if may_have_moved { ", ending in" } else { " into" };
        let into = entered.field.as_ref().map(|it| format!("{place} {it}")).unwrap_or_default();
        let submitted = self.submit(submit, &entered).await?;
        Ok(format!("typed {}{submitted}{into}{}", self.mention(text), entered.remark))
    }

    pub(super) async fn fill(
        &mut self,
        target: &Target,
        text: &Text,
        submit: bool,
    ) -> Result<String> {
        if text.content.is_empty() {
            let cleared = self.clear(target).await?;
            return Ok(cleared + self.submit(submit, &Entered::default()).await?);
        }
        let field = self.focus(target).await?;
        let entered = self.enter_lines(text, true).await?;
        let submitted = self.submit(submit, &entered).await?;
        Ok(format!("filled {field} with {}{submitted}{}", self.mention(text), entered.remark))
    }

    pub(super) async fn clear(&mut self, target: &Target) -> Result<String> {
        let field = self.focus(target).await?;
        let old = value(&field);
        self.erase(&field).await?;
        let mut left = self.value_now(&field).await?;
        if readback::may_be_left_of(old, &left) {
            // What is left is either text that would not go, or the placeholder.
            self.send(Input::Text(PROBE.into())).await?;
            let probed = self.value_now(&field).await?;
            if probed != left {
                self.send(Input::Key { key: Key::BACKSPACE, times: 1 }).await?;
            }
            let was_empty = !probed.contains(&left);
            left = self.value_now(&field).await?;
            if !was_empty || left == probed {
                bail!(NotVerified, "{field} still holds {}", quoted(&left));
            }
        }
        Ok(format!("cleared {field}"))
    }

    /// Taps a field, and makes sure that keys would not go to another.
    async fn focus(&mut self, target: &Target) -> Result<Element> {
        let as_field = Target { kind: target.kind.or(Some(Kind::TextField)), ..target.clone() };
        let aim = self.aim(&as_field).await?;
        let field = &aim.element;
        if !field.kind.is_field() {
            bail!(Unsupported, "{field} is not a text field");
        }
        self.last_tapped_field = Some(field.clone());
        if field.focused {
            return Ok(aim.element);
        }
        self.touch(&aim).await?;
        let sight = self
            .screen_showing(|snapshot| !snapshot.reports_focus() || focused(snapshot).is_some())
            .await?;
        // A search bar can give way to a new field when it is tapped.
        match (sight.snapshot.find_again(field), focused(&sight.snapshot)) {
            (Some(now), _) if now.focused || !sight.snapshot.reports_focus() => Ok(now.clone()),
            (None, Some(successor)) if successor.kind == field.kind => Ok(successor.clone()),
            // Not every reader that has traits marks the focus, but a keyboard that rises shows it.
            (Some(now), None) if sight.screen().keyboard && !aim.sight.screen().keyboard => {
                Ok(now.clone())
            }
            _ => {
                bail!(NotVerified, "{field} did not take the keyboard focus, so nothing was typed")
            }
        }
    }

    /// Return and Tab can submit or move the focus, so the text between them is read back alone.
    async fn enter_lines(&mut self, text: &Text, mut replaces: bool) -> Result<Entered> {
        let mut entered = Entered::default();
        for piece in text.content.replace("\r\n", "\n").split_inclusive(['\n', '\t']) {
            let line = piece.trim_end_matches(['\n', '\t']);
            if entered.has_moved_on {
                bail!(NotVerified, "the screen moved on after a line, so the rest was not typed");
            }
            if !line.is_empty() || replaces {
                entered = self
                    .enter(Entry { text: line, replaces, is_secret: text.variable.is_some() })
                    .await?;
            }
            if line.len() < piece.len() && !entered.has_moved_on {
                self.ready_screen().await?;
                self.send(Input::Key {
                    key: if piece.ends_with('\n') { Key::RETURN } else { Key::TAB },
                    times: 1,
                })
                .await?;
                self.last_tapped_field = None;
            }
            replaces = false;
        }
        Ok(entered)
    }

    /// Command-A would be shorter, but is Command-Q on a French keyboard.
    pub(super) async fn erase(&mut self, field: &Element) -> Result<()> {
        let mut length = value(field).chars().count();
        if length > KEYS_AT_ONCE && self.device.connect().await?.has_actions {
            return self.set_value(field, String::new()).await;
        }
        if length > 0 {
            self.send(Input::Chord { modifier: Key::COMMAND, key: Key::DOWN }).await?;
        }
        while length > 0 {
            let times = length.min(KEYS_AT_ONCE);
            self.send(Input::Key { key: Key::BACKSPACE, times }).await?;
            length -= times;
        }
        Ok(())
    }

    async fn value_now(&mut self, field: &Element) -> Result<String> {
        match self.settled_screen().await?.snapshot.find_again(field) {
            Some(now) => Ok(value(now).into()),
            None => bail!(NotVerified, "{field} left the screen before it could be read back"),
        }
    }

    async fn submit(&mut self, submit: bool, entered: &Entered) -> Result<&'static str> {
        match (submit, entered.has_moved_on) {
            (false, _) => return Ok(""),
            (true, true) => return Ok(", without return,"),
            (true, false) => {}
        }
        self.ready_screen().await?;
        self.send(Input::Key { key: Key::RETURN, times: 1 }).await.map(|()| " + return")
    }

    fn mention(&self, text: &Text) -> String {
        match text.variable.is_some() || self.request.step.secret_name.is_some() {
            true => counted(text.content.chars().count(), "hidden character"),
            false => {
                let text = self.journal().secrets.masked(&text.content);
                quoted(&text.replace("\r\n", "\n").replace('\n', "\\n").replace('\t', "\\t"))
            }
        }
    }
}
