//! Plays the `idb_companion` process.

use std::io::Write;
use std::os::unix::fs::FileTypeExt;
use std::path::{Path, PathBuf};
use std::{fs, io, process};

use serde_json::json;
use tokio::net::UnixListener;
use tokio::signal::unix::{SignalKind, signal};
use tokio::time::sleep;
use tokio_stream::wrappers::UnixListenerStream;
use tonic::transport::Server;

use super::hooks::ProcessHooks;
use super::service::Service;
use crate::platform::ios::idb::companion_service_server::CompanionServiceServer;
use crate::virtual_device::arguments::Arguments;
use crate::virtual_device::clock::{POLL, pause};
use crate::virtual_device::device::VirtualDevice;
use crate::virtual_device::exit::{Exit, Printed};

pub async fn play(devices: &[VirtualDevice], arguments: Arguments) -> Printed {
    if arguments.has("--version") {
        return Ok(r#"{"build_date":"Jan 1 2026","build_time":"00:00:00"}"#.into());
    }
    let udid: String = arguments.value("--udid").unwrap_or_default();
    let device = VirtualDevice::find(devices, &udid)
        .ok_or(Exit(1, format!("{udid} could not be resolved to any target")))?;
    let socket: PathBuf = (arguments.value("--grpc-domain-sock"))
        .ok_or(Exit(1, "The virtual companion serves only on --grpc-domain-sock".into()))?;
    let profile = device.profile()?;
    if profile.crash_on_start {
        return Err(Exit(1, "Failed to load the private framework CoreSimulator".into()));
    }
    pause(profile.timing.start_ms).await;
    let ends_offline = arguments.value("--terminate-offline") == Some(1);
    serve(device.clone(), &socket, ends_offline).await.map(|()| String::new())
}

async fn serve(device: VirtualDevice, socket: &Path, ends_offline: bool) -> Result<(), Exit> {
    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    if fs::symlink_metadata(socket).is_ok_and(|it| it.file_type().is_socket()) {
        fs::remove_file(socket)?;
    }
    let connections = UnixListenerStream::new(UnixListener::bind(socket)?);
    device.record("companion_started", json!({"pid": process::id()}))?;
    writeln!(io::stdout(), "{}", json!({"grpc_path": socket.to_string_lossy()}))?;
    let hooks = ProcessHooks {
        write_stderr: |text| _ = io::stderr().write_all(text.as_bytes()),
        exit: Box::new(|status| process::exit(status)),
    };
    let service = CompanionServiceServer::new(Service::new(device.clone(), hooks));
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
async fn gone(device: &VirtualDevice, ends_offline: bool) {
    let is_offline = || ends_offline && device.state().is_ok_and(|state| !state.is_booted());
    while device.folder.exists() && !is_offline() {
        sleep(4 * POLL).await;
    }
}
