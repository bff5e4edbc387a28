//! Remembers where `record start` was told to put a video. `record stop` is often another process,
//! and must not take that path from another machine's word.

use std::fs;

use sha2::{Digest, Sha256};

use crate::common::RuntimeDir;
use crate::common::prelude::*;
use crate::verbs::record::Record;
use crate::verbs::{Action, Step};

/// Each is an empty file in the runtime folder, named after its host and its path.
pub struct AskedVideos<'a> {
    dir: &'a RuntimeDir,
    host: &'a str,
}

impl<'a> AskedVideos<'a> {
    pub fn of(dir: &'a RuntimeDir, host: &'a str) -> AskedVideos<'a> {
        AskedVideos { dir, host }
    }

    pub fn note(&self, steps: &[Step]) -> Result<()> {
        for step in steps {
            if let Action::Record(Record::Start { path, .. }) = &step.action {
                fs::write(self.file(path), "")
                    .context(Code::RuntimeDir, "cannot remember the video's path")?;
            }
        }
        Ok(())
    }

    /// Whether a video was asked for at this path.
    pub fn has(&self, path: &Path) -> bool {
        self.file(path).exists()
    }

    fn file(&self, path: &Path) -> PathBuf {
        let hash =
            Sha256::new().chain_update(self.host).chain_update(path.as_os_str().as_encoded_bytes());
        let name: String = hash.finalize().iter().take(16).map(|it| format!("{it:02x}")).join("");
        self.dir.path().join(format!("video-{name}"))
    }
}
