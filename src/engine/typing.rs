//! `type`, `fill` and `clear`: enter text, then read the field back.

use std::sync::Arc;

use super::Engine;
use super::readback::{self, Readback};
use super::sight::Sight;
use crate::device::{COMPANION_INSTALL, Device, Input};
use crate::failure::{Code, Result, bail};
use crate::screen::text::{counted, quoted};
use crate::screen::{Element, Kind, Snapshot, Target};
use crate::step::{Key, Text};

/// Keys sent as one gesture. A caller that goes away is noticed between gestures.
const KEYS_AT_ONCE: usize = 100;
/// Typed to learn whether a field's value is text or a placeholder. Number fields take it too.
const PROBE: &str = "1";

/// One run of text on its way into one field.
struct Entry<'a> {
    text: &'a str,
    /// Whether the field is to hold the text and nothing else.
    replaces: bool,
    is_secret: bool,
}

/// Where the text went, and anything unusual about that.
struct Entered {
    field: Option<Element>,
    remark: String,
    has_moved_on: bool,
}

impl<D: Device> Engine<D> {
    pub(super) async fn type_text(&mut self, text: &Text, submit: bool) -> Result<String> {
        let entered = self.enter_lines(text, false).await?;
        let into = entered.field.as_ref().map(|field| format!(" into {field}")).unwrap_or_default();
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
            return Ok(cleared
                + self
                    .submit(
                        submit,
                        &Entered { field: None, remark: String::new(), has_moved_on: false },
                    )
                    .await?);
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
        if !left.is_empty() && old.starts_with(&left) {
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
            // Not every reader that has traits marks the focus, but a keyboard shows that something has it.
            (Some(now), None) if sight.screen().keyboard => Ok(now.clone()),
            _ => {
                bail!(NotVerified, "{field} did not take the keyboard focus, so nothing was typed")
            }
        }
    }

    /// Return and Tab can submit or move the focus, so the text between them is read back alone.
    async fn enter_lines(&mut self, text: &Text, mut replaces: bool) -> Result<Entered> {
        let mut entered = Entered { field: None, remark: String::new(), has_moved_on: false };
        for piece in text.content.replace("\r\n", "\n").split_inclusive(['\n', '\t']) {
            let line = piece.trim_end_matches(['\n', '\t']);
            if !line.is_empty() || replaces {
                entered = self
                    .enter(Entry { text: line, replaces, is_secret: text.variable.is_some() })
                    .await?;
            }
            if line.len() < piece.len() {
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

    async fn enter(&mut self, entry: Entry<'_>) -> Result<Entered> {
        let before = self.ready_screen().await?;
        let tapped =
            self.last_tapped_field.as_ref().and_then(|field| before.snapshot.find_again(field));
        let field = focused(&before.snapshot).or(tapped).cloned();
        if entry.is_secret {
            self.journal().keep_secret(entry.text);
        }
        let entered = self.enter_and_read_back(&entry, &before, field.as_ref()).await;
        let went_to =
            entered.as_ref().ok().and_then(|entered| entered.field.as_ref()).or(field.as_ref());
        let mut secure_fields =
            before.snapshot.everything().filter(|it| it.kind == Kind::SecureTextField);
        if let Some(secure) =
            secure_fields.find(|secure| went_to.is_none_or(|field| field.is(secure)))
        {
            self.request.step.secret_name = Some(variable_name(secure));
            self.journal().keep_secret(entry.text);
        }
        if entry.is_secret {
            self.hide_what_it_became(&before.snapshot).await;
        }
        entered
    }

    /// A secret that was garbled, formatted or cut short is a secret still.
    async fn hide_what_it_became(&mut self, before: &Snapshot) {
        let Ok(now) = self.settled_screen().await else { return };
        for (_, field) in changed_fields(before, &now.snapshot) {
            self.journal().keep_secret(value(field));
            self.latest = None;
        }
    }

    async fn enter_and_read_back(
        &mut self,
        entry: &Entry<'_>,
        before: &Arc<Sight>,
        field: Option<&Element>,
    ) -> Result<Entered> {
        let has_actions = self.device.connect().await?.has_actions;
        let is_secure = field.is_some_and(|field| field.kind == Kind::SecureTextField);
        let has_keys = entry.text.chars().all(|c| matches!(c, ' '..='~'));
        if !has_keys && !has_actions {
            bail!(
                Unsupported,
                "text beyond ASCII has no keys, and needs a current companion; run `{COMPANION_INSTALL}`"
            );
        }
        // Wrong letters in a secure field could not be seen.
        let uses_keys = has_keys && !(is_secure && self.keys_are_remapped && has_actions);
        match field {
            _ if uses_keys => {
                if let Some(field) = field.filter(|_| entry.replaces) {
                    self.erase(field).await?;
                }
                for keys in entry.text.as_bytes().chunks(KEYS_AT_ONCE) {
                    self.send(Input::Text(String::from_utf8_lossy(keys).into())).await?;
                }
            }
            Some(field) if entry.replaces || field.value.is_none() => {
                self.set_value(field, entry.text.into()).await?
            }
            _ => self.insert_by_value(entry.text, before).await?,
        }

        let expected = self.journal().masked(entry.text);
        let judge = |old: &Element, new: &Element| {
            let judge = if new.kind == Kind::SecureTextField {
                readback::judge_secure
            } else {
                readback::judge
            };
            judge(if entry.replaces { "" } else { value(old) }, value(new), &expected)
        };
        let holds_already = |snapshot: &Snapshot| {
            let now = snapshot.find_again(field.filter(|_| entry.replaces)?)?;
            (judge(now, now) != Readback::Garbled).then(|| now.clone())
        };
        let has_shown = |now: &Snapshot| {
            !changed_fields(&before.snapshot, now).is_empty() || holds_already(now).is_some()
        };
        let after = self
            .screen_showing(|now| has_shown(now) || !now.screen.same_layout(before.screen()))
            .await?;
        let changed = changed_fields(&before.snapshot, &after.snapshot);
        let done = |field: &Element, remark: String| {
            Ok(Entered { field: Some(field.clone()), remark, has_moved_on: false })
        };
        let holding = |field: &Element| match field.kind {
            Kind::SecureTextField => counted(readback::bullets(value(field)), "character"),
            _ if entry.is_secret => counted(value(field).chars().count(), "character"),
            _ => quoted(value(field)),
        };
        let verdicts = || changed.iter().map(|&(old, new)| (judge(old, new), new));
        if let Some((verdict, new)) = verdicts().find(|(verdict, _)| *verdict != Readback::Garbled)
        {
            if entry.replaces
                && field.is_some_and(|field| {
                    !field.is(new) && after.snapshot.find_again(field).is_some()
                })
            {
                bail!(NotVerified, "the text went into {new}, which had the keyboard focus");
            }
            return done(
                new,
                if verdict == Readback::Exact {
                    String::new()
                } else {
                    format!("; it shows {}", holding(new))
                },
            );
        }
        match changed[..] {
            [] => match holds_already(&after.snapshot) {
                Some(field) => done(&field, String::new()),
                None if after.screen().same_in_substance(before.screen())
                    && (field.is_some() || after.screen().same_as(before.screen())) =>
                {
                    match field {
                        Some(field) => bail!(
                            NotVerified,
                            "the text did not arrive: {field} still shows {}",
                            holding(field)
                        ),
                        None => bail!(
                            NotVerified,
                            "the text did not arrive anywhere; tap a field first, or use fill"
                        ),
                    }
                }
                None => Ok(Entered {
                    field: field.cloned(),
                    remark: "; the screen moved on, so it could not be read back".into(),
                    has_moved_on: true,
                }),
            },
            // A code can be spread over one box for each character.
            [(_, first), _, ..]
                if changed.iter().map(|(_, new)| value(new)).collect::<String>() == entry.text =>
            {
                done(first, String::new())
            }
            [(old, new)] if uses_keys && has_actions => {
                self.keys_are_remapped |= is_remapped(value(new), entry.text);
                let repaired = self.repair(entry, old, new).await?;
                match judge(old, &repaired) {
                    Readback::Garbled => bail!(
                        NotVerified,
                        "{new} holds {}, not what was entered",
                        holding(&repaired)
                    ),
                    _ => done(
                        &repaired,
                        "; the keys gave other text, so the value was set directly".into(),
                    ),
                }
            }
            [(_, new), ..] => {
                bail!(NotVerified, "{new} holds {}, not what was entered", holding(new))
            }
        }
    }

    /// Gives the field as it is afterwards, which is as it was if its earlier text would be lost.
    async fn repair(
        &mut self,
        entry: &Entry<'_>,
        old: &Element,
        garbled: &Element,
    ) -> Result<Element> {
        let whole = match entry.replaces {
            true => Some(entry.text.into()),
            false if garbled.kind == Kind::SecureTextField => {
                (readback::bullets(value(old)) == 0).then(|| entry.text.into())
            }
            false => readback::corrected(value(old), value(garbled), entry.text.len(), entry.text),
        };
        let Some(whole) = whole else { return Ok(garbled.clone()) };
        self.set_value(garbled, whole).await?;
        let sight = self
            .screen_showing(|now| {
                now.find_again(garbled).is_none_or(|it| it.value != garbled.value)
            })
            .await?;
        Ok(sight.snapshot.find_again(garbled).unwrap_or(garbled).clone())
    }

    /// Setting a value replaces all of it. One typed key shows which field has the focus, where its
    /// caret is, and whether its value was only a placeholder.
    async fn insert_by_value(&mut self, text: &str, before: &Sight) -> Result<()> {
        self.send(Input::Text(PROBE.into())).await?;
        let probed =
            self.screen_showing(|now| !changed_fields(&before.snapshot, now).is_empty()).await?;
        let [(old, new)] = changed_fields(&before.snapshot, &probed.snapshot)[..] else {
            bail!(NotVerified, "no field has the keyboard focus; tap one first, or use fill");
        };
        let Some(whole) = readback::corrected(value(old), value(new), PROBE.len(), text) else {
            self.send(Input::Key { key: Key::BACKSPACE, times: 1 }).await?;
            bail!(
                Unsupported,
                "{new} hides its text, which setting its value would lose, and keys cannot type this; use fill"
            );
        };
        self.set_value(new, whole).await
    }

    async fn set_value(&mut self, field: &Element, value: String) -> Result<()> {
        let out_of_reach =
            || Code::OffScreen.with(format!("{field} is out of reach, so its value cannot be set"));
        let aim = self
            .aim_at(|now| {
                now.find_again(field)
                    .filter(|it| now.screen.elements.iter().any(|shown| shown.is(it)))
                    .ok_or_else(out_of_reach)
            })
            .await?;
        self.send(aim.set_value(value)).await
    }

    /// Command-A would be shorter, but is Command-Q on a French keyboard.
    async fn erase(&mut self, field: &Element) -> Result<()> {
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
        if !submit || entered.has_moved_on {
            return Ok("");
        }
        self.ready_screen().await?;
        self.send(Input::Key { key: Key::RETURN, times: 1 }).await.map(|()| " + return")
    }

    fn mention(&self, text: &Text) -> String {
        match text.variable.is_some() || self.request.step.secret_name.is_some() {
            true => counted(text.content.chars().count(), "hidden character"),
            false => quoted(&self.journal().masked(&text.content)),
        }
    }
}

fn value(field: &Element) -> &str {
    field.value.as_deref().unwrap_or_default()
}

fn focused(snapshot: &Snapshot) -> Option<&Element> {
    snapshot.everything().find(|it| it.focused && it.kind.is_field())
}

/// Each field whose value differs, as it was and as it is.
fn changed_fields<'a>(
    before: &'a Snapshot,
    after: &'a Snapshot,
) -> Vec<(&'a Element, &'a Element)> {
    let fields = before.everything().filter(|it| it.kind.is_field());
    fields
        .filter_map(|old| Some((old, after.find_again(old).filter(|new| new.value != old.value)?)))
        .collect()
}

/// Smart punctuation and capitals come from the field. Other ASCII for ASCII comes from the layout.
fn is_remapped(held: &str, entered: &str) -> bool {
    held.is_ascii() && held.len() == entered.len() && !held.eq_ignore_ascii_case(entered)
}

/// The variable that a replay reads this field's secret from.
fn variable_name(field: &Element) -> String {
    let name = field.label.as_deref().or(field.id.as_deref()).unwrap_or_default();
    let words = name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    ["SECRET"].into_iter().chain(words.take(4)).collect::<Vec<_>>().join("_").to_uppercase()
}
