//! A folder on its way to another machine: a tar archive, in frames that end with an empty one.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::Path;

use tokio::time::timeout;

use super::exchange::STALL;
use super::frames::Connection;

const CHUNK_BYTES: usize = 64 << 10;

pub struct AppArchive(File);

impl AppArchive {
    pub fn pack(folder: &Path) -> io::Result<AppArchive> {
        let mut archive = tar::Builder::new(tempfile::tempfile()?);
        // A link is part of the bundle's signature, and what it points to may not be ours to send.
        archive.follow_symlinks(false);
        archive.append_dir_all(".", folder)?;
        archive.into_inner().map(AppArchive)
    }

    pub fn unpack(mut self, folder: &Path) -> io::Result<()> {
        self.0.rewind()?;
        tar::Archive::new(self.0).unpack(folder)
    }

    pub async fn send(mut self, connection: &mut Connection) -> io::Result<()> {
        self.0.rewind()?;
        let mut chunk = vec![0; CHUNK_BYTES];
        loop {
            let length = self.0.read(&mut chunk)?;
            timeout(STALL, connection.send_bytes(chunk[..length].to_vec())).await??;
            if length == 0 {
                return Ok(());
            }
        }
    }

    /// The outer error is the link's, and the inner one this machine's disk's.
    pub async fn receive(connection: &mut Connection) -> io::Result<io::Result<AppArchive>> {
        let mut file = tempfile::tempfile();
        loop {
            let chunk = timeout(STALL, connection.receive_bytes()).await??;
            if chunk.is_empty() {
                return Ok(file.map(AppArchive));
            }
            file = file.and_then(|mut file| file.write_all(&chunk).map(|()| file));
        }
    }
}
