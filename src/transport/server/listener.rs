//! The supervisor's life: it listens until it is stopped, replaced or no longer needed.

use interprocess::local_socket::tokio::prelude::*;
use tokio::signal::unix::{SignalKind, signal};
use tokio::time::interval;
use tokio_util::task::TaskTracker;

use super::address::{LifeLock, Socket};
use super::connection;
use super::program::OwnProgram;
use crate::common::prelude::*;
use crate::common::{Build, RuntimeDir};
use crate::supervisor::fleet::Fleet;
use crate::supervisor::log::LogFilter;
use crate::supervisor::platforms::Platforms;
use crate::supervisor::state::SupervisorState;

const HOUSEKEEPING: Duration = Duration::from_millis(500);
/// How long work in flight may hold up a successor, and with it every simulator.
const RETIREMENT: Duration = Duration::from_secs(10);
/// How long callers get to hear that their work was stopped.
const LAST_WORDS: Duration = Duration::from_secs(2);

pub struct Supervisor {
    shared: Arc<SupervisorState>,
    /// Set if `serve` runs this supervisor, which then stays until it is stopped.
    served_from: Option<OwnProgram>,
    socket: Socket,
    /// Declared after the socket, so that it is dropped after it.
    life: LifeLock,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Ending {
    Stopped,
    /// To make way for a newer build.
    Retired,
}

impl Supervisor {
    /// Listens only once the platform has answered, so that one which cannot work is never left running.
    pub async fn start(
        dir: RuntimeDir,
        platforms: Platforms,
        storage: PathBuf,
        served_from: Option<OwnProgram>,
    ) -> Result<Supervisor> {
        let log_filter = LogFilter::from_env()?;
        let life = LifeLock::take(&dir)?;
        // Whoever has just taken the lock has nothing in the folder yet.
        platforms.0.iter().for_each(|it| it.remove_stale_files());
        _ = tracing::dispatcher::set_global_default(
            log_filter.to_file(dir.path().join("supervisor.log")),
        );
        std::panic::set_hook(Box::new(|panic| tracing::error!("{panic}")));
        let fleet = Fleet::start(dir.clone(), platforms, storage, log_filter).await?;
        let socket = life.listen(&dir)?;
        let shared = SupervisorState::new(fleet);
        info!(pid = std::process::id(), version = %Build::ours(), "listening");
        Ok(Supervisor { shared: Arc::new(shared), served_from, socket, life })
    }

    pub async fn serve(self) -> Result<Ending> {
        let Supervisor { shared, served_from, mut life, mut socket } = self;
        let (fleet, connections) = (&shared.fleet, TaskTracker::new());
        let stays = served_from.is_some();
        for kind in [SignalKind::terminate(), SignalKind::interrupt()] {
            let mut signal = signal(kind).context(Code::Supervisor, "cannot handle signals")?;
            let stopping = shared.stopping.clone();
            tokio::spawn(async move { signal.recv().await.map(|()| stopping.cancel()) });
        }
        let mut housekeeping = interval(HOUSEKEEPING);
        let reason = loop {
            tokio::select! {
                accepted = socket.listener.accept() => match accepted {
                    Ok(stream) => _ = connections.spawn(connection::serve(stream, shared.clone(), served_from.clone())),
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
                        match move_back_in(fleet, &mut life, stays) {
                            Some(renewed) => socket = renewed,
                            None => break "the socket was removed, so nobody can reach us",
                        }
                    }
                    if !stays && connections.is_empty() && fleet.has_nothing_to_do() {
                        break "nothing to do";
                    }
                }
            }
        };
        info!("exiting: {reason}");
        let was_reachable = socket.is_reachable();
        drop(socket);
        connections.close();
        let finished = shared.stopping.run_until_cancelled(connections.wait());
        let why = match timeout(RETIREMENT, finished).await {
            Ok(_) => "the supervisor was stopped",
            Err(_) => "the supervisor was replaced by a newer simfast",
        };
        fleet.close(why).await;
        _ = timeout(LAST_WORDS, connections.wait()).await;
        if !was_reachable && stays {
            bail!(
                RuntimeDir,
                "the socket {} was removed; run `simfast serve` again",
                fleet.dir.socket().display()
            );
        }
        let is_retired = shared.retiring.is_cancelled() && !shared.stopping.is_cancelled();
        Ok(if is_retired { Ending::Retired } else { Ending::Stopped })
    }
}

/// After the runtime folder was deleted. A supervisor that any command would replace without loss
/// just exits, and so does one whose virtual simulators went with the folder.
fn move_back_in(fleet: &Fleet, life: &mut LifeLock, stays: bool) -> Option<Socket> {
    let would_be_missed = stays || !fleet.claims().is_empty();
    if !would_be_missed || fleet.dir.virtual_count.is_some() {
        return None;
    }
    let socket = life.renew(&fleet.dir).and_then(|()| life.listen(&fleet.dir));
    let socket = socket.inspect_err(|failure| warn!("{failure}")).ok()?;
    fleet.claims().save_or_log();
    info!(pid = std::process::id(), "the socket was removed, and has been made again");
    Some(socket)
}
