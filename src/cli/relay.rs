//! The far end of `--host`: it takes one operation from ssh to this machine's supervisor.

use std::ffi::OsString;
use std::io;
use std::path::PathBuf;

use tempfile::TempDir;
use tokio::sync::watch;
use tokio::time::timeout;

use crate::caller;
use crate::client::Local;
use crate::failure::{Code, Context, Failure, Result};
use crate::wire::{AppArchive, Connection, Greeting, Relayed, Reply, STALL};

pub async fn serve() -> Result<()> {
    let stdio = tokio::io::join(tokio::io::stdin(), tokio::io::stdout());
    converse(Connection::new(stdio)).await.context(Code::Remote, "the caller went away")
}

async fn converse(mut connection: Connection) -> io::Result<()> {
    // The shell's start-up files may have left a line unfinished.
    connection.write_line(format!("\n{}", Greeting::our_line(None))).await?;
    timeout(STALL, connection.read_line()).await??;
    let Relayed { virtual_count, mut operation } = connection.receive().await?;
    let mut archives = Vec::new();
    for _ in operation.bundles() {
        archives.push(AppArchive::receive(&mut connection).await?);
    }
    let (notes, heard) = watch::channel(String::new());
    let work = async {
        let mut copies = Vec::new();
        for (bundle, archive) in operation.bundles().zip(archives) {
            let name = bundle.path.file_name().unwrap_or_default().to_owned();
            let (folder, copy) =
                unpack(archive, name).await.context(Code::File, "cannot store the app")?;
            bundle.copy = Some(copy);
            copies.push(folder);
        }
        let local = Local { dir: caller::runtime_dir(virtual_count)? };
        Ok::<_, Failure>(local.run(operation, &|note| _ = notes.send_replace(note.into())).await)
    };
    connection.answer(async { work.await.unwrap_or_else(Reply::from) }, heard).await
}

/// Gives a folder that is removed when dropped, and the bundle in it. simctl needs the name kept.
async fn unpack(archive: io::Result<AppArchive>, name: OsString) -> io::Result<(TempDir, PathBuf)> {
    let unpack = move || {
        let folder = TempDir::with_prefix("simfast-")?;
        let bundle = folder.path().join(name);
        archive?.unpack(&bundle)?;
        Ok((folder, bundle))
    };
    tokio::task::spawn_blocking(unpack).await?
}
