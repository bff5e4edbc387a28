//! Back ends that change, answer a probe wrongly, or never answer.

use super::rig::*;

#[tokio::test(start_paused = true)]
async fn nothing_is_sent_through_a_back_end_that_did_not_check_the_point() {
    for axe_stands_in in [false, true] {
        let rig = Rig::one(json!({"generation": "C"})).await.with_axe(false);
        rig.ok(&format!("{SETTINGS}; rotate landscape-left; tap Settings --type Heading")).await;
        rig.set(1, json!({"exit_after_point_read": true, "crash_on_start": axe_stands_in}));
        rig.fails(Device, "tap Settings --type Heading").await.has("was not sent");
        assert_eq!(rig.count("down") + rig.count("press"), 1);
        rig.ok("tap General").await;
        assert_eq!(rig.touches(1).last().unwrap(), "General");
    }
}

#[tokio::test(start_paused = true)]
async fn a_probe_that_failed_is_made_again() {
    let current = Rig::one(json!({"fails_probes": true})).await.after(SETTINGS).await;
    current.set(1, json!({"fails_probes": false}));
    current.ok("rotate landscape-left; scroll down").await.has("scroll down: moved");

    let oldest = Rig::one(json!({"fails_probes": true, "generation": "A"})).await;
    oldest.ok(&format!("{DEMO}; tap Form")).await;
    oldest.set(1, json!({"fails_probes": false}));
    oldest.ok("tap Newsletter").await.has("off → on");
    assert_eq!((current.count("companion_started"), oldest.count("companion_started")), (1, 1));
}

#[tokio::test(start_paused = true)]
async fn an_alert_hides_its_page_under_either_set_of_type_names() {
    for true_type_names in [false, true] {
        let rig = Rig::with_app(json!({"true_type_names": true_type_names})).await;
        rig.ok("tap Show Alert").await.has("[Demo] 3 elements · alert").lacks("Form");
        rig.ok("alert dismiss; tap Ask Location").await.has("[SpringBoard] 4 elements · alert");
    }
}

#[tokio::test(start_paused = true)]
async fn a_hung_companion_meets_its_deadline_and_is_replaced() {
    let rig = Rig::new("info", 2, json!({})).await;
    // The first gesture is allowed far longer than the rest.
    let warm_up = format!("{SETTINGS}; tap General; wait 1000");
    let (reader, toucher) = (rig.on(1).after(&warm_up).await, rig.on(2).after(&warm_up).await);
    rig.set(1, json!({"hang_reads": true}));
    rig.set(2, json!({"hang_hid": true}));
    let (began, tap) = (Instant::now(), toucher.spawn("tap About"));
    let cure = async {
        reader.await_status(|status| status.restarts == 1).await;
        toucher.await_status(|status| status.restarts == 1).await;
        assert!((10..20).contains(&began.elapsed().as_secs()));
        rig.set(1, json!({"hang_reads": false}));
        rig.set(2, json!({"hang_hid": false}));
    };
    tokio::join!(reader.see(), cure).0.has("[Settings]");
    assert_eq!(code_of(&tap.await.unwrap()), Some(OutcomeUnknown));
    toucher.ok("tap Keyboard").await;
    assert_eq!(rig.touches(2), ["General", "Keyboard"]);
}

#[tokio::test(start_paused = true)]
async fn a_hung_simctl_meets_its_deadline_and_discovery_recovers() {
    let rig = Rig::one(json!({})).await;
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
