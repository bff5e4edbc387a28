//! Input is read back, and only what was seen is reported.

use serde_json::{Value, json};

use crate::kit::{DEMO, Rig, SETTINGS, assert_has, assert_lacks, element};

fn form(profile: Value) -> Rig {
    let rig = Rig::new(1, profile);
    rig.ok(&["do", DEMO, "tap Form"]);
    rig
}

#[test]
fn a_switch_reports_before_and_after_on_every_reader() {
    for generation in ["A", "B", "D"] {
        let rig = form(json!({"generation": generation}));
        assert_has(&rig.ok(&["tap", "Newsletter"]), ": off → on\n");
        let inputs = || rig.count(1, "touch") + rig.count(1, "press");
        let before = inputs();
        assert_has(&rig.ok(&["set", "Newsletter", "ON"]), "is already on");
        assert_eq!(inputs(), before);
        assert_has(&rig.ok(&["set", "Newsletter", "off"]), "\tNewsletter =off\t");
        assert_has(&rig.fails("not_verified", &["tap", "Stuck"]), "still off");
    }
}

#[test]
fn a_slider_takes_a_percentage() {
    assert_has(&form(json!({})).ok(&["set", "Volume", "30%"]), "50% → 30%");
}

#[test]
fn fill_replaces_type_appends_and_clear_empties() {
    let rig = form(json!({"drops_unheld_keys": true}));
    let ascii: Vec<char> = (' '..='~').rev().collect();
    // Longer text is not typed key by key.
    for keys in ascii.chunks(32).map(String::from_iter) {
        assert_eq!(rig.json(&["fill", "Name", &keys])["screen"]["elements"][2]["value"], keys);
    }
    let printed = rig.ok(&["do", "fill Name Ada", "type \" Love\""]);
    assert_has(&printed, "\tName =Ada Love [focused]\t");
    assert_has(&printed, "· keyboard up ·");
    assert!(rig.events(1, "set_value").is_empty());
    for _ in 0..2 {
        assert_has(&rig.ok(&["clear", "Name"]), "\tName =Your name [focused]\t");
    }
}

#[test]
fn text_beyond_ascii_is_set_keeping_what_was_there_but_not_the_placeholder() {
    let rig = form(json!({}));
    assert_has(&rig.ok(&["do", "tap Name", "type 日本"]), "\tName =日本 [focused]\t");
    assert_has(&rig.ok(&["type", "語 👍"]), "\tName =日本語 👍 [focused]\t");
    assert_has(&rig.ok(&["fill", "Name", "Zoë"]), "\tName =Zoë [focused]\t");
}

#[test]
fn garbled_text_is_repaired() {
    let rig = form(json!({"layout": "de", "smart_punctuation": true}));
    assert_has(
        &rig.ok(&["fill", "Email", "zy@example.com"]),
        "\tEmail =zy@example.com [focused]\t",
    );
    assert_has(&rig.ok(&["do", "fill Name Ada", "type 's toy"]), "\tName =Ada's toy [focused]\t");
}

#[test]
fn garbled_text_that_cannot_be_repaired_fails_and_is_shown() {
    let rig = form(json!({"layout": "de", "generation": "A"}));
    assert_has(&rig.fails("not_verified", &["fill", "Name", "yes"]), "holds \"zes\"");
    rig.fails("unsupported", &["fill", "Name", "Zoë"]);
}

#[test]
fn a_field_that_formats_or_submits_itself_is_typed_into_once() {
    let rig = form(json!({}));
    assert_has(&rig.ok(&["fill", "Phone", "5551234567"]), "it shows \"(555) 123-4567\"");
    assert_has(&rig.ok(&["fill", "Code", "246810"]), "\tHeading\tVerified\t");
    let digits = rig
        .events(1, "key")
        .iter()
        .filter(|key| (30..=39).contains(&key["code"].as_u64().unwrap()))
        .count();
    assert_eq!((digits, rig.count(1, "set_value")), (16, 0));
}

#[test]
fn text_that_goes_nowhere_is_a_failure() {
    let rig = form(json!({}));
    assert_has(&rig.fails("not_found", &["type", "hello"]), "tap a field first");
    assert!(rig.events(1, "key").is_empty());
    rig.ok(&["fill", "Name", "Ada"]);
    rig.set(1, json!({"dead_input": true}));
    assert_has(&rig.fails("not_verified", &["type", "hello"]), "still shows \"Ada\"");
    rig.fails("not_verified", &["clear", "Name"]);
    assert_has(&rig.fails("not_verified", &["fill", "Email", "a"]), "focus");
}

#[test]
fn secrets_appear_nowhere() {
    for (axe_only, layout) in [("0", "de"), ("1", "us")] {
        let rig = Rig::new(1, json!({"layout": layout}))
            .with_env("TOKEN", "tokenyQ7w")
            .with_env("SIMFAST_NO_COMPANION", axe_only);
        rig.install("axe");
        rig.ok(&["do", DEMO, "tap Form"]);
        let mut seen = rig.ok(&["fill", "Name", "--from-env", "TOKEN"]);
        seen += &rig
            .json(&["do", "tap Password", "type hunterQ7w", "fill Password otherQ7w"])
            .to_string();
        seen += &format!("{:?}", rig.run(&["do", "fill Pasword unusedQ7w"]));
        for args in
            [&["see"][..], &["see", "--raw"], &["history"], &["logs", "--last", "600"], &["ps"]]
        {
            seen += &rig.ok(args);
        }
        assert_has(&seen, "Password =••••••••");
        assert_has(
            &seen,
            "fill Name --from-env TOKEN\ntap Password\ntype --from-env SECRET_PASSWORD\nfill Password --from-env SECRET_PASSWORD_2\n",
        );
        seen += &rig.tool_calls().concat();
        for file in rig.list("run") {
            seen += &std::fs::read_to_string(file).unwrap_or_default();
        }
        assert_lacks(&seen, "Q7w");
        assert_has(&rig.ok(&["see"]), "· keyboard up\n");
    }
}

#[test]
fn scroll_says_how_far_the_content_moved() {
    let rig = Rig::one();
    assert_has(
        &rig.ok(&["do", DEMO, "tap List", "scroll up"]),
        "scroll up: the content did not move",
    );
    let top_of = |reply: &Value, label| element(reply, label)["top"].as_i64().unwrap();
    let (before, after) = (rig.json(&["see"]), rig.json(&["scroll", "down"]));
    let moved = top_of(&before, "Row 13") - top_of(&after, "Row 13");
    assert!(moved > 300);
    assert_eq!(after["steps"][0]["message"], format!("scroll down: moved {moved} pt"));
}

#[test]
fn several_inputs_without_effect_bring_a_warning_and_its_cure() {
    let rig = Rig::new(1, json!({"dead_input": true}));
    rig.ok(&["do", SETTINGS]);
    for _ in 0..2 {
        let printed = rig.ok(&["tap", "General"]);
        assert!(printed.contains("screen UNCHANGED") && !printed.contains("warning"), "{printed}");
    }
    let warned = rig.ok(&["tap", "General"]);
    assert_has(&warned, "If they should have, input may be dead. `simfast stop`");
    assert_lacks(&warned, "boot");
    rig.set(1, json!({"dead_input": false}));
    assert_lacks(&rig.ok(&["tap", "General"]), "warning");
}

#[test]
fn old_text_that_looks_like_the_new_is_no_evidence() {
    for (field, old, new) in [("Password", "firstpw1", "other999"), ("Name", "1.5", "15")] {
        let rig = form(json!({}));
        for _ in 0..2 {
            rig.ok(&["fill", field, old]);
        }
        rig.set(1, json!({"dead_input": true}));
        rig.fails("not_verified", &["fill", field, new]);
    }
}

#[test]
fn text_that_the_app_refuses_is_not_forced_on_it() {
    let rig = form(json!({}));
    assert_has(&rig.fails("not_verified", &["fill", "Code", "12a345"]), "holds \"12345\"");
    rig.fails("not_verified", &["type", "é"]);
    assert!(rig.events(1, "set_value").is_empty());
    assert_has(&rig.ok(&["see"]), "\tCode =12345 ");
}

#[test]
fn masking_a_secret_neither_fools_an_assertion_nor_spoils_the_history() {
    let rig = form(json!({})).with_env("TOKEN", "pa•ss-word");
    assert_lacks(&rig.ok(&["do", "fill Name --from-env TOKEN", "fill Password demo"]), "ss-word");
    rig.fails("unsupported", &["assert", "pa•ss-word", "--gone"]);
    rig.ok(&["fill", "Email", "demo"]);
    let history = rig.ok(&["history"]);
    assert!(
        history.starts_with(DEMO) && history.ends_with("fill Email --from-env SECRET_PASSWORD\n"),
        "{history}"
    );
}

#[test]
fn what_is_left_of_a_secret_stays_masked() {
    let rig = form(json!({})).with_env("TOKEN", "tokenyQ7w");
    let printed = rig.ok(&["do", "fill Name --from-env=TOKEN", "key backspace"]);
    assert_has(&printed, "\tName =•••••••• [focused]\t");
    assert_lacks(&rig.ok(&["see", "--raw"]), "tokeny");
}

#[test]
fn a_password_that_is_one_of_the_apps_words_hides_no_control() {
    let rig = Rig::one();
    rig.ok(&["do", DEMO, "tap Sign In", "fill Password Submit", "tap Submit"]);
    assert!(rig.ok(&["history"]).ends_with("--from-env SECRET_PASSWORD\ntap Submit\n"));
}

#[test]
fn a_target_that_is_masked_is_refused_with_the_reason() {
    let rig = form(json!({})).with_env("TOKEN", "Newsletter");
    rig.ok(&["fill", "Name", "--from-env", "TOKEN"]);
    assert_has(&rig.fails("unsupported", &["tap", "Newsletter"]), "masked");
    assert_eq!(rig.touches(1), ["Form", "Name"]);
}

#[test]
fn repeated_taps_on_a_switch_are_counted_and_checked() {
    let rig = form(json!({"react_ms": 0, "animate_ms": 0}));
    assert_has(&rig.ok(&["tap", "Newsletter", "--count", "3"]), " 3 times: off → on\n");
    assert_has(&rig.fails("not_verified", &["tap", "Stuck", "--count", "3"]), "still off");
}

#[test]
fn text_with_a_tab_says_where_it_ended() {
    let rig = form(json!({}));
    rig.ok(&["tap", "Name"]);
    assert_has(&rig.ok(&["type", "Ada\ta@b.c"]), "typed \"Ada\\ta@b.c\", ending in \"Email\"");
}

#[test]
fn no_key_is_sent_to_the_page_that_a_field_moved_on_to() {
    let rig = form(json!({}));
    assert_has(&rig.fails("not_verified", &["fill", "Code", "246810\nmore"]), "rest was not typed");
    let keys = rig.events(1, "key");
    assert_eq!(keys.last().unwrap()["code"], 39, "the last key is the code's 0");
}

#[test]
fn input_that_was_refused_is_not_taken_for_dead_input() {
    let rig = Rig::one().with_env("SIMFAST_NO_COMPANION", "1");
    rig.install("axe");
    for _ in 0..4 {
        let reply = rig.json(&["rotate", "landscape-left"]);
        assert_eq!(reply["error"]["code"], "unsupported");
        assert_lacks(&reply.to_string(), "may be dead");
    }
}
