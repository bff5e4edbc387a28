//! How the real tools fail: they change, hang, leave things out, or cannot read the screen.

use super::rig::*;

/// Leaves the app on a page that is too deep to read.
async fn stranded() -> (Rig, String) {
    let deep = [text("Bottom").with("depth", 200)];
    let profile = demo([link("Deep")]).with("screens/pages/Deep", deep).with("bridge_depth", 1000);
    let rig = Ios.with_app(profile).await;
    (rig.clone(), rig.fails(Limit, "tap Deep").await)
}

/// A debug build of the virtual phone needs more stack for a deep page than a test has.
fn on_a_large_stack(test: impl Future<Output = ()> + Send + 'static) {
    let mut runtime = tokio::runtime::Builder::new_current_thread();
    let run = move || runtime.enable_all().start_paused(true).build().unwrap().block_on(test);
    std::thread::Builder::new().stack_size(16 << 20).spawn(run).unwrap().join().unwrap();
}

#[tokio::test(start_paused = true)]
async fn nothing_is_sent_through_a_back_end_that_did_not_check_the_point() {
    for axe_stands_in in [false, true] {
        let rig = Ios.one(json!({"generation": "C"})).await.with_axe(false);
        rig.ok(&format!("{SETTINGS}; rotate landscape-left; tap Settings --type Heading")).await;
        rig.set(1, json!({"exit_after_point_read": true, "crash_on_start": axe_stands_in}));
        rig.fails(Device, "tap Settings --type Heading").await.has("was not sent");
        assert_eq!(rig.count("down") + rig.count("press"), 1);
        assert_eq!(rig.after("tap General").await.touches(1).last().unwrap(), "General");
    }
}

#[tokio::test(start_paused = true)]
async fn a_probe_that_failed_is_made_again() {
    let current = Ios.one(json!({"fails_probes": true})).await.after(SETTINGS).await;
    current.set(1, json!({"fails_probes": false}));
    current.ok("rotate landscape-left; scroll down").await.has("scroll down: moved");

    let oldest = Ios.one(json!({"fails_probes": true, "generation": "A"})).await;
    oldest.ok(&format!("{DEMO}; tap Form")).await;
    oldest.set(1, json!({"fails_probes": false}));
    oldest.ok("tap Newsletter").await.has("off → on");
    assert_eq!((current.count("companion_started"), oldest.count("companion_started")), (1, 1));
}

#[tokio::test(start_paused = true)]
async fn an_alert_hides_its_page_under_either_set_of_type_names() {
    for true_type_names in [false, true] {
        let rig = Ios.with_app(json!({"true_type_names": true_type_names})).await;
        rig.ok("tap Show Alert").await.has("[Demo] 3 elements · alert").lacks("Form");
        rig.ok("alert dismiss; tap Ask Location").await.has("[SpringBoard] 4 elements · alert");
    }
}

#[tokio::test(start_paused = true)]
async fn a_hung_companion_meets_its_deadline_and_is_replaced() {
    let rig = Rig::new("info", &[Ios; 2], json!({})).await;
    // The first gesture is allowed far longer than the rest.
    let warm_up = format!("{SETTINGS}; tap General; wait 1000");
    let (reader, toucher) = (rig.on(1).after(&warm_up).await, rig.on(2).after(&warm_up).await);
    rig.set(1, json!({"hang_reads": true}));
    rig.set(2, json!({"hang_hid": true}));
    let (began, tap) = (Instant::now(), toucher.spawn("tap About"));
    let cure = async {
        wait_until(async || reader.status().await.restarts == 1).await;
        wait_until(async || toucher.status().await.restarts == 1).await;
        assert!((10..20).contains(&began.elapsed().as_secs()));
        rig.set(1, json!({"hang_reads": false}));
        rig.set(2, json!({"hang_hid": false}));
    };
    tokio::join!(reader.see(), cure).0.has("[Settings]");
    assert_eq!(code_of(&tap.await.unwrap()), Some(OutcomeUnknown));
    assert_eq!(toucher.after("tap Keyboard").await.touches(2), ["General", "Keyboard"]);
}

#[tokio::test(start_paused = true)]
async fn a_hung_simctl_meets_its_deadline_and_discovery_recovers() {
    let rig = Ios.one(json!({})).await;
    rig.work(Work::Warm).await.body.unwrap();
    let error = async || body!(Fleet, rig.ask(Command::Ps).await).supervisor.discovery_error;
    rig.set(1, json!({"hang_simctl": true}));
    let claim = rig.ask(Command::Claim(terms("ada"))).await;
    assert_eq!(code_of(&claim), Some(Timeout));
    printed(&claim).has("simctl list");
    error().await.unwrap().has("no answer");
    rig.see().await.has("[SpringBoard]");
    rig.set(1, json!({"hang_simctl": false}));
    sleep(Duration::from_secs(4)).await;
    assert_eq!((error().await, rig.count("companion_started")), (None, 1));
}

#[test]
fn an_action_that_needs_no_element_is_a_way_out() {
    on_a_large_stack(async {
        for (way_out, header) in [
            ("terminate dev.simfast.demo", "[SpringBoard]"),
            ("uninstall dev.simfast.demo", "[SpringBoard]"),
            ("button home", "[SpringBoard]"),
            (SETTINGS, "[Settings]"),
            ("launch dev.simfast.demo --restart", "[Demo]"),
            ("open demo://form", "[Demo]"),
            ("tap 64,84", "[Demo]"),
        ] {
            stranded().await.0.ok(way_out).await.has(header);
        }
    });
}

#[test]
fn a_failed_read_never_lists_the_page_before_it() {
    on_a_large_stack(async {
        let (rig, answer) = stranded().await;
        answer.has("tapped \"Deep\" (Button) at (201,142), but then: the tree is deeper");
        answer.lacks(" elements");
        for step in ["tap Deep", "tap 1", "assert Deep", "wait --for Deep", "key escape"] {
            rig.fails(Limit, step).await.lacks(" elements");
        }
        assert_eq!((rig.touches(1), rig.count("key")), (vec!["Deep".into()], 1));
    });
}

#[tokio::test(start_paused = true)]
async fn a_step_that_reads_nothing_does_not_list_an_old_screen() {
    let rig = Ios.with_app(json!({})).await;
    rig.with_phone(1, |phone, now| phone.open_url("demo://form", now));
    rig.after_ms(5000).await.ok("uninstall com.example.absent").await.has("\tHeading\tForm\t");
}

#[tokio::test(start_paused = true)]
async fn an_empty_screen_is_cured_or_else_explained_without_endless_cures() {
    // A new companion does not help a wedged simulator, so none is started.
    let faults = [("wedged", 1), ("zero_root", 2)];
    for ((fault, companions), incurable) in iproduct!(faults, [false, true]) {
        let rig = Ios.one(json!({fault: true, "incurable": incurable})).await;
        for _ in 0..2 {
            let reply = rig.work(Work::See).await;
            assert_eq!(code_of(&reply), incurable.then_some(Unreadable), "{fault}");
            printed(&reply).has(if incurable { "simfast shutdown" } else { "[SpringBoard]" });
        }
        assert_eq!((rig.count("bridge_stopped"), rig.count("companion_started")), (1, companions));
    }
}

#[tokio::test(start_paused = true)]
async fn a_write_is_repeated_only_if_idb_says_that_it_wrote_nothing() {
    for (verdict, lands, code, writes) in [
        (json!(["safe", "nothing_written"]), false, None, 1),
        // The slider is dragged instead.
        (json!(["unsafe", "will_not_change"]), false, None, 0),
        (json!(["safe_after_reread", "outcome_unknown"]), true, Some(OutcomeUnknown), 1),
        (json!(null), true, Some(OutcomeUnknown), 1),
    ] {
        let rig = Ios.with_app(json!({})).await.after("tap Form").await;
        let error = json!({"message": "The write failed", "verdict": verdict, "lands": lands});
        rig.set(1, json!({"action_error": error}));
        let reply = rig.run("set Volume 30%").await;
        assert_eq!((code_of(&reply), rig.count("set_value")), (code, writes), "{error}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_read_is_repeated_on_a_verdict_or_a_known_text() {
    for (message, verdict, code) in [
        ("Something new", json!(["safe", "transient"]), None),
        ("The display is still changing", json!(null), None),
        ("SpringBoard restarted", json!(["unsafe", "will_not_change"]), Some(Device)),
        ("Something new", json!(null), Some(Device)),
    ] {
        let rig = Ios.with_app(json!({})).await;
        rig.set(1, json!({"read_error": {"message": message, "verdict": verdict}}));
        assert_eq!(code_of(&rig.work(Work::See).await), code, "{message} {verdict}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_hung_app_keeps_its_companion_and_can_be_ended() {
    let rig = Ios.with_app(json!({})).await;
    rig.set(1, json!({"app_hangs": true}));
    rig.see().await.has("the app is hung");
    let ending = rig.spawn("terminate dev.simfast.demo");
    sleep(Duration::from_secs(4)).await;
    assert_eq!(rig.with_phone(1, |phone, _| phone.running().count()), 0);
    rig.set(1, json!({"app_hangs": false}));
    printed(&ending.await.unwrap()).has("terminated");
    assert_eq!(rig.count("companion_started"), 1);
}

#[tokio::test(start_paused = true)]
async fn a_quick_reboot_ends_a_claim_under_xcode_27() {
    let rig = Ios.one(json!({"is_xcode_27": true})).await;
    rig.ask(Command::Claim(terms("ada"))).await.body.unwrap();
    assert_eq!(rig.after_ms(10_000).await.status().await.holder.as_deref(), Some("ada"));
    rig.reboot_at_once(1);
    wait_until(async || rig.status().await.holder.is_none()).await;
}

#[tokio::test(start_paused = true)]
async fn the_first_crash_report_is_pending_and_comes_with_a_later_answer() {
    let rig = Ios.with_app(json!({})).await;
    rig.fails(AppCrashed, "tap Crash").await.has("its report is pending");
    rig.ok(DEMO).await.lacks("CRASH");
    sleep(Duration::from_secs(25)).await;
    let later = rig.ok("tap Form").await;
    later.has("CRASH REPORT for the earlier death of dev.simfast.demo: EXC_BREAKPOINT");
    rig.ok("back").await.lacks("CRASH");
    rig.fails(AppCrashed, "tap Crash").await.has("APP CRASHED");
}

#[tokio::test(start_paused = true)]
async fn an_unhandled_url_is_said_to_be_one() {
    Ios.one(json!({})).await.fails(App, "open absent://x").await.has("no installed app");
}

#[tokio::test(start_paused = true)]
async fn watches_tvs_hidden_apps_and_activity_events_are_left_out() {
    let rig = Rig::new("info", &[Ios; 3], json!({})).await;
    rig.set(2, json!({"runtime": "watchOS-26-0"}));
    rig.set(3, json!({"runtime": "tvOS-26-0"}));
    sleep(Duration::from_secs(10)).await;
    let fleet = printed(&rig.ask(Command::Ps).await);
    assert_eq!(fleet.matches("Virtual iPhone").count(), 1, "{fleet}");
    rig.ok(DEMO).await;
    assert_eq!(printed(&rig.work(Work::Apps).await).lines().count(), 2);
    rig.app_log(None, None, 50).await.has("Showing Demo").lacks("Loading Preferences");
}

#[tokio::test(start_paused = true)]
async fn a_splash_is_not_the_first_screen() {
    for label in [json!(null), json!("Logo")] {
        let rig = Ios.one(json!({"splash_label": label, "launch_ms": 3500})).await;
        rig.ok(DEMO).await.has("\tSign In\t");
        rig.ok("button home; tap Settings").await.has("\tGeneral\t");
    }
}
