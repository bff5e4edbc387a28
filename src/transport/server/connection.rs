//! One client: the greeting, one request, and its reply.

use std::io;

use interprocess::local_socket::tokio::{Stream, prelude::*};
use tokio::sync::watch;

use super::program::OwnProgram;
use crate::common::prelude::*;
use crate::supervisor::state::SupervisorState;
use crate::supervisor::{Request, dispatch};
use crate::transport::{Connection, Greeting, Intent, OnUpgrade, STALL};

pub(super) async fn serve(
    stream: Stream,
    shared: Arc<SupervisorState>,
    program: Option<OwnProgram>,
) {
    if let Err(error) = converse(stream, &shared, program).await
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

async fn converse(
    stream: Stream,
    shared: &SupervisorState,
    program: Option<OwnProgram>,
) -> io::Result<()> {
    if stream.peer_creds()?.euid() != Some(rustix::process::geteuid().as_raw()) {
        return Err(io::Error::other("it is another user's"));
    }
    let mut connection = Connection::new(stream);
    let on_upgrade = program.as_ref().map(OwnProgram::on_upgrade);
    connection.write_line(Greeting::our_line(on_upgrade)).await?;
    let line = timeout(STALL, connection.read_line()).await??;
    match line.split(' ').next().unwrap_or_default().parse().map_err(io::Error::other)? {
        Intent::Request => answer(connection, shared).await?,
        Intent::Retire if on_upgrade == Some(OnUpgrade::Stays) => {}
        Intent::Retire => shared.retiring.cancel(),
        Intent::Stop => shared.stopping.cancel(),
    }
    Ok(())
}

async fn answer(mut connection: Connection, shared: &SupervisorState) -> io::Result<()> {
    let request: Request = timeout(STALL, connection.receive()).await??;
    let (progress, notes) = watch::channel(String::new());
    connection.answer(dispatch::reply_to(request, shared, &progress), notes).await
}
