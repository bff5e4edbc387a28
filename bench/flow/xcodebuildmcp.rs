//! Runs the flow through XcodeBuildMCP, whose taps return the new screen.

use std::env;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::Result;
use crate::meter::Meter;
use crate::stage::Stage;
use crate::support::FLOW;
use crate::support::mcp::Session;

pub fn run(stage: &Stage, meter: &mut Meter) -> Result {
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
    FLOW.iter().try_for_each(|label| {
        let arguments = json!({"elementRef": reference(&shown, label)?});
        shown = content(meter.call(|| session.result("tap", arguments)))?;
        meter.read(&shown.to_string());
        Ok(())
    })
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
        (columns.get(2..4) == Some(&["button", label])).then(|| columns[0])
    });
    Ok(found.ok_or(format!("the screen has no button {label}: {content}"))?)
}
