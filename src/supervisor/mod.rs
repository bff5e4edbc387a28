//! The one long-lived process: it listens, discovers simulators, and keeps an actor for each.

mod connection;
mod dispatch;
mod fleet;
mod claims;
mod slot;
mod keeper;
mod actor;
mod log;

use std::fs::{self, File, TryLockError};
use std::io::Write;
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::sync::Arc;
use std::time::Duration;

use interprocess::local_socket::tokio::{Listener, prelude::*};
use interprocess::local_socket::{GenericFilePath, ListenerOptions};
use tokio::signal::unix::{SignalKind, signal};
use tokio::time::{Instant, interval, timeout};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use tracing::{info, warn};

use self::fleet::Fleet;
use crate::device::{self, Tools};
use crate::failure::{Code, Context, Result, bail};
use crate::wire::RuntimeDir;

const HOUSEKEEPING: Duration = Duration::from_millis(500);
/// How long callers get to hear that their work was stopped.
const LAST_WORDS: Duration = Duration::from_secs(2);

pub struct Supervisor {
    shared: Arc<Shared>,
    listener: Listener,
    socket_inode: u64,
    /// Declared after the listener, so that it is dropped after it.
    _life: File,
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
        dir.ensure()?;
        let mut life = dir.life_lock()?;
        match life.try_lock() {
            Ok(()) => {}
            Err(TryLockError::WouldBlock) => bail!(
                Supervisor,
                "a supervisor is already running in {}; `simfast stop --all` ends it",
                dir.path().display()
            ),
            Err(TryLockError::Error(error)) => return Err(dir.explain("take the lock", error)),
        }
        (life.set_len(0).and_then(|()| write!(life, "{}", std::process::id())))
            .map_err(|error| dir.explain("write to the lock", error))?;
        _ = tracing::dispatcher::set_global_default(log::to_file(
            dir.path().join("supervisor.log"),
        ));
        std::panic::set_hook(Box::new(|panic| tracing::error!("{panic}")));
        let fleet = Fleet::start(dir.clone(), tools).await?;
        // We hold the lock and have no companion yet, so our kinds of socket are all stale.
        for entry in fs::read_dir(dir.path()).into_iter().flatten().flatten() {
            if entry.file_type().is_ok_and(|kind| kind.is_socket())
                && device::is_companion_socket(&entry.file_name().to_string_lossy())
            {
                _ = fs::remove_file(entry.path());
            }
        }
        let socket = dir.socket();
        _ = fs::remove_file(&socket);
        let listener = (socket.as_path().to_fs_name::<GenericFilePath>())
            .and_then(|name| ListenerOptions::new().name(name).reclaim_name(false).create_tokio())
            .map_err(|error| dir.explain("listen", error))?;
        let socket_inode =
            fs::metadata(&socket).map_err(|error| dir.explain("listen", error))?.ino();
        let stopping = CancellationToken::new();
        let shared =
            Shared { fleet, started: Instant::now(), retiring: stopping.child_token(), stopping };
        info!(pid = std::process::id(), "listening");
        Ok(Supervisor { shared: Arc::new(shared), listener, socket_inode, _life: life })
    }

    pub async fn serve(self, lifetime: Lifetime) -> Result<()> {
        let Supervisor { shared, listener, socket_inode, _life } = self;
        let (fleet, connections) = (&shared.fleet, TaskTracker::new());
        for kind in [SignalKind::terminate(), SignalKind::interrupt()] {
            let mut signal = signal(kind).context(Code::Supervisor, "cannot handle signals")?;
            let stopping = shared.stopping.clone();
            tokio::spawn(async move { signal.recv().await.map(|()| stopping.cancel()) });
        }
        let socket = fleet.dir.socket();
        let owns_socket = || fs::metadata(&socket).is_ok_and(|found| found.ino() == socket_inode);
        let mut housekeeping = interval(HOUSEKEEPING);
        let reason = loop {
            tokio::select! {
                accepted = listener.accept() => match accepted {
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
                    if !owns_socket() {
                        break "the socket was removed, so nobody can reach us";
                    }
                    if lifetime == Lifetime::WhileNeeded && connections.is_empty() && fleet.has_nothing_to_do() {
                        break "nothing to do";
                    }
                }
            }
        };
        info!("exiting: {reason}");
        let was_reachable = owns_socket();
        if was_reachable {
            _ = fs::remove_file(&socket);
        }
        drop(listener);
        connections.close();
        shared.stopping.run_until_cancelled(connections.wait()).await;
        fleet.close().await;
        _ = timeout(LAST_WORDS, connections.wait()).await;
        if !was_reachable && lifetime == Lifetime::UntilStopped {
            bail!(
                RuntimeDir,
                "the socket {} was removed; run `simfast serve` again",
                socket.display()
            );
        }
        Ok(())
    }
}
