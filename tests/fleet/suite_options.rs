//! The flags of `test` that choose flows, and what comes before and after them.

use serde_json::json;

use crate::kit::{DEMO, Rig, assert_has};

#[test]
fn shards_share_out_the_flows_that_the_tags_leave_and_a_check_names_every_fault() {
    let rig = Rig::one();
    for name in ["a", "b", "c", "d"] {
        rig.write(&format!("f/{name}.steps"), format!("# tags: {name}\nback"));
    }
    let names = |shard| {
        let run = rig.json(&["test", "f", "--check", "--exclude-tag", "B", "--shard", shard]);
        run["flows"]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| it["name"].as_str().unwrap())
            .collect::<String>()
    };
    assert_eq!([names("1/2"), names("2/2")], ["ad", "c"]);
    assert_has(&rig.ok(&["test", "f", "--shard", "5/6", "--junit", "j.xml"]), "0 flows");
    assert_has(&rig.read("j.xml"), r#"tests="0""#);
    assert_has(&rig.fails("usage", &["test", "f", "--shard", "0/2"]), "from 1");
    rig.write("f/a.steps", "tpa Save");
    rig.write("f/c.steps", "back\nif --platform android\nswipe sideways\nend");
    let said = rig.fails("usage", &["test", "f", "--check"]);
    assert!(said.contains("f/a.steps:1") && said.contains("f/c.steps:3"), "{said}");
}

#[test]
fn each_simulator_is_set_up_once_and_torn_down_and_a_failure_shows_its_screen() {
    let rig = Rig::new(2, json!({}));
    rig.write("f/up.steps", format!("appearance dark\n{DEMO}\ntap Trip"));
    rig.write("down.steps", "terminate dev.simfast.demo");
    for name in ["a", "b", "c"] {
        rig.write(&format!("f/{name}.steps"), "assert Packing List\ntext-size small\nappearance");
    }
    let test =
        ["test", "f", "--setup", "f/up.steps", "--teardown", "down.steps", "--timeout", "1s"];
    let run = rig.json(&test);
    assert_eq!(run["passed"], 3, "{run}");
    assert_eq!(run.to_string().matches("appearance is dark").count(), 3);
    for number in [1, 2] {
        assert_eq!(rig.count(number, "launch"), 1);
        assert_has(&rig.ok_on(number, &["terminate", "dev.simfast.demo"]), "was not running");
        assert_has(&rig.ok_on(number, &["appearance"]), "light");
    }

    rig.write("f/up.steps", format!("{DEMO}\nassert Welcome"));
    let run = rig.run(&[&test[..], &["--jobs", "1"]].concat());
    for part in [
        "FAILED f/up.steps",
        "    1\tButton\tForm",
        "--timeout 1000 --setup=\"f/up.steps\"",
        "1 failed, 3 not run",
    ] {
        assert_has(&run.stdout, part);
    }
}
