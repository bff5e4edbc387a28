//! The system's settings that simfast changes as a means to an end. Their earlier values are kept
//! on the device itself, so they can be put back after a supervisor is killed or a snapshot is loaded.

use std::sync::atomic::Ordering::Relaxed;

use super::commands::Guest;
use crate::common::prelude::*;

const RECORD: &str = "simfast_borrowed";
/// An app's language counts as a setting in this table, under the app's package.
pub const LOCALES: &str = "locale";
pub const ANIMATIONS: &str = "global";

/// The earlier values, by table and key with a space between them.
type Record = BTreeMap<String, String>;

impl Guest {
    /// `null` if it has never been set.
    pub(super) async fn setting(&self, table: &str, key: &str) -> Result<String> {
        if table != LOCALES {
            return Ok(self.ask(&["settings", "get", table, key]).await?.trim().into());
        }
        let said = self.ask(&["cmd", "locale", "get-app-locales", key]).await?;
        Ok(said.split(['[', ']']).nth(1).unwrap_or_default().into())
    }

    pub(super) async fn set(&self, table: &str, key: &str, value: &str) -> Result<()> {
        match (table, value) {
            (LOCALES, "") => self.run(&["cmd", "locale", "set-app-locales", key]).await,
            (LOCALES, _) => {
                self.run(&["cmd", "locale", "set-app-locales", key, "--locales", value]).await
            }
            (_, "null") => self.run(&["settings", "delete", table, key]).await,
            _ => self.run(&["settings", "put", table, key, value]).await,
        }
        .map(drop)
    }

    pub(super) async fn borrow(&self, table: &str, changes: &[(&str, &str)]) -> Result<()> {
        let mut record = self.borrowed().await?;
        let count = record.len();
        for (key, _) in changes {
            if let std::collections::btree_map::Entry::Vacant(entry) =
                record.entry(format!("{table} {key}"))
            {
                entry.insert(self.setting(table, key).await?);
            }
        }
        if record.len() != count {
            self.keep(&record).await?;
        }
        for (key, value) in changes {
            self.set(table, key, value).await?;
        }
        Ok(())
    }

    /// Puts back those whose table and key pass the test.
    pub(super) async fn give_back(&self, is_due: impl Fn(&str, &str) -> bool) -> Result<()> {
        let (record, mut left) = (self.borrowed().await?, Record::new());
        for (name, earlier) in &record {
            match name.split_once(' ').filter(|(table, key)| is_due(table, key)) {
                Some((table, key)) => self.set(table, key, earlier).await?,
                None => _ = left.insert(name.clone(), earlier.clone()),
            }
        }
        if left == record { Ok(()) } else { self.keep(&left).await }
    }

    /// Undoes `--fast` and `--locale`, which Android keeps until they are changed again.
    pub async fn end_launch_settings(&self) -> Result<()> {
        if self.has_launch_settings.load(Relaxed) {
            self.give_back(|table, _| [ANIMATIONS, LOCALES].contains(&table)).await?;
            self.has_launch_settings.store(false, Relaxed);
        }
        Ok(())
    }

    pub(super) async fn borrowed(&self) -> Result<Record> {
        Ok(serde_json::from_str(&self.setting("global", RECORD).await?).unwrap_or_default())
    }

    pub(super) async fn keep(&self, record: &Record) -> Result<()> {
        let text = if record.is_empty() { "null".into() } else { json!(record).to_string() };
        self.set("global", RECORD, &text).await
    }
}
