//! The private folder that holds the sockets, locks and logs.

use std::fs::{self, DirBuilder, File};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};

use rustix::process::geteuid;

use super::failure::{Code, Failure, Result, bail};

/// What macOS allows.
const MAX_SOCKET_BYTES: usize = 103;
const MAX_PATH_BYTES: usize = MAX_SOCKET_BYTES - "/supervisor.sock".len();
const ELSEWHERE: &str = "or set SIMFAST_RUNTIME_DIR to another folder";

#[derive(Clone, Debug)]
pub struct RuntimeDir {
    base: PathBuf,
    path: PathBuf,
    /// How many virtual simulators this folder's supervisor serves instead of the real ones.
    pub virtual_count: Option<u32>,
}

impl RuntimeDir {
    pub fn new(chosen: Option<PathBuf>, virtual_count: Option<u32>) -> Result<RuntimeDir> {
        let base = chosen.unwrap_or_else(|| format!("/tmp/simfast-{}", geteuid().as_raw()).into());
        // A trailing slash would make the check for a symbolic link follow it.
        let base: PathBuf = std::path::absolute(&base).unwrap_or(base).components().collect();
        let path =
            virtual_count.map_or(base.clone(), |count| base.join(format!("virtual-{count}")));
        if path.as_os_str().len() > MAX_PATH_BYTES {
            bail!(
                RuntimeDir,
                "the runtime folder {} is too long a path for a socket (over {MAX_PATH_BYTES} bytes); set SIMFAST_RUNTIME_DIR to a shorter one",
                path.display()
            );
        }
        Ok(RuntimeDir { base, path, virtual_count })
    }

    /// Makes the folder if it is missing, and refuses one that another user could have prepared.
    pub fn ensure(&self) -> Result<()> {
        self.ensure_private(&self.base)?;
        self.virtual_count.map_or(Ok(()), |_| self.ensure_private(&self.path))
    }

    pub fn base(&self) -> &Path {
        &self.base
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn socket(&self) -> PathBuf {
        self.path.join("supervisor.sock")
    }

    /// Held by the supervisor for its whole life. It writes its process id there.
    pub fn supervisor_lock(&self) -> Result<File> {
        self.lock_file("supervisor.lock")
    }

    /// Held by the one client that is starting or replacing the supervisor.
    pub fn start_lock(&self) -> Result<File> {
        self.lock_file("start.lock")
    }

    pub fn claim_lock(&self) -> Result<File> {
        self.lock_file("claim.lock")
    }

    /// Where ssh keeps a shared connection.
    pub fn ssh_socket(&self, name: &str) -> Result<PathBuf> {
        let socket = self.base.join(format!("ssh-{name}"));
        // ssh binds it under a longer name first.
        if socket.as_os_str().len() + 17 > MAX_SOCKET_BYTES {
            bail!(
                RuntimeDir,
                "the runtime folder {} is too long a path for ssh's socket; set SIMFAST_RUNTIME_DIR to a shorter one",
                self.base.display()
            );
        }
        self.ensure_private(&self.base).map(|()| socket)
    }

    pub fn explain(&self, attempt: &str, error: io::Error) -> Failure {
        let folder = self.path.display();
        match error.kind() {
            ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem => Code::Sandbox.with(format!(
                "cannot {attempt} in {folder}: {error}. If this runs in a sandbox, allow writing to that folder and the Unix socket {}",
                self.socket().display()
            )),
            _ => Code::RuntimeDir.with(format!("cannot {attempt} in {folder}: {error}; mend that, {ELSEWHERE}")),
        }
    }

    fn lock_file(&self, name: &str) -> Result<File> {
        let file = File::options().read(true).create(true).append(true).open(self.path.join(name));
        file.map_err(|error| self.explain("open a lock", error))
    }

    fn ensure_private(&self, folder: &Path) -> Result<()> {
        let found = fs::symlink_metadata(folder).or_else(|_| {
            DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
            fs::symlink_metadata(folder)
        });
        let found = found.map_err(|error| self.explain("make the runtime folder", error))?;
        let fault: String = if found.is_symlink() {
            "is a symbolic link; remove it".into()
        } else if !found.is_dir() {
            "is not a folder; remove it".into()
        } else if found.uid() != geteuid().as_raw() {
            format!("belongs to user {}; have them remove it", found.uid())
        } else if found.mode() & 0o022 != 0 {
            "can be written by other users; `chmod 700` it".into()
        } else if found.mode() & 0o077 != 0 {
            // As `mkdir` leaves it. Nobody else can have put anything there.
            let private = std::os::unix::fs::PermissionsExt::from_mode(0o700);
            return fs::set_permissions(folder, private)
                .map_err(|error| self.explain("keep others out", error));
        } else {
            return Ok(());
        };
        bail!(RuntimeDir, "the runtime folder {} {fault}, {ELSEWHERE}", folder.display())
    }
}
