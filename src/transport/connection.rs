//! Both ends of a connection: lines of text, then length-limited bincode frames, on one stream.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Seek, Write};

use bincode::config::{self, Config};
use futures_util::{SinkExt, StreamExt};
use serde::de::DeserializeOwned;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::sync::watch;
use tokio_util::bytes::{Bytes, BytesMut};
use tokio_util::codec::{Framed, LengthDelimitedCodec};

use crate::common::prelude::*;
use crate::supervisor::Reply;

/// Room for the largest `do`, and for the largest tree or screenshot.
const MAX_FRAME_BYTES: usize = 80 << 20;
const MAX_LINE_BYTES: u64 = 256;
const CHUNK_BYTES: usize = 64 << 10;
/// A peer that sends or accepts nothing for this long is taken for dead.
pub const STALL: Duration = Duration::from_secs(20);
/// The last note is repeated this often, as a dead link looks like a slow step otherwise.
const HEARTBEAT: Duration = Duration::from_secs(4);

/// Hears what a slow request is waiting for. An empty note means that it no longer is.
pub type Progress<'a> = &'a (dyn Fn(&str) + Sync);

/// An answer is any number of progress notes, then one reply.
#[derive(Serialize, Deserialize)]
enum Frame {
    Progress(String),
    Done(Box<Reply>),
}

/// A socket, or the two pipes of an ssh session.
pub trait Stream: AsyncRead + AsyncWrite + Send + Sync + Unpin + 'static {}
impl<T: AsyncRead + AsyncWrite + Send + Sync + Unpin + 'static> Stream for T {}

/// Lines bypass the codec, whose buffers are empty until the first frame.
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
        self.0.send(Bytes::from(body)).await
    }

    pub async fn receive<T: DeserializeOwned>(&mut self) -> io::Result<T> {
        let body = self.receive_bytes().await?;
        Ok(bincode::serde::decode_from_slice(&body, encoding()).map_err(io::Error::other)?.0)
    }

    /// Drops `work`, and so cancels it, if the client hangs up.
    pub async fn answer(
        &mut self,
        work: impl Future<Output = Reply>,
        mut notes: watch::Receiver<String>,
    ) -> io::Result<()> {
        let mut work = std::pin::pin!(work);
        loop {
            let frame = tokio::select! {
                reply = &mut work => Frame::Done(Box::new(reply)),
                Ok(()) = notes.changed() => Frame::Progress(notes.borrow_and_update().clone()),
                () = sleep(HEARTBEAT) => Frame::Progress(notes.borrow().clone()),
                () = self.readable() => return Ok(()),
            };
            match timeout(STALL, self.send(&frame)).await? {
                Err(error) if error.kind() == ErrorKind::InvalidInput => {
                    let why = Code::Limit
                        .with("the request was done, but its answer is over the limit of 80 MiB");
                    timeout(STALL, self.send(&Frame::Done(Box::new(why.into())))).await??
                }
                sent => sent?,
            }
            if let Frame::Done(_) = frame {
                return Ok(());
            }
        }
    }

    pub async fn await_reply(&mut self, progress: Progress<'_>) -> io::Result<Reply> {
        loop {
            // Only silence is timed, since a screenshot can take long over a slow link.
            let silent =
                |_| io::Error::other(format!("nothing was heard for {} s", STALL.as_secs()));
            timeout(STALL, self.readable()).await.map_err(silent)?;
            match self.receive().await? {
                Frame::Progress(note) => progress(&note),
                Frame::Done(reply) => return Ok(*reply),
            }
        }
    }

    /// A file goes in frames that end with an empty one.
    pub async fn send_file(&mut self, mut file: File) -> io::Result<()> {
        file.rewind()?;
        let mut chunk = vec![0; CHUNK_BYTES];
        loop {
            let length = file.read(&mut chunk)?;
            timeout(STALL, self.0.send(Bytes::copy_from_slice(&chunk[..length]))).await??;
            if length == 0 {
                return Ok(());
            }
        }
    }

    /// The outer error comes from the link, and the inner one from writing the file.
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

    async fn receive_bytes(&mut self) -> io::Result<BytesMut> {
        self.0.next().await.unwrap_or(Err(ErrorKind::UnexpectedEof.into()))
    }

    /// Completes when the peer speaks or hangs up.
    async fn readable(&mut self) {
        if self.0.read_buffer().is_empty() {
            _ = self.0.get_mut().fill_buf().await;
        }
    }
}

/// Without a limit, a corrupt length inside a frame aborts the process on allocation.
fn encoding() -> impl Config {
    config::standard().with_limit::<MAX_FRAME_BYTES>()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::supervisor::Body;

    fn pair() -> (Connection, Connection) {
        let (near, far) = tokio::io::duplex(1024);
        (Connection::new(near), Connection::new(far))
    }

    #[tokio::test(start_paused = true)]
    async fn a_long_wait_is_not_taken_for_a_dead_link() {
        let ((mut client, mut server), (_notes, heard)) = (pair(), watch::channel(String::new()));
        let work = async {
            sleep(STALL * 30).await;
            Body::Raw("[]".into()).into()
        };
        let (reply, _) = tokio::join!(client.await_reply(&|_| {}), server.answer(work, heard));
        assert!(matches!(reply.unwrap().body, Ok(Body::Raw(_))));
    }

    #[tokio::test(start_paused = true)]
    async fn an_answer_that_is_too_large_names_its_limit() {
        let ((mut client, mut server), (_notes, heard)) = (pair(), watch::channel(String::new()));
        let work = async { Body::Raw("a".repeat(MAX_FRAME_BYTES)).into() };
        let (reply, _) = tokio::join!(client.await_reply(&|_| {}), server.answer(work, heard));
        assert_eq!(reply.unwrap().body.unwrap_err().code, Code::Limit);
    }

    #[tokio::test(start_paused = true)]
    async fn a_link_that_dies_without_closing_is_given_up() {
        let (mut client, _silent) = pair();
        let error = client.await_reply(&|_| {}).await.unwrap_err();
        assert_eq!(error.to_string(), "nothing was heard for 20 s");
    }
}
