//! Fetches a pinned companion release into the user's cache.

use std::fs::{self, File};
use std::io;

use sha2::{Digest, Sha256};

use super::command;
use crate::common::prelude::*;
use crate::common::variables;
use crate::platform::ios::conventions::COMPANION_INSTALL;
use crate::platform::ios::machine::{StartFailure, run_within};

const PINNED_URL: &str =
    "https://github.com/facebook/idb/releases/download/v1.7.8/idb-companion.macos-arm64.tar.gz";
const PINNED_SHA256: &str = "44369a2df0b62e3a1764de61bd09280999c7e9b27ea8f20bff1ea3a9db0302a2";
const DEADLINE: Duration = Duration::from_secs(600);
const BACKOFF: Duration = Duration::from_secs(300);
const PROGRAM: &str = "idb_companion";

pub struct Release {
    url: String,
    sha256: String,
    cache: PathBuf,
}

impl Release {
    /// A mirror if one is set, else the pinned release on the only machines that it runs on.
    pub fn from_env(cache: PathBuf) -> Result<Option<Release>> {
        let sha256 = variables::text("SIMFAST_COMPANION_SHA256");
        let sha256 = sha256.unwrap_or(PINNED_SHA256.into()).to_lowercase();
        if sha256.len() != 64 || !sha256.chars().all(|c| c.is_ascii_hexdigit()) {
            bail!(Usage, "SIMFAST_COMPANION_SHA256 must be 64 hexadecimal digits");
        }
        let is_apple_silicon = cfg!(all(target_os = "macos", target_arch = "aarch64"));
        let url = variables::text("SIMFAST_COMPANION_URL");
        let url = url.or(is_apple_silicon.then(|| PINNED_URL.into()));
        Ok(url.map(|url| Release { url, sha256, cache }))
    }

    pub fn program(&self) -> PathBuf {
        self.cache.join(&self.sha256).join(PROGRAM)
    }

    pub async fn install(&self, progress: impl Fn(String)) -> Result<PathBuf, StartFailure> {
        let Err(why) = self.try_install(progress).await else { return Ok(self.program()) };
        let brew = shell(COMPANION_INSTALL);
        let why = message!["cannot download the companion: {why}. Install it with ", brew];
        Err(StartFailure { failure: Code::ToolMissing.with(why), backoff: Some(BACKOFF) })
    }

    async fn try_install(&self, progress: impl Fn(String)) -> Result<()> {
        let cache = &self.cache;
        let in_cache = format!("cannot write in {}", cache.display());
        fs::create_dir_all(cache).context(Code::File, &in_cache)?;
        // The folder itself is the lock, so that a failed download leaves no file at all.
        let lock = File::open(cache).context(Code::File, &in_cache)?;
        while let Err(fs::TryLockError::WouldBlock) = lock.try_lock() {
            progress("waiting for another download of the companion".into());
            sleep(Duration::from_millis(100)).await;
        }
        if self.program().is_file() {
            return Ok(());
        }
        // A process that was killed part-way could not clean up after itself.
        _ = fs::remove_dir_all(cache.join("partial"));
        let scratch = tempfile::Builder::new().prefix("partial").rand_bytes(0).tempdir_in(cache);
        let scratch = scratch.context(Code::File, &in_cache)?;
        let archive = scratch.path().join("archive.tar.gz");
        self.fetch(&archive, progress).await?;
        let (sha256, home) = (self.sha256.clone(), cache.join(&self.sha256));
        let finish = move || verify_and_unpack(&archive, &sha256, scratch.path(), &home);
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
                progress(format!("downloading the companion: {:.1} MB", bytes as f64 / 1e6));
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

fn verify_and_unpack(archive: &Path, sha256: &str, scratch: &Path, home: &Path) -> Result<()> {
    let open = || File::open(archive).context(Code::File, "cannot read the archive");
    let mut digest = Sha256::new();
    io::copy(&mut open()?, &mut digest).context(Code::File, "cannot read the archive")?;
    let actual = format!("{:x}", digest.finalize());
    if actual != sha256 {
        bail!(ToolMissing, "its SHA-256 is {actual}, not the expected {sha256}");
    }
    let unpacked = scratch.join("unpacked");
    let mut tar = tar::Archive::new(flate2::read::GzDecoder::new(open()?));
    tar.unpack(&unpacked).context(Code::File, "cannot unpack the archive")?;
    if !unpacked.join(PROGRAM).is_file() || !unpacked.join("Resources").is_dir() {
        bail!(ToolMissing, "the archive lacks {PROGRAM} or its Resources folder");
    }
    // A folder that is already there lacks the program, or nothing would have been downloaded.
    _ = fs::remove_dir_all(home);
    fs::rename(unpacked, home).context(Code::File, "cannot move it into place")
}
