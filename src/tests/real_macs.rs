//! What other people have measured of idb on their Macs and CI runners.

use super::rig::*;

#[tokio::test(start_paused = true)]
async fn an_app_that_is_too_deep_for_the_bridge_is_read_from_the_host_side() {
    let deep = [field("Email"), link("Pay")].map(|it| it.with("depth", 56));
    let rig = Rig::new("info", &[Ios], demo(deep)).await;
    rig.ok(DEMO).await.has("\tPay\t").lacks("truncated");
    rig.ok("fill Email a@b.c; tap Pay; back; assert Email --value a@b.c").await;
    rig.ok(&format!("{SETTINGS}; tap General; {DEMO}; assert Pay")).await;
    assert_eq!(rig.log().matches("the tree was cut short").count(), 1);
}

#[test_matrix([false, true], [false, true], [false, true])]
#[tokio::test(start_paused = true)]
async fn landscape_is_the_one_asked_for_and_takes_every_gesture_with_no_displays_listed(
    rotates: bool,
    has_device_motion: bool,
    hides_orientation: bool,
) {
    let rows =
        [dead_button("Milk").with("swipe", "removes"), dead_button("Row").with("repeat", 40)];
    let profile = demo(rows).with("hides_displays", true).with("rotates", rotates);
    let profile = profile
        .with("has_device_motion", has_device_motion)
        .with("hides_orientation", hides_orientation);
    for (side, name) in [("landscape-left", "LandscapeLeft"), ("landscape-right", "LandscapeRight")]
    {
        let rig = Ios.with_app(profile.clone()).await.after(&format!("rotate {side}")).await;
        assert_eq!(rig.each("rotate", "orientation").last().unwrap(), name);
        rig.ok("swipe left --on Milk; assert Delete; scroll --to Row 30; tap Row 30 --long").await;
        assert_eq!(
            (rig.touches(1), rig.each("touch", "held_ms")),
            (vec!["Row 30".into()], vec![json!(800)])
        );
    }
}

#[tokio::test(start_paused = true)]
async fn an_older_companion_that_swaps_left_and_right_is_turned_again() {
    let rig = Ios.with_app(json!({"generation": "C", "has_device_motion": true})).await;
    assert_eq!(
        rig.after("rotate landscape-left").await.each("rotate", "orientation").last().unwrap(),
        "LandscapeLeft"
    );
}

#[tokio::test(start_paused = true)]
async fn a_simulator_with_a_known_fault_is_cured_or_read_another_way() {
    for (fault, value, cure) in [
        ("first_read_ms", json!(100_000), None),
        ("no_frontmost", json!(true), None),
        ("bridge_stalls", json!(true), None),
        ("backboard_wedged", json!(true), Some("backboard_restarted")),
        ("needs_accessibility", json!(true), None),
        ("stream_sticks", json!(true), None),
    ] {
        let rig = Ios.one(json!({fault: value})).await;
        rig.see().await.has("[SpringBoard]");
        rig.ok(&format!("{DEMO}; tap Form; {DEMO} --restart; tap List")).await;
        assert_eq!(rig.touches(1), ["Form", "List"], "{fault}");
        assert!(cure.is_none_or(|event| rig.count(event) == 1), "{fault}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_system_that_takes_minutes_to_start_is_waited_for() {
    let rig = Ios.one(json!({"unready_ms": 150_000, "booted": false})).await;
    rig.ask(Command::Boot).await.body.unwrap();
    assert_eq!(rig.after(&format!("{DEMO}; tap Form")).await.touches(1), ["Form"]);
}

#[tokio::test(start_paused = true)]
async fn a_screenshot_comes_from_simctl_if_the_companion_has_none() {
    let rig = Ios.with_app(json!({"no_screenshots": true})).await.after("tap Trip; tap Map").await;
    let shot = rig.work(Work::Shot(Default::default())).await;
    assert_eq!((code_of(&shot), rig.count("screenshot")), (None, 0));
}

#[test_matrix([(300.0, 120.0, 1.0), (145.0, 0.0, 1180.0 / 874.0)], ["C", "D"])]
#[tokio::test(start_paused = true)]
async fn an_app_in_a_window_or_enlarged_takes_touches_where_its_elements_are(
    (x, y, scale): (f64, f64, f64),
    generation: &str,
) {
    let window = json!({"display": [820, 1180], "origin": [x, y], "scale": scale});
    let rig = Ios.with_app(json!({"window": window, "generation": generation})).await;
    rig.ok("tap Form; set Newsletter on; fill Name Ada; back; tap List; scroll --to Row 40; tap Row 40").await;
    assert_eq!(rig.touches(1).last().unwrap(), "Row 40");
    assert!(rig.each("touch", "result").iter().all(|it| it == "hit"));
}
