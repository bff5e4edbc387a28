//! The far end of `--host`: it takes operations from ssh to this machine's supervisor.

use std::fs::{self, File};
use std::io;

use tokio::sync::watch;

use crate::common::Archive;
use crate::common::prelude::*;
use crate::frontend::caller;
use crate::supervisor::Reply;
use crate::transport::client::Local;
use crate::transport::{Connection, Greeting, Relayed, STALL};

const NEXT_OPERATION: Duration = Duration::from_secs(300);

pub async fn serve() -> Result<()> {
    let stdio = tokio::io::join(tokio::io::stdin(), tokio::io::stdout());
    converse(Connection::new(stdio)).await.context(Code::Remote, "the caller went away")
}

async fn converse(mut connection: Connection) -> io::Result<()> {
    // The shell's start-up files may have left a line unfinished.
    connection.write_line(format!("\n{}", Greeting::our_line(None))).await?;
    timeout(STALL, connection.read_line()).await??;
    let mut next = Ok(connection.receive().await?);
    // Most callers hang up after one. A watcher goes on, and comes back if it was too slow.
    while let Ok(relayed) = next {
        pass_on(relayed, &mut connection).await?;
        next = timeout(NEXT_OPERATION, connection.receive())
            .await
            .unwrap_or_else(|late| Err(late.into()));
    }
    Ok(())
}

async fn pass_on(
    Relayed { virtual_count, mut operation }: Relayed,
    connection: &mut Connection,
) -> io::Result<()> {
    let mut archives = Vec::new();
    for _ in operation.files() {
        archives.push(connection.receive_file(tempfile::tempfile()).await?);
    }
    let (notes, heard) = watch::channel(String::new());
    let work = async {
        let mut copies = Vec::new();
        for (file, archive) in operation.files().zip(archives) {
            let unpacked = tokio::task::spawn_blocking(|| Archive(archive?).unpack()).await;
            let (folder, copy) = unpacked
                .map_err(io::Error::other)
                .flatten()
                .context(Code::File, "cannot store the step's file")?;
            file.copy = Some(copy);
            copies.push(folder);
        }
        let local = Local { dir: caller::runtime_dir(virtual_count)? };
        Ok::<_, Failure>(local.run(operation, &|note| _ = notes.send_replace(note.into())).await)
    };
    let mut outputs = Vec::new();
    let answer = async {
        let mut reply = work.await.unwrap_or_else(Reply::from);
        outputs.extend(reply.files().iter().map(|file| file.stored.clone()));
        reply
    };
    connection.answer(answer, heard).await?;
    for output in outputs {
        let file = File::open(&output)?;
        // The caller ends this process as soon as it has the last file, so later is too late.
        _ = fs::remove_file(output);
        connection.send_file(file).await?;
    }
    Ok(())
}
