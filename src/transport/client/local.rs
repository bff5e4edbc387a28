//! Reaches this machine's supervisor, starting or replacing it if need be.

use super::probe::{GREETING_DEADLINE, Local, Probe};
use crate::common::prelude::*;
use crate::supervisor::{Body, Reply, Request};
use crate::transport::{Intent, Operation, Progress};

const NOT_RUNNING: &str = "no supervisor is running";

impl Local {
    /// Dropping the future hangs up, which cancels the operation.
    pub async fn run(&self, operation: Operation, progress: Progress<'_>) -> Reply {
        let say = |message: &str| Ok(Body::Message(message.into()).into());
        let reply = async {
            match operation {
                Operation::AskIfRunning(_) if self.greet().await?.is_none() => say(NOT_RUNNING),
                Operation::Ask(request) | Operation::AskIfRunning(request) => {
                    self.ask(&request, progress).await
                }
                Operation::StopSupervisor => match self.stop_supervisor().await? {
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
            Probe::Older(..) | Probe::Absent => self.start_supervisor(progress).await?,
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
            Err(_) => bail!(
                Supervisor,
                ["the supervisor did not exit; end it with ", shell(format!("kill -9 {pid}"))]
            ),
        }
    }
}
