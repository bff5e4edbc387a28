//! The two lines of text that open every connection. Their format must never change, or a new
//! client could not retire an old supervisor.
//!
//! The supervisor says `simfast VERSION BUILT_AT SOURCE_HASH PID`. The client answers `request`,
//! `retire` or `stop`, and sends frames only if the two are the same build. Later versions may add
//! words to the end of either line. A relay greets in the same way, and takes only `request`.
//! A supervisor that `serve` runs adds its [`Tenure`].

use std::fmt;

const OURS: &str = concat!(env!("CARGO_PKG_VERSION"), " ", env!("SIMFAST_BUILD"));

#[derive(Clone, Debug)]
pub struct Build {
    pub version: String,
    built_at: u64,
    source_hash: String,
}

pub struct Greeting {
    pub build: Build,
    pub pid: u32,
    pub tenure: Option<Tenure>,
}

/// What a supervisor that launchd or a person runs would do on `retire`. No client replaces it.
#[derive(Clone, Copy, Debug, PartialEq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum Tenure {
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

impl Build {
    pub fn ours() -> Build {
        Build::parse(&mut OURS.split(' ')).expect("the build script writes the stamp")
    }

    /// bincode cannot tell that the other side's types differ, so only the same source will do.
    pub fn speaks_with(&self, other: &Build) -> bool {
        (&self.version, &self.source_hash) == (&other.version, &other.source_hash)
    }

    /// A total order, so that of two builds only one ever retires the other.
    pub fn is_newer_than(&self, other: &Build) -> bool {
        let rank = |build: &Build| {
            let numbers: Vec<u64> =
                build.version.split(['.', '-']).map_while(|part| part.parse().ok()).collect();
            (numbers, build.built_at, build.source_hash.clone())
        };
        rank(self) > rank(other)
    }

    fn parse<'a>(words: &mut impl Iterator<Item = &'a str>) -> Option<Build> {
        Some(Build {
            version: words.next()?.into(),
            built_at: words.next()?.parse().ok()?,
            source_hash: words.next()?.into(),
        })
    }
}

impl fmt::Display for Build {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} (build {})", self.version, self.source_hash)
    }
}

impl Greeting {
    pub fn our_line(tenure: Option<Tenure>) -> String {
        let tenure = tenure.map(|it| format!(" {it}")).unwrap_or_default();
        format!("simfast {OURS} {}{tenure}", std::process::id())
    }

    pub fn parse(line: &str) -> Option<Greeting> {
        let mut words = line.strip_prefix("simfast ")?.split_whitespace();
        let (build, pid) = (Build::parse(&mut words)?, words.next()?.parse().ok()?);
        Some(Greeting { build, pid, tenure: words.next().and_then(|word| word.parse().ok()) })
    }
}
