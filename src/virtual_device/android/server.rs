//! The adb server's side of the protocol.

use std::io;

use tokio::io::{AsyncReadExt, AsyncWriteExt};

use super::console::Console;
use super::guest::Guest;
use super::{helper, shell};
use crate::common::prelude::*;
use crate::platform::android::Pipe;
use crate::virtual_device::shared::Device;
use crate::virtual_device::shared::clock::{now, pause};

const VERSION: &str = "0029";
const FEATURES: &str = "shell_v2,cmd";
const PIPE_MS: u64 = 1;
const LIST_POLL_MS: u64 = 100;
/// A booting emulator is offline until this long before it is ready.
const ONLINE_MS: u64 = 4000;

pub struct Server {
    devices: Box<dyn Fn() -> Vec<Device> + Send + Sync>,
    guests: Mutex<BTreeMap<String, Arc<Guest>>>,
}

impl Server {
    pub fn new(devices: impl Fn() -> Vec<Device> + Send + Sync + 'static) -> Server {
        Server { devices: Box::new(devices), guests: Mutex::default() }
    }

    /// Serves one connection. Says whether the client has asked the server to end.
    pub async fn serve(&self, mut pipe: Box<dyn Pipe>) -> io::Result<bool> {
        let request = read_request(&mut *pipe).await?;
        let of_device = request.strip_prefix("host-serial:").and_then(|it| it.rsplit_once(':'));
        match of_device.map_or(request.trim_start_matches("host:"), |it| it.1) {
            "kill" => return pipe.write_all(b"OKAY").await.map(|()| true),
            "version" => answer(&mut *pipe, "OKAY", VERSION).await?,
            "features" | "host-features" => answer(&mut *pipe, "OKAY", FEATURES).await?,
            "devices" | "devices-l" => {
                answer(&mut *pipe, "OKAY", &self.list(request.ends_with("-l"))).await?
            }
            "track-devices" | "track-devices-l" => {
                self.track(pipe, request.ends_with("-l")).await?
            }
            "get-state" => match self.guest(of_device.map(|it| it.0)) {
                Ok(_) => answer(&mut *pipe, "OKAY", "device").await?,
                Err(why) => answer(&mut *pipe, "FAIL", &why).await?,
            },
            "transport-any" | "tport:any" => {
                self.transport(pipe, None, request.contains("tport")).await?
            }
            other => {
                match ["transport:", "tport:serial:"].iter().find_map(|it| other.strip_prefix(it)) {
                    Some(serial) => {
                        self.transport(pipe, Some(serial), other.starts_with("tport")).await?
                    }
                    None => answer(&mut *pipe, "FAIL", "unknown host service").await?,
                }
            }
        }
        Ok(false)
    }

    /// Each device that is turned on, with its state and the number of its transport.
    fn attached(&self) -> Vec<(Device, &'static str, Option<u64>)> {
        let attached = |device: Device| {
            let state = device.state().ok().filter(|it| it.is_booted())?;
            let is_offline = state.phone.profile.is_offline || now() + ONLINE_MS < state.ready_at;
            Some((device, if is_offline { "offline" } else { "device" }, state.booted_at))
        };
        (self.devices)().into_iter().filter_map(attached).collect()
    }

    fn list(&self, is_long: bool) -> String {
        let line = |(number, (Device { udid, .. }, state, booted_at)): (
            u64,
            (Device, &str, Option<u64>),
        )| {
            let model =
                if udid.starts_with("emulator-") { "sdk_gphone64_arm64" } else { "Pixel_9" };
            let transport = number + booted_at.unwrap_or(0) % 100_000 * 100;
            match is_long {
                true => format!(
                    "{udid:22} {state} product:virtual model:{model} device:virtual transport_id:{transport}\n"
                ),
                false => format!("{udid}\t{state}\n"),
            }
        };
        (1..).zip(self.attached()).map(line).collect()
    }

    async fn track(&self, mut pipe: Box<dyn Pipe>, is_long: bool) -> io::Result<()> {
        let mut last = self.list(is_long);
        answer(&mut *pipe, "OKAY", &last).await?;
        loop {
            tokio::select! {
                _ = pipe.read_u8() => return Ok(()),
                () = pause(LIST_POLL_MS) => {}
            }
            let list = self.list(is_long);
            if list != std::mem::replace(&mut last, list.clone()) {
                answer(&mut *pipe, "", &list).await?;
            }
        }
    }

    fn guest(&self, serial: Option<&str>) -> Result<Arc<Guest>, String> {
        let found = self
            .attached()
            .into_iter()
            .filter(|it| serial.is_none_or(|serial| it.0.udid == serial));
        let (device, booted_at) = match found.at_most_one() {
            Ok(Some((device, "device", booted_at))) => (device, booted_at),
            Ok(Some(_)) => return Err("device offline".into()),
            Ok(None) => return Err(format!("device '{}' not found", serial.unwrap_or_default())),
            Err(_) => return Err("more than one device/emulator".into()),
        };
        let mut guests = lock(&self.guests);
        guests.retain(|udid, it| *udid != device.udid || it.booted_at == booted_at);
        Ok(guests
            .entry(device.udid.clone())
            .or_insert_with(|| Guest::new(device, booted_at).into())
            .clone())
    }

    async fn transport(
        &self,
        mut pipe: Box<dyn Pipe>,
        serial: Option<&str>,
        gives_id: bool,
    ) -> io::Result<()> {
        let guest = match self.guest(serial) {
            Ok(guest) => guest,
            Err(why) => return answer(&mut *pipe, "FAIL", &why).await,
        };
        pipe.write_all(if gives_id { b"OKAY\x01\0\0\0\0\0\0\0" } else { b"OKAY" }).await?;
        let service = read_request(&mut *pipe).await?;
        // adbd writes this to logcat, where any secret in it would stay.
        guest.device.record("service", json!({"name": service}))?;
        let (kind, command) = service.split_once(':').unwrap_or_default();
        let is_shell = kind == "exec" || kind.split(',').next() == Some("shell");
        let helper =
            lock(&guest.helper).clone().filter(|it| it.0 == service && !it.1.is_cancelled());
        if !is_shell && helper.is_none() {
            return answer(&mut *pipe, "FAIL", "closed").await;
        }
        pause(PIPE_MS).await;
        pipe.write_all(b"OKAY").await?;
        let work = async {
            match helper {
                Some((_, ended)) => {
                    ended.run_until_cancelled(helper::answer(&guest, pipe)).await.unwrap_or(Ok(()))
                }
                None => {
                    shell::run(&guest, command, Console { pipe, has_packets: kind.contains(",v2") })
                        .await
                }
            }
        };
        // A device that goes away sends no status.
        tokio::select! { biased; done = work => done, () = guest.disconnection() => Ok(()) }
    }
}

/// As the real server does, it reads all that has come, and loses whatever follows the request.
async fn read_request(pipe: &mut dyn Pipe) -> io::Result<String> {
    let mut bytes = Vec::with_capacity(1 << 12);
    loop {
        let length =
            bytes.get(..4).map(|it| usize::from_str_radix(&String::from_utf8_lossy(it), 16));
        if let Some(request) =
            length.transpose().map_err(io::Error::other)?.and_then(|it| bytes.get(4..4 + it))
        {
            return Ok(String::from_utf8_lossy(request).into());
        } else if pipe.read_buf(&mut bytes).await? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
    }
}

async fn answer(pipe: &mut dyn Pipe, status: &str, text: &str) -> io::Result<()> {
    pipe.write_all(format!("{status}{:04x}{text}", text.len()).as_bytes()).await
}
