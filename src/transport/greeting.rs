//! The two lines of text that open every connection. Their format must never change, or a new
//! client could not retire an old supervisor.
//!
//! The supervisor says `simfast VERSION BUILT_AT SOURCE_HASH PID`. The client answers `request`,
//! `retire` or `stop`, and sends frames only if the two are the same build. Later versions may add
//! words to the end of either line. A relay greets in the same way, and takes only `request`.
//! A supervisor that `serve` runs adds its [`OnUpgrade`].

use crate::common::Build;

pub struct Greeting {
    pub build: Build,
    pub pid: u32,
    pub on_upgrade: Option<OnUpgrade>,
}

/// What a supervisor that launchd or a person runs would do on `retire`. No client replaces it.
#[derive(Clone, Copy, Debug, PartialEq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum OnUpgrade {
    /// Nothing, as its program has not been upgraded.
    Stays,
    /// Run its upgraded program, in the same process.
    Restarts,
}

#[derive(Clone, Copy, Debug, PartialEq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Intent {
    Request,
    /// Finish the work in flight, if that is soon done, and make way for a newer build.
    Retire,
    Stop,
}

impl Greeting {
    pub fn our_line(on_upgrade: Option<OnUpgrade>) -> String {
        let on_upgrade = on_upgrade.map(|it| format!(" {it}")).unwrap_or_default();
        format!("simfast {} {}{on_upgrade}", Build::STAMP, std::process::id())
    }

    pub fn parse(line: &str) -> Option<Greeting> {
        let mut words = line.strip_prefix("simfast ")?.split_whitespace();
        let (build, pid) = (Build::parse(&mut words)?, words.next()?.parse().ok()?);
        Some(Greeting { build, pid, on_upgrade: words.next().and_then(|word| word.parse().ok()) })
    }
}
