//! Which build of simfast a process is.

use std::fmt;

#[derive(Clone, Debug)]
pub struct Build {
    pub version: String,
    built_at: u64,
    source_hash: String,
}

impl Build {
    /// The version, the time of the build and the hash of its source.
    pub const STAMP: &str = concat!(env!("CARGO_PKG_VERSION"), " ", env!("SIMFAST_BUILD"));

    pub fn ours() -> Build {
        Build::parse(&mut Build::STAMP.split(' ')).expect("the build script writes the stamp")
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

    pub fn parse<'a>(words: &mut impl Iterator<Item = &'a str>) -> Option<Build> {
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
