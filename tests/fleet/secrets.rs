//! Secrets are planted in flows, and every file and stream is searched for them.

use std::fs;

use fastrand::Rng;
use serde_json::{Value, json};

use crate::kit::{DEMO, Process, Rig, assert_has, assert_lacks};

fn form(more: Value) -> Value {
    let field = |kind, label| json!({"kind": kind, "label": label});
    let rows = json!([field("TextField", "Name"), field("SecureTextField", "Word"), more]);
    json!({"screens": {"pages": {"Demo": rows}}})
}

/// Runs of letters, which no encoding changes, with punctuation between them.
fn secret(random: &mut Rng) -> (String, Vec<String>) {
    let run = |random: &mut Rng| {
        (0..5)
            .map(|_| random.choice("GHJKQWXZ".chars().collect::<Vec<_>>()).unwrap())
            .collect::<String>()
    };
    let runs: Vec<String> = (0..3).map(|_| run(random)).collect();
    let [a, b] =
        [(); 2].map(|()| random.choice(r#"/"\&<%+ "#.chars().collect::<Vec<_>>()).unwrap());
    (format!("{}{a}{}{b}{}", runs[0], runs[1], runs[2]), runs)
}

/// What simfast has written. The devices' own state and record are not its files.
fn written(rig: &Rig) -> Vec<(String, String)> {
    let files = ["run", "out", "trace", "j.xml"]
        .into_iter()
        .flat_map(|it| walkdir::WalkDir::new(rig.path(it)));
    let files = files.flatten().filter(|it| it.file_type().is_file());
    let text = |path| Some(String::from_utf8_lossy(&fs::read(path).ok()?).into_owned());
    files.filter_map(|it| Some((it.path().display().to_string(), text(it.into_path())?))).collect()
}

#[test]
fn no_file_or_stream_has_a_secret_that_was_planted() {
    std::thread::scope(|scope| {
        (0..4).for_each(|seed| _ = scope.spawn(move || plant_and_search(seed)))
    });
}

fn plant_and_search(seed: u64) {
    let mut random = Rng::with_seed(seed);
    let [typed, exported, passed, skipped] = [(); 4].map(|()| secret(&mut random));
    // The app logs the title of each page that it opens.
    let percent = |text: &str| -> String {
        text.chars()
            .map(|c| if c.is_alphanumeric() { c.into() } else { format!("%{:02X}", c as u8) })
            .collect()
    };
    let logged =
        [&typed, &exported, &passed].map(|it| format!("{} {}", json!(it.0), percent(&it.0)));
    let send = json!({"kind": "Button", "label": "Send", "does": {"open": logged.join(" ")}});
    let rig = Rig::new(1, form(send)).with_env("EXPORTED", &exported.0);

    let mut steps =
        ["fill Name ${A}", "fill Word ${A}", "fill Name --from-env EXPORTED\nkey backspace"];
    random.shuffle(&mut steps);
    let head = format!("var A\nvar B\nvar C\n{DEMO} --restart --env API_TOKEN=${{B}}");
    // The first flow has ended before anything shows that A is a secret.
    rig.write(
        "flows/a.steps",
        format!("{head}\nfill Name ${{A}}\nassert Name --empty --timeout 0"),
    );
    rig.write(
        "flows/b.steps",
        format!(
            "{head}\noptional fill Mot ${{C}}\n{}\ntap Send\nassert Sent --timeout 0",
            steps.join("\n")
        ),
    );
    let given = [("A", &typed), ("B", &passed), ("C", &skipped)]
        .map(|(name, it)| format!("{name}={}", it.0));
    let mut test = vec!["test", "flows", "--out", "out", "--junit", "j.xml", "--video"];
    test.extend(given.iter().flat_map(|it| ["-e", it]));
    test.extend(["--format", if seed.is_multiple_of(2) { "json" } else { "full" }]);

    let mut texts = Vec::new();
    for command in [
        &test[..],
        &["see"],
        &["see", "--raw"],
        &["see", "--peek", "--format", "json"],
        &["logs", "--last", "600"],
        &["history", "--all"],
        &["ps", "--format", "json"],
        &["trace", "--format", "json"],
        &["trace", "--save", "trace"],
    ] {
        let ran = rig.run(command);
        assert_eq!(ran.status, Some(i32::from(command[0] == "test")), "{ran:?}");
        texts.push((command.join(" "), ran.stdout + &ran.stderr));
    }
    assert_has(&rig.read("j.xml"), "tapped &quot;Send&quot;");
    assert_has(&texts[4].1, "Showing \"•••");
    for (name, text) in texts.into_iter().chain(written(&rig)) {
        for run in [&typed, &exported, &passed, &skipped].into_iter().flat_map(|it| &it.1) {
            assert!(!text.contains(run), "seed {seed}: {name} has {run}:\n{text}");
        }
    }
}

#[test]
fn a_picture_is_covered_where_a_later_flow_shows_its_text_to_be_a_secret() {
    let picture = |secret: &str| {
        let rig = Rig::new(1, form(json!({"label": "End"})));
        rig.write(
            "flows/a.steps",
            format!("var A\n{DEMO}\nfill Name ${{A}}\nassert Nothing --timeout 0"),
        );
        rig.write("flows/b.steps", "var A\nfill Word ${A}");
        rig.run(&["test", "flows", "--out", "out", "--video", "-e", &format!("A={secret}")]);
        assert_has(&rig.read("out/index.html"), "is left out, as it shows a secret");
        let mut files = rig.list("out/simfast-files");
        files.retain(|it| it.extension().is_some_and(|it| it != "txt"));
        assert_eq!(files.len(), 1, "{files:?}");
        image::open(&files[0]).unwrap().crop_imm(0, 200, u32::MAX, u32::MAX)
    };
    assert!(picture("hunter22") == picture("WWWWWWWW"));
}

#[test]
fn a_video_begins_once_the_secret_has_left_the_screen() {
    let rig = Rig::new(1, form(json!({"kind": "Button", "label": "Next"})));
    let sign_in = format!("{DEMO} --restart\nfill Word hunter22");
    rig.write("a.steps", format!("{sign_in}\ntap Next\nkey escape\nassert Nothing --timeout 0"));
    rig.run(&["test", "a.steps", "--out", "out", "--video"]);
    assert_has(&rig.read("out/index.html"), "<video");
    assert_has(&rig.read("out/index.html"), "start is left out");
    let calls = rig.tool_calls();
    assert_eq!(calls.iter().filter(|it| it.contains("recordVideo")).count(), 2, "{calls:?}");
}

#[test]
fn a_new_supervisor_masks_the_field_and_learns_the_secret_from_it() {
    let send = json!({"kind": "Button", "label": "Send", "does": {"open": "Sent hunter22"}});
    let rig = Rig::new(1, form(send)).with_env("TOKEN", "hunter22");
    rig.ok(&["do", DEMO, "fill Name --from-env TOKEN"]);
    for is_damaged in [false, true] {
        rig.kill_supervisor();
        written(&rig).iter().for_each(|(_, text)| assert_lacks(text, "hunter"));
        if is_damaged {
            let record = rig
                .list("run")
                .into_iter()
                .find(|it| it.to_string_lossy().ends_with("fields.json"));
            fs::write(record.unwrap(), "[{").unwrap();
        }
        assert_has(&rig.ok(&["see"]), "Name =••••••••");
    }
    rig.kill_supervisor();
    assert_lacks(&rig.ok(&["see", "--raw"]), "hunter");
    rig.kill_supervisor();
    assert_has(&rig.ok(&["tap", "Send"]), "Sent ••••••••");
}

#[test]
fn no_process_has_the_live_pages_token_in_its_arguments() {
    let rig = Rig::one();
    rig.write_program("bin/xdg-open", "#!/bin/sh\necho \"$@\" >\"$HOME/opened\"\n");
    // macOS's opener has a fixed path, and would start a real browser.
    let mut watch =
        rig.spawn(if cfg!(target_os = "macos") { &["watch", "--no-open"] } else { &["watch"] });
    let url = serde_json::from_str::<Value>(&watch.lines().next().unwrap()).unwrap()["url"].take();
    let token = url
        .as_str()
        .unwrap()
        .split(|c: char| !c.is_alphanumeric())
        .max_by_key(|it| it.len())
        .unwrap();
    if !cfg!(target_os = "macos") {
        let opened = || fs::read_to_string(rig.path("opened")).unwrap_or_default();
        crate::kit::eventually("the browser is started", || opened().ends_with('\n'));
        assert_lacks(&opened(), token);
        assert_has(&fs::read_to_string(opened().trim()).unwrap(), token);
    }
    Process::all().iter().for_each(|it| assert_lacks(&it.command, token));
}

#[test]
fn what_is_named_as_a_secret_is_masked_everywhere_and_can_still_be_looked_for() {
    let rig = Rig::new(1, form(json!({"label": "Sorted by Price"})));
    let steps = [
        "var PGPASSWORD\nvar DSN\nvar LINK\nvar SORT_KEY Price",
        "launch Demo --restart --env DSN=${DSN} --arg -password --arg hunter44",
        "fill Name ${SORT_KEY}\nclipboard ${PGPASSWORD}\nfill Name ${PGPASSWORD}",
        "assert Name --value ${PGPASSWORD}\nopen ${LINK}\nassert Nope --timeout 0",
    ];
    rig.write("a.steps", steps.join("\n"));
    rig.write("b.steps", "launch Demo --restart\nassert Sorted by Price");
    let link = "LINK=demo://demo?a=1&token=hunter55";
    let given = ["-e", "PGPASSWORD=hunter22", "-e", "DSN=db.internal", "-e", link];
    let run = rig.run(&[&["test", "a.steps"][..], &given].concat()).stdout;
    assert_has(&run, "no element matches \"Nope\"");
    assert_lacks(&run, "db.internal");
    let given = ["-e", "PGPASSWORD=hunter33", "-e", "DSN=x", "-e", link];
    let alone = rig.run(&[&["do", "--file", "a.steps"][..], &given].concat());
    let later = [&["trace"][..], &["history"], &["see"], &["see", "--raw"]].map(|it| rig.ok(it));
    assert_has(&later[1], "# its secret is not kept: open");
    for text in [run, alone.stdout, alone.stderr].iter().chain(&later) {
        assert_lacks(text, "hunter");
    }
    rig.ok(&["test", "b.steps"]);
}
