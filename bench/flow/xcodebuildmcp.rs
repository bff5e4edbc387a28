//! Runs a flow through XcodeBuildMCP, whose actions return the new screen.

use std::env;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::Result;
use crate::flows::Move;
use crate::kit::Session;
use crate::methods::Run;
use crate::others::launch;

const MOST_SWIPES: usize = 40;

pub fn run(Run { stage, flow, meter, .. }: &mut Run) -> Result {
    let find = |tool| stage.find(tool).ok_or(format!("{tool} is gone"));
    let mut server = stage.command(find("xcodebuildmcp")?);
    let folders = [find("xcrun")?, find("node")?].map(|tool| tool.with_file_name(""));
    let inherited = env::var_os("PATH").unwrap_or_default();
    server.arg("mcp").stderr(Stdio::null());
    server.env("PATH", env::join_paths(folders.into_iter().chain(env::split_paths(&inherited)))?);
    server.env("XCODEBUILDMCP_AXE_PATH", find("axe")?).envs([
        ("XCODEBUILDMCP_SIMULATOR_ID", &*stage.udid),
        ("XCODEBUILDMCP_ENABLED_WORKFLOWS", "ui-automation"),
        ("XCODEBUILDMCP_SENTRY_DISABLED", "true"),
    ]);
    let mut session = Session::start(server);
    let mut shown = content(session.result("snapshot_ui", json!({})))?;
    for &one in flow.moves {
        let mut swipes = 0..MOST_SWIPES;
        loop {
            let (tool, arguments) = match one {
                // As its answer advises, when a list has coasted for longer than it waits.
                Move::ScrollTo(..)
                    if shown["data"]["capture"].is_null() && swipes.next().is_some() =>
                {
                    ("snapshot_ui", json!({}))
                }
                Move::Launch => ("snapshot_ui", json!({})),
                Move::Tap(label) => ("tap", json!({"elementRef": reference(&shown, label)?})),
                Move::Fill(label, text) => {
                    ("type_text", json!({"elementRef": reference(&shown, label)?, "text": text}))
                }
                Move::ScrollTo(label, _)
                    if reference(&shown, label).is_ok() || swipes.next().is_none() =>
                {
                    break;
                }
                Move::ScrollTo(..) => (
                    "swipe",
                    json!({"withinElementRef": list(&shown)?, "direction": "up", "distance": 0.45}),
                ),
                Move::Check(label) if shown.to_string().contains(label) => break,
                Move::Check(label) => {
                    ("wait_for_ui", json!({"predicate": "exists", "label": label}))
                }
            };
            shown = content(meter.call(|| -> Result<Value> {
                if let Move::Launch = one {
                    launch(stage, flow.app)?;
                }
                Ok(session.result(tool, arguments))
            })?)?;
            meter.read(&shown.to_string());
            if !matches!(one, Move::ScrollTo(..)) {
                break;
            }
        }
    }
    Ok(())
}

fn list(content: &Value) -> Result<&str> {
    let first =
        content["data"]["capture"]["scroll"][0].as_str().and_then(|it| it.split('|').next());
    Ok(first.ok_or(format!("the screen has no list: {content}"))?)
}

/// What the model is shown.
fn content(mut result: Value) -> Result<Value> {
    match result["isError"] == true {
        true => Err(format!("a call failed: {}", result["content"]).into()),
        false => Ok(result["structuredContent"].take()),
    }
}

/// A target reads `reference|action|role|label|value|identifier`.
fn reference<'a>(content: &'a Value, label: &str) -> Result<&'a str> {
    let targets = content["data"]["capture"]["targets"].as_array().into_iter().flatten();
    let found = targets.filter_map(Value::as_str).find_map(|target| {
        let columns: Vec<&str> = target.split('|').collect();
        matches!(columns[..], [_, _, "button" | "text-field", name, ..] if name == label)
            .then(|| columns[0])
    });
    Ok(found.ok_or(format!("the screen has no {label}: {content}"))?)
}
