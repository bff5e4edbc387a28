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

const IDLE_TIMEOUT: Duration = Duration::from_secs(300);

pub async fn serve() -> Result<()> {
    let stdio = tokio::io::join(tokio::io::stdin(), tokio::io::stdout());
    converse(Connection::new(stdio)).await.context(Code::Remote, "the caller went away")
}

async fn converse(mut connection: Connection) -> io::Result<()> {
    // The shell's start-up files may have left a line unfinished.
    connection.write_line(format!("\n{}", Greeting::our_line(None))).await?;
    timeout(STALL, connection.read_line()).await??;
    // Most callers hang up after one operation. A watcher sends more, and reconnects if need be.
    pass_on(connection.receive().await?, &mut connection).await?;
    while let Ok(Ok(relayed)) = timeout(IDLE_TIMEOUT, connection.receive()).await {
        pass_on(relayed, &mut connection).await?;
    }
    Ok(())
}

async fn pass_on(relayed: Relayed, connection: &mut Connection) -> io::Result<()> {
    let Relayed { virtual_count, mut operation } = relayed;
    let mut archives = Vec::new();
    for _ in operation.files() {
        archives.push(connection.receive_file(tempfile::tempfile()).await?);
    }
    let (notes, progress) = watch::channel(String::new());
    let work = async {
        let mut copies = Vec::new();
        for (file, archive) in operation.files().zip(archives) {
            let unpacked = tokio::task::spawn_blocking(|| Archive(archive?).unpack()).await;
            let unpacked = unpacked.map_err(io::Error::other).flatten();
            let (folder, copy) = unpacked.context(Code::File, "cannot store the step's file")?;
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
    connection.answer(answer, progress).await?;
    for output in outputs {
        let file = File::open(&output)?;
        // It is removed first, because the caller ends this process once it has the last file.
        _ = fs::remove_file(output);
        connection.send_file(file).await?;
    }
    Ok(())
}
