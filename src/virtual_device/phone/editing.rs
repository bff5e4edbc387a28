//! Text fields: the caret, masks and smart punctuation.

use super::profile::Profile;
use crate::virtual_device::apps::{Catalogue, Focus, PageRow, RowRef, RunningApp, ViewKind};
use crate::virtual_device::views::keyboard::{
    self, A, BACKSPACE, COMMAND, DOWN, LEFT, RETURN, RIGHT, SHIFT, TAB, UP,
};

/// A caret position that means the end of the text.
pub const END: usize = usize::MAX;

impl RunningApp {
    /// Puts the caret at `caret`, or at the end if the text is shorter.
    pub(super) fn focus(&mut self, (index, row): RowRef, caret: usize) {
        if self.page.focus.is_some_and(|focus| focus.row != index) {
            self.blur();
        }
        let caret = caret.min(self.value(row).chars().count());
        self.page.focus = Some(Focus { row: index, caret, selects_all: false });
    }

    pub(super) fn blur(&mut self) {
        let row = self.page.focus.take().and_then(|focus| self.page.rows.get(focus.row).cloned());
        if let Some(row @ PageRow { on_blur: Some(text), .. }) = &row {
            self.store(row, text.clone());
        }
    }

    /// Swaps the two characters before the caret, as if their keys had arrived out of order.
    pub(super) fn swap_last_keys(&mut self, catalogue: &Catalogue) {
        self.edit(catalogue, |before| {
            let last_two = [before.pop(), before.pop()];
            before.extend(last_two.into_iter().flatten());
        });
    }

    pub(super) fn type_key(&mut self, code: u64, modifiers: &[u64], profile: &Profile) {
        let Some(focus) = self.page.focus.filter(|_| self.alert.is_none()) else { return };
        let (rows, catalogue) = (self.page.rows.clone(), &profile.screens);
        let (field, command) = ((focus.row, &rows[focus.row]), modifiers.contains(&COMMAND));
        match code {
            RETURN if field.1.kind == ViewKind::TextView => {
                self.edit(catalogue, |before| before.push('\n'))
            }
            RETURN => self.blur(),
            TAB => {
                let mut later = rows.iter().enumerate().skip(focus.row + 1);
                if let Some(next) = later.find(|(_, row)| row.kind.is_field()) {
                    self.focus(next, END);
                }
            }
            A if command => self.page.focus = Some(Focus { selects_all: true, ..focus }),
            DOWN | RIGHT if command || code == DOWN => self.focus(field, END),
            UP | LEFT if command || code == UP => self.focus(field, 0),
            RIGHT => self.focus(field, focus.caret + 1),
            LEFT => self.focus(field, focus.caret.saturating_sub(1)),
            BACKSPACE => self.edit(catalogue, |before| _ = before.pop()),
            _ if command => {}
            _ => match keyboard::character(code, modifiers.contains(&SHIFT), profile.layout) {
                Some(typed) if profile.smart_punctuation => {
                    self.edit(catalogue, |before| push_with_smart_punctuation(before, typed));
                }
                Some(typed) => self.edit(catalogue, |before| before.push(typed)),
                None => {}
            },
        }
    }

    /// Replaces a field's text, and leaves its caret at the end.
    pub(super) fn fill(&mut self, (index, row): RowRef, text: &str, catalogue: &Catalogue) {
        let prefix = row.prefix.as_deref().unwrap_or_default();
        let text =
            if prefix.starts_with(text) { "" } else { text.strip_prefix(prefix).unwrap_or(text) };
        let text = row.mask.as_ref().map_or(text.into(), |mask| masked(text, mask));
        let is_full = row.mask.as_ref().is_some_and(|mask| mask.len() == text.len());
        let text = row.when_empty.clone().filter(|_| text.is_empty()).unwrap_or(text);
        if let Some(name) = &row.suggests {
            self.page.layer = catalogue.layer(name).filter(|_| !text.is_empty());
        }
        self.store(row, format!("{prefix}{text}"));
        if self.page.focus.is_some_and(|focus| focus.row == index) {
            self.focus((index, row), END);
        }
        if let (true, Some(page)) = (is_full, &row.when_full) {
            self.open(page, catalogue);
        }
    }

    /// Lets `change` edit the focused field's text before the caret.
    fn edit(&mut self, catalogue: &Catalogue, change: impl FnOnce(&mut String)) {
        let Some(focus) = self.page.focus else { return };
        let Some(row) = &self.page.rows.get(focus.row).cloned() else { return };
        let text = if focus.selects_all { String::new() } else { self.value(row) };
        let mut edited: String = text.chars().take(focus.caret).collect();
        change(&mut edited);
        let caret = edited.chars().count();
        edited.extend(text.chars().skip(focus.caret));
        if row.is_amount {
            let cents: u64 = edited.replace(|c: char| !c.is_ascii_digit(), "").parse().unwrap_or(0);
            edited = format!("${}.{:02}", cents / 100, cents % 100);
        }
        self.fill((focus.row, row), &edited, catalogue);
        if !row.is_amount && row.mask.is_none() && row.when_empty.is_none() && row.prefix.is_none()
        {
            self.focus((focus.row, row), caret);
        }
    }
}

fn push_with_smart_punctuation(text: &mut String, typed: char) {
    let opens = text.is_empty() || text.ends_with(' ');
    let smart = match typed {
        '\'' if opens => '‘',
        '\'' => '’',
        '"' if opens => '“',
        '"' => '”',
        '-' if text.ends_with('-') => {
            text.pop();
            '—'
        }
        _ => typed,
    };
    text.push(smart);
}

fn masked(text: &str, mask: &str) -> String {
    let mut digits = text.chars().filter(char::is_ascii_digit).peekable();
    let place = |slot| match slot {
        '#' => digits.next(),
        _ => digits.peek().map(|_| slot),
    };
    mask.chars().map_while(place).collect()
}
