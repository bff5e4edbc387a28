//! Reaches the supervisor, starting or replacing it if need be. It does not know what a request means.

mod start;

use std::io::{self, ErrorKind};
use std::time::Duration;

use interprocess::local_socket::GenericFilePath;
use interprocess::local_socket::tokio::{Stream, prelude::*};
use tokio::time::timeout;

pub use self::start::StartReport;
use crate::failure::{Code, Result, bail};
use crate::wire::{Build, Connection, Frame, Greeting, Intent, Reply, Request, RuntimeDir};

const GREETING_DEADLINE: Duration = Duration::from_secs(10);

/// Hears what a slow request is waiting for. An empty note means that it no longer is.
pub type Progress<'a> = &'a (dyn Fn(&str) + Sync);

#[derive(Clone)]
pub struct Client {
    pub dir: RuntimeDir,
}

enum Probe {
    Ready(Connection),
    Older(Connection),
    Absent,
}

impl Client {
    /// Dropping the future hangs up, which cancels the request.
    pub async fn send(&self, request: &Request, progress: Progress<'_>) -> Reply {
        let exchange = async {
            let connection = match self.probe().await? {
                Probe::Ready(connection) => connection,
                Probe::Older(_) | Probe::Absent => self.start_supervisor(progress).await?,
            };
            exchange(connection, request, progress).await
        };
        exchange.await.unwrap_or_else(|failure| Err(failure).into())
    }

    pub async fn is_running(&self) -> Result<bool> {
        Ok(self.greet().await?.is_some())
    }

    /// Ends a supervisor of any version, and gives its process id if there was one.
    pub async fn stop_supervisor(&self) -> Result<Option<u32>> {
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

    async fn probe(&self) -> Result<Probe> {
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

async fn exchange(
    mut connection: Connection,
    request: &Request,
    progress: Progress<'_>,
) -> Result<Reply> {
    let reply = async {
        connection.write_line(Intent::Request).await?;
        connection.send(request).await?;
        loop {
            match connection.receive().await? {
                Frame::Progress(note) => progress(&note),
                Frame::Done(reply) => return io::Result::Ok(*reply),
            }
        }
    };
    reply.await.map_err(|error| {
        Code::OutcomeUnknown.with(format!("the supervisor went away during the request ({error}), so its outcome is unknown. Nothing was sent again, and the next command starts a new supervisor"))
    })
}
