//! An accessibility read as the tools give it, faults and captures included.

use std::fs;

use super::capture;
use super::device::DeviceState;
use super::orientation::Spot;
use super::tree::{Query, TreeReader};

const NO_TRANSLATION: &str = "No translation object returned for simulator. This means you have likely specified a point onscreen that is invalid or invisible due to a fullscreen dialog";

/// Fails with idb's words if this reader cannot be used.
pub fn check(state: &DeviceState, reader: TreeReader) -> Result<(), String> {
    let profile = &state.phone.profile;
    if !state.is_booted() {
        Err(format!(
            "Cannot run accessibility commands against {} as it is not booted",
            profile.name()
        ))
    } else if reader == TreeReader::Bridge && profile.no_resources {
        Err("The accessibility bridge's guest binary was not found in Resources".into())
    } else if profile.wedged {
        Err(NO_TRANSLATION.into())
    } else {
        Ok(())
    }
}

/// The whole screen, or what is at an upright spot.
pub fn read(
    state: &DeviceState,
    query: &Query,
    at: Option<Spot>,
    now: u64,
) -> Result<String, String> {
    check(state, query.reader)?;
    let phone = &state.phone;
    let load = |path| fs::read_to_string(path).map_err(|error| format!("no capture: {error}"));
    let capture = phone.profile.capture.as_ref().map(load).transpose()?;
    let Some(at) = at else { return Ok(capture.unwrap_or_else(|| phone.tree(query, now))) };
    let element = match capture {
        Some(capture) if phone.profile.cover.is_none() => {
            capture::point(&capture, at, &phone.profile.capture_hits)
        }
        _ => phone.point(query, at, now),
    };
    element.ok_or_else(|| match query.reader {
        TreeReader::Bridge => {
            format!("The accessibility bridge found no element at ({}, {})", at.0, at.1)
        }
        TreeReader::Host | TreeReader::Axe => NO_TRANSLATION.into(),
    })
}
