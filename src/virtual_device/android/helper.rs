//! agent-device's helper, as its source has it.

use std::io;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio_util::sync::CancellationToken;

use super::console::{Console, STDOUT};
use super::guest::{DENSITY, Guest, in_pixels, in_points};
use super::hierarchy::{Reader, dump};
use super::input;
use crate::common::prelude::*;
use crate::platform::android::Pipe;
use crate::virtual_device::apps::Point;
use crate::virtual_device::phone::Phone;
use crate::virtual_device::shared::clock::{now, pause};
use crate::virtual_device::shared::{Exit, ToolResult};

pub const PACKAGE: &str = "com.callstack.agentdevice.snapshothelper";
pub const VERSION_CODE: u64 = 21036;

/// Why a request failed, and whether that was before any input was sent.
struct Refusal(String, bool);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Sample {
    offset_ms: u64,
    x: f64,
    y: f64,
}

/// The helper's version, if it is installed.
pub fn version(guest: &Guest) -> io::Result<Option<u64>> {
    Ok(guest.stored(PACKAGE)?.map(|_| VERSION_CODE).or(guest.device.profile()?.helper_version))
}

/// `am instrument`, which runs until the helper ends.
pub async fn instrument(guest: &Guest, options: &[&str], console: &mut Console) -> ToolResult {
    let port = options.iter().skip_while(|it| **it != "sessionPort").nth(1);
    let (Some(port), Some(version)) = (port, version(guest)?) else {
        return Err(Exit(1, format!("INSTRUMENTATION_FAILED: {PACKAGE}\n")));
    };
    let socket =
        if version > VERSION_CODE { "localabstract:agentdevice-snapshot-helper-" } else { "tcp:" };
    let ended = CancellationToken::new();
    let _ends_with_this_command = ended.clone().drop_guard();
    lock(&guest.helper)
        .replace((format!("{socket}{port}"), ended.clone()))
        .inspect(|old| old.1.cancel());
    guest.wait(|it| it.timing.start_ms).await?;
    if guest.device.has(|it| it.crash_on_start) {
        return Ok(
            "INSTRUMENTATION_RESULT: shortMsg=Process crashed.\nINSTRUMENTATION_CODE: 0\n".into()
        );
    }
    guest.device.record("helper_started", json!({}))?;
    console
        .write(
            STDOUT,
            b"INSTRUMENTATION_STATUS: sessionReady=true\nINSTRUMENTATION_STATUS_CODE: 2\n",
        )
        .await?;
    ended.run_until_cancelled(console.hang_up()).await;
    guest.device.record("helper_ended", json!({}))?;
    Ok("INSTRUMENTATION_CODE: 0\n".into())
}

pub fn end(guest: &Guest) {
    lock(&guest.helper).iter().for_each(|it| it.1.cancel());
}

/// One line in, and headers and a body out.
pub async fn answer(guest: &Guest, pipe: Box<dyn Pipe>) -> io::Result<()> {
    let (_turn, mut pipe, mut line) =
        (guest.helper_turn.lock().await, BufReader::new(pipe), String::new());
    pipe.read_line(&mut line).await?;
    let mut words = line.split_whitespace();
    let (verb, id) = words.next_tuple().unwrap_or_default();
    let payload =
        words.next().and_then(|it| serde_json::from_slice(&BASE64_STANDARD.decode(it).ok()?).ok());
    let outcome = match (verb, payload) {
        _ if guest.device.has(|it| it.has_other_automation) && verb != "quit" => {
            Err(Refusal("Timed out waiting for Android UiAutomation to connect".into(), true))
        }
        ("quit", _) => Ok("\n".into()),
        ("snapshot" | "snapshot-immediate", _) => Ok(snapshot(guest).await?),
        ("input" | "gesture", Some(payload)) => {
            guest.device.hang_while(|it| it.hang_hid).await;
            let sent = if verb == "input" {
                send(guest, &payload)?
            } else {
                gesture(guest, &payload).await?
            };
            if guest.device.has(|it| it.crash_on_hid) {
                end(guest);
                return Ok(());
            }
            sent.map(|()| "\n".into())
        }
        _ => Err(Refusal("unknown session command".into(), false)),
    };
    let rest = match outcome {
        Ok(rest) => format!("ok=true\n{rest}"),
        Err(Refusal(why, is_unsent)) => {
            let injected = if is_unsent && verb == "input" { "injected=false\n" } else { "" };
            format!(
                "ok=false\nerrorType=java.lang.IllegalStateException\nmessage={why}\n{injected}\n"
            )
        }
    };
    pipe.write_all(format!("requestId={id}\n{rest}").as_bytes()).await?;
    (verb == "quit").then(|| end(guest));
    Ok(())
}

async fn snapshot(guest: &Guest) -> io::Result<String> {
    let device = &guest.device;
    device.hang_while(|it| it.hang_reads).await;
    let (phone, is_slow) = device.with_phone(|phone, now| {
        phone.advance(now);
        phone.record("read", json!({"reader": "helper"}), now);
        (phone.clone(), phone.one_in(phone.profile.slow_read_one_in))
    })?;
    let (timing, began) = (phone.profile.timing, now());
    let read = dump(&phone, Reader::Helper, began + timing.read_ms * timing.read_taken_at / 100);
    pause(if is_slow { timing.slow_read_ms } else { timing.read_ms_for(read.nodes) }).await;
    let xml = read.xml.unwrap_or_default();
    let size = read.screen.map(|it| {
        format!("displayWidth={}\ndisplayHeight={}\n", in_pixels(it.width), in_pixels(it.height))
    });
    Ok(format!(
        "pixelDensity={DENSITY}\n{}truncated=false\nbyteLength={}\n\n{xml}",
        size.unwrap_or_default(),
        xml.len()
    ))
}

fn send(guest: &Guest, input: &Value) -> io::Result<Result<(), Refusal>> {
    let at = input["x"].as_f64().zip(input["y"].as_f64()).map(|(x, y)| in_points(x, y));
    guest.device.with_phone(|phone, now| {
        match (input["kind"].as_str(), at, input["keyCode"].as_u64(), input["text"].as_str()) {
            (Some("key"), _, Some(code), _) => input::key(phone, code, now),
            (Some("tap"), Some(at), ..) => tap(phone, at, now),
            (Some("fill"), Some(at), _, Some(text)) if phone.has_field_at(at, now) => {
                tap(phone, at, now);
                return phone.set_value(at, text, now).map_err(|why| Refusal(why, false));
            }
            (Some("fill"), ..) => {
                return Err(Refusal("No editable field at the fill point".into(), true));
            }
            _ => return Err(Refusal("Unknown input kind".into(), true)),
        }
        Ok(())
    })
}

fn tap(phone: &mut Phone, at: Point, now: u64) {
    phone.touch_down(at, now);
    phone.touch_up(now);
}

async fn gesture(guest: &Guest, plan: &Value) -> io::Result<Result<(), Refusal>> {
    let pointers = plan["pointers"].as_array().into_iter().flatten();
    let paths: Vec<Vec<Sample>> =
        pointers.map(|it| Vec::deserialize(&it["samples"]).unwrap_or_default()).collect();
    let is_sound = |path: &Vec<Sample>| {
        let times = path.iter().map(|it| it.offset_ms).collect_vec();
        times.len() > 1
            && times[0] == 0
            && times.last().copied() == plan["durationMs"].as_u64()
            && times.is_sorted_by(|a, b| a < b)
    };
    let (device, at) = (&guest.device, |it: &Sample| in_points(it.x, it.y));
    match (plan["kind"].as_str().filter(|_| paths.iter().all(is_sound)), &paths[..]) {
        // The last sample is where the finger lifts, and is no move.
        (Some("swipe"), [path]) => {
            for (sample, next) in path.iter().tuple_windows() {
                device.with_phone(|phone, now| phone.touch_down(at(sample), now))?;
                pause(next.offset_ms - sample.offset_ms).await;
            }
            device.with_phone(Phone::touch_up)?;
        }
        (Some("transform"), [left, right]) if left.len() == right.len() => {
            let [first, last] =
                [0, left.len() - 1].map(|it| (at(&right[it]).0 - at(&left[it]).0) / 2.0);
            let (x, y) = at(&left[0]);
            pause(left[left.len() - 1].offset_ms).await;
            device.with_phone(|phone, now| {
                phone.pinch((x + first, y), first, (last / first * 1e3).round() / 1e3, now)
            })?;
        }
        _ => return Ok(Err(Refusal("The planned gesture is not valid".into(), true))),
    }
    Ok(Ok(()))
}
