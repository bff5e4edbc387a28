//! The terms of a claim, and claims that end with this process, however it ends.
//!
//! A killed process cannot give anything back. So a small child reads a pipe from it, which the
//! kernel closes, and then ends the claims that it was told of.

use std::io;
use std::process::Stdio;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tokio::io::AsyncWriteExt;
use tokio::process::Child;
use tokio::time::{sleep, timeout};

use super::requests::Caller;
use crate::client::Host;
use crate::device::Wanted;
use crate::failure::{Code, Context, Result, bail};
use crate::screen::text::quoted;
use crate::variables;
use crate::wire::{ClaimTerms, Command, Reply};

const DEFAULT_TTL: Duration = Duration::from_secs(30 * 60);
const LONGEST_WAIT: Duration = Duration::from_secs(24 * 3600);
const DEFAULT_POOL_SIZE: u64 = 8;
const LARGEST_POOL: u64 = 64;
const RELEASE_TRIES: u32 = 4;
const RELEASE_DEADLINE: Duration = Duration::from_secs(30);

/// A claim as it was asked for.
#[derive(Default)]
pub struct ClaimOptions {
    pub boot: bool,
    pub fresh: bool,
    pub device: Option<String>,
    pub runtime: Option<String>,
    pub wait_s: Option<f64>,
    pub ttl: Option<Duration>,
}

#[derive(Serialize, Deserialize)]
pub struct HeldClaim {
    host: Option<String>,
    id: u64,
}

pub struct ExitReleaser(Child);

impl ClaimOptions {
    pub fn terms(&self, holder: String, simulator: Option<&str>) -> Result<ClaimTerms> {
        let seconds = self.wait_s.unwrap_or_default();
        let Some(wait) = Duration::try_from_secs_f64(seconds).ok().filter(|it| *it <= LONGEST_WAIT)
        else {
            bail!(
                Usage,
                "--wait takes seconds, from 0 to {}, not {seconds}",
                LONGEST_WAIT.as_secs()
            );
        };
        if let (true, Some(simulator)) = (self.fresh, simulator) {
            bail!(
                Usage,
                "--fresh erases only simfast's own simulators, so it cannot be given {}; choose a model with --device",
                quoted(simulator)
            );
        }
        let pool_size = || -> Result<usize> {
            Ok(variables::number("SIMFAST_POOL_SIZE", LARGEST_POOL)?.unwrap_or(DEFAULT_POOL_SIZE)
                as usize)
        };
        Ok(ClaimTerms {
            id: fastrand::u64(1..),
            holder,
            ttl: self.ttl.unwrap_or(DEFAULT_TTL),
            wait,
            boot: self.boot,
            wanted: Wanted::new(self.device.as_deref(), self.runtime.as_deref())?,
            pool_size: self.fresh.then(pool_size).transpose()?,
        })
    }
}

impl HeldClaim {
    pub fn new(terms: &ClaimTerms, claimed: &Reply) -> HeldClaim {
        HeldClaim { host: claimed.host.clone(), id: terms.id }
    }

    pub async fn renew(&self, caller: &Caller) -> Result<()> {
        self.ask(caller, Command::RenewClaim(self.id)).await
    }

    /// Asking twice does no harm, so it is tried again if the answer is lost.
    async fn end(&self, caller: &Caller) {
        for tries in 1..=RELEASE_TRIES {
            if self.ask(caller, Command::EndClaim(self.id)).await.is_ok() {
                return;
            }
            sleep(Duration::from_millis(250) * tries).await;
        }
    }

    async fn ask(&self, caller: &Caller, command: Command) -> Result<()> {
        let host = self.host.as_deref().map(Host::parse).transpose()?;
        let unattended = Caller { may_prompt: false, ..caller.clone() };
        unattended
            .deliver(host.as_ref(), caller.operation(None, command), &|_| {})
            .await
            .body
            .map(drop)
    }
}

impl ExitReleaser {
    pub fn start(caller: &Caller) -> Result<ExitReleaser> {
        let spawned = std::env::current_exe().and_then(|program| {
            tokio::process::Command::new(program)
                .arg("release-at-end-of-input")
                .envs(caller.virtual_variable())
                .stdin(Stdio::piped())
                .stdout(Stdio::null())
                .stderr(Stdio::null())
                // Signals that are meant for us must not end it.
                .process_group(0)
                .spawn()
        });
        spawned
            .map(ExitReleaser)
            .context(Code::Supervisor, "cannot start the process that releases claims")
    }

    pub async fn add(&mut self, claim: &HeldClaim, caller: &Caller) -> Result<()> {
        let line = format!("{}\n", serde_json::json!(claim));
        let pipe = self.0.stdin.as_mut().ok_or(io::Error::from(io::ErrorKind::BrokenPipe));
        let told = async { pipe?.write_all(line.as_bytes()).await }.await;
        if told.is_err() {
            claim.end(caller).await;
        }
        told.context(Code::Supervisor, "the process that releases claims has gone")
    }

    /// Returns once the claims have ended.
    pub async fn finish(&mut self) {
        _ = timeout(RELEASE_DEADLINE, self.0.wait()).await;
    }

    /// The child's side.
    pub async fn serve(caller: &Caller) {
        let lines: Vec<String> = io::stdin().lines().map_while(io::Result::ok).collect();
        let claims: Vec<HeldClaim> =
            lines.iter().filter_map(|line| serde_json::from_str(line).ok()).collect();
        for claim in claims.iter().rev() {
            claim.end(caller).await;
        }
    }
}
