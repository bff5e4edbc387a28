//! The MCP server, spoken to in plain JSON-RPC.

use serde_json::{Value, json};

use crate::support::mcp::Session;
use crate::support::{DEMO, Rig, SETTINGS, assert_has, eventually, udid};

#[test]
fn the_tool_list_is_small_and_the_simulator_warms_unasked() {
    let rig = Rig::one();
    let mut session = Session::start(rig.command(&["mcp"]));
    assert_eq!(session.name, "simfast");
    session.send(json!({"id": 1, "method": "tools/list"}));
    let line = session.receive_line();
    assert!(line.len() <= 5000, "{} bytes", line.len());
    let tools = serde_json::from_str::<Value>(&line).unwrap()["result"]["tools"]
        .as_array()
        .unwrap()
        .clone();
    let names = |test: fn(&&Value) -> bool| {
        tools
            .iter()
            .filter(test)
            .map(|it| it["name"].as_str().unwrap())
            .collect::<Vec<_>>()
            .join(" ")
    };
    assert_eq!(
        names(|it| it["inputSchema"]["properties"]["udid"].is_object()),
        "screen tap type_text scroll swipe key button launch_app open_url batch screenshot"
    );
    assert_eq!(names(|it| it["annotations"]["readOnlyHint"] == true), "screen screenshot");
    eventually("the simulator is warm", || rig.status(1)["state"] == "ready");
}

#[test]
fn text_stays_text_and_a_failure_carries_the_screen() {
    let rig = Rig::one();
    let mut session = Session::start(rig.command(&["mcp"]));
    assert!(!session.call("batch", json!({"steps": [DEMO, "tap Form"]})).0);
    assert_has(&session.call("tap", json!({"target": 2})).1, "tapped \"Name\"");
    assert_has(
        &session.call("type_text", json!({"text": "\"a\" --submit"})).1,
        "Name =\"a\" --submit [focused]",
    );
    let (failed, text) = session.call("tap", json!({"target": "--long"}));
    assert!(
        failed
            && text.starts_with("error: no element matches \"--long\"")
            && text.contains("\tHeading\tForm"),
        "{text}"
    );
    for (name, arguments) in
        [("tap", json!({"target": "Email", "uuid": "x"})), ("tap", json!({})), ("pinch", json!({}))]
    {
        assert!(session.call(name, arguments).0);
    }
    assert_eq!(rig.touches(1), ["Form", "Name"]);
}

#[test]
fn a_slow_batch_holds_up_no_other_simulator_and_can_be_cancelled() {
    let rig = Rig::new(2, json!({}));
    let mut session = Session::start(rig.command(&["mcp"]));
    session.begin(
        7,
        "batch",
        json!({"udid": udid(1), "steps": [SETTINGS, "tap General", "wait 600000", "tap About"]}),
    );
    eventually("the batch is under way", || !rig.touches(1).is_empty());
    assert_has(&session.call("screen", json!({"udid": udid(2)})).1, "[SpringBoard]");
    assert_has(&session.call("screen", json!({})).1, "name a simulator");
    session.send(json!({"method": "notifications/cancelled", "params": {"requestId": 7}}));
    rig.ok(&["see", "--udid", &udid(1)]);
    assert_eq!(rig.touches(1), ["General"]);
}
