//! Lines of text, then length-limited bincode frames, on one stream.

use std::io::{self, ErrorKind};

use bincode::config::{self, Config};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader};

/// Room for the largest `do`, and for the largest tree or screenshot.
const MAX_FRAME_BYTES: usize = 80 << 20;
const MAX_LINE_BYTES: u64 = 256;

/// A socket, or the two pipes of an ssh session.
pub trait Stream: AsyncRead + AsyncWrite + Send + Unpin + 'static {}
impl<T: AsyncRead + AsyncWrite + Send + Unpin + 'static> Stream for T {}

pub struct Connection(BufReader<Box<dyn Stream>>);

impl Connection {
    pub fn new(stream: impl Stream) -> Connection {
        Connection(BufReader::new(Box::new(stream)))
    }

    pub async fn write_line(&mut self, line: impl std::fmt::Display) -> io::Result<()> {
        self.write(format!("{line}\n").as_bytes()).await
    }

    /// An overlong line comes in pieces.
    pub async fn read_line(&mut self) -> io::Result<String> {
        let mut line = Vec::new();
        match (&mut self.0).take(MAX_LINE_BYTES).read_until(b'\n', &mut line).await? {
            0 => Err(ErrorKind::UnexpectedEof.into()),
            _ => Ok(String::from_utf8_lossy(line.trim_ascii_end()).into()),
        }
    }

    pub async fn send(&mut self, message: &impl Serialize) -> io::Result<()> {
        let body = bincode::serde::encode_to_vec(message, encoding()).map_err(io::Error::other)?;
        self.send_bytes(&body).await
    }

    pub async fn receive<T: DeserializeOwned>(&mut self) -> io::Result<T> {
        let body = self.receive_bytes().await?;
        Ok(bincode::serde::decode_from_slice(&body, encoding()).map_err(io::Error::other)?.0)
    }

    pub async fn send_bytes(&mut self, body: &[u8]) -> io::Result<()> {
        let length = checked(body.len())? as u32;
        self.write(&[&length.to_be_bytes()[..], body].concat()).await
    }

    pub async fn receive_bytes(&mut self) -> io::Result<Vec<u8>> {
        let length = checked(self.0.read_u32().await? as usize)?;
        // The buffer grows with what arrives, not with what a stranger announces.
        let mut body = Vec::new();
        if (&mut self.0).take(length as u64).read_to_end(&mut body).await? < length {
            return Err(ErrorKind::UnexpectedEof.into());
        }
        Ok(body)
    }

    /// Completes when the peer speaks or hangs up.
    pub async fn stirs(&mut self) {
        _ = self.0.fill_buf().await;
    }

    async fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.0.write_all(bytes).await?;
        self.0.flush().await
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
