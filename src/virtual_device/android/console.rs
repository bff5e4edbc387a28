//! The standard streams of one command, over either version of adb's shell protocol.

use std::io;

use tokio::io::{AsyncReadExt, AsyncWriteExt};

use crate::platform::android::Pipe;

const STDIN: u8 = 0;
pub const STDOUT: u8 = 1;
pub const STDERR: u8 = 2;
const EXIT: u8 = 3;
const END_OF_STDIN: u8 = 4;
/// adbd splits output into packets of about this size.
const PACKET_BYTES: usize = 16 << 10;

pub struct Console {
    pub pipe: Box<dyn Pipe>,
    /// Without packets there is no status, and the two outputs are one.
    pub has_packets: bool,
}

impl Console {
    pub async fn write(&mut self, stream: u8, bytes: &[u8]) -> io::Result<()> {
        for chunk in bytes.chunks(PACKET_BYTES) {
            let head = [&[stream][..], &(chunk.len() as u32).to_le_bytes()].concat();
            self.pipe
                .write_all(&[if self.has_packets { &head } else { &[][..] }, chunk].concat())
                .await?;
        }
        Ok(())
    }

    pub async fn exit(&mut self, status: u8) -> io::Result<()> {
        if self.has_packets { self.write(EXIT, &[status]).await } else { Ok(()) }
    }

    /// `None` at the end of the input. It fails if the client has hung up.
    pub async fn read(&mut self) -> io::Result<Option<Vec<u8>>> {
        if !self.has_packets {
            let mut bytes = Vec::with_capacity(PACKET_BYTES);
            return Ok((self.pipe.read_buf(&mut bytes).await? > 0).then_some(bytes));
        }
        let kind = self.pipe.read_u8().await?;
        let mut bytes = vec![0; (self.pipe.read_u32_le().await? as usize).min(1 << 20)];
        self.pipe.read_exact(&mut bytes).await?;
        Ok((kind != END_OF_STDIN).then_some(if kind == STDIN { bytes } else { Vec::new() }))
    }

    /// Reads to the end of the input, or until it has this many bytes.
    pub async fn read_up_to(&mut self, bytes: usize) -> io::Result<Vec<u8>> {
        let mut all = Vec::new();
        while all.len() < bytes
            && let Some(more) = self.read().await?
        {
            all.extend(more);
        }
        Ok(all)
    }

    pub async fn hang_up(&mut self) {
        while self.read().await.is_ok_and(|it| it.is_some() || self.has_packets) {}
    }
}
