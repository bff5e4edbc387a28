//! Text fields: the caret, masks and smart punctuation.

use super::catalogue::{Catalogue, PageRow};
use super::keyboard::{self, A, BACKSPACE, COMMAND, DOWN, LEFT, RETURN, RIGHT, SHIFT, TAB, UP};
use super::profile::Profile;
use super::scene::{Focus, RunningApp};

impl RunningApp {
    /// Puts the caret at `caret`, or at the end if the text is shorter.
    pub fn focus(&mut self, index: usize, row: &PageRow, caret: usize) {
        let caret = caret.min(self.value(row).chars().count());
        self.page.focus = Some(Focus { row: index, caret, selects_all: false });
    }

    pub fn focused_row(&self) -> Option<&PageRow> {
        self.page.rows.get(self.page.focus?.row)
    }

    /// The last key arrives before the one that was pressed before it.
    pub fn swap_last_keys(&mut self, profile: &Profile) {
        let (Some(focus), Some(row)) = (self.page.focus, self.focused_row().cloned()) else {
            return;
        };
        self.edit(focus, &row, profile, |before| {
            let last_two = [before.pop(), before.pop()];
            before.extend(last_two.into_iter().flatten());
        });
    }

    pub fn type_key(&mut self, code: u64, modifiers: &[u64], profile: &Profile) {
        let Some(focus) = self.page.focus.filter(|_| self.alert.is_none()) else { return };
        let rows = self.page.rows.clone();
        let row = &rows[focus.row];
        let command = modifiers.contains(&COMMAND);
        match code {
            RETURN => self.page.focus = None,
            TAB => {
                let mut later = rows.iter().enumerate().skip(focus.row + 1);
                if let Some((index, next)) = later.find(|(_, row)| row.kind.is_field()) {
                    self.focus(index, next, usize::MAX);
                }
            }
            A if command => self.page.focus = Some(Focus { selects_all: true, ..focus }),
            DOWN | RIGHT if command || code == DOWN => self.focus(focus.row, row, usize::MAX),
            UP | LEFT if command || code == UP => self.focus(focus.row, row, 0),
            RIGHT => self.focus(focus.row, row, focus.caret + 1),
            LEFT => self.focus(focus.row, row, focus.caret.saturating_sub(1)),
            BACKSPACE => self.edit(focus, row, profile, |before| _ = before.pop()),
            _ if command => {}
            _ => match keyboard::character(code, modifiers.contains(&SHIFT), profile.layout) {
                Some(typed) if profile.smart_punctuation => {
                    self.edit(focus, row, profile, |before| push_smartly(before, typed));
                }
                Some(typed) => self.edit(focus, row, profile, |before| before.push(typed)),
                None => {}
            },
        }
    }

    /// Replaces a field's text, and leaves its caret at the end.
    pub fn fill(&mut self, index: usize, row: &PageRow, text: &str, catalogue: &Catalogue) {
        let text = row.mask.as_ref().map_or(text.into(), |mask| masked(text, mask));
        let is_full = row.mask.as_ref().is_some_and(|mask| mask.len() == text.len());
        let text = row.when_empty.clone().filter(|_| text.is_empty()).unwrap_or(text);
        if let Some(name) = &row.suggests {
            self.page.layer = catalogue.layer(name).filter(|_| !text.is_empty());
        }
        self.store(row, text);
        if self.page.focus.is_some_and(|focus| focus.row == index) {
            self.focus(index, row, usize::MAX);
        }
        if let (true, Some(page)) = (is_full, &row.when_full) {
            self.open(page, catalogue);
        }
    }

    /// `change` is given the text before the caret.
    fn edit(
        &mut self,
        focus: Focus,
        row: &PageRow,
        profile: &Profile,
        change: impl FnOnce(&mut String),
    ) {
        let text = if focus.selects_all { String::new() } else { self.value(row) };
        let mut edited: String = text.chars().take(focus.caret).collect();
        change(&mut edited);
        let caret = edited.chars().count();
        edited.extend(text.chars().skip(focus.caret));
        self.fill(focus.row, row, &edited, &profile.screens);
        if row.mask.is_none() && row.when_empty.is_none() {
            self.focus(focus.row, row, caret);
        }
    }
}

fn push_smartly(text: &mut String, typed: char) {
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
