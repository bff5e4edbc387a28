//! Fetches a release that is pinned by its checksum into the user's cache.

use std::fs::{self, File};
use std::io;

use sha2::{Digest, Sha256};

use super::command::{self, run_within};
use crate::common::prelude::*;
use crate::common::variables;

/// How long to do without a release after a download has failed.
pub const BACKOFF: Duration = Duration::from_secs(300);
const DEADLINE: Duration = Duration::from_secs(600);

/// What is to be fetched, unless the user names a mirror.
pub struct Pin {
    /// As in `companion`. It also names its folder and its variables.
    pub name: &'static str,
    /// `None` if the release does not run on this machine.
    pub url: Option<&'static str>,
    pub sha256: &'static str,
    /// The file that is used, in the folder that `unpack` makes of the download.
    pub file: &'static str,
    pub unpack: fn(&Path, &Path) -> Result<()>,
}

pub struct Release {
    pin: &'static Pin,
    url: String,
    sha256: String,
    cache: PathBuf,
}

impl Release {
    pub fn from_env(pin: &'static Pin) -> Result<Option<Release>> {
        let variable = |ending| format!("SIMFAST_{}_{ending}", pin.name.to_uppercase());
        let sha256 =
            variables::text(&variable("SHA256")).unwrap_or(pin.sha256.into()).to_lowercase();
        if sha256.len() != 64 || !sha256.chars().all(|c| c.is_ascii_hexdigit()) {
            bail!(Usage, "{} must be 64 hexadecimal digits", variable("SHA256"));
        }
        let usual = if cfg!(target_os = "macos") { "Library/Caches" } else { ".cache" };
        let usual = || std::env::home_dir().unwrap_or_default().join(usual);
        let cache = variables::text("XDG_CACHE_HOME").map_or_else(usual, PathBuf::from);
        let (cache, url) =
            (cache.join("simfast").join(pin.name), variables::text(&variable("URL")));
        Ok(url.or(pin.url.map(String::from)).map(|url| Release { pin, url, sha256, cache }))
    }

    pub fn file(&self) -> PathBuf {
        self.cache.join(&self.sha256).join(self.pin.file)
    }

    pub async fn install(&self, progress: impl Fn(String)) -> Result<PathBuf> {
        let failed = format!("cannot download the {}", self.pin.name);
        self.try_install(progress).await.context(Code::ToolMissing, failed).map(|()| self.file())
    }

    async fn try_install(&self, progress: impl Fn(String)) -> Result<()> {
        let cache = &self.cache;
        let in_cache = format!("cannot write in {}", cache.display());
        fs::create_dir_all(cache).context(Code::File, &in_cache)?;
        // The folder itself is the lock, so that a failed download leaves no file at all.
        let lock = File::open(cache).context(Code::File, &in_cache)?;
        while let Err(fs::TryLockError::WouldBlock) = lock.try_lock() {
            progress(format!("waiting for another download of the {}", self.pin.name));
            sleep(Duration::from_millis(100)).await;
        }
        if self.file().is_file() {
            return Ok(());
        }
        // A process that was killed part-way could not clean up after itself.
        _ = fs::remove_dir_all(cache.join("partial"));
        let scratch = tempfile::Builder::new().prefix("partial").rand_bytes(0).tempdir_in(cache);
        let scratch = scratch.context(Code::File, &in_cache)?;
        let archive = scratch.path().join("download");
        self.fetch(&archive, progress).await?;
        let (sha256, home, unpack) =
            (self.sha256.clone(), cache.join(&self.sha256), self.pin.unpack);
        let finish = move || {
            let unpacked = scratch.path().join("unpacked");
            verify(&archive, &sha256).and_then(|()| unpack(&archive, &unpacked))?;
            // A folder that is already there lacks the file, or nothing would have been downloaded.
            _ = fs::remove_dir_all(&home);
            fs::rename(unpacked, home).context(Code::File, "cannot move it into place")
        };
        tokio::task::spawn_blocking(finish).await.context(Code::Supervisor, "unpacking stopped")?
    }

    /// curl comes with macOS, and follows the user's proxy settings and trusted certificates.
    async fn fetch(&self, archive: &Path, progress: impl Fn(String)) -> Result<()> {
        let mut curl = command::new("curl");
        curl.args(["--fail", "--silent", "--show-error", "--location", "--connect-timeout", "20"]);
        curl.args(["--speed-limit", "1000", "--speed-time", "30", "--max-filesize", "500000000"]);
        curl.arg("--output").arg(archive).arg("--url").arg(&self.url);
        let report = async {
            loop {
                let bytes = fs::metadata(archive).map_or(0, |file| file.len());
                progress(format!(
                    "downloading the {}: {:.1} MB",
                    self.pin.name,
                    bytes as f64 / 1e6
                ));
                sleep(Duration::from_millis(200)).await;
            }
        };
        let output = tokio::select! {
            output = run_within("curl", DEADLINE, command::run(curl, "")) => output?,
            never = report => never,
        };
        if !output.succeeded {
            bail!(ToolMissing, "{}", gist(&output.stderr));
        }
        Ok(())
    }
}

fn verify(archive: &Path, sha256: &str) -> Result<()> {
    let mut digest = Sha256::new();
    let read = File::open(archive).and_then(|mut it| io::copy(&mut it, &mut digest));
    read.context(Code::File, "cannot read the archive")?;
    let actual = format!("{:x}", digest.finalize());
    if actual != sha256 {
        bail!(ToolMissing, "its SHA-256 is {actual}, not the expected {sha256}");
    }
    Ok(())
}
