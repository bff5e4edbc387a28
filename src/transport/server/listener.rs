//! The supervisor's main loop. It serves clients until it is stopped, replaced or no longer needed.

use std::io::{self, ErrorKind::*};

use interprocess::local_socket::tokio::{Stream, prelude::*};
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::watch;
use tokio_util::task::TaskTracker;

use super::address::{Socket, SupervisorLock};
use super::program::OwnProgram;
use crate::common::prelude::*;
use crate::common::{Build, RuntimeDir};
use crate::supervisor::dispatch::reply_to;
use crate::supervisor::fleet::Fleet;
use crate::supervisor::log::LogFilter;
use crate::supervisor::platforms::Platforms;
use crate::supervisor::state::SupervisorState;
use crate::transport::{Connection, Greeting, Intent, OnUpgrade, STALL};

const HOUSEKEEPING: Duration = Duration::from_millis(500);
/// How long work in flight may delay the next supervisor, which every simulator is waiting for.
const RETIRE_DEADLINE: Duration = Duration::from_secs(10);
/// How long callers get to hear that their work was stopped.
const FINAL_REPLIES_DEADLINE: Duration = Duration::from_secs(2);

pub struct Supervisor {
    state: Arc<SupervisorState>,
    /// Set if `serve` runs this supervisor, which then stays until it is stopped.
    served_from: Option<OwnProgram>,
    socket: Socket,
    /// Declared after the socket, so that it is dropped after it.
    lock: SupervisorLock,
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
        let lock = SupervisorLock::take(&dir)?;
        // We have only just taken the lock, so any files in the folder are a dead supervisor's.
        platforms.0.iter().for_each(|it| it.remove_stale_files());
        let log = log_filter.to_file(dir.path().join("supervisor.log"));
        _ = tracing::dispatcher::set_global_default(log);
        std::panic::set_hook(Box::new(|panic| tracing::error!("{panic}")));
        let fleet = Fleet::start(dir.clone(), platforms, storage, log_filter).await?;
        let (socket, state) = (lock.listen(&dir)?, SupervisorState::new(fleet));
        info!(pid = std::process::id(), version = %Build::ours(), "listening");
        Ok(Supervisor { state: Arc::new(state), served_from, socket, lock })
    }

    pub async fn serve(self) -> Result<Ending> {
        let Supervisor { state, served_from, mut lock, mut socket } = self;
        let (fleet, connections) = (&state.fleet, TaskTracker::new());
        let stays = served_from.is_some();
        for kind in [SignalKind::terminate(), SignalKind::interrupt()] {
            let mut signal = signal(kind).context(Code::Supervisor, "cannot handle signals")?;
            let stopping = state.stopping.clone();
            tokio::spawn(async move { signal.recv().await.map(|()| stopping.cancel()) });
        }
        let mut housekeeping = tokio::time::interval(HOUSEKEEPING);
        let reason = loop {
            tokio::select! {
                accepted = socket.listener.accept() => match accepted {
                    Ok(stream) => _ = connections.spawn(serve_client(stream, state.clone(), served_from.clone())),
                    Err(error) => {
                        // Usually a lack of descriptors, which passes as connections end.
                        warn!("cannot accept a connection: {error}");
                        sleep(HOUSEKEEPING).await;
                    }
                },
                () = state.retiring.cancelled() => break "asked to",
                _ = housekeeping.tick() => {
                    fleet.claims().expire_unused();
                    if !socket.is_reachable() {
                        match restore_socket(fleet, &mut lock, stays) {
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
        let finished = state.stopping.run_until_cancelled(connections.wait());
        let why = match timeout(RETIRE_DEADLINE, finished).await {
            Ok(_) => "the supervisor was stopped",
            Err(_) if !was_reachable => "the supervisor's socket was removed",
            Err(_) => "the supervisor was replaced by a newer simfast",
        };
        fleet.close(why).await;
        _ = timeout(FINAL_REPLIES_DEADLINE, connections.wait()).await;
        if !was_reachable && stays {
            let path = fleet.dir.socket().display().to_string();
            bail!(RuntimeDir, "the socket {path} was removed; run `simfast serve` again");
        }
        let is_retired = state.retiring.is_cancelled() && !state.stopping.is_cancelled();
        Ok(if is_retired { Ending::Retired } else { Ending::Stopped })
    }
}

/// Listens again after the runtime folder was deleted. The supervisor exits instead if a new one
/// would do as well, or if its virtual simulators were deleted with the folder.
fn restore_socket(fleet: &Fleet, lock: &mut SupervisorLock, stays: bool) -> Option<Socket> {
    let would_be_missed = stays || !fleet.claims().is_empty();
    if !would_be_missed || fleet.dir.virtual_count.is_some() {
        return None;
    }
    let socket = lock.renew(&fleet.dir).and_then(|()| lock.listen(&fleet.dir));
    let socket = socket.inspect_err(|failure| warn!("{failure}")).ok()?;
    fleet.claims().save_or_log();
    info!(pid = std::process::id(), "the socket was removed, and has been made again");
    Some(socket)
}

async fn serve_client(stream: Stream, state: Arc<SupervisorState>, program: Option<OwnProgram>) {
    if let Err(error) = converse(stream, &state, program).await
        && !matches!(error.kind(), UnexpectedEof | BrokenPipe | ConnectionReset)
    {
        warn!("dropped a client: {error}");
    }
}

/// The greeting, one request, and its reply.
async fn converse(
    stream: Stream,
    state: &SupervisorState,
    program: Option<OwnProgram>,
) -> io::Result<()> {
    if stream.peer_creds()?.euid() != Some(rustix::process::geteuid().as_raw()) {
        return Err(io::Error::other("it is another user's"));
    }
    let mut connection = Connection::new(stream);
    let on_upgrade = program.as_ref().map(OwnProgram::on_upgrade);
    connection.write_line(Greeting::our_line(on_upgrade)).await?;
    let line = timeout(STALL, connection.read_line()).await??;
    match line.split(' ').next().unwrap_or_default().parse().map_err(io::Error::other)? {
        Intent::Request => {
            let request = timeout(STALL, connection.receive()).await??;
            let (progress, notes) = watch::channel(String::new());
            connection.answer(reply_to(request, state, &progress), notes).await?
        }
        Intent::Retire if on_upgrade == Some(OnUpgrade::Stays) => {}
        Intent::Retire => state.retiring.cancel(),
        Intent::Stop => state.stopping.cancel(),
    }
    Ok(())
}
