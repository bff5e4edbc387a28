//! Reads environment variables, all by the same rules.

use std::time::Duration;

use super::failure::{Result, bail};
use super::text::quoted;

const MAX_MINUTES: f64 = 60.0 * 24.0 * 365.0;

/// A variable that is empty counts as unset.
pub fn text(name: &str) -> Option<String> {
    Some(std::env::var_os(name)?.to_string_lossy().trim().to_owned())
        .filter(|value| !value.is_empty())
}

pub fn switch(name: &str) -> Result<bool> {
    match text(name).map(|text| text.to_lowercase()).as_deref() {
        None | Some("0" | "false" | "no") => Ok(false),
        Some("1" | "true" | "yes") => Ok(true),
        Some(text) => bail!(Usage, "{name} is 1 or 0, not {}", quoted(text)),
    }
}

pub fn number(name: &str, most: u64) -> Result<Option<u64>> {
    match text(name).map(|text| (text.parse(), text)) {
        None => Ok(None),
        Some((Ok(number), _)) if number <= most => Ok(Some(number)),
        Some((_, text)) => {
            bail!(Usage, "{name} is a whole number up to {most}, not {}", quoted(&text))
        }
    }
}

/// `what` is the variable or the flag that `text` came from.
pub fn parse_minutes(what: &str, text: &str) -> Result<Duration> {
    match text.parse::<f64>() {
        Ok(minutes) if minutes > 0.0 => {
            Ok(Duration::from_secs_f64(minutes.min(MAX_MINUTES) * 60.0))
        }
        _ => bail!(
            Usage,
            "{what} is a number of minutes above 0, as in 30 or 0.5, not {}",
            quoted(text)
        ),
    }
}
