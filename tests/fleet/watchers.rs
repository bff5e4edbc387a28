//! `ps`, `trace` and `watch`, as processes. tests/interop/drive_page.py has the page in a browser.

use std::fs;
use std::io::{Read, Write};
use std::net::TcpStream;

use rustix::process::Signal;
use serde_json::{Value, json};

use crate::kit::{
    DEMO, Rig, Runnable, Running, SETTINGS, assert_has, eventually, lines_of, signal, udid,
};

const WAITING: &str =
    "wait --for \"A label that is far too long for the column, and never comes\" --timeout 600000";

/// Gives the page's `HOST:PORT` and path.
fn watch(rig: &Rig) -> (Running, String, String) {
    let mut watch = rig.command(&["watch", "--no-open"]).start();
    let url = watch.lines().next().unwrap();
    let (address, path) = url.strip_prefix("http://").unwrap().split_once('/').unwrap();
    (watch, address.into(), format!("/{path}"))
}

fn get(address: &str, path: &str, headers: &str) -> TcpStream {
    let mut stream = TcpStream::connect(address).unwrap();
    write!(stream, "GET {path} HTTP/1.1\r\n{headers}\r\nConnection: close\r\n\r\n").unwrap();
    stream
}

#[test]
fn ps_says_what_is_being_done_below_the_columns_that_scripts_read() {
    let rig = Rig::one();
    rig.fails("not_found", &["do", SETTINGS, "tap Nothing"]);
    let _waiting = rig.spawn(&["do", WAITING]);
    eventually("the wait has begun", || {
        rig.status(1)["doing"]["step"].as_str().is_some_and(|it| it.starts_with("wait"))
    });
    assert_eq!(rig.status(1)["last_error"]["step"], "tap Nothing");
    let table = rig.ok(&["ps"]);
    let lines: Vec<_> = table.lines().collect();
    assert!(lines[0].ends_with("IDLE  HOLDER") && lines[1].ends_with(" -"), "{table}");
    assert_has(lines[2], "Virtual iPhone 1: doing for ");
    assert_has(lines[3], "tap Nothing: ");
    assert_has(&rig.ok(&["see", "--peek"]), "during: wait --for");
    rig.ok(&["shot", "--peek", "peek.png"]);
    assert_eq!(image::image_dimensions(rig.path("peek.png")).unwrap(), (1206, 2622));
    assert_has(&rig.ok(&["trace", "--since", "1h"]), "began    wait --for");
}

#[test]
fn trace_covers_all_simulators_or_one_and_follows_them_past_a_dead_supervisor() {
    let rig = Rig::new(2, json!({}));
    let on = |number, step| rig.ok_on(number, &["do", step]);
    on(2, SETTINGS);
    on(1, DEMO);
    let steps = |args: &[&str]| -> Vec<Value> {
        rig.json(args)["events"].as_array().unwrap().iter().map(|it| it["step"].clone()).collect()
    };
    assert_eq!(steps(&["trace"]), [SETTINGS, DEMO]);
    assert_eq!(steps(&["trace", "--udid", &udid(1)]), [DEMO]);
    assert_eq!(steps(&["trace", "--since", "0s"]), [""; 0]);
    assert_has(&rig.fails("usage", &["trace", "--since", "5"]), "5m");

    let mut following = rig.command(&["trace", "--follow"]).start();
    let mut lines = following.lines().skip(1);
    assert_has(&lines.next().unwrap(), DEMO);
    on(2, "tap General");
    assert_has(&lines.next().unwrap(), "ok       tap General → tapped");
    signal(rig.supervisor_pid(), Signal::KILL);
    let mut warning = following.error_lines();
    assert_has(&warning.next().unwrap(), "the supervisor has gone");
    on(2, "tap About");
    assert_has(&lines.next().unwrap(), "tap About");
}

#[test]
fn a_long_trace_gives_its_latest_steps_unless_a_period_is_asked_for() {
    let rig = Rig::one();
    rig.ok(&[&["do"], &["wait 10ms"; 80][..], &["wait 11ms"]].concat());
    let [short, whole] = [&["trace"][..], &["trace", "--since", "1h"]].map(|it| rig.ok(it));
    assert_has(short.lines().next().unwrap(), "earlier lines not shown");
    assert_eq!(short.lines().last(), whole.lines().last());
    assert_eq!(whole.matches("waited").count(), 81);
}

#[test]
fn a_saved_trace_has_trees_that_list_as_they_did_and_no_secret() {
    let page = json!([{"label": "<b>Token</b>", "kind": "TextField"}]);
    let rig =
        Rig::new(1, json!({"screens": {"pages": {"Demo": page}}})).with_env("TOKEN", "swordfish99");
    assert_has(&rig.fails("not_found", &["trace", "--save", "out"]), "no steps to save");
    rig.fails("not_found", &["do", DEMO, "fill <b>Token</b> --from-env TOKEN", "tap Nothing"]);
    rig.write("out/notes.txt", "mine");
    for _ in 0..2 {
        assert_eq!(rig.ok(&["trace", "--save", "out"]), "out/index.html\n");
    }
    let read = |name: &str| rig.read(&format!("out/{name}"));
    let trace: Value = serde_json::from_str(&read("simfast-files/trace.json")).unwrap();
    let simulator = &trace["simulators"][0];
    assert_has(simulator["versions"]["idb_companion"].as_str().unwrap(), "build_date");
    let screen = &simulator["screens"][simulator["events"][2]["screen_after"].to_string()];
    let listed = rig.ok(&["see", "--from", &format!("out/{}", screen["tree"].as_str().unwrap())]);
    assert_has(&listed, "=•••••••••••");
    assert_eq!(listed.trim_end(), screen["listing"]);
    assert_has(&read("index.html"), "&lt;b&gt;Token");
    for file in walkdir::WalkDir::new(rig.path("out")).into_iter().flatten() {
        assert!(
            !fs::read_to_string(file.path()).unwrap_or_default().contains("swordfish"),
            "{file:?}"
        );
    }
    assert_eq!(read("notes.txt"), "mine");
    rig.write("site/index.html", "mine");
    assert_has(&rig.fails("file", &["trace", "--save", "site"]), "give another path");
}

#[test]
fn the_page_needs_its_token_its_own_host_and_no_other_origin() {
    let rig = Rig::one();
    let (_watch, address, path) = watch(&rig);
    let answer = |path: &str, headers: &str| {
        let mut text = String::new();
        get(&address, path, headers).read_to_string(&mut text).unwrap();
        text
    };
    let own = format!("Host: {address}");
    assert_has(&answer(&path, &own), "content-security-policy: default-src 'none'");
    assert_has(&answer(&path, "Host: localhost:9000\r\nOrigin: http://localhost:9000"), "200 OK");
    let foreign = [
        &format!("{own}\r\nOrigin: http://example.com"),
        "Host: example.com",
        "Host: localhost.example.com",
    ];
    let refused = foreign.map(|headers| (&*path, headers));
    for (path, headers) in
        refused.into_iter().chain(["/", "/updates", "/0/updates", &path[..9]].map(|it| (it, &*own)))
    {
        assert!(answer(path, headers).starts_with("HTTP/1.1 403"), "{path} {headers}");
    }
    let port = address.rsplit(':').next().unwrap();
    assert_has(&rig.fails("usage", &["watch", "--no-open", "--port", port]), "give --port another");
}

#[test]
fn pictures_are_taken_only_for_an_open_page_and_of_simulators_in_use() {
    let rig = Rig::new(2, json!({}));
    let (_watch, address, path) = watch(&rig);
    rig.ok_on(1, &["do", SETTINGS, "tap General"]);
    assert_eq!(rig.count(1, "screenshot"), 0);
    let stream = get(&address, &format!("{path}updates"), &format!("Host: {address}"));
    let mut pictures = lines_of(stream).filter(|it| it.contains(r#""kind":"picture""#));
    assert_has(&pictures.next().unwrap(), "\"jpeg\"");
    assert_has(&pictures.next().unwrap(), &udid(1));
    assert_eq!((rig.status(2)["state"].clone(), rig.count(2, "screenshot")), (json!("cold"), 0));
}
