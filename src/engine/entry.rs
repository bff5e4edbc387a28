//! Gets one run of text into the focused field, and finds out what became of it.

use super::Engine;
use super::readback::{self, Readback};
use super::secrets::{self, BULLET, Field};
use super::sight::Sight;
use crate::device::{Device, Input, needs_companion};
use crate::failure::{Code, Result, bail};
use crate::screen::text::{counted, quoted};
use crate::screen::{Element, Kind, Snapshot};
use crate::step::Key;

/// Keys sent as one gesture. A caller that goes away is noticed between gestures.
pub const KEYS_AT_ONCE: usize = 100;
/// Not a digit, which could complete a one-time code.
const PROBE: &str = "x";

pub struct Entry<'a> {
    pub text: &'a str,
    /// Whether the field is to hold the text and nothing else.
    pub replaces: bool,
    pub is_secret: bool,
}

/// Where the text went, and anything unusual about that.
#[derive(Default)]
pub struct Entered {
    pub field: Option<Element>,
    pub remark: String,
    pub has_moved_on: bool,
}

impl<D: Device> Engine<D> {
    pub(super) async fn enter(&mut self, entry: Entry<'_>) -> Result<Entered> {
        let before = self.ready_screen().await?;
        let tapped = self.last_tapped_field.as_ref().and_then(|it| before.snapshot.find_again(it));
        let field = focused(&before.snapshot).or(tapped).cloned();
        if field.is_none() && before.snapshot.reports_focus() && !before.screen().keyboard {
            bail!(
                NotFound,
                "no field has the keyboard focus, so nothing was typed; tap a field first, or use fill"
            );
        }
        if entry.is_secret {
            self.keep_secret(entry.text, field.as_ref(), &before.snapshot);
        }
        let entered = self.send_and_read_back(&entry, field.as_ref()).await;
        let went_to = entered.as_ref().ok().and_then(|it| it.field.as_ref()).or(field.as_ref());
        let mut secure_fields =
            before.snapshot.everything().filter(|it| it.kind == Kind::SecureTextField);
        if let Some(secure) = secure_fields.find(|it| went_to.is_none_or(|field| field.is(it))) {
            self.request.step.secret_name = Some(variable_name(secure));
            self.keep_secret(entry.text, Some(secure), &before.snapshot);
        }
        if entry.is_secret {
            self.hide_what_it_became(&before.snapshot).await;
        }
        entered
    }

    /// A password can be a word of the app's own, as "password" is of "Forgot password?". Masking
    /// that would hide a control and give the password away.
    fn keep_secret(&self, text: &str, field: Option<&Element>, before: &Snapshot) {
        let mut names = before.everything().flat_map(|it| [&it.label, &it.id]).flatten();
        if field.is_none_or(|field| field.kind != Kind::SecureTextField) {
            self.journal().secrets.keep(text, Field::Plain);
        } else if !names.any(|name| secrets::occurs(text, name)) {
            self.journal().secrets.keep(text, Field::Secure);
        }
    }

    /// A secret that was garbled, formatted or cut short is a secret still.
    async fn hide_what_it_became(&mut self, before: &Snapshot) {
        let Ok(now) = self.settled_screen().await else { return };
        for (_, field) in changed_fields(before, &now.snapshot) {
            if !value(field).contains(BULLET) {
                self.journal().secrets.keep(value(field), Field::Plain);
                self.latest = None;
            }
        }
    }

    async fn send_and_read_back(
        &mut self,
        entry: &Entry<'_>,
        field: Option<&Element>,
    ) -> Result<Entered> {
        let has_actions = self.device.connect().await?.has_actions;
        let has_keys = entry.text.chars().all(|c| matches!(c, ' '..='~'));
        if !has_keys && !has_actions {
            return Err(needs_companion("text beyond ASCII has no keys, and"));
        }
        // Wrong letters in a secure field could not be seen.
        let is_secure = field.is_some_and(|field| field.kind == Kind::SecureTextField);
        let uses_keys = has_keys && !(is_secure && self.keys_are_remapped && has_actions);
        // Only a change from the erased field is evidence, as the old text may look like the new.
        let before = match field.filter(|field| entry.replaces && field.value.is_some()) {
            Some(field) => {
                self.erase(field).await?;
                self.look().await?
            }
            None => self.settled_screen().await?,
        };
        match field {
            _ if uses_keys => {
                for keys in entry.text.as_bytes().chunks(KEYS_AT_ONCE) {
                    self.send(Input::Text(String::from_utf8_lossy(keys).into())).await?;
                }
            }
            Some(field) if entry.replaces || field.value.is_none() => {
                self.set_value(field, entry.text.into()).await?;
            }
            _ => self.insert_by_value(entry.text, &before).await?,
        }
        let after = self
            .screen_showing(|now| {
                !changed_fields(&before.snapshot, now).is_empty()
                    || !now.screen.same_layout(before.screen())
            })
            .await?;
        self.read_back(entry, field, &before, &after, uses_keys && has_actions).await
    }

    async fn read_back(
        &mut self,
        entry: &Entry<'_>,
        field: Option<&Element>,
        before: &Sight,
        after: &Sight,
        may_repair: bool,
    ) -> Result<Entered> {
        let expected = self.journal().secrets.masked(entry.text);
        let judge = |old: &Element, new: &Element| {
            let earlier = if entry.replaces { "" } else { value(old) };
            match new.kind {
                Kind::SecureTextField => readback::judge_secure(earlier, value(new), entry.text),
                _ => readback::judge(earlier, value(new), &expected),
            }
        };
        let done = |field: &Element, remark: &str| {
            Ok(Entered { field: Some(field.clone()), remark: remark.into(), has_moved_on: false })
        };
        let holding = |field: &Element| match field.kind {
            Kind::SecureTextField => counted(readback::bullets(value(field)), "character"),
            _ if entry.is_secret => counted(value(field).chars().count(), "character"),
            _ => quoted(value(field)),
        };
        let changed = changed_fields(&before.snapshot, &after.snapshot);
        let remaining = field.and_then(|field| after.snapshot.find_again(field));
        let mut verdicts = changed.iter().map(|&(old, new)| (judge(old, new), new));
        match (verdicts.find(|(verdict, _)| *verdict != Readback::Garbled), &changed[..]) {
            (Some((_, new)), _) if entry.replaces && remaining.is_some_and(|it| !it.is(new)) => {
                bail!(NotVerified, "the text went into {new}, which had the keyboard focus")
            }
            (Some((_, new)), _) if new.kind == Kind::SecureTextField => {
                done(new, "; checked by length only")
            }
            (Some((Readback::Exact, new)), _) => done(new, ""),
            (Some((_, new)), _) => done(new, &format!("; it shows {}", holding(new))),
            (None, []) => match (field, remaining) {
                (_, Some(now)) if after.screen().same_page(before.screen()) => {
                    bail!(
                        NotVerified,
                        "the text was not seen to arrive: {now} still shows {}",
                        holding(now)
                    )
                }
                (Some(field), _) => Ok(Entered {
                    field: Some(field.clone()),
                    remark: "; the screen moved on, so it could not be read back".into(),
                    has_moved_on: true,
                }),
                (None, _) => bail!(
                    NotVerified,
                    "the keys were sent, but no field shows them; tap a field first, or use fill"
                ),
            },
            // A code can be spread over one box for each character.
            (None, [(_, first), _, ..])
                if changed.iter().map(|(_, new)| value(new)).collect::<String>() == entry.text =>
            {
                done(first, "")
            }
            // Characters that are only missing were refused by the app, or are still on their way.
            (None, [(old, new)])
                if may_repair && !readback::only_lacks(value(old), value(new), entry.text) =>
            {
                self.keys_are_remapped |= is_remapped(value(new), entry.text);
                let repaired = self.repair(entry, old, new).await?;
                match judge(old, &repaired) {
                    Readback::Garbled => bail!(
                        NotVerified,
                        "{new} holds {}, not what was entered",
                        holding(&repaired)
                    ),
                    _ => {
                        done(&repaired, "; the keys gave other text, so the value was set directly")
                    }
                }
            }
            (None, [(_, new), ..]) => {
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
        let whole = match garbled.kind {
            _ if entry.replaces => Some(entry.text.into()),
            Kind::SecureTextField => {
                (readback::bullets(value(old)) == 0).then(|| entry.text.into())
            }
            _ => readback::corrected(value(old), value(garbled), entry.text.len(), entry.text),
        };
        let Some(whole) = whole else { return Ok(garbled.clone()) };
        self.set_value(garbled, whole).await?;
        let has_changed =
            |now: &Snapshot| now.find_again(garbled).is_none_or(|it| it.value != garbled.value);
        let sight = self.screen_showing(has_changed).await?;
        Ok(sight.snapshot.find_again(garbled).unwrap_or(garbled).clone())
    }

    /// Setting a value replaces all of it. One typed key shows which field has the focus, where its
    /// caret is, and whether its value was only a placeholder.
    async fn insert_by_value(&mut self, text: &str, before: &Sight) -> Result<()> {
        self.send(Input::Text(PROBE.into())).await?;
        let probed =
            self.screen_showing(|now| !changed_fields(&before.snapshot, now).is_empty()).await?;
        let [(old, new)] = changed_fields(&before.snapshot, &probed.snapshot)[..] else {
            bail!(
                NotVerified,
                "no field showed the trial key \"{PROBE}\" that finds the caret; use fill"
            );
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

    pub(super) async fn set_value(&mut self, field: &Element, value: String) -> Result<()> {
        let out_of_reach =
            || Code::OffScreen.with(format!("{field} is out of reach, so its value cannot be set"));
        let aim = self
            .aim_at(|now| {
                let is_listed =
                    |it: &&Element| now.screen.elements.iter().any(|shown| shown.is(it));
                now.find_again(field).filter(is_listed).ok_or_else(out_of_reach)
            })
            .await?;
        self.send(aim.set_value(value)).await
    }
}

pub fn value(field: &Element) -> &str {
    field.value.as_deref().unwrap_or_default()
}

pub fn focused(snapshot: &Snapshot) -> Option<&Element> {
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
