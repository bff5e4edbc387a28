//! The system's prompts: granted ones, ones that a flow has left, and ones that come late.

use super::rig::*;

/// Pick asks for the photos at once, and Scan for the camera a second later.
fn asking() -> Value {
    let prompt = |title: &str, service, buttons: &[&str]| json!({"title": format!("“Demo” Would Like to Access {title}"), "asks_for": service, "buttons": buttons});
    let photos = prompt(
        "Your Photo Library",
        "photos",
        &["Limit Access…", "Allow Full Access", "Don’t Allow"],
    );
    let rows = [
        button("Pick", json!({"prompt": "photos"})),
        button(
            "Scan",
            json!({"all": [{"say": "Ready"}, after(1000, json!({"prompt": "camera"}))]}),
        ),
        link("Next"),
    ];
    let profile = demo(rows).with("screens/alerts/photos", photos);
    profile.with("screens/alerts/camera", prompt("the Camera", "camera", &["Don’t Allow", "Allow"]))
}

fn permission(rig: &Rig, service: &str) -> Option<bool> {
    rig.with_phone(1, |phone, _| phone.system().permission("dev.simfast.demo", service))
}

#[test_matrix([false, true])]
#[tokio::test(start_paused = true)]
async fn a_granted_permission_does_not_end_in_a_prompt(prompts_despite_grant: bool) {
    let rig = Ios.one(asking().with("prompts_despite_grant", prompts_despite_grant)).await;
    let permit = |change, service| format!("permit {change} {service} dev.simfast.demo");
    rig.ok(&format!("{}; {}; {DEMO}", permit("grant", "photos"), permit("grant", "camera"))).await;
    rig.ok("tap Pick").await.lacks("· alert");
    rig.ok("tap Scan; wait 1500; tap Next").await;
    assert_eq!(["photos", "camera"].map(|it| permission(&rig, it)), [Some(true); 2]);
    rig.ok(&format!("{}; {DEMO} --restart; tap Pick", permit("reset", "photos")))
        .await
        .has("· alert");
    assert_eq!(permission(&rig, "photos"), None);
}

#[tokio::test(start_paused = true)]
async fn a_step_that_answers_a_granted_prompt_itself_finds_it_still_up() {
    let rig = Ios.one(asking().with("prompts_despite_grant", true)).await;
    rig.ok(&format!("permit grant all dev.simfast.demo; {DEMO}; tap Pick; tap Don't Allow")).await;
    assert_eq!(permission(&rig, "photos"), Some(false));
}

#[tokio::test(start_paused = true)]
async fn notifications_can_be_granted_and_a_slow_first_push_is_waited_for() {
    let rig = Ios.one(json!({"first_push_ms": 200_000})).await;
    let push = "push dev.simfast.demo --title Shipped";
    rig.ok(&format!("permit grant notifications dev.simfast.demo; {push} --open"))
        .await
        .has("[Demo]");
    rig.fails(App, &format!("permit revoke notifications dev.simfast.demo; {push}")).await;
    assert_eq!(rig.count("push"), 1);
}

#[tokio::test(start_paused = true)]
async fn a_prompt_that_one_flow_left_does_not_fail_the_next_or_decide_for_it() {
    let rig = Ios.one(asking()).await.in_test();
    let failed = rig.fails(NotFound, &format!("{DEMO}; tap Pick; tap Next")).await;
    failed.has("Photo Library\" is up, and `alert dismiss` closes it");
    rig.ok(&format!("{DEMO} --restart; tap Next")).await.has("was up when this flow began");
    rig.ok(&format!("{DEMO} --restart; tap Pick; tap Allow Full Access")).await;
    assert_eq!(permission(&rig, "photos"), Some(true));
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn a_late_save_password_sheet_is_named_with_the_step_that_closes_it(on: TestPlatform) {
    let sheet = json!({"title": "Save Password?", "buttons": ["Not Now", "Save"]});
    let rows = [timer("Welcome", 2000, json!({"alert": "save"})), link("Orders")];
    let rig = on.with_app(demo(rows).with("screens/alerts/save", sheet)).await.after_ms(4000).await;
    for step in ["tap Orders", "assert Orders", "wait --for Orders --timeout 1s"] {
        printed(&rig.run(step).await)
            .has("\"Save Password?\" is up, and `alert dismiss` closes it");
    }
    rig.ok("alert dismiss; tap Orders").await;
    assert_eq!(rig.touches(1), ["Not Now", "Orders"]);
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn an_answer_hides_no_error_from_a_test(on: TestPlatform) {
    let app = demo(["failed", "rate"].map(|it| button(it, json!({"alert": it}))))
        .with("screens/alerts/failed", json!({"title": "Could not save", "buttons": ["OK"]}))
        .with("screens/alerts/rate", json!({"title": "Like it?", "buttons": ["OK"]}));
    let rig = on.with_app(app).await.in_test();
    rig.fails(AssertionFailed, "tap failed; optional alert accept").await.has("Could not save");
    assert_eq!(rig.touches(1), ["failed"]);
    rig.ok("optional tap OK; tap failed; assert Could not save; optional alert accept").await;
    rig.fails(AssertionFailed, "tap rate; alert accept; tap failed; alert accept")
        .await
        .has("STEP 4");
}
