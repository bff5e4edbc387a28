//! The lock that makes a supervisor the only one, and the socket that it binds under that lock.

use std::fs::{self, File, TryLockError};
use std::io::Write;
use std::os::unix::fs::MetadataExt;

use interprocess::local_socket::tokio::{Listener, prelude::*};
use interprocess::local_socket::{GenericFilePath, ListenerOptions};

use crate::common::RuntimeDir;
use crate::common::prelude::*;

pub struct SupervisorLock(File);

/// Dropping it removes its file, so it must be dropped before the lock.
pub struct Socket {
    pub listener: Listener,
    path: PathBuf,
    inode: u64,
}

impl SupervisorLock {
    pub fn take(dir: &RuntimeDir) -> Result<SupervisorLock> {
        dir.ensure()?;
        let mut file = dir.supervisor_lock()?;
        let running = format!("a supervisor is already running in {}", dir.path().display());
        file.try_lock().or_else(|error| match error {
            TryLockError::WouldBlock => {
                bail!(Supervisor, "{running}; `simfast stop --all` ends it")
            }
            TryLockError::Error(error) => Err(dir.explain("take the lock", error)),
        })?;
        let written = file.set_len(0).and_then(|()| write!(file, "{}", std::process::id()));
        written
            .map(|()| SupervisorLock(file))
            .map_err(|error| dir.explain("write to the lock", error))
    }

    /// Locks again if its file was deleted or moved, since the old lock then keeps nobody out.
    pub fn renew(&mut self, dir: &RuntimeDir) -> Result<()> {
        dir.ensure()?;
        let inode = |file: &File| file.metadata().map(|found| found.ino()).ok();
        if inode(&self.0) != inode(&dir.supervisor_lock()?) {
            *self = SupervisorLock::take(dir)?;
        }
        Ok(())
    }

    pub fn listen(&self, dir: &RuntimeDir) -> Result<Socket> {
        // We hold the lock, so whatever is at the path is stale.
        let path = dir.socket();
        _ = fs::remove_file(&path);
        let explain = |error| dir.explain("listen", error);
        let name = path.as_path().to_fs_name::<GenericFilePath>().map_err(explain)?;
        let options = ListenerOptions::new().name(name).reclaim_name(false);
        let listener = options.create_tokio().map_err(explain)?;
        Ok(Socket { listener, inode: fs::metadata(&path).map_err(explain)?.ino(), path })
    }
}

impl Socket {
    pub fn is_reachable(&self) -> bool {
        fs::metadata(&self.path).is_ok_and(|found| found.ino() == self.inode)
    }
}

impl Drop for Socket {
    fn drop(&mut self) {
        if self.is_reachable() {
            _ = fs::remove_file(&self.path);
        }
    }
}
