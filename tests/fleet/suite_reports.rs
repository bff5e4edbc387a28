//! What `test` and `shot --compare` write.

use std::fs;
use std::path::PathBuf;

use serde_json::json;

use crate::kit::{DEMO, Rig, assert_has};

fn attachments(rig: &Rig, extension: &str) -> Vec<PathBuf> {
    let files = rig.list("out/simfast-files").into_iter();
    files.filter(|it| it.extension().is_some_and(|it| it == extension)).collect()
}

#[test]
fn no_secret_reaches_an_artifact_and_markup_stays_text() {
    const SECRET: &str = "hunter22x";
    let rig = Rig::one().with_env("PW", SECRET);
    let page = json!([{"kind": "TextField", "label": "Token"}, {"kind": "SecureTextField", "label": "PIN"}, {"label": "<script>x</script>"}]);
    rig.set(1, json!({"screens": {"pages": {"Demo": page}}}));
    rig.write("<b>.steps", format!("var PIN\n{DEMO}\nfill PIN ${{PIN}}\nfill Token --from-env PW\nassert Token --value other"));
    let ran = rig.run(&[
        "test",
        "<b>.steps",
        "-e",
        "PIN=73914682",
        "--out",
        "out",
        "--junit",
        "out/j.xml",
        "--video",
    ]);
    assert_has(&ran.stdout, "-e PIN=\"${PIN:?}\"");
    let [html, xml] = ["out/index.html", "out/j.xml"].map(|it| rig.read(it));
    for text in [&html, &xml, &ran.stdout, &ran.stderr] {
        assert!(!text.contains(SECRET) && !text.contains("73914682"), "{text}");
    }
    // The one script is the report's own.
    assert!(html.matches("<script").count() == 1 && !html.contains("<b>") && !xml.contains("<b>"));
    assert_has(&html, "&lt;script&gt;x");
    assert_has(&html, "The video is left out");
    assert_eq!(attachments(&rig, "mp4").len(), 0);

    // The picture is the same whatever the secret is.
    let first = fs::read(&attachments(&rig, "png")[0]).unwrap();
    rig.ok(&["terminate", "dev.simfast.demo"]);
    let rig = rig.with_env("PW", "WWWWWWWWWWWW");
    rig.run(&["test", "<b>.steps", "-e", "PIN=11111", "--out", "out"]);
    assert!(fs::read(&attachments(&rig, "png")[0]).unwrap() == first);
}

#[test]
fn a_report_replaces_only_what_simfast_wrote() {
    let rig = Rig::one();
    rig.write("a.steps", "assert Nothing");
    rig.write("site/index.html", "mine");
    rig.write("pom.xml", "<project/>");
    rig.write("out/simfast-files/mine.png", "mine");
    assert_has(&rig.fails("file", &["test", "a.steps", "--out", "site"]), "left as it is");
    assert_has(&rig.fails("file", &["test", "a.steps", "--junit", "pom.xml"]), "left as it is");
    for _ in 0..2 {
        rig.fails("flow_failed", &["test", "a.steps", "--out", "out"]);
        assert_eq!(attachments(&rig, "png").len(), 2);
    }
    for file in ["site/index.html", "out/simfast-files/mine.png"] {
        assert_eq!(rig.read(file), "mine");
    }
}

#[test]
fn a_screen_is_compared_with_the_baseline_for_its_model_and_appearance() {
    let rig = Rig::one();
    rig.write(
        "flows/a.steps",
        format!("{DEMO}\nshot --compare home\nappearance dark\nshot --compare home"),
    );
    assert_has(&rig.run(&["test", "flows"]).stdout, "--update-shots");
    assert_eq!(
        rig.ok(&["test", "flows", "--update-shots"]).matches("saved the baseline").count(),
        2
    );
    assert!(
        ["light", "dark"]
            .iter()
            .all(|it| rig.path(&format!("flows/home/iPhone-17-Pro-{it}.png")).exists())
    );
    rig.ok(&["status-bar", "clean"]);
    rig.ok(&["test", "flows"]);

    rig.ok(&["tap", "Twins"]);
    assert_has(
        &rig.fails("assertion_failed", &["shot", "now.png", "--compare", "flows/home"]),
        "% of the screen differs",
    );
    assert!(rig.path("now.diff.png").exists());
    rig.ok(&["shot", "--compare", "flows/home", "--tolerance", "90"]);
    rig.fails("flow_failed", &["test", "flows", "--out", "out"]);
    assert_has(&rig.read("out/index.html"), "what differs in red");
}

#[test]
fn what_could_pass_by_mistake_is_refused() {
    let rig = Rig::one();
    rig.write("a.steps", format!("{DEMO}\nassert Trip # why --gone\nassert ${{X}} --gone"));
    let refusal = rig.fails("usage", &["test", "a.steps"]);
    assert_has(&refusal, "a.steps:2: a comment needs a line of its own");
    assert_has(&refusal, "a.steps:3: the variable \"X\" is not declared");
    assert_eq!(rig.count(1, "launch"), 0);

    rig.ok(&["do", DEMO]);
    rig.write("a.steps", "shot --compare one\ntap Form\nshot --compare one");
    assert_has(
        &rig.run(&["test", "a.steps", "--update-shots"]).stdout,
        "a.steps:3: a.steps:1 has saved",
    );
}
