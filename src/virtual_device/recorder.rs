//! Plays `simctl io recordVideo`. Its file is an MP4 container with no pictures in it.

use std::io::{self, Write};
use std::{fs, process};

use serde_json::json;
use tokio::signal::unix::{SignalKind, signal};

use super::clock::pause;
use super::device::VirtualDevice;
use super::exit::{Printed, error};

const EMPTY_MP4: &[u8] = b"\0\0\0\x14ftypisom\0\0\0\0isom\0\0\0\x08mdat";
/// Others have measured 0.14 to 0.23 s.
const START_MS: u64 = 150;

/// Any end but SIGINT leaves the device unable to record until it reboots.
pub async fn play(device: &VirtualDevice, file: &str) -> Printed {
    let mut interrupt = signal(SignalKind::interrupt())?;
    if device.update(|state, _| std::mem::replace(&mut state.is_recording, true))? {
        return Err(error(
            16,
            "NSPOSIXErrorDomain",
            16,
            "Resource busy. Host recording is already in progress",
        ));
    }
    writeln!(io::stderr(), "Note: No display specified. Defaulting to display: 0")?;
    pause(START_MS).await;
    device.record("recording_started", json!({"pid": process::id()}))?;
    writeln!(io::stderr(), "Recording started")?;
    interrupt.recv().await;
    // As SIGPIPE would, a reader that has gone ends it here.
    writeln!(io::stderr(), "Recording completed. Writing to disk.")?;
    fs::write(file, EMPTY_MP4)?;
    device.update(|state, _| state.is_recording = false)?;
    device.record("recording_ended", json!({}))?;
    Ok(String::new())
}
