//! Apps that react late, in stages or not at all, and screens that change by themselves.

use super::rig::*;

fn resend() -> Value {
    dead_button("Resend in {} s").with("ticks", 1000)
}

/// A button that shows a toast at once, and does something else later.
fn with_toast(label: &str, toast: &str, later: &[Value]) -> Value {
    link(label).with("does/all", [&[json!({"say": toast})], later].concat())
}

fn open_next_after(ms: u64) -> Value {
    after(ms, json!({"open": "Next"}))
}

/// Adds a third row to the page, which opens a banner over itself and the second.
fn with_banner(mut rows: Vec<Value>) -> Value {
    rows.insert(2, text("Today").with("on_open/present", "layer"));
    demo_with_layer(rows, layer("view", [0, 168, 402, 104], [text("New message")]))
}

/// Each touch, as "page: label".
fn landings(rig: &Rig) -> Vec<String> {
    let text = |value: &Value| value.as_str().unwrap_or("?").to_owned();
    let landing = |it: &Value| format!("{}: {}", text(&it["page"]), text(&it["label"]));
    rig.events(1, "touch").iter().filter(|it| it["result"] == "hit").map(landing).collect()
}

async fn two_pages(generation: &str, first: &[Value], next: &[Value]) -> Rig {
    Ios.with_app(demo(first).with("screens/pages/Next", next).with("generation", generation)).await
}

#[tokio::test(start_paused = true)]
async fn a_toast_does_not_end_the_wait_for_the_page_that_follows_it() {
    for (generation, ms) in [("D", 400), ("C", 400), ("D", 1200), ("C", 2500)] {
        let rows = [with_toast("Save", "Saved", &[open_next_after(ms)]), dead_button("Delete")];
        let rig =
            two_pages(generation, &rows, &rows[1..]).await.after("tap Save; tap Delete").await;
        assert_eq!(landings(&rig), ["Demo: Save", "Next: Delete"], "{generation} {ms}");
        if ms == 400 {
            rig.after("back").await.ok("tap Save").await.has("Heading\tNext");
        }
    }
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn a_toast_with_a_button_does_not_end_the_wait_even_for_a_tap_by_position(on: TestPlatform) {
    let toast = layer("view", [0, 740, 402, 110], [text("Saved").with("button", "Undo")]);
    let save = json!({"all": [{"present": "layer"}, open_next_after(2000)]});
    let rows = [button("Save", save), dead_button("Delete")];
    let profile = demo_with_layer(&rows, toast.with("lets_touches_through", true));
    for step in ["tap Delete", "tap 201,194"] {
        let rig = on.with_app(profile.clone().with("screens/pages/Next", &rows)).await;
        rig.ok(&format!("tap Save; {step}")).await;
        assert_eq!(landings(&rig), ["Demo: Save", "Next: Delete"], "{step}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_ticking_title_and_a_row_that_changes_by_itself_do_not_end_the_wait() {
    let load = after(900, replace("Placeholder", dead_button("Details")));
    let save = with_toast("Save", "Saved", &[load, open_next_after(2700)]);
    let profile = demo([button("Order", json!({"open": "Order {}"}))])
        .with("screens/pages/Order {}", [save, dead_button("Delete"), text("Placeholder")])
        .with("screens/pages/Next", [dead_button("Delete")]);
    for phase in (0..1000).step_by(100) {
        let rig = Ios.with_app(profile.clone()).await.after_ms(phase).await;
        rig.ok("tap Order; tap Save; tap Delete").await;
        assert_eq!(landings(&rig)[2], "Next: Delete", "{phase}");
    }
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn what_a_banner_uncovers_after_a_toast_still_belongs_to_the_old_page(on: TestPlatform) {
    let save = with_toast("Save", "Saved", &[after(1200, "dismiss"), open_next_after(2700)]);
    let profile = with_banner(vec![save, dead_button("Delete")]);
    let rig = on.with_app(profile.with("screens/pages/Next", [dead_button("Delete")])).await;
    rig.see().await.lacks("\tDelete");
    assert_eq!(landings(&rig.after("tap Save; tap Delete").await), ["Demo: Save", "Next: Delete"]);
}

#[tokio::test(start_paused = true)]
async fn a_toast_that_has_left_again_was_still_an_effect() {
    let copy = with_toast("Copy", "Copied", &[after(400, json!({"say": ""}))]);
    Ios.with_page([copy]).await.ok("tap Copy").await.has("screen changed");
}

#[tokio::test(start_paused = true)]
async fn a_step_says_whether_its_change_was_clear_small_or_none() {
    for (does, wanted) in [
        (json!("usual"), "clear"),
        (json!("remove"), "clear"),
        (json!({"say": "Placing order…"}), "small"),
        (json!({"say": "Placing order"}), "small"),
        (json!({"reorder": "Delete"}), "small"),
        (json!("nothing"), "none"),
    ] {
        let row = |label| text(label).with("button", "Delete");
        let rig = Ios.with_page([button("Pay", &does), row("Milk"), row("Rent")]).await;
        let step = &as_json(&rig.run("tap Pay").await)["steps"][0];
        assert_eq!(step["change"], wanted, "{does}");
        assert_eq!(step["message"].to_string().contains("· small change"), wanted == "small");
    }
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn a_toast_can_be_asserted_before_it_leaves(on: TestPlatform) {
    let save = with_toast("Save", "Saved", &[after(1500, json!({"say": ""}))]);
    on.with_page([save]).await.ok("tap Save; assert Saved").await;
}

#[tokio::test(start_paused = true)]
async fn a_late_reaction_is_awaited_in_a_batch_whatever_ticks_meanwhile() {
    for (ms, phase) in [(700, 0), (700, 400), (1900, 200), (2800, 700)] {
        let first = [button("Continue", open_next_after(ms)), resend()];
        let rig = two_pages("D", &first, &[link("Continue")]).await.after_ms(phase).await;
        rig.ok("tap Continue; tap Continue").await.lacks("no change");
        assert_eq!(landings(&rig), ["Demo: Continue", "Next: Continue"], "{ms}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_countdown_hides_no_dead_tap_and_a_counter_is_no_countdown() {
    let count = |from: u32| replace(&format!("{from} likes"), text(&format!("{} likes", from + 1)));
    for phase in (0..1000).step_by(150) {
        let like = button("Like", json!({"all": [count(2), count(1), count(0)]}));
        let rig = Ios.with_page([dead_button("Dead"), resend(), like, text("0 likes")]).await;
        rig.after_ms(phase).await.ok("tap Dead").await.has("screen UNCHANGED");
        for _ in 0..3 {
            rig.ok("tap Like").await.has("screen changed");
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_marquee_is_neither_an_effect_nor_a_screen_that_has_not_settled() {
    let marquee = text("Breaking news").with("is_marquee", true);
    let rows = [marquee, switch("Alerts"), dead_button("Dead"), link("Next")];
    let rig = two_pages("D", &rows, &rows).await;
    for (step, changed) in [("tap Dead", false), ("tap Alerts", true), ("tap Next", true)] {
        let report = rig.report(step).await;
        let listing = report.listing.unwrap();
        assert_eq!((listing.settled, listing.changed), (true, Some(changed)), "{step}");
        assert!(report.timing.total < Duration::from_millis(1200), "{step}: {:?}", report.timing);
    }
    rig.ok("assert Breaking news").await;
}

#[tokio::test(start_paused = true)]
async fn a_slow_switch_is_set_with_one_press() {
    let rig = Ios.with_page([switch("Sync").with("does", after(2000, "usual"))]).await;
    rig.ok("set Sync on").await.has("screen changed");
    assert_eq!((rig.text_of("Sync"), rig.count("press") + rig.count("touch")), ("1".into(), 1));
}

#[tokio::test(start_paused = true)]
async fn a_batch_that_ends_where_it_began_has_still_had_an_effect() {
    let rig = Ios.with_app(json!({})).await;
    rig.ok("tap Twins; tap Delete --nth 1; back").await.has("screen changed");
    rig.ok("tap Demo --type Heading; tap Demo --type Heading").await.has("screen UNCHANGED");
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn a_ticking_title_is_no_sign_that_lost_keys_moved_the_screen_on(on: TestPlatform) {
    let profile = demo([button("Go", json!({"open": "Expires in {}"}))])
        .with("screens/pages/Expires in {}", [field("Code").with("deaf_ms", 60_000)]);
    let rig = on.with_app(profile).await.after("tap Go").await;
    rig.fails(NotVerified, "fill Code abc --submit").await.lacks("moved on");
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn a_label_that_a_banner_uncovers_is_no_sign_that_lost_keys_arrived(on: TestPlatform) {
    for ms in (600..2400).step_by(200) {
        let quantity = field("Quantity").with("deaf_ms", 60_000);
        let hide = button("Hide", after(500 + ms, "dismiss"));
        let rig = on.with_app(with_banner(vec![quantity, text("Ada requests $12"), hide])).await;
        rig.ok("tap Hide").await.lacks("$12");
        rig.fails(NotVerified, "fill Quantity 12").await;
    }
}

#[tokio::test(start_paused = true)]
async fn a_field_that_the_app_fills_again_is_not_cleared() {
    for (generation, held) in [("D", "5"), ("D", "1"), ("D", "12"), ("A", "5")] {
        let quantity = field("Quantity").with("value", held).with("when_empty", "1");
        let rig = two_pages(generation, &[quantity], &[]).await;
        rig.fails(NotVerified, "clear Quantity").await.has("still holds \"1\"");
        assert_eq!(rig.text_of("Quantity"), "1");
    }
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn a_to_do_that_moves_down_is_followed(on: TestPlatform) {
    let to_do = |it| switch(it).with("button", "Done").with("does/all", ["usual", "move_down"]);
    for step in ["tap Done --nth 1", "set Done on --nth 1"] {
        let rig = on.with_page(["Milk", "Rent", "Gym"].map(to_do)).await;
        rig.ok(step).await.has("off → on");
        assert_eq!(["Milk", "Rent", "Gym"].map(|row| rig.text_of(row)), ["1", "0", "0"]);
    }
}

#[tokio::test(start_paused = true)]
async fn a_key_that_an_earlier_supervisor_left_down_is_lifted() {
    for uses_axe in [false, true] {
        let rig = Ios.one(demo([password()])).await.with_axe(uses_axe).with_secret("hunter22");
        rig.with_phone(1, |phone, now| phone.key_down(225, now));
        rig.ok(&format!("{DEMO}; fill Password --from-env P")).await;
        assert_eq!(rig.text_of("Password"), "hunter22");
    }
}

#[tokio::test(start_paused = true)]
async fn a_finger_left_down_on_an_app_that_has_gone_taps_nothing_when_it_is_lifted() {
    let rig = Ios.one(json!({})).await;
    rig.with_phone(1, |phone, now| phone.launch("com.apple.Preferences", false, now));
    sleep(Duration::from_secs(5)).await;
    rig.with_phone(1, |phone, now| phone.touch_down((201.0, 350.0), now));
    rig.with_phone(1, |phone, now| phone.launch("com.apple.Preferences", true, now));
    rig.after_ms(5000).await.ok("tap General").await;
    assert_eq!((rig.count("up"), landings(&rig)), (2, vec!["Settings: General".into()]));
}
