//! Lines of text, then length-limited bincode frames, on one stream.

use std::io::{self, ErrorKind};

use bincode::config::{self, Config};
use interprocess::local_socket::tokio::Stream;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};

/// Room for the largest `do`, and for the largest tree or screenshot.
const MAX_FRAME_BYTES: usize = 80 << 20;
const MAX_LINE_BYTES: u64 = 256;

pub struct Connection(BufReader<Stream>);

impl Connection {
    pub fn new(stream: Stream) -> Connection {
        Connection(BufReader::new(stream))
    }

    pub async fn write_line(&mut self, line: impl std::fmt::Display) -> io::Result<()> {
        self.0.write_all(format!("{line}\n").as_bytes()).await
    }

    pub async fn read_line(&mut self) -> io::Result<String> {
        let mut line = String::new();
        (&mut self.0).take(MAX_LINE_BYTES).read_line(&mut line).await?;
        line.strip_suffix('\n').map(String::from).ok_or(ErrorKind::UnexpectedEof.into())
    }

    pub async fn send(&mut self, message: &impl Serialize) -> io::Result<()> {
        let body = bincode::serde::encode_to_vec(message, encoding()).map_err(io::Error::other)?;
        let length = checked(body.len())? as u32;
        self.0.write_all(&[&length.to_be_bytes()[..], &body].concat()).await
    }

    pub async fn receive<T: DeserializeOwned>(&mut self) -> io::Result<T> {
        let length = checked(self.0.read_u32().await? as usize)?;
        // The buffer grows with what arrives, not with what a stranger announces.
        let mut body = Vec::new();
        (&mut self.0).take(length as u64).read_to_end(&mut body).await?;
        Ok(bincode::serde::decode_from_slice(&body, encoding()).map_err(io::Error::other)?.0)
    }

    /// Completes when the peer hangs up, or speaks when it should be listening.
    pub async fn interrupted(&mut self) {
        _ = self.0.fill_buf().await;
    }
}

/// Without a limit, a corrupt length inside a frame aborts the process on allocation.
fn encoding() -> impl Config {
    config::standard().with_limit::<MAX_FRAME_BYTES>()
}

fn checked(length: usize) -> io::Result<usize> {
    match length {
        0..=MAX_FRAME_BYTES => Ok(length),
        _ => Err(io::Error::other("a frame is over the limit of 80 MiB")),
    }
}
