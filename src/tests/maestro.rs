//! Maestro's rules, one after another. Its patterns are tested in `verbs/maestro/pattern.rs`, and its
//! suites in `tests/fleet/maestro.rs`.

use std::fs;

use super::rig::*;
use crate::device::System;
use crate::frontend::caller::FlowRun;
use crate::frontend::maestro::{Flow, Interpreter, Settings};

const HEADER: &str = "appId: dev.simfast.demo\n";

struct Ran {
    code: Option<Code>,
    said: String,
    seconds: f64,
}

/// The first file is the flow.
fn load(files: &[(&str, &str)]) -> (tempfile::TempDir, Result<Flow>) {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        fs::create_dir_all(folder.path().join(name).parent().unwrap()).unwrap();
        fs::write(folder.path().join(name), text).unwrap();
    }
    let flow = Flow::read(&folder.path().join(files[0].0));
    (folder, flow)
}

/// Commands are separated by `;; `.
fn flow(header: &str, commands: &str) -> String {
    format!("{HEADER}{header}\n---\n- {}\n", commands.replace(";; ", "\n- "))
}

async fn run_files(rig: &Rig, files: &[(&str, &str)]) -> Ran {
    let ((folder, flow), rig) = (load(files), rig.clone().in_test());
    let settings = Settings {
        platform: if rig.udid(1).starts_with("emulator") { System::Android } else { System::Ios },
        variables: [("GIVEN".into(), "given".into()), ("A".into(), "given".into())].into(),
        timeouts: Settings::USUAL_TIMEOUTS,
        output_folder: folder.path().into(),
        updates_shots: false,
    };
    let (flow, mut run, began) = (flow.unwrap(), FlowRun::new(&rig), Instant::now());
    let mut interpreter = Interpreter::new(&mut run, &settings).unwrap();
    let so_far = interpreter.begin(&flow).await;
    let so_far = interpreter.complete(&flow, so_far).await;
    let code = run.finish(so_far).await.err().map(|it| it.code);
    Ran { code, seconds: began.elapsed().as_secs_f64(), said: printed(&run.into_reply()) }
}

async fn run(rig: &Rig, commands: &str) -> Ran {
    run_files(rig, &[("a.yaml", &flow("", commands))]).await
}

impl Ran {
    #[track_caller]
    fn ends(self, code: Option<Code>) -> Ran {
        assert_eq!(self.code, code, "{}", self.said);
        self
    }

    #[track_caller]
    fn passes(self) -> Ran {
        self.ends(None)
    }

    #[track_caller]
    fn takes(self, seconds: std::ops::Range<f64>) -> Ran {
        assert!(seconds.contains(&self.seconds), "{} s: {}", self.seconds, self.said);
        self
    }
}

fn touched(rig: &Rig) -> Vec<Value> {
    rig.each("touch", "row")
}

#[test]
fn a_fault_in_any_file_is_found_before_the_run_with_its_line() {
    let [sub, script] = [flow("", "back;; tapOn: {txt: Save}"), "output.a = (".into()];
    for (commands, why) in [
        ("back;; tapon: Save", "a.yaml:5: there is no command \"tapon\"; did you mean tapOn?"),
        ("tapOn: Save\n  optional: true", "a.yaml:5: `optional` is level with `tapOn`"),
        ("launchApp: {clearstate: true}", "did you mean clearState?"),
        ("swipe: {direction: SIDEWAYS}", "`direction` takes one of up, down, left, right"),
        ("pressKey: Entr", "`key` takes Enter"),
        ("assertWithAI: It looks fine", "needs Maestro's cloud"),
        ("assertVisible: (?!Error).*", "look-around"),
        ("assertVisible: {optional: true}", "needs a text"),
        ("inputText: ${1 +}", "a.yaml:4: SyntaxError"),
        ("inputText: ${faker.beer().name()}", "faker.beer().name() is not supported"),
        ("launchApp: {permissions: {camra: allow}}", "no permission \"camra\""),
        ("runFlow: {file: in/b.yaml, commands: [back]}", "not both"),
        ("runFlow: ${NAME}.yaml", "takes no variable"),
        ("runFlow: in/b.yaml", "in/b.yaml:5, run from "),
        ("runFlow: a.yaml", "runs itself"),
        ("runScript: s.js", "s.js: SyntaxError"),
        ("addMedia: [cat.png]", "there is no file"),
        ("tapOn: \"Save", "not valid YAML"),
        ("tapOn: #save", "begins with # needs quotes"),
        ("inputText: ${new Date().toLocaleDateString('de')}", "needs `Intl`"),
    ] {
        let (_, loaded) =
            load(&[("a.yaml", &flow("", commands)), ("in/b.yaml", &sub), ("s.js", &script)]);
        loaded.err().unwrap().to_string().has(why);
    }
    for (text, why) in [
        ("- back", "a line of `---`"),
        ("name: A\n---\n- back", "needs an `appId`"),
        ("url: x\n---\n- back", "the web"),
        (
            "appId: a\nonFlowComplet: [back]\n---\n- back",
            "a.yaml:2: \"onFlowComplet\" would be passed over; did you mean onFlowComplete?",
        ),
    ] {
        load(&[("a.yaml", text)]).1.err().unwrap().to_string().has(why);
    }
}

#[tokio::test(start_paused = true)]
async fn scalars_are_loose_and_a_file_may_be_saved_in_any_way() {
    let rig = Ios.with_page([dead_button("1"), field("Code")]).await;
    let commands = "tapOn: 1;; tapOn: code  #\twhy;; inputText: 007;; pressKey: ENTER;; \
        runFlow: {when: {true: yes, platform: IOS}, commands: [{extendedWaitUntil: {visible: 007, timeout: 5_000}}]}";
    let text =
        format!("\u{FEFF}---\n{}\n", flow("onFlowEnd: [nothing]", commands)).replace('\n', "\r\n");
    run_files(&rig, &[("a.yaml", &text)]).await.passes().said.has("is visible");
    assert_eq!(
        (touched(&rig), rig.text_of("Code")),
        (vec![json!("1"), json!("Code")], "007".into())
    );
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn a_selector_has_maestros_keys_and_takes_the_first_match(on: TestPlatform) {
    let email = field("Email")
        .with("keyboard_exit", "tap_beside")
        .with("placeholder", "you@example.com")
        .with("id", "form/email");
    let rows = [
        email,
        deletable("Milk"),
        deletable("Tea"),
        deletable("Eggs"),
        switch("Sync").with("value", "1").with("id", "sync"),
        dead_button("Pay").with("id", "pay").with("disabled", true),
    ];
    let rig = on.with_page(rows).await;
    run(&rig, "tapOn: {id: email};; inputText: ada;; hideKeyboard").await.passes();
    let holding = "ada|{text: you@example.com, focused: false}|{id: form/.*}|{id: sync, checked: true}|{id: pay, enabled: false}|\
        {text: Delete, index: -3}|{text: Delete, rightOf: Milk}|{text: Milk, leftOf: Delete, above: Tea}|{traits: text}|\
        {containsDescendants: [Milk, Eggs]}|{containsChild: Milk}|{text: Delete, childOf: {containsDescendants: [Milk]}}";
    for selector in holding.split('|') {
        run(&rig, &format!("assertVisible: {selector}")).await.passes();
    }
    let failing = "Mil|form/email|{id: Milk}|{id: sync, checked: false}|{id: sync, text: Milk}|{text: Delete, index: 3}|\
        {text: Milk, below: Tea}|{text: Milk, below: Milk}|{text: Milk, width: 3, tolerance: 1}|{text: Milk, traits: long-text}|\
        {text: Milk, traits: square}|{text: Milk, selected: true}|{text: Tea, childOf: {id: sync}}|{id: sync, containsChild: Milk}";
    for selector in failing.split('|') {
        run(&rig, &format!("assertVisible: {selector}")).await.ends(Some(NotFound));
    }
    // The first below an anchor wins, and not the nearest above one.
    run(
        &rig,
        "tapOn: {text: Delete, above: Sync};; tapOn: {text: Delete, index: 1};; tapOn: Delete",
    )
    .await
    .passes();
    assert_eq!(
        touched(&rig).into_iter().rev().take(3).rev().collect_vec(),
        ["Milk", "Eggs", "Tea"]
    );
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn what_is_covered_is_visible_but_no_tap_lands_on_something_else(on: TestPlatform) {
    let rows = [
        button("Open", json!({"present": "layer"})),
        dead_button("Save"),
        dead_button("Buy"),
        text("Row").with("repeat", 40),
    ];
    let panel = layer(
        "view",
        [0, 100, 402, 400],
        [dead_button("Wipe"), dead_button("Erase"), dead_button("Save")],
    );
    let rig = on.with_app(demo_with_layer(rows, panel)).await;
    run(&rig, "assertNotVisible: Row 40;; tapOn: Open;; assertVisible: Buy")
        .await
        .passes()
        .said
        .has("although it is covered");
    run(&rig, "tapOn: Buy").await.ends(Some(Covered)).said.has("nothing was tapped");
    run(&rig, "assertNotVisible: Buy").await.ends(Some(AssertionFailed));
    run(&rig, "tapOn: Save").await.passes();
    assert_eq!(rig.each("touch", "label"), ["Open", "Save"]);
}

#[tokio::test(start_paused = true)]
async fn timeouts_count_from_the_last_command_that_acted() {
    let rig =
        Ios.with_page([button("Load", after(15_000, json!({"say": "Done"}))), text("Total")]).await;
    run(&rig, "tapOn: Save").await.ends(Some(NotFound)).takes(17.0..17.5);
    run(&rig, "tapOn: {text: Save, optional: true}")
        .await
        .passes()
        .takes(7.0..7.5)
        .said
        .has("skipped");
    run(&rig, "assertVisible: {text: Save, optional: true}").await.passes().takes(17.0..17.5);
    run(&rig, "extendedWaitUntil: {notVisible: Total, timeout: 2000}")
        .await
        .ends(Some(AssertionFailed))
        .takes(2.0..2.5);
    run(&rig, "assertNotVisible: Save").await.passes().takes(0.5..0.8);
    let unless = "runFlow: {when: {visible: Save}, commands: [{tapOn: Load}]}";
    run(&rig, &[unless; 3].join(";; ")).await.passes().takes(7.0..7.8);
    run(&rig, &format!("{unless};; evalScript: ${{1}};; {unless}"))
        .await
        .passes()
        .takes(14.0..14.8);
    run(&rig, "scrollUntilVisible: {element: Save}").await.ends(Some(NotFound)).takes(20.0..24.0);
    run(&rig, "waitForAnimationToEnd").await.passes().takes(0.0..1.0);
    run(&rig, "tapOn: Load;; assertVisible: Done").await.passes().takes(15.0..16.5);
    assert_eq!(touched(&rig), ["Load"]);
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn a_tap_has_its_point_its_count_and_its_length(on: TestPlatform) {
    let rig = on
        .with_page([dead_button("Add"), button("Slow", after(1500, json!({"say": "Done"})))])
        .await;
    let y = if on == Android { (142.0 * 2.625) as u32 } else { 142 };
    let commands = format!(
        "doubleTapOn: Add;; tapOn: {{text: Add, repeat: 2, delay: 1000}};; tapOn: {{point: '50%, 16%'}};; \
         tapOn: {{point: '200,{y}'}};; tapOn: {{text: Add, point: '10%,50%'}};; tapOn: {{text: Add, retryTapIfNoChange: true}};; \
         tapOn: {{text: Slow, retryTapIfNoChange: true}};; longPressOn: Add"
    );
    run(&rig, &commands).await.passes();
    let (labels, ups, downs) = (touched(&rig), rig.times("touch"), rig.times("down"));
    assert_eq!(labels, [&["Add"; 9][..], &["Slow", "Add"]].concat());
    assert!(
        ups[1] - ups[0] < 300 && ups[3] - ups[2] >= 1000 && ups[10] - downs[10] >= 3000,
        "{ups:?}"
    );
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn text_goes_to_the_caret_unchecked_and_a_password_is_masked(on: TestPlatform) {
    let rig = on
        .with_page([
            field("Name"),
            field("Code").with("mask", "##"),
            password().with("keyboard_exit", "tap_beside"),
            text("Order 7").with("id", "order"),
        ])
        .await;
    run(&rig, "inputText: lost").await.passes().said.has("no field has the keyboard focus");
    let typing = "tapOn: Name;; inputText: Ada;; inputText: ' Lovelace';; eraseText: 4;; pressKey: backspace";
    run(
        &rig,
        &format!(
            "{typing};; copyTextFrom: {{id: order}};; pasteText;; setClipboard: '!';; pasteText"
        ),
    )
    .await
    .passes();
    assert_eq!(rig.text_of("Name"), "Ada LovOrder 7!");
    run(&rig, "eraseText;; inputRandomNumber;; assertVisible: '[1-9]\\d{7}';; eraseText;; inputRandomText;; assertVisible: '[a-z]{8}'").await.passes();
    run(&rig, "tapOn: Code;; inputText: 1a2b").await.passes().said.has("as it would in Maestro");
    run(&rig, "tapOn: Password;; inputText: hunter22;; hideKeyboard;; hideKeyboard")
        .await
        .passes()
        .said
        .lacks("hunter22");
    assert_eq!(rig.text_of("Password"), "hunter22");
    assert!(!rig.screen("wait 10 --confirm; assert Name").await.keyboard);
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn back_and_airplane_mode_act_only_on_android(on: TestPlatform) {
    let rig = on.with_app(json!({})).await;
    let commands = "tapOn: Trip;; tapOn: Map;; back;; pressKey: Back;; setAirplaneMode: enabled;; toggleAirplaneMode;; toggleAirplaneMode";
    let said = run(&rig, commands).await.passes().said;
    said.has(if on == Android { "airplane is on" } else { "nothing, as in Maestro on iOS" });
    rig.ok(if on == Android { "assert Twins; airplane" } else { "assert Twins --gone" }).await;
    run(&rig, "setDarkMode: enabled;; assertDarkMode;; toggleDarkMode;; assertLightMode;; setOrientation: LANDSCAPE_LEFT").await.passes();
    run(&rig, "assertDarkMode").await.ends(Some(AssertionFailed));
    rig.ok("rotate").await.has("landscape-left");
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn swipes_go_where_maestros_do_and_a_search_ends_clear_of_the_bars(on: TestPlatform) {
    let rig = on.with_page([dead_button("Row").with("repeat", 120)]).await;
    let said = run(&rig, "scroll;; swipe: {direction: DOWN};; swipe: {direction: left};; swipe: {start: '10%,20%', end: '30%,40%'}").await.passes().said;
    said.has("(201,437) to (201,87)")
        .has("(201,175) to (201,787)")
        .has("(362,437) to (40,437)")
        .has("(40,175) to (121,350)");
    run(&rig, "swipe: {direction: UP}").await.passes().said.has(if on == Android {
        "(201,437) to"
    } else {
        "(201,787) to"
    });
    run(&rig, "launchApp;; swipe: {from: Row 2, direction: RIGHT}")
        .await
        .passes()
        .said
        .has(",194) to (362,194)");
    run(&rig, "scrollUntilVisible: {element: Row 100};; tapOn: Row 100").await.passes();
    run(&rig, "scrollUntilVisible: {element: Row 50, direction: UP, centerElement: true, visibilityPercentage: 50}").await.passes();
    let row = rig.report("assert Row 50").await.steps[0].effect.clone().unwrap().element.unwrap();
    assert!(row.point.y > 437 - 175, "{}", row.point);
    assert_eq!(touched(&rig), ["Row 100"]);
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn launch_app_restarts_and_allows_everything_unless_it_is_told_otherwise(on: TestPlatform) {
    let rig = on.with_app(json!({})).await;
    run(&rig, "tapOn: Trip;; launchApp: {stopApp: false};; assertVisible: Packing List")
        .await
        .passes();
    run(&rig, "launchApp;; tapOn: Trip;; tapOn: Notify Me;; tapOn: Map").await.passes();
    run(&rig, "launchApp: {clearState: true, clearKeychain: true, permissions: {camera: deny}};; tapOn: Trip;; tapOn: Notify Me").await.passes();
    rig.ok("alert dismiss").await;
    if on == Ios {
        // This prompt comes whatever has been set.
        let answer =
            "launchApp: {permissions: {all: allow, location: never}};; tapOn: Ask Location";
        run(&rig, answer).await.passes().said.has("was answered with \"Don’t Allow\"");
    }
    run(&rig, "clearState;; stopApp;; killApp;; launchApp: {arguments: {isTest: true, user: ada, -n: 3}};; openLink: demo://Trip").await.passes();
    let (member, wanted) = match on {
        Android => ("extras", "--ez isTest true --es user ada --ei -n 3"),
        _ => ("args", "isTest true -user ada -n 3"),
    };
    assert_eq!(
        rig.each("launch_options", member).pop().unwrap(),
        json!(wanted.split(' ').collect_vec())
    );
    run(&rig, "setLocation: {latitude: 48.5, longitude: 2};; travel: {points: ['48.5,2', '48.5001,2'], speed: 4}").await.passes().said.has("48.5001,2");
    run(&rig, "launchApp: ${APP}").await.ends(Some(Usage)).said.has("the appId is undefined");
}

#[tokio::test(start_paused = true)]
async fn the_later_variable_wins_and_a_subflows_changes_end_with_it() {
    let rig = Ios.with_page([text("Price 5")]).await;
    let is =
        |expression: &str, value: &str| format!("assertTrue: '${{{expression} === \"{value}\"}}'");
    let sub = flow(
        "env: {C: sub}",
        &[is("A + B + C", "headerpassedsub"), "evalScript: ${output.n = 1}".into()].join(";; "),
    );
    let commands = [
        is("A + D + E", "headergivenundefined"),
        "runFlow: {file: in/b.yaml, env: {B: passed, C: passed}}".into(),
        is("B + typeof C + output.n + typeof N", "headerundefined1string"),
        "runScript: {file: s.js, env: {F: f}}".into(),
        is("output.twice(4) + typeof local + typeof F", "8undefinedundefined"),
        "evalScript: ${var kept = 2}".into(),
        is("kept + maestro.platform + relativePoint(0.101, 0.5) + json(\"[7]\")[0]", "2ios11%,50%7"),
        r#"assertVisible: ${"Pr.*"} ${2 + 3}"#.into(),
        r"assertNotVisible: \${A}".into(),
        "assertTrue: ${faker.internet().emailAddress().endsWith('@example.com') && faker.number().digits(3).length == 3}".into(),
    ];
    let header = "env: {A: header, B: header, D: '${GIVEN || \"x\"}', E: '${B}', N: 1}";
    let script = "var local = F; output.twice = (n) => n * 2; console.log('ran with', local)";
    let said = run_files(
        &rig,
        &[("a.yaml", &flow(header, &commands.join(";; "))), ("in/b.yaml", &sub), ("s.js", script)],
    )
    .await
    .passes()
    .said;
    said.has("console.log: ran with f").has("\"${A}\" is not visible");
    for falsehood in ["''", "FALSE", "${nothing}", "${null}", "${0}", "0.0"] {
        run(&rig, &format!("assertTrue: {falsehood}")).await.ends(Some(AssertionFailed));
    }
}

#[tokio::test(start_paused = true)]
async fn a_check_that_cannot_fail_passes_as_in_maestro_and_says_so() {
    let rig = Ios.with_page([text("Price 5")]).await;
    run(&rig, "assertTrue: output.total > 100").await.passes().said.has("checks nothing");
    run(&rig, "assertTrue: ${1} == 2").await.passes().said.has("checks nothing");
    run(&rig, "assertNotVisible: ${ERORR}").await.passes().said.has("${ERORR} is undefined");
    let plain = "assertTrue: ${1 < 2};; evalScript: ${void 0};; runFlow: {when: {true: '${NO}'}, commands: [back]}";
    run(&rig, plain).await.passes().said.lacks("warning");
}

#[tokio::test(start_paused = true)]
async fn loops_retries_hooks_and_optional_commands_follow_maestro() {
    let rig = Ios
        .with_page([
            deletable("Milk"),
            deletable("Tea"),
            dead_button("A"),
            dead_button("B"),
            button("Crash", "crash"),
        ])
        .await;
    let touches = async |files: &[(&str, &str)], code| {
        let before = rig.count("touch");
        run_files(&rig, files).await.ends(code);
        touched(&rig)[before..].iter().map(|it| it.as_str().unwrap()).join(" ")
    };
    let (fail, hooks) =
        ("{assertTrue: false}", "onFlowStart: [{tapOn: A}]\nonFlowComplete: [{tapOn: B}]");
    for (header, commands, code, wanted) in [
        ("", "repeat: {times: 2, commands: [{tapOn: A}]};; repeat: {while: {visible: Delete}, commands: [{tapOn: Delete}]}".into(), None, "A A Milk Tea"),
        ("", "runFlow: {when: {platform: iOS, visible: A, notVisible: B}, commands: [{tapOn: A}]}".into(), None, ""),
        ("", format!("retry: {{commands: [{{tapOn: A}}, {fail}]}}"), Some(AssertionFailed), "A A"),
        ("", format!("retry: {{maxRetries: 9, commands: [{{tapOn: A}}, {fail}]}}"), Some(AssertionFailed), "A A A A"),
        ("", format!("runFlow: {{optional: true, commands: [{fail}, {{tapOn: A}}]}};; tapOn: B"), None, "B"),
        ("", "evalScript: {script: '${a.b.c}', optional: true}".into(), Some(Usage), ""),
        ("", "repeat: {commands: []}".into(), Some(Limit), ""),
        (hooks, "assertTrue: false;; tapOn: A".into(), Some(AssertionFailed), "A B"),
        ("onFlowStart: [{assertTrue: 0}]\nonFlowComplete: [{tapOn: B}]", "tapOn: A".into(), Some(AssertionFailed), "B"),
        ("onFlowComplete: [{assertTrue: 0}]", "tapOn: A".into(), Some(AssertionFailed), "A"),
        ("", "runFlow: b.yaml".into(), None, "A A B"),
        ("", "retry: {optional: true, commands: [{tapOn: Crash}]}".into(), Some(AppCrashed), "Crash"),
    ] {
        let commands: String = commands;
        let files = [("a.yaml", &*flow(header, &commands)), ("b.yaml", &flow(hooks, "tapOn: A"))];
        assert_eq!(touches(&files, code).await, wanted, "{commands}");
    }
    let other = "appId: com.apple.Preferences\n---\n- launchApp";
    run_files(
        &rig,
        &[("a.yaml", &flow("", "runFlow: b.yaml;; assertVisible: General")), ("b.yaml", other)],
    )
    .await
    .passes();
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn a_history_replays_as_a_maestro_flow(on: TestPlatform) {
    let rig = on.one(json!({})).await;
    let steps = "launch Demo --restart; tap Twins; tap Delete --nth 2; back; tap Form; fill Name \"A ${x} (b)\"; keyboard dismiss; \
        set Newsletter on; assert Newsletter --value on; assert Name --value \"A ${x} (b)\"; text-size large; tap Name; back; tap Show Alert; \
        alert dismiss; tap List; scroll --to Row 30; tap Row 30; assert Error --gone";
    rig.ok(steps).await;
    let count = rig.count("touch");
    let yaml = rig.history_of(HistoryScope { as_maestro_flow: true, ..Default::default() }).await;
    yaml.has("# Maestro has no command for this step: text-size large");
    assert!(on == Android || yaml.contains("%\"} # \"Newsletter\""), "{yaml}");
    run_files(&rig, &[("a.yaml", &yaml)]).await.passes();
    // On iOS `set` presses a switch through accessibility, and a flow can only tap it.
    let (all, is_switch) = (touched(&rig), |it: &&Value| **it == "Newsletter");
    let [first, again] = [&all[..count], &all[count..]]
        .map(|it| it.iter().filter(|it| !is_switch(it)).collect_vec());
    assert_eq!((again, all[count..].iter().filter(is_switch).count()), (first, 1), "{yaml}");
}
