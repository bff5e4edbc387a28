//! Lines of text, then length-limited bincode frames, on one stream.

use std::io::{self, ErrorKind};

use bincode::config::{self, Config};
use futures_util::{SinkExt, StreamExt};
use serde::de::DeserializeOwned;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader};
use tokio_util::bytes::{Bytes, BytesMut};
use tokio_util::codec::{Framed, LengthDelimitedCodec};

use crate::common::prelude::*;

/// Room for the largest `do`, and for the largest tree or screenshot.
const MAX_FRAME_BYTES: usize = 80 << 20;
const MAX_LINE_BYTES: u64 = 256;

/// A socket, or the two pipes of an ssh session.
pub trait Stream: AsyncRead + AsyncWrite + Send + Sync + Unpin + 'static {}
impl<T: AsyncRead + AsyncWrite + Send + Sync + Unpin + 'static> Stream for T {}

/// Lines go past the codec, whose buffers are empty until the first frame.
pub struct Connection(Framed<BufReader<Box<dyn Stream>>, LengthDelimitedCodec>);

impl Connection {
    pub fn new(stream: impl Stream) -> Connection {
        let stream: Box<dyn Stream> = Box::new(stream);
        let mut codec = LengthDelimitedCodec::builder();
        Connection(codec.max_frame_length(MAX_FRAME_BYTES).new_framed(BufReader::new(stream)))
    }

    pub async fn write_line(&mut self, line: impl std::fmt::Display) -> io::Result<()> {
        self.0.get_mut().write_all(format!("{line}\n").as_bytes()).await?;
        self.0.get_mut().flush().await
    }

    /// An overlong line comes in pieces.
    pub async fn read_line(&mut self) -> io::Result<String> {
        let mut line = Vec::new();
        match self.0.get_mut().take(MAX_LINE_BYTES).read_until(b'\n', &mut line).await? {
            0 => Err(ErrorKind::UnexpectedEof.into()),
            _ => Ok(String::from_utf8_lossy(line.trim_ascii_end()).into()),
        }
    }

    pub async fn send(&mut self, message: &impl Serialize) -> io::Result<()> {
        let body = bincode::serde::encode_to_vec(message, encoding()).map_err(io::Error::other)?;
        self.send_bytes(body).await
    }

    pub async fn receive<T: DeserializeOwned>(&mut self) -> io::Result<T> {
        let body = self.receive_bytes().await?;
        Ok(bincode::serde::decode_from_slice(&body, encoding()).map_err(io::Error::other)?.0)
    }

    pub async fn send_bytes(&mut self, body: impl Into<Bytes>) -> io::Result<()> {
        self.0.send(body.into()).await
    }

    pub async fn receive_bytes(&mut self) -> io::Result<BytesMut> {
        self.0.next().await.unwrap_or(Err(ErrorKind::UnexpectedEof.into()))
    }

    /// Completes when the peer speaks or hangs up.
    pub async fn readable(&mut self) {
        if self.0.read_buffer().is_empty() {
            _ = self.0.get_mut().fill_buf().await;
        }
    }
}

/// Without a limit, a corrupt length inside a frame aborts the process on allocation.
fn encoding() -> impl Config {
    config::standard().with_limit::<MAX_FRAME_BYTES>()
}
