//! The MCP server, spoken to in plain JSON-RPC.

use serde_json::{Value, json};

use crate::kit::{DEMO, FOREVER, Rig, SETTINGS, assert_has, eventually, udid};

#[test]
fn the_tool_list_is_small_and_the_simulator_warms_unasked() {
    let rig = Rig::one();
    let mut session = rig.mcp(&[]);
    assert_eq!(session.name, "simfast");
    let line = session.list_tools();
    assert!(line.len() < 6000, "{} bytes", line.len());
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
        "screen tap type_text scroll swipe key button launch_app open_url batch test audit screenshot simulators apps logs history"
    );
    assert_eq!(names(|it| it["annotations"]["readOnlyHint"] == true), "screen apps logs history");
    rig.await_status(1, "state", "ready");
}

#[test]
fn text_stays_text_and_a_failure_carries_the_screen() {
    let rig = Rig::one();
    let mut session = rig.mcp(&[]);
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
    let mut session = rig.mcp(&[]);
    session.begin(
        7,
        "batch",
        json!({"udid": udid(1), "steps": [SETTINGS, "tap General", FOREVER, "tap About"]}),
    );
    eventually("the batch is under way", || !rig.touches(1).is_empty());
    assert_has(&session.call("screen", json!({"udid": udid(2)})).1, "[SpringBoard]");
    assert_has(&session.call("screen", json!({})).1, "name a simulator");
    session.send(json!({"method": "notifications/cancelled", "params": {"requestId": 7}}));
    rig.ok_on(1, &["see"]);
    assert_eq!(rig.touches(1), ["General"]);
}

#[test]
fn an_agent_with_only_the_tools_gets_from_a_claim_to_a_crashs_log() {
    let item = |label| json!({"label": label, "button": "Open", "does": "nothing"});
    let rows = json!([item("Milk"), item("Eggs"), {"label": "Row", "repeat": 40}, {"kind": "Button", "label": "Crash", "does": "crash"}]);
    let rig = Rig::new(2, json!({"booted": false, "screens": {"pages": {"Demo": rows}}}));
    let mut session = rig.mcp(&[]);
    assert_eq!(
        session.call("screen", json!({})).1,
        "error: no simulator is booted; claim one with `simulators`"
    );
    let (_, pin) = session.call("simulators", json!({"action": "claim"}));
    let mut call = |name, mut arguments: Value| {
        arguments["udid"] = pin.clone().into();
        session.call(name, arguments).1
    };
    assert_has(&call("simulators", json!({"action": "list"})), &pin);
    assert_has(&call("launch_app", json!({"bundle_id": "dev.nope"})), "; `apps` lists what is");
    assert_has(&call("apps", json!({})), "dev.simfast.demo\tDemo");
    call("launch_app", json!({"bundle_id": "dev.simfast.demo", "restart": true}));
    assert_has(&call("tap", json!({"target": "Open"})), "use an index, near, type or nth");
    call("tap", json!({"target": "Open", "near": "Eggs"}));
    call("tap", json!({"target": "Open", "nth": 1}));
    assert_has(&call("screenshot", json!({"marks": true, "path": "marked.png"})), "\tMilk");
    call("scroll", json!({"direction": "down", "to": "Crash"}));
    assert_has(&call("tap", json!({"target": "Crash"})), "APP CRASHED");
    assert_has(&call("logs", json!({})), "Fatal error");
    assert_has(&call("logs", json!({"seconds": 600, "lines": 1})), "left out; lines shows more)");
    let steps =
        "--restart\ntap Open --near Eggs\ntap Open --nth 1\nscroll down --to Crash\ntap Crash";
    assert_eq!(call("history", json!({})), format!("{DEMO} {steps}"));
    assert_has(&call("simulators", json!({"action": "release"})), "released");
    assert_has(&call("tap", json!({"target": "Demo"})), "no holder has that name");
    assert_eq!(rig.touches(1), ["Open", "Open", "Crash"]);
}

#[test]
fn claims_are_not_sticky_and_end_with_the_server_even_if_it_is_killed() {
    let rig = Rig::new(3, json!({}));
    rig.ok(&["claim", "--udid", &udid(3), "--holder", "ada"]);
    let holders = || (1..=3).filter(|&number| rig.status(number)["holder"].is_string()).count();
    for is_killed in [false, true] {
        let mut session = rig.mcp(&[]);
        let pins = [(); 2].map(|()| session.call("simulators", json!({"action": "claim"})).1);
        assert!(pins[0] != pins[1] && holders() == 3);
        assert_has(&session.call("screen", json!({})).1, "name a simulator with udid");
        assert!(session.call("simulators", json!({"action": "release", "udid": udid(3)})).0);
        if is_killed {
            session.kill()
        } else {
            drop(session)
        }
        eventually("only ada's claim is left", || holders() == 1);
    }
}

#[test]
fn a_screenshot_replaces_only_an_image() {
    let rig = Rig::one();
    let mut session = rig.mcp(&[]);
    std::os::unix::fs::symlink("App.swift", rig.path("link.png")).unwrap();
    for (path, text) in [("App.swift", "BMI.show()"), ("link.png", "let a = 1"), ("empty.py", "")] {
        rig.write(path, text);
        assert_has(&session.call("screenshot", json!({"path": path})).1, "left as it is");
        assert_eq!(rig.read(path), text);
    }
    for (inline, width) in [(false, 1206), (true, 402)] {
        assert!(!session.call("screenshot", json!({"path": "a.png", "inline": inline})).0);
        assert_eq!(image::image_dimensions(rig.path("a.png")).unwrap().0, width);
    }
}

#[test]
fn calls_for_one_simulator_keep_their_order_however_they_name_it() {
    let rig = Rig::one();
    let mut session = rig.mcp(&[]);
    let names = [udid(1), String::new(), "Virtual iPhone 1".into()];
    let codes: Vec<u32> = (4..16).collect();
    for (&code, name) in codes.iter().zip(names.iter().cycle()) {
        session.begin(
            code,
            "batch",
            json!({"steps": [format!("key {code} --settle 0")], "udid": name}),
        );
    }
    codes.iter().for_each(|_| assert_eq!(session.receive()["result"]["isError"], false));
    assert_eq!(
        rig.events(1, "key").iter().map(|it| &it["code"]).collect::<Vec<_>>(),
        Vec::from_iter(json!(codes).as_array().unwrap())
    );
}

#[test]
fn a_request_that_cannot_be_parsed_gets_an_error() {
    let rig = Rig::one();
    let mut session = rig.mcp(&[]);
    let half_an_emoji = r#"{"jsonrpc":"2.0","method":"tools/call","params":{"name":"type_text","arguments":{"text":"\ud83d"}},"id":5}"#;
    for (line, id) in [(half_an_emoji, json!(5)), (&half_an_emoji[..40], Value::Null)] {
        session.send_line(line);
        let reply = session.receive();
        assert_eq!((&reply["id"], &reply["error"]["code"]), (&id, &json!(-32700)), "{reply}");
    }
    session.send_line(&"x".repeat(81 << 20));
    assert_has(session.receive()["error"]["message"].as_str().unwrap(), "limit of 80 MiB");
    assert!(!session.call("screen", json!({})).0);
}

#[test]
fn an_agent_can_find_run_a_file_test_and_audit() {
    let rig = Rig::one();
    rig.write("open.steps", "var PAGE\nlaunch Demo --restart\ntap ${PAGE}\n");
    rig.write("flows/bad.steps", "launch Demo --restart\nassert error: For\n");
    let mut session = rig.mcp(&[]);
    let udid = session.call("simulators", json!({"action": "claim"})).1;
    let mut call = |name, mut arguments: Value| {
        arguments["udid"] = udid.trim().into();
        session.call(name, arguments)
    };
    assert_has(
        &call("batch", json!({"file": "open.steps", "vars": {"PAGE": "Form"}})).1,
        "2. tapped \"Form\"",
    );
    let found = call("screen", json!({"find": "mail", "ids": true})).1;
    assert!(
        found.contains("\n3\tTextField\tEmail") && found.contains(" #") && !found.contains("Name"),
        "{found}"
    );
    assert_has(&call("audit", json!({})).1, "the audit found");
    let (failed, text) = call("test", json!({"path": "flows"}));
    assert!(
        failed && text.contains("bad.steps:2: ") && text.contains("1 of 1 flow failed"),
        "{text}"
    );
    assert!(text.contains("\"error: For\"") && text.contains("Button Sign In"), "{text}");
    let (failed, text) = call("test", json!({"path": "open.steps", "vars": {"PAGE": "Form"}}));
    assert!(!failed && text.contains("1 passed"), "{text}");
}
