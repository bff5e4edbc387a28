//! Plays the `adb` and `emulator` programs.

use std::os::unix::process::CommandExt;
use std::process::Stdio;
use std::{fs, io, process};

use tokio::net::{UnixListener, UnixStream};
use tokio::task::JoinSet;

use super::controller;
use super::server::Server;
use crate::common::prelude::*;
use crate::virtual_device::shared::clock::{POLL_MS, pause};
use crate::virtual_device::shared::{Command, Device, Exit, ToolResult, no_output};

/// The server ends once it has had no client for this long, so that none is left running.
const UNUSED: Duration = Duration::from_secs(3);
const START_POLLS: u32 = 2000;

/// Its server listens only on `adb.sock` in `root`, where no real one can be met.
pub async fn adb(root: &Path, devices: &[Device], command: &Command) -> ToolResult {
    let socket = root.join("adb.sock");
    match command.words()[..] {
        ["version"] => Ok("Android Debug Bridge version 1.0.41 (virtual)".into()),
        ["start-server"] => no_output(start_server(root, &socket).await),
        ["server", "nodaemon", ..] => no_output(serve(root, &socket).await),
        ["-s", serial, "emu", ref words @ ..] => {
            let device = Device::find(devices, serial)
                .ok_or(Exit(1, "error: could not connect to the console".into()))?;
            console(device, words)
        }
        _ => Err(Exit(1, "The virtual adb is only a server; any adb client can talk to it".into())),
    }
}

pub fn emulator(devices: &[Device], command: &Command) -> ToolResult {
    let emulators = || devices.iter().filter(|it| it.udid.starts_with("emulator-"));
    let name =
        |device: &Device| device.profile().map(|it| it.name().to_owned()).unwrap_or_default();
    if command.has("-list-avds") {
        return Ok(format!(
            "INFO    | Storing crashdata in: /tmp/emu-crash.db\n{}",
            emulators().map(name).join("\n")
        ));
    }
    let avd: String = command.value("-avd").unwrap_or_default();
    let device = emulators()
        .find(|it| name(it) == avd)
        .ok_or(Exit(1, format!("ERROR   | Unknown AVD name [{avd}]")))?;
    no_output(device.update(|state, now| {
        (state.powered, state.booted_at) = (Some(true), Some(now));
        state.ready_at = now + state.phone.profile.timing.boot_ms;
    }))
}

fn console(device: &Device, words: &[&str]) -> ToolResult {
    device.record("console", json!({"words": words}))?;
    device.update(|state, now| {
        match words {
            ["kill"] => {
                state.powered = Some(false);
                state.phone.power_off();
            }
            ["geo", "fix", longitude, latitude] => state.phone.animate(now, |it| {
                it.system_mut().location = Some(format!("{latitude},{longitude}"))
            }),
            _ => return Ok("KO: unknown command".into()),
        }
        Ok("OK".into())
    })?
}

async fn start_server(root: &Path, socket: &Path) -> io::Result<()> {
    if UnixStream::connect(socket).await.is_ok() {
        return Ok(());
    }
    let mut server = process::Command::new(root.join("bin/adb"));
    server
        .args(["server", "nodaemon"])
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    let mut server = server.process_group(0).spawn()?;
    for _ in 0..START_POLLS {
        if UnixStream::connect(socket).await.is_ok() || server.try_wait()?.is_some() {
            break;
        }
        pause(POLL_MS / 10).await;
    }
    UnixStream::connect(socket).await.map(drop)
}

async fn serve(root: &Path, socket: &Path) -> io::Result<()> {
    for device in Device::all_of_android(root) {
        controller::start(root, device).await?;
    }
    _ = fs::remove_file(socket);
    let (listener, folder) = (UnixListener::bind(socket)?, root.to_owned());
    let (server, mut clients) =
        (Arc::new(Server::new(move || Device::all_of_android(&folder))), JoinSet::new());
    loop {
        tokio::select! {
            accepted = listener.accept() => {
                let (server, (stream, _)) = (server.clone(), accepted?);
                clients.spawn(async move { server.serve(Box::new(stream)).await });
            }
            Some(served) = clients.join_next() => if matches!(served, Ok(Ok(true))) { break },
            () = sleep(UNUSED) => if clients.is_empty() || !socket.exists() { break },
        }
    }
    fs::remove_file(socket)
}
