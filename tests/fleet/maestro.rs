//! Maestro's suites: which flows run, their variables, their requests and their reports.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::os::unix::fs::symlink;

use serde_json::{Value, json};

use crate::kit::{Rig, assert_has, assert_lacks};

const EXAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/maestro");

fn flow(header: &str, commands: &[&str]) -> String {
    format!("appId: dev.simfast.demo\n{header}\n---\n- {}\n", commands.join("\n- "))
}

fn each(run: &Value, member: &str) -> Vec<String> {
    run["flows"].as_array().unwrap().iter().map(|it| it[member].as_str().unwrap().into()).collect()
}

#[test]
fn the_example_passes_on_both_platforms_with_maestros_names_and_no_password() {
    for rig in [Rig::new(2, json!({})), Rig::android(2, json!({}))] {
        let said = rig.ok(&[
            "test",
            EXAMPLE,
            "--junit",
            "j.xml",
            "--out",
            "out",
            "-e",
            "PASSWORD=s3cret-word",
        ]);
        assert_has(&said, "3 flows: 3 passed");
        for part in [
            r#"<testsuite name="Test Suite""#,
            r#"name="Sign in" classname="Sign in""#,
            r#"status="SUCCESS""#,
            r#"name="tags" value="smoke""#,
        ] {
            assert_has(&rig.read("j.xml"), part);
        }
        assert_has(&rig.read("out/index.html"), "scrollUntilVisible");
        assert_lacks(&(rig.read("out/index.html") + &rig.read("j.xml") + &said), "s3cret-word");
    }
}

#[test]
fn a_folder_means_its_top_level_unless_its_configuration_says_more() {
    let rig = Rig::one();
    for (name, tags) in [
        ("a.yaml", "[Smoke]"),
        ("b.YML", "[slow]"),
        ("in/c.yaml", "[Smoke, util]"),
        ("in/d.yaml", "[]"),
    ] {
        rig.write(&format!("m/{name}"), flow(&format!("tags: {tags}"), &["back"]));
    }
    let paths =
        |more: &[&str]| each(&rig.json(&[&["test", "--check"], more].concat()), "path").join(" ");
    assert_eq!(paths(&["m"]), "m/a.yaml m/b.YML");
    assert_eq!(paths(&["m/a.yaml", "--include-tags", "slow"]), "m/a.yaml");
    assert_has(
        &rig.fails("usage", &["test", "m", "--include-tags", "smoke"]),
        "no flow has the tag",
    );
    rig.write("m/config.yml", "excludeTag: [util]");
    assert_has(&rig.fails("usage", &["test", "m"]), "did you mean excludeTags?");
    rig.write("m/config.yml", "flows: ['**', '!in/d*']\nexcludeTags: [util]\nenv: {A: 1}");
    assert_eq!(paths(&["m"]), "m/a.yaml m/b.YML");
    assert_eq!(paths(&["m", "--exclude-tags", "slow,other"]), "m/a.yaml");
    assert_has(
        &rig.fails("usage", &["test", "m", "--exclude-tag", "slow", "--exclude-tag", "Smoke"]),
        "leave no flow",
    );
    rig.write("other.yaml", "flows: [in/*]");
    assert_eq!(paths(&["m", "--config", "other.yaml"]), "m/in/c.yaml m/in/d.yaml");

    rig.write("s/a.steps", "back");
    rig.write("s/compose.yml", "services: {}");
    rig.write("s/b.yaml", flow("", &["back"]));
    assert_eq!(paths(&["s"]), "s/a.steps s/b.yaml");
    assert_eq!(rig.count(1, "launch") + rig.count(1, "touch"), 0);
}

#[test]
fn flows_run_in_their_order_and_a_failure_can_end_it() {
    let rig = Rig::new(2, json!({}));
    rig.write(
        "m/config.yaml",
        "executionOrder:\n  continueOnFailure: false\n  flowsOrder: [Last, c, b]",
    );
    let fails = ["assertTrue: ${MAESTRO_FILENAME != 'c'}"];
    for (name, header) in
        [("a", ""), ("b", ""), ("c", "properties: {junitId: T-1, owner: qa}"), ("z", "name: Last")]
    {
        rig.write(&format!("m/{name}.yaml"), flow(header, &fails));
    }
    let run = rig.json(&["test", "m", "--junit", "j.xml"]);
    assert_eq!(each(&run, "path"), ["m/z.yaml", "m/c.yaml", "m/b.yaml", "m/a.yaml"]);
    assert_eq!(each(&run, "status"), ["passed", "failed", "not_run", "passed"]);
    for part in [
        r#"id="T-1" status="ERROR""#,
        r#"name="owner" value="qa""#,
        "m/c.yaml:4: the condition gave",
    ] {
        assert_has(&rig.read("j.xml"), part);
    }
    assert_has(&rig.fails("usage", &["test", "m", "--shard", "1/2"]), "executionOrder");
}

#[test]
fn only_the_shells_maestro_variables_are_seen_and_later_ones_win() {
    let rig = Rig::one()
        .with_env("MAESTRO_A", "shell")
        .with_env("MAESTRO_B", "shell")
        .with_env("OTHER", "shell");
    let all = "[MAESTRO_A, MAESTRO_B, OTHER, MAESTRO_FILENAME, MAESTRO_SHARD_ID, MAESTRO_SHARD_INDEX, MAESTRO_DEVICE_UDID]";
    rig.write("a.yaml", flow("", &[&format!("evalScript: ${{console.log({all}.join())}}")]));
    let run =
        rig.json(&["test", "a.yaml", "-e", "MAESTRO_B=given", "--env", "MAESTRO_FILENAME=given"]);
    assert_has(
        run["flows"][0]["attempts"][0]["steps"][0]["message"].as_str().unwrap(),
        &format!("shell,given,,a,1,0,{}", rig.udid(1)),
    );
}

#[test]
fn a_script_makes_requests_and_an_error_status_is_only_a_status() {
    let (rig, server) = (Rig::one(), TcpListener::bind("127.0.0.1:0").unwrap());
    symlink(which::which("curl").unwrap(), rig.path("bin/curl")).unwrap();
    let url = format!("URL=http://{}", server.local_addr().unwrap());
    let answers =
        ["302 Found\r\nLocation: /next", "200 OK\r\nX-Id: 1\r\nX-Id: 2", "404 Not Found", "200 OK"];
    let serving = std::thread::spawn(move || {
        answers.map(|status| {
            let mut stream = BufReader::new(server.accept().unwrap().0);
            let head: Vec<_> = stream
                .by_ref()
                .lines()
                .map(Result::unwrap)
                .take_while(|it| !it.is_empty())
                .collect();
            let length =
                head.iter().find_map(|it| it.strip_prefix("Content-Length: ")?.parse().ok());
            let mut body = vec![0; length.unwrap_or(0)];
            stream.read_exact(&mut body).unwrap();
            write!(
                stream.get_mut(),
                "HTTP/1.1 {status}\r\nConnection: close\r\n\r\n{{\"name\": \"Zoë\", \"user\": [{{\"apiToken\": \"tok_5517\"}}]}}"
            )
            .unwrap();
            head.join("\n") + "\n\n" + &String::from_utf8(body).unwrap()
        })
    });
    rig.write("cat.txt", "meow");
    rig.write(
        "s.js",
        r#"const made = http.post(URL + "/a?b=[1]", {headers: {Authorization: 'Bearer "x"'}, body: '@file\n"\\'});
           const lost = http.request(URL, {method: "delete"});
           http.put(URL, {multipartForm: {note: "@cat.txt", photo: {filePath: "cat.txt", mediaType: "text/plain"}}});
           output.login = {password: "Made-4471", passwordField: "Your password"};
           console.log(made.body, JSON.stringify(output));
           output.all = [made.ok, json(made.body).name, made.headers["x-id"], lost.ok, lost.status].join(" ")"#,
    );
    rig.write(
        "a.yaml",
        flow("", &["runScript: s.js", "assertTrue: ${output.all == 'true Zoë 1,2 false 404'}"]),
    );
    rig.ok(&["test", "a.yaml", "-e", &url, "--out", "out"]);
    let report = rig.read("out/index.html");
    assert_has(&report, "Your password");
    ["tok_5517", "Made-4471"].iter().for_each(|it| assert_lacks(&report, it));
    let [post, next, delete, put] = serving.join().unwrap();
    assert!(
        post.starts_with("POST /a?b=[1] ")
            && post.contains("Bearer \"x\"")
            && post.ends_with("\n\n@file\n\"\\"),
        "{post}"
    );
    assert!(next.starts_with("GET /next ") && delete.starts_with("DELETE / "), "{next}{delete}");
    assert!(
        put.starts_with("PUT ")
            && put.contains("\r\n\r\n@cat.txt\r\n")
            && put.contains("text/plain\r\n\r\nmeow"),
        "{put}"
    );
    assert_has(
        &rig.fails("flow_failed", &["test", "a.yaml", "-e", "URL=file:///etc/hosts"]),
        "1 of 1",
    );
}

#[test]
fn screenshots_and_videos_go_to_the_output_folder_and_a_baseline_is_beside_its_flow() {
    let rig = Rig::one();
    let saving = [
        "launchApp",
        "startRecording: clip",
        "takeScreenshot: in/all",
        "takeScreenshot: {path: row, cropOn: Form}",
    ];
    rig.write(
        "m/a.yaml",
        flow("", &[&saving[..], &["assertScreenshot: {path: form, cropOn: Form}"]].concat()),
    );
    let test = ["test", "m", "--test-output-dir", "shots"];
    assert_has(&rig.json(&test).to_string(), "there is no baseline m/form.png");
    rig.ok(&[&test[..], &["--update-shots"]].concat());
    rig.ok(&test);
    let size = |path| image::image_dimensions(rig.path(path)).unwrap();
    assert!(
        size("shots/row.png") == size("m/form.png")
            && size("m/form.png").1 * 10 < size("shots/in/all.png").1
    );
    assert!(rig.path("shots/clip.mp4").is_file());
    rig.write(
        "m/a.yaml",
        flow("", &["setDarkMode: enabled", "assertScreenshot: {path: form, cropOn: Form}"]),
    );
    assert_has(&rig.json(&test).to_string(), "and 95% must");
    assert_has(&rig.ok(&["appearance"]), "light");
}
