//! Plays the `idb_companion` process.

use std::io::Write;
use std::os::unix::fs::FileTypeExt;
use std::{fs, io, process};

use tokio::net::UnixListener;
use tokio::signal::unix::{SignalKind, signal};
use tokio_stream::wrappers::UnixListenerStream;
use tonic::transport::Server;

use super::service::Service;
use crate::common::prelude::*;
use crate::platform::ios::idb::companion_service_server::CompanionServiceServer;
use crate::virtual_device::shared::clock::{POLL_MS, pause};
use crate::virtual_device::shared::{Command, Device, Exit, ToolResult, no_output};

pub async fn run(devices: &[Device], command: &Command) -> ToolResult {
    if command.has("--version") {
        return Ok(r#"{"build_date":"Jan 1 2026","build_time":"00:00:00"}"#.into());
    }
    let udid: String = command.value("--udid").unwrap_or_default();
    let device = Device::find(devices, &udid)
        .ok_or(Exit(1, format!("{udid} could not be resolved to any target")))?;
    let socket: PathBuf = (command.value("--grpc-domain-sock"))
        .ok_or(Exit(1, "The virtual companion serves only on --grpc-domain-sock".into()))?;
    let profile = device.profile()?;
    if profile.crash_on_start {
        return Err(Exit(1, "Failed to load the private framework CoreSimulator".into()));
    }
    pause(profile.timing.start_ms).await;
    no_output(serve(device, &socket, command.value("--terminate-offline") == Some(1)).await)
}

async fn serve(device: &Device, socket: &Path, ends_offline: bool) -> io::Result<()> {
    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    if fs::symlink_metadata(socket).is_ok_and(|it| it.file_type().is_socket()) {
        fs::remove_file(socket)?;
    }
    let connections = UnixListenerStream::new(UnixListener::bind(socket)?);
    device.record("companion_started", json!({"pid": process::id()}))?;
    writeln!(io::stdout(), "{}", json!({"grpc_path": socket.to_string_lossy()}))?;
    let log = |text: &str| _ = io::stderr().write_all(text.as_bytes());
    let service = Service::new(device.clone(), log, |status| process::exit(status));
    let service = CompanionServiceServer::new(service);
    let outcome = tokio::select! {
        served = Server::builder().serve_with_incoming(service, connections) => served,
        () = wait_until_gone(device, ends_offline) => Ok(()),
        _ = terminate.recv() => Ok(()),
        _ = interrupt.recv() => Ok(()),
    };
    _ = fs::remove_file(socket);
    outcome.map_err(io::Error::other)
}

/// The companion always exits when its device's folder is deleted, so that none is left running.
async fn wait_until_gone(device: &Device, ends_offline: bool) {
    let is_offline = || ends_offline && device.state().is_ok_and(|state| !state.is_booted());
    while device.folder.exists() && !is_offline() {
        pause(4 * POLL_MS).await;
    }
}
