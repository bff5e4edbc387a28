//! Asks the server for a service.

use std::io;

use tokio::io::{AsyncReadExt, AsyncWriteExt};

use crate::common::prelude::*;
use crate::platform::android::machine::{Machine, Pipe};

/// A new server takes this long to find the emulators again.
pub const RECONNECTION: Duration = Duration::from_secs(10);
const UNREACHABLE: &str = "cannot reach the adb server";
const POLL: Duration = Duration::from_millis(100);

/// A pipe to one of a device's services. Any failure but `OutcomeUnknown` means that it did not start.
pub async fn open(machine: &dyn Machine, serial: &str, service: &str) -> Result<Box<dyn Pipe>> {
    // The server hangs if the service is named before it has answered.
    let mut pipe = match choose_device(machine, serial).await {
        Ok(chosen) => chosen?,
        Err(_) => choose_through_new_server(machine, serial).await?,
    };
    request(&mut *pipe, service).await.map_err(lost)??;
    Ok(pipe)
}

/// The inner failure is the server's refusal.
async fn choose_device(machine: &dyn Machine, serial: &str) -> io::Result<Result<Box<dyn Pipe>>> {
    let mut pipe = machine.connect().await?;
    Ok(request(&mut *pipe, &format!("host:transport:{serial}")).await?.map(|()| pipe))
}

/// `adb kill-server` ends the server for everyone, as does an `adb` of another version.
async fn choose_through_new_server(machine: &dyn Machine, serial: &str) -> Result<Box<dyn Pipe>> {
    start_server(machine).await.context(Code::Device, UNREACHABLE)?;
    let deadline = Instant::now() + RECONNECTION;
    loop {
        let chosen = choose_device(machine, serial).await;
        match chosen.context(Code::Device, UNREACHABLE)? {
            Err(_) if Instant::now() < deadline => sleep(POLL).await,
            chosen => return chosen,
        }
    }
}

/// It does nothing if one runs.
pub async fn start_server(machine: &dyn Machine) -> Result<()> {
    // Servers that start together race for the address.
    static TURN: tokio::sync::Mutex<()> = tokio::sync::Mutex::const_new(());
    let _turn = TURN.lock().await;
    machine.run_adb(&["start-server"]).await.map(drop)
}

pub fn lost(error: io::Error) -> Failure {
    Code::OutcomeUnknown.with(format!("the connection to the device was lost ({error})"))
}

/// The inner failure is the server's refusal.
pub async fn request(pipe: &mut dyn Pipe, text: &str) -> io::Result<Result<()>> {
    if text.len() > 0xFFFF {
        return Ok(Err(Code::Limit.with("the request is over adb's limit of 64 KiB")));
    }
    pipe.write_all(format!("{:04x}{text}", text.len()).as_bytes()).await?;
    Ok(match &pipe.read_u32().await?.to_be_bytes() {
        b"OKAY" => Ok(()),
        b"FAIL" => {
            Err(Code::Device.with(format!("adb says: {}", gist(&read_message(pipe).await?))))
        }
        _ => return Err(io::Error::other("what answers is not adb")),
    })
}

/// Four hexadecimal digits, and then that many bytes.
pub async fn read_message(pipe: &mut dyn Pipe) -> io::Result<String> {
    let digits = pipe.read_u32().await?.to_be_bytes();
    let length =
        u16::from_str_radix(&String::from_utf8_lossy(&digits), 16).map_err(io::Error::other)?;
    let mut text = vec![0; length.into()];
    pipe.read_exact(&mut text).await?;
    Ok(String::from_utf8_lossy(&text).into())
}
