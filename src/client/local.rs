//! Reaches this machine's supervisor, starting or replacing it if need be.

use std::io::{self, ErrorKind};
use std::time::Duration;

use interprocess::local_socket::GenericFilePath;
use interprocess::local_socket::tokio::{Stream, prelude::*};
use tokio::time::timeout;

use crate::failure::{Code, Result, bail};
use crate::wire::{
    Body, Build, Connection, Errand, Greeting, Intent, Progress, Reply, Request, RuntimeDir,
};

const GREETING_DEADLINE: Duration = Duration::from_secs(10);
const NOT_RUNNING: &str = "no supervisor is running";

#[derive(Clone)]
pub struct Local {
    pub dir: RuntimeDir,
}

pub(super) enum Probe {
    Ready(Connection),
    Older(Connection),
    Absent,
}

impl Local {
    /// Dropping the future hangs up, which cancels the errand.
    pub async fn run(&self, errand: Errand, progress: Progress<'_>) -> Reply {
        let say = |message: &str| Ok(Body::Message(message.into()).into());
        let reply = async {
            match errand {
                Errand::AskIfRunning(_) if self.greet().await?.is_none() => say(NOT_RUNNING),
                Errand::Ask(request) | Errand::AskIfRunning(request) => {
                    self.ask(&request, progress).await
                }
                Errand::StopSupervisor => match self.stop_supervisor().await? {
                    Some(pid) => say(&format!("stopped the supervisor (pid {pid})")),
                    None => say(NOT_RUNNING),
                },
            }
        };
        reply.await.unwrap_or_else(Reply::from)
    }

    async fn ask(&self, request: &Request, progress: Progress<'_>) -> Result<Reply> {
        let mut connection = match self.probe().await? {
            Probe::Ready(connection) => connection,
            Probe::Older(_) | Probe::Absent => self.start_supervisor(progress).await?,
        };
        let exchange = async {
            connection.write_line(Intent::Request).await?;
            connection.send(request).await?;
            connection.await_reply(progress).await
        };
        exchange.await.map_err(|error| {
            Code::OutcomeUnknown.with(format!("the supervisor went away during the request ({error}), so its outcome is unknown. Nothing was sent again, and the next command starts a new supervisor"))
        })
    }

    /// Ends a supervisor of any version, and gives its process id if there was one.
    async fn stop_supervisor(&self) -> Result<Option<u32>> {
        let pid = match self.greet().await? {
            Some((mut connection, greeting)) => {
                // An error means that it is on its way out already.
                _ = connection.write_line(Intent::Stop).await;
                Some(greeting.pid)
            }
            None => self.signal_unreachable_supervisor().await?,
        };
        let Some(pid) = pid else { return Ok(None) };
        let replaced = async {
            // Another client can start a new one before we see the lock free.
            while self.greet().await?.is_none_or(|(_, now)| now.pid == pid) {
                tokio::time::sleep(Duration::from_millis(100)).await;
            }
            Ok(())
        };
        let gone = async {
            tokio::select! { gone = self.supervisor_exit() => gone, gone = replaced => gone }
        };
        match timeout(GREETING_DEADLINE, gone).await {
            Ok(gone) => gone.map(|()| Some(pid)),
            Err(_) => bail!(Supervisor, "the supervisor did not exit; end it with `kill -9 {pid}`"),
        }
    }

    pub(super) async fn probe(&self) -> Result<Probe> {
        let Some((connection, Greeting { build: theirs, pid })) = self.greet().await? else {
            return Ok(Probe::Absent);
        };
        let ours = Build::ours();
        if ours.speaks_with(&theirs) {
            Ok(Probe::Ready(connection))
        } else if ours.is_newer_than(&theirs) {
            Ok(Probe::Older(connection))
        } else {
            bail!(
                Version,
                "the supervisor (pid {pid}) is simfast {theirs}, newer than this {ours}; upgrade or restart this copy, or run `simfast stop --all` to go back"
            )
        }
    }

    async fn greet(&self) -> Result<Option<(Connection, Greeting)>> {
        self.dir.ensure()?;
        let socket = self.dir.socket();
        let greeted = async {
            let mut connection = Connection::new(
                Stream::connect(socket.as_path().to_fs_name::<GenericFilePath>()?).await?,
            );
            let line = connection.read_line().await?;
            let greeting = Greeting::parse(&line)
                .ok_or(io::Error::other("what listens there is not simfast"))?;
            io::Result::Ok((connection, greeting))
        };
        match timeout(GREETING_DEADLINE, greeted).await {
            Ok(Ok(greeted)) => Ok(Some(greeted)),
            // The last three are a supervisor that is exiting. A denial must not be taken for any of them.
            Ok(Err(error)) => match error.kind() {
                ErrorKind::NotFound
                | ErrorKind::ConnectionRefused
                | ErrorKind::ConnectionReset
                | ErrorKind::NotConnected
                | ErrorKind::UnexpectedEof => Ok(None),
                _ => Err(self.dir.explain("connect to the supervisor", error)),
            },
            Err(_) => bail!(
                Supervisor,
                "the supervisor at {} does not answer; its pid is in supervisor.log there, and `kill -9` is safe",
                socket.display()
            ),
        }
    }
}
