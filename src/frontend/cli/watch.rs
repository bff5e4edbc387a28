//! `watch`.

use std::process::ExitCode;

use super::args::WatchArgs;
use super::terminal;
use crate::common::prelude::*;
use crate::frontend::caller::Caller;
use crate::frontend::output::Format;
use crate::frontend::watch::PageServer;

pub async fn run(args: WatchArgs, caller: &Caller, format: Format) -> Result<ExitCode> {
    let server = PageServer::bind(args.port.unwrap_or(0), caller).await?;
    let url = server.url();
    terminal::print(&match format {
        Format::Json => json!({"ok": true, "url": url, "error": null}).to_string(),
        _ => url.clone(),
    })?;
    if !args.no_open {
        // A machine with no browser still has the address above.
        _ = open::that_detached(url);
    }
    server.serve().await.map(|()| ExitCode::SUCCESS)
}
