//! Reaches another machine's supervisor, through the relay that ssh starts there.

use std::io;

use tempfile::NamedTempFile;

use super::host::Host;
use super::ssh::Session;
use crate::common::prelude::*;
use crate::common::{Archive, Build, RuntimeDir};
use crate::supervisor::Reply;
use crate::transport::{Connection, Greeting, Intent, Operation, Progress, Relayed, STALL};

/// The progress note under which ssh may be asking the user something.
pub const MAY_PROMPT: &str = "logging in";
/// As long as sshd itself waits for a person.
const LOGIN_WITH_PROMPTS: Duration = Duration::from_secs(120);
const LOGIN_TRIES: u64 = 4;

pub struct Remote<'a> {
    pub host: &'a Host,
    /// This machine's, for ssh's sockets.
    pub dir: &'a RuntimeDir,
    pub may_prompt: bool,
}

/// A relay that has been reached, and takes one operation after another.
pub struct OpenRelay {
    _session: Session,
    connection: Connection,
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

    /// Logs in only if `relay` is `None`, and leaves it open. An error is the link's, and closes it.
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
            archives
                .push(packed.map_err(io::Error::other).flatten().context(Code::File, cannot_read)?);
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
            connection
                .send(&Relayed { virtual_count: self.dir.virtual_count.unwrap_or(0), operation })
                .await?;
            for archive in archives {
                progress("sending the step's files");
                connection.send_file(archive.0).await?;
            }
            progress("");
            let mut reply = connection.await_reply(progress).await?;
            for file in reply.files() {
                progress("fetching the step's files");
                let copy =
                    connection.receive_file(NamedTempFile::with_prefix("simfast-")).await??;
                file.stored = copy.keep()?.1;
            }
            Ok(reply)
        };
        let reply = exchange.await.map_err(|error: io::Error| {
            Code::OutcomeUnknown.with(format!(
                "the link dropped during the request ({error}), so its outcome is unknown. Nothing was sent again: check the screen once the host is back"
            ))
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
                let (session, mut connection) =
                    Session::start(self.host, self.dir, self.may_prompt).await?;
                if let Ok(greeting) = await_greeting(&mut connection).await {
                    return same_build(&greeting.build)
                        .map(|()| OpenRelay { _session: session, connection });
                }
                let refusal = session.refusal().await;
                tries += 1;
                if !refusal.may_pass || tries == LOGIN_TRIES {
                    return Err(refusal.failure);
                }
                sleep(Duration::from_millis(fastrand::u64(200..600) * tries)).await;
            }
        };
        timeout(deadline, attempts).await.unwrap_or_else(|_| {
            bail!(
                Remote,
                [
                    format!(
                        "simfast there did not answer in {} s, and nothing was sent. Check that ",
                        deadline.as_secs()
                    ),
                    shell(format!("ssh {} simfast --version", self.host)),
                    " works"
                ]
            )
        })
    }
}

/// Skips whatever the remote shell's start-up files print.
async fn await_greeting(connection: &mut Connection) -> io::Result<Greeting> {
    loop {
        if let Some(greeting) = Greeting::parse(&connection.read_line().await?) {
            return Ok(greeting);
        }
    }
}

fn same_build(theirs: &Build) -> Result<()> {
    let ours = Build::ours();
    if !ours.speaks_with(theirs) {
        let older = if ours.is_newer_than(theirs) { "there" } else { "here" };
        bail!(
            Version,
            "simfast is {theirs} there and {ours} here, and both must be built from the same source. Upgrade the one {older}"
        );
    }
    Ok(())
}
