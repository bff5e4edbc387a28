//! The one long-lived process: it listens, discovers simulators, and keeps an actor for each.

mod address;
mod connection;
mod dispatch;
mod fleet;
mod claims;
mod slot;
mod keeper;
mod actor;
mod log;

use std::sync::Arc;
use std::time::Duration;

use interprocess::local_socket::tokio::prelude::*;
use tokio::signal::unix::{SignalKind, signal};
use tokio::time::{Instant, interval, timeout};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use tracing::{info, warn};

use self::address::{LifeLock, Socket};
use self::fleet::Fleet;
use crate::device::Tools;
use crate::failure::{Code, Context, Result, bail};
use crate::wire::RuntimeDir;

const HOUSEKEEPING: Duration = Duration::from_millis(500);
/// How long callers get to hear that their work was stopped.
const LAST_WORDS: Duration = Duration::from_secs(2);

pub struct Supervisor {
    shared: Arc<Shared>,
    socket: Socket,
    /// Declared after the socket, so that it is dropped after it.
    life: LifeLock,
}

struct Shared {
    fleet: Arc<Fleet>,
    started: Instant,
    /// Take no more connections.
    retiring: CancellationToken,
    /// And cut short the work in flight.
    stopping: CancellationToken,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Lifetime {
    UntilStopped,
    WhileNeeded,
}

impl Supervisor {
    /// Listens only once simctl has answered, so that one which cannot work is never left running.
    pub async fn start(dir: RuntimeDir, tools: Tools) -> Result<Supervisor> {
        let life = LifeLock::take(&dir)?;
        _ = tracing::dispatcher::set_global_default(log::to_file(
            dir.path().join("supervisor.log"),
        ));
        std::panic::set_hook(Box::new(|panic| tracing::error!("{panic}")));
        let fleet = Fleet::start(dir.clone(), tools).await?;
        let socket = life.listen(&dir)?;
        let stopping = CancellationToken::new();
        let shared =
            Shared { fleet, started: Instant::now(), retiring: stopping.child_token(), stopping };
        info!(pid = std::process::id(), "listening");
        Ok(Supervisor { shared: Arc::new(shared), socket, life })
    }

    pub async fn serve(self, lifetime: Lifetime) -> Result<()> {
        let Supervisor { shared, mut life, mut socket } = self;
        let (fleet, connections) = (&shared.fleet, TaskTracker::new());
        for kind in [SignalKind::terminate(), SignalKind::interrupt()] {
            let mut signal = signal(kind).context(Code::Supervisor, "cannot handle signals")?;
            let stopping = shared.stopping.clone();
            tokio::spawn(async move { signal.recv().await.map(|()| stopping.cancel()) });
        }
        let mut housekeeping = interval(HOUSEKEEPING);
        let reason = loop {
            tokio::select! {
                accepted = socket.listener.accept() => match accepted {
                    Ok(stream) => _ = connections.spawn(connection::serve(stream, shared.clone())),
                    Err(error) => {
                        // Usually a lack of descriptors, which passes as connections end.
                        warn!("cannot accept a connection: {error}");
                        tokio::time::sleep(HOUSEKEEPING).await;
                    }
                },
                () = shared.retiring.cancelled() => break "asked to",
                _ = housekeeping.tick() => {
                    fleet.claims().tidy();
                    if !socket.is_reachable() {
                        match move_back_in(fleet, &mut life, lifetime) {
                            Some(renewed) => socket = renewed,
                            None => break "the socket was removed, so nobody can reach us",
                        }
                    }
                    if lifetime == Lifetime::WhileNeeded && connections.is_empty() && fleet.has_nothing_to_do() {
                        break "nothing to do";
                    }
                }
            }
        };
        info!("exiting: {reason}");
        let was_reachable = socket.is_reachable();
        drop(socket);
        connections.close();
        shared.stopping.run_until_cancelled(connections.wait()).await;
        fleet.close().await;
        _ = timeout(LAST_WORDS, connections.wait()).await;
        if !was_reachable && lifetime == Lifetime::UntilStopped {
            bail!(
                RuntimeDir,
                "the socket {} was removed; run `simfast serve` again",
                fleet.dir.socket().display()
            );
        }
        Ok(())
    }
}

/// After the runtime folder was deleted. A supervisor that any command would replace without loss
/// just exits, and so does one whose virtual simulators went with the folder.
fn move_back_in(fleet: &Fleet, life: &mut LifeLock, lifetime: Lifetime) -> Option<Socket> {
    let would_be_missed = lifetime == Lifetime::UntilStopped || !fleet.claims().is_empty();
    if !would_be_missed || fleet.dir.virtual_count.is_some() {
        return None;
    }
    let socket = life.renew(&fleet.dir).and_then(|()| life.listen(&fleet.dir));
    let socket = socket.inspect_err(|failure| warn!("{failure}")).ok()?;
    fleet.claims().save_or_log();
    info!(pid = std::process::id(), "the socket was removed, and has been made again");
    Some(socket)
}
