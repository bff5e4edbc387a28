//! The MCP server, spoken to in plain JSON-RPC.

use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout, Stdio};

use serde_json::{Value, json};

use crate::support::{DEMO, Rig, SETTINGS, assert_has, eventually, udid};

struct Session {
    server: Child,
    replies: Lines<BufReader<ChildStdout>>,
}

impl Session {
    fn start(rig: &Rig) -> Session {
        let mut server = rig.command(&["mcp"]).stdin(Stdio::piped()).spawn().unwrap();
        let mut session =
            Session { replies: BufReader::new(server.stdout.take().unwrap()).lines(), server };
        let hello = json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "test", "version": "0"}});
        session.send(json!({"id": 0, "method": "initialize", "params": hello}));
        assert_eq!(session.receive()["result"]["serverInfo"]["name"], "simfast");
        session.send(json!({"method": "notifications/initialized"}));
        session
    }

    fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        writeln!(self.server.stdin.as_ref().unwrap(), "{message}").unwrap();
    }

    fn receive(&mut self) -> Value {
        serde_json::from_str(&self.replies.next().unwrap().unwrap()).unwrap()
    }

    fn begin(&mut self, id: u32, name: &str, arguments: Value) {
        self.send(json!({"id": id, "method": "tools/call", "params": {"name": name, "arguments": arguments}}));
    }

    /// Whether the call failed, and its text.
    fn call(&mut self, name: &str, arguments: Value) -> (bool, String) {
        self.begin(1, name, arguments);
        let result = &self.receive()["result"];
        assert!(result.get("structuredContent").is_none());
        (result["isError"] == true, result["content"][0]["text"].as_str().unwrap().into())
    }
}

impl Drop for Session {
    /// Waiting closes the server's input, which must be enough to end it.
    fn drop(&mut self) {
        let status = self.server.wait().unwrap();
        assert!(status.success() || std::thread::panicking());
    }
}

#[test]
fn the_tool_list_is_small_and_the_simulator_warms_unasked() {
    let rig = Rig::one();
    let mut session = Session::start(&rig);
    session.send(json!({"id": 1, "method": "tools/list"}));
    let line = session.replies.next().unwrap().unwrap();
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
    let mut session = Session::start(&rig);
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
    let mut session = Session::start(&rig);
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
