//! A file on its way to another machine, in frames that end with an empty one.

use std::fs::File;
use std::io::{self, Read, Seek, Write};

use super::exchange::STALL;
use super::frames::Connection;
use crate::common::prelude::*;

const CHUNK_BYTES: usize = 64 << 10;

impl Connection {
    pub async fn send_file(&mut self, mut file: File) -> io::Result<()> {
        file.rewind()?;
        let mut chunk = vec![0; CHUNK_BYTES];
        loop {
            let length = file.read(&mut chunk)?;
            timeout(STALL, self.send_bytes(chunk[..length].to_vec())).await??;
            if length == 0 {
                return Ok(());
            }
        }
    }

    /// The outer error is the link's, and the inner one this machine's disk's.
    pub async fn receive_file<W: Write>(
        &mut self,
        mut file: io::Result<W>,
    ) -> io::Result<io::Result<W>> {
        loop {
            let chunk = timeout(STALL, self.receive_bytes()).await??;
            if chunk.is_empty() {
                return Ok(file);
            }
            file = file.and_then(|mut file| file.write_all(&chunk).map(|()| file));
        }
    }
}
