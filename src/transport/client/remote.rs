//! Reaches another machine's supervisor, through the relay that ssh starts there.

use std::io;

use tempfile::NamedTempFile;

use super::host::Host;
use super::ssh::OpenRelay;
use crate::common::prelude::*;
use crate::common::{Archive, Build, RuntimeDir};
use crate::supervisor::Reply;
use crate::transport::{Greeting, Intent, Operation, Progress, Relayed, STALL};

/// While this progress note shows, ssh may be asking the user something.
pub const MAY_PROMPT: &str = "logging in";
/// As long as sshd itself waits for a person.
const LOGIN_WITH_PROMPTS: Duration = Duration::from_secs(120);
const LOGIN_TRIES: u64 = 4;

pub struct Remote<'a> {
    pub host: &'a Host,
    /// This machine's runtime folder, for ssh's sockets.
    pub dir: &'a RuntimeDir,
    pub may_prompt: bool,
}

impl Remote<'_> {
    /// `files` go with the operation. Dropping the future hangs up, which cancels it.
    pub async fn run(
        &self,
        operation: Operation,
        files: Vec<PathBuf>,
        progress: Progress<'_>,
    ) -> Reply {
        self.run_on(&mut None, operation, files, progress).await.unwrap_or_else(Reply::from)
    }

    /// Logs in only if `relay` is `None`, and leaves it open. It is closed if the link fails.
    pub async fn run_on(
        &self,
        relay: &mut Option<OpenRelay>,
        operation: Operation,
        files: Vec<PathBuf>,
        progress: Progress<'_>,
    ) -> Result<Reply> {
        let mut archives = Vec::new();
        for file in files {
            let cannot_read = format!("cannot read {}", shown_path(&file));
            let packed = tokio::task::spawn_blocking(move || Archive::pack(&file)).await;
            let packed = packed.map_err(io::Error::other).flatten();
            archives.push(packed.context(Code::File, cannot_read)?);
        }
        let is_new = relay.is_none();
        let mut open = match relay.take() {
            Some(open) => open,
            None => self.log_in(progress).await?,
        };
        let connection = &mut open.connection;
        let exchange = async {
            if is_new {
                connection.write_line(Intent::Request).await?;
            }
            let virtual_count = self.dir.virtual_count.unwrap_or(0);
            connection.send(&Relayed { virtual_count, operation }).await?;
            for archive in archives {
                progress("sending the step's files");
                connection.send_file(archive.0).await?;
            }
            progress("");
            let mut reply = connection.await_reply(progress).await?;
            for file in reply.files() {
                progress("fetching the step's files");
                let copy = NamedTempFile::with_prefix("simfast-");
                file.stored = connection.receive_file(copy).await??.keep()?.1;
            }
            Ok(reply)
        };
        let reply = exchange.await.or_else(|error: io::Error| {
            let why = format!("the link dropped during the request ({error})");
            let advice = "Nothing was sent again: check the screen once the host is back";
            bail!(OutcomeUnknown, "{why}, so its outcome is unknown. {advice}")
        })?;
        *relay = Some(open);
        Ok(reply)
    }

    /// Nothing is sent before the greeting, so trying again is safe.
    async fn log_in(&self, progress: Progress<'_>) -> Result<OpenRelay> {
        let (note, deadline) = match self.may_prompt {
            true => (MAY_PROMPT, LOGIN_WITH_PROMPTS),
            false => ("connecting", STALL),
        };
        progress(note);
        let attempts = async {
            let mut tries = 0;
            loop {
                let mut relay = OpenRelay::start(self.host, self.dir, self.may_prompt).await?;
                // The lines before the greeting are from the remote shell's start-up files.
                while let Ok(line) = relay.connection.read_line().await {
                    if let Some(greeting) = Greeting::parse(&line) {
                        return ensure_same_build(&greeting.build).map(|()| relay);
                    }
                }
                let refusal = relay.refusal(self.host).await;
                tries += 1;
                if !refusal.may_retry || tries == LOGIN_TRIES {
                    return Err(refusal.failure);
                }
                sleep(Duration::from_millis(fastrand::u64(200..600) * tries)).await;
            }
        };
        timeout(deadline, attempts).await.unwrap_or_else(|_| {
            let why = format!("simfast there did not answer in {} s", deadline.as_secs());
            let check = shell(format!("ssh {} simfast --version", self.host));
            bail!(Remote, ["{why}, and nothing was sent. Check that ", check, " works"])
        })
    }
}

fn ensure_same_build(theirs: &Build) -> Result<()> {
    let ours = Build::ours();
    if !ours.speaks_with(theirs) {
        let older = if ours.is_newer_than(theirs) { "there" } else { "here" };
        let advice = format!("both must be built from the same source. Upgrade the one {older}");
        bail!(Version, "simfast is {theirs} there and {ours} here, and {advice}");
    }
    Ok(())
}
