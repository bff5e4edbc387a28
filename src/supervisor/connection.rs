//! One client: the greeting, one request, and its reply.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use interprocess::local_socket::tokio::{Stream, prelude::*};
use tokio::sync::watch;
use tokio::time::timeout;
use tracing::warn;

use super::{Shared, dispatch};
use crate::wire::{Connection, Frame, Greeting, Intent, Request};

/// For a client to say what it wants, and to take its answer.
const STALL: Duration = Duration::from_secs(20);

pub(super) async fn serve(stream: Stream, shared: Arc<Shared>) {
    if let Err(error) = converse(stream, &shared).await
        && !matches!(
            error.kind(),
            io::ErrorKind::UnexpectedEof
                | io::ErrorKind::BrokenPipe
                | io::ErrorKind::ConnectionReset
        )
    {
        warn!("dropped a client: {error}");
    }
}

async fn converse(stream: Stream, shared: &Shared) -> io::Result<()> {
    if stream.peer_creds()?.euid() != Some(rustix::process::geteuid().as_raw()) {
        return Err(io::Error::other("it is another user's"));
    }
    let mut connection = Connection::new(stream);
    connection.write_line(Greeting::our_line()).await?;
    let line = timeout(STALL, connection.read_line()).await??;
    match line.split(' ').next().unwrap_or_default().parse().map_err(io::Error::other)? {
        Intent::Request => answer(connection, shared).await?,
        Intent::Retire => shared.retiring.cancel(),
        Intent::Stop => shared.stopping.cancel(),
    }
    Ok(())
}

async fn answer(mut connection: Connection, shared: &Shared) -> io::Result<()> {
    let request: Request = timeout(STALL, connection.receive()).await??;
    let (progress, mut news) = watch::channel(String::new());
    // Dropping this future, as returning early does, is what cancels the work.
    let mut reply = std::pin::pin!(dispatch::reply_to(request, shared, &progress));
    loop {
        let frame = tokio::select! {
            reply = &mut reply => Frame::Done(Box::new(reply)),
            Ok(()) = news.changed() => Frame::Progress(news.borrow_and_update().clone()),
            () = connection.interrupted() => return Ok(()),
        };
        timeout(STALL, connection.send(&frame)).await??;
        if let Frame::Done(_) = frame {
            return Ok(());
        }
    }
}
