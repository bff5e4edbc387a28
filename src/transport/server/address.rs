//! The lock that makes a supervisor the only one, and the socket that it binds under that lock.

use std::fs::{self, File, TryLockError};
use std::io::Write;
use std::os::unix::fs::MetadataExt;

use interprocess::local_socket::tokio::{Listener, prelude::*};
use interprocess::local_socket::{GenericFilePath, ListenerOptions};

use crate::common::RuntimeDir;
use crate::common::prelude::*;

pub struct LifeLock(File);

/// Dropping it removes its file, so it must be dropped before the lock.
pub struct Socket {
    pub listener: Listener,
    path: PathBuf,
    inode: u64,
}

impl LifeLock {
    pub fn take(dir: &RuntimeDir) -> Result<LifeLock> {
        dir.ensure()?;
        let mut file = dir.life_lock()?;
        match file.try_lock() {
            Ok(()) => {}
            Err(TryLockError::WouldBlock) => bail!(
                Supervisor,
                "a supervisor is already running in {}; `simfast stop --all` ends it",
                dir.path().display()
            ),
            Err(TryLockError::Error(error)) => return Err(dir.explain("take the lock", error)),
        }
        (file.set_len(0).and_then(|()| write!(file, "{}", std::process::id())))
            .map_err(|error| dir.explain("write to the lock", error))?;
        Ok(LifeLock(file))
    }

    /// Takes the lock anew if its file was deleted or moved, since that keeps nobody out.
    pub fn renew(&mut self, dir: &RuntimeDir) -> Result<()> {
        dir.ensure()?;
        let inode = |file: &File| file.metadata().map(|found| found.ino()).ok();
        if inode(&self.0) != inode(&dir.life_lock()?) {
            *self = LifeLock::take(dir)?;
        }
        Ok(())
    }

    pub fn listen(&self, dir: &RuntimeDir) -> Result<Socket> {
        // We hold the lock, so whatever is at the path is stale.
        let path = dir.socket();
        _ = fs::remove_file(&path);
        let listener = (path.as_path().to_fs_name::<GenericFilePath>())
            .and_then(|name| ListenerOptions::new().name(name).reclaim_name(false).create_tokio())
            .map_err(|error| dir.explain("listen", error))?;
        let inode = fs::metadata(&path).map_err(|error| dir.explain("listen", error))?.ino();
        Ok(Socket { listener, path, inode })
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
