//! Plays the `idb_companion` process.

mod service;
mod hid;
mod quiescence;

use std::os::unix::fs::FileTypeExt;
use std::path::{Path, PathBuf};
use std::{fs, io, process};

use serde_json::json;
use tokio::net::UnixListener;
use tokio::signal::unix::{SignalKind, signal};
use tokio::time::sleep;
use tokio_stream::wrappers::UnixListenerStream;
use tonic::transport::Server;

use self::service::Service;
use super::arguments::Arguments;
use super::device::{Device, POLL, pause};
use super::profile::Profile;
use super::{Exit, print};
use crate::idb::companion_service_server::CompanionServiceServer;

pub fn play(root: &Path, arguments: Arguments) -> Result<(), Exit> {
    if arguments.has("--version") {
        return print(r#"{"build_date":"Jan 1 2026","build_time":"00:00:00"}"#);
    }
    let udid: String = arguments.value("--udid").unwrap_or_default();
    let device = Device::find(root, &udid)
        .ok_or(Exit(1, format!("{udid} could not be resolved to any target")))?;
    let socket: PathBuf = (arguments.value("--grpc-domain-sock"))
        .ok_or(Exit(1, "The virtual companion serves only on --grpc-domain-sock".into()))?;
    let profile = device.profile()?;
    if profile.crash_on_start {
        return Err(Exit(1, "Failed to load the private framework CoreSimulator".into()));
    }
    pause(profile.timing.start_ms);
    let ends_offline = arguments.value("--terminate-offline") == Some(1);
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    runtime.block_on(serve(device, &socket, ends_offline))
}

async fn serve(device: Device, socket: &Path, ends_offline: bool) -> Result<(), Exit> {
    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    if fs::symlink_metadata(socket).is_ok_and(|it| it.file_type().is_socket()) {
        fs::remove_file(socket)?;
    }
    let connections = UnixListenerStream::new(UnixListener::bind(socket)?);
    device.record("companion_started", json!({"pid": process::id()}))?;
    print(&json!({"grpc_path": socket.to_string_lossy()}).to_string())?;
    let service = CompanionServiceServer::new(Service::new(device.clone()));
    let outcome = tokio::select! {
        served = Server::builder().serve_with_incoming(service, connections) => served,
        () = gone(&device, ends_offline) => Ok(()),
        _ = terminate.recv() => Ok(()),
        _ = interrupt.recv() => Ok(()),
    };
    _ = fs::remove_file(socket);
    Ok(outcome.map_err(io::Error::other)?)
}

/// A deleted device always ends its companion, so that none outlives its folder.
async fn gone(device: &Device, ends_offline: bool) {
    let is_offline = || ends_offline && device.state().is_ok_and(|state| !state.is_booted());
    while device.folder.exists() && !is_offline() {
        sleep(4 * POLL).await;
    }
}

async fn hang_while(device: &Device, fault: fn(&Profile) -> bool) {
    while device.has(fault) {
        sleep(POLL).await;
    }
}

/// Dies as a trap does, leaving the socket behind.
fn crash() -> ! {
    process::exit(133)
}
