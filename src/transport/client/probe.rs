//! Finds out whether this machine has a supervisor, and of which build.

use std::io::{self, ErrorKind};

use interprocess::local_socket::GenericFilePath;
use interprocess::local_socket::tokio::{Stream, prelude::*};

use crate::common::prelude::*;
use crate::common::{Build, RuntimeDir};
use crate::transport::{Connection, Greeting, OnUpgrade};

pub(super) const GREETING_DEADLINE: Duration = Duration::from_secs(10);

#[derive(Clone)]
pub struct Local {
    pub dir: RuntimeDir,
}

pub(super) enum Probe {
    Ready(Connection),
    Older(Connection, Option<OnUpgrade>),
    Absent,
}

impl Local {
    pub(super) async fn probe(&self) -> Result<Probe> {
        let Some((connection, Greeting { build: theirs, pid, on_upgrade })) = self.greet().await?
        else {
            return Ok(Probe::Absent);
        };
        let ours = Build::ours();
        if ours.speaks_with(&theirs) {
            Ok(Probe::Ready(connection))
        } else if ours.is_newer_than(&theirs) && on_upgrade == Some(OnUpgrade::Stays) {
            bail!(
                Version,
                [
                    "the supervisor (pid {pid}) is simfast {theirs}, older than this {ours}, and is left alone because launchd or a person runs it with ",
                    shell("simfast serve"),
                    ". Upgrade the copy that it runs, or stop it there"
                ]
            )
        } else if ours.is_newer_than(&theirs) {
            Ok(Probe::Older(connection, on_upgrade))
        } else {
            bail!(
                Version,
                [
                    "the supervisor (pid {pid}) is simfast {theirs}, newer than this {ours}; upgrade or restart this copy, or run ",
                    shell("simfast stop --all"),
                    " to go back"
                ]
            )
        }
    }

    pub(super) async fn greet(&self) -> Result<Option<(Connection, Greeting)>> {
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
                [
                    format!(
                        "the supervisor at {} does not answer; its pid is in supervisor.log there, and ",
                        socket.display()
                    ),
                    shell("kill -9"),
                    " is safe"
                ]
            ),
        }
    }
}
