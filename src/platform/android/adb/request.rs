//! Asks the server for a service.

use std::io;

use tokio::io::{AsyncReadExt, AsyncWriteExt};

use crate::common::prelude::*;
use crate::platform::android::machine::{Machine, Pipe};

/// A pipe to one of a device's services. Any failure but `OutcomeUnknown` means that it did not start.
pub async fn open(machine: &dyn Machine, serial: &str, service: &str) -> Result<Box<dyn Pipe>> {
    let unreachable = "cannot reach the adb server";
    let mut pipe = machine.connect().await.context(Code::Device, unreachable)?;
    // The server hangs if the service is named before it has answered.
    let chosen = request(&mut *pipe, &format!("host:transport:{serial}")).await;
    chosen.context(Code::Device, unreachable)??;
    request(&mut *pipe, service).await.map_err(lost)??;
    Ok(pipe)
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
