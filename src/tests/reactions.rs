//! Apps that react late, in stages or not at all, and screens that change by themselves.

use super::rig::{DEMO, Rig, as_json, assert_has, assert_lacks};
use crate::common::prelude::*;

fn button(label: &str, does: Value) -> Value {
    json!({"kind": "Button", "label": label, "does": does})
}

fn after(ms: u64, does: Value) -> Value {
    json!({"after": {"ms": ms, "does": does}})
}

fn resend() -> Value {
    json!({"kind": "Button", "label": "Resend in {} s", "ticks": 1000, "does": "nothing"})
}

/// Each touch, as "page: label".
fn landings(rig: &Rig) -> Vec<String> {
    let text = |value: &Value| value.as_str().unwrap_or("?").to_owned();
    let landing = |it: &Value| format!("{}: {}", text(&it["page"]), text(&it["label"]));
    rig.events(1, "touch").iter().filter(|it| it["result"] == "hit").map(landing).collect()
}

async fn two_pages(generation: &str, first: Value, next: Value) -> Rig {
    let pages = json!({"Demo": first, "Next": next});
    Rig::with_app(json!({"generation": generation, "screens": {"pages": pages}})).await
}

#[tokio::test(start_paused = true)]
async fn a_toast_does_not_end_the_wait_for_the_page_that_follows_it() {
    for (generation, ms) in [("D", 400), ("C", 400), ("D", 1200), ("C", 2500)] {
        let save = json!({"all": [{"say": "Saved"}, after(ms, json!({"open": "Next"}))]});
        let delete = button("Delete", json!("nothing"));
        let rig =
            two_pages(generation, json!([button("Save", save), delete]), json!([delete])).await;
        rig.ok(&["tap Save", "tap Delete"]).await;
        assert_eq!(landings(&rig), ["Demo: Save", "Next: Delete"], "{generation} {ms}");
        if ms == 400 {
            rig.ok(&["back"]).await;
            assert_has(&rig.ok(&["tap Save"]).await, "Heading\tNext");
        }
    }
}

#[tokio::test(start_paused = true)]
async fn nor_does_a_toast_with_a_button_and_a_tap_by_position_waits_too() {
    let toast = json!({"frame": [0, 740, 402, 110], "lets_touches_through": true, "rows": [{"label": "Saved", "button": "Undo"}]});
    for step in ["tap Delete", "tap 201,194"] {
        let save = json!({"all": [{"present": "Toast"}, after(2000, json!({"open": "Next"}))]});
        let rows = json!([button("Save", save), button("Delete", json!("nothing"))]);
        let screens = json!({"pages": {"Demo": rows, "Next": rows}, "layers": {"Toast": toast}});
        let rig = Rig::with_app(json!({"screens": screens})).await;
        rig.ok(&["tap Save", step]).await;
        assert_eq!(landings(&rig), ["Demo: Save", "Next: Delete"], "{step}");
    }
}

#[tokio::test(start_paused = true)]
async fn nor_does_a_title_that_ticks_while_a_row_changes_by_itself() {
    for phase in (0..1000).step_by(100) {
        let loaded = json!({"replace": {"label": "Placeholder", "with": button("Details", json!("nothing"))}});
        let open = after(2700, json!({"open": "Next"}));
        let save = json!({"all": [{"say": "Saved"}, after(900, loaded), open]});
        let delete = button("Delete", json!("nothing"));
        let pages = json!({
            "Demo": [button("Order", json!({"open": "Order {}"}))],
            "Order {}": [button("Save", save), delete, {"label": "Placeholder"}],
            "Next": [delete],
        });
        let rig = Rig::with_app(json!({"screens": {"pages": pages}})).await;
        sleep(Duration::from_millis(phase)).await;
        rig.ok(&["tap Order", "tap Save", "tap Delete"]).await;
        assert_eq!(landings(&rig)[2], "Next: Delete", "{phase}");
    }
}

#[tokio::test(start_paused = true)]
async fn what_a_banner_uncovers_after_a_toast_still_belongs_to_the_old_page() {
    let banner = json!({"frame": [0, 168, 402, 104], "rows": [{"label": "New message"}]});
    let open = after(2700, json!({"open": "Next"}));
    let save = json!({"all": [{"say": "Saved"}, after(1200, json!("dismiss")), open]});
    let delete = button("Delete", json!("nothing"));
    let today = json!({"label": "Today", "on_open": {"present": "Banner"}});
    let pages = json!({"Demo": [button("Save", save), delete, today], "Next": [delete]});
    let screens = json!({"pages": pages, "layers": {"Banner": banner}});
    let rig = Rig::with_app(json!({"screens": screens})).await;
    assert_lacks(&rig.see().await, "Delete");
    rig.ok(&["tap Save", "tap Delete"]).await;
    assert_eq!(landings(&rig), ["Demo: Save", "Next: Delete"]);
}

#[tokio::test(start_paused = true)]
async fn a_toast_that_has_left_again_was_still_an_effect() {
    let toast = json!({"all": [{"say": "Copied"}, after(400, json!({"say": ""}))]});
    let rig = Rig::with_page(json!([button("Copy", toast)])).await;
    assert_has(&rig.ok(&["tap Copy"]).await, "screen changed");
}

#[tokio::test(start_paused = true)]
async fn a_step_says_whether_its_change_was_clear_small_or_none() {
    let reorder = json!({"reorder": "Delete"});
    for (does, wanted) in [
        (json!("usual"), "clear"),
        (json!("remove"), "clear"),
        (json!({"say": "Placing order…"}), "small"),
        (json!({"say": "Placing order"}), "small"),
        (reorder, "small"),
        (json!("nothing"), "none"),
    ] {
        let row = |label| json!({"label": label, "button": "Delete"});
        let rig =
            Rig::with_page(json!([button("Pay", does.clone()), row("Milk"), row("Rent")])).await;
        let step = &as_json(&rig.run(&["tap Pay"]).await)["steps"][0];
        assert_eq!(step["change"], wanted, "{does}");
        assert_eq!(step["message"].to_string().contains("· small change"), wanted == "small");
    }
}

#[tokio::test(start_paused = true)]
async fn a_toast_can_be_asserted_before_it_leaves() {
    let toast = json!({"all": [{"say": "Saved"}, after(1500, json!({"say": ""}))]});
    let rig = Rig::with_page(json!([button("Save", toast)])).await;
    rig.ok(&["tap Save", "assert Saved"]).await;
}

#[tokio::test(start_paused = true)]
async fn a_late_reaction_is_awaited_in_a_batch_whatever_ticks_meanwhile() {
    for (ms, phase) in [(700, 0), (700, 400), (1900, 200), (2800, 700)] {
        let first = json!([button("Continue", after(ms, json!({"open": "Next"}))), resend()]);
        let rig = two_pages("D", first, json!([button("Continue", json!("usual"))])).await;
        sleep(Duration::from_millis(phase)).await;
        assert_lacks(&rig.ok(&["tap Continue", "tap Continue"]).await, "no change");
        assert_eq!(landings(&rig), ["Demo: Continue", "Next: Continue"], "{ms}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_countdown_hides_no_dead_tap_and_a_counter_is_no_countdown() {
    for phase in (0..1000).step_by(150) {
        let count = |from: u32| json!({"replace": {"label": format!("{from} likes"), "with": {"label": format!("{} likes", from + 1)}}});
        let like = button("Like", json!({"all": [count(2), count(1), count(0)]}));
        let rows = json!([button("Dead", json!("nothing")), resend(), like, {"label": "0 likes"}]);
        let rig = Rig::with_page(rows).await;
        sleep(Duration::from_millis(phase)).await;
        assert_has(&rig.ok(&["tap Dead"]).await, "screen UNCHANGED");
        for _ in 0..3 {
            assert_has(&rig.ok(&["tap Like"]).await, "screen changed");
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_marquee_is_neither_an_effect_nor_a_screen_that_has_not_settled() {
    let rows = json!([
        {"label": "Breaking news", "is_marquee": true},
        {"kind": "Switch", "label": "Alerts", "value": "0"},
        button("Dead", json!("nothing")),
        button("Next", json!("usual")),
    ]);
    let rig = two_pages("D", rows.clone(), rows).await;
    for (step, changed) in [("tap Dead", false), ("tap Alerts", true), ("tap Next", true)] {
        let report = rig.report(&[step]).await;
        let listing = report.listing.unwrap();
        assert_eq!((listing.settled, listing.changed), (true, Some(changed)), "{step}");
        assert!(report.timing.total < Duration::from_millis(1200), "{step}: {:?}", report.timing);
    }
    rig.ok(&["assert Breaking news"]).await;
}

#[tokio::test(start_paused = true)]
async fn a_slow_switch_is_set_with_one_press() {
    let sync = json!({"kind": "Switch", "label": "Sync", "value": "0", "does": after(2000, json!("usual"))});
    let rig = Rig::with_page(json!([sync])).await;
    assert_has(&rig.ok(&["set Sync on"]).await, "screen changed");
    assert_eq!((rig.text_of("Sync"), rig.count("press") + rig.count("touch")), ("1".into(), 1));
}

#[tokio::test(start_paused = true)]
async fn a_batch_that_ends_where_it_began_has_still_had_an_effect() {
    let rig = Rig::with_app(json!({})).await;
    assert_has(&rig.ok(&["tap Twins", "tap Delete --nth 1", "back"]).await, "screen changed");
    let dead = "tap Demo --type Heading";
    assert_has(&rig.ok(&[dead, dead]).await, "screen UNCHANGED");
}

#[tokio::test(start_paused = true)]
async fn a_ticking_title_is_no_sign_that_lost_keys_moved_the_screen_on() {
    let field = json!({"kind": "TextField", "label": "Code", "deaf_ms": 60_000});
    let pages =
        json!({"Demo": [button("Go", json!({"open": "Expires in {}"}))], "Expires in {}": [field]});
    let rig = Rig::with_app(json!({"screens": {"pages": pages}})).await;
    rig.ok(&["tap Go"]).await;
    assert_lacks(&rig.fails(Code::NotVerified, &["fill Code abc --submit"]).await, "moved on");
}

#[tokio::test(start_paused = true)]
async fn a_label_that_a_banner_uncovers_is_no_sign_that_lost_keys_arrived() {
    for ms in (600..2400).step_by(200) {
        let banner = json!({"frame": [0, 168, 402, 104], "rows": [{"label": "New message"}]});
        let field = json!({"kind": "TextField", "label": "Quantity", "deaf_ms": 60_000});
        let today = json!({"label": "Today", "on_open": {"present": "Banner"}});
        let hide = button("Hide", after(500 + ms, json!("dismiss")));
        let rows = json!([field, {"label": "Ada requests $12"}, today, hide]);
        let screens = json!({"pages": {"Demo": rows}, "layers": {"Banner": banner}});
        let rig = Rig::with_app(json!({"screens": screens})).await;
        assert_lacks(&rig.ok(&["tap Hide"]).await, "$12");
        rig.fails(Code::NotVerified, &["fill Quantity 12"]).await;
    }
}

#[tokio::test(start_paused = true)]
async fn a_field_that_the_app_fills_again_is_not_cleared() {
    for (generation, held) in [("D", "5"), ("D", "1"), ("D", "12"), ("A", "5")] {
        let field =
            json!({"kind": "TextField", "label": "Quantity", "value": held, "when_empty": "1"});
        let rig = two_pages(generation, json!([field]), json!([])).await;
        assert_has(&rig.fails(Code::NotVerified, &["clear Quantity"]).await, "still holds \"1\"");
        assert_eq!(rig.text_of("Quantity"), "1");
    }
}

#[tokio::test(start_paused = true)]
async fn a_to_do_that_moves_down_is_followed() {
    let to_do = |label| json!({"kind": "Switch", "label": label, "button": "Done", "value": "0", "does": {"all": ["usual", "move_down"]}});
    for step in ["tap Done --nth 1", "set Done on --nth 1"] {
        let rig = Rig::with_page(json!([to_do("Milk"), to_do("Rent"), to_do("Gym")])).await;
        assert_has(&rig.ok(&[step]).await, "off → on");
        assert_eq!(["Milk", "Rent", "Gym"].map(|row| rig.text_of(row)), ["1", "0", "0"]);
    }
}

#[tokio::test(start_paused = true)]
async fn a_key_that_an_earlier_supervisor_left_down_is_lifted() {
    for uses_axe in [false, true] {
        let rows = json!([{"kind": "SecureTextField", "label": "Password"}]);
        let mut rig = Rig::one(json!({"screens": {"pages": {"Demo": rows}}})).await;
        rig.install_axe();
        (rig.secret, rig.settings.fallback_only) = ("hunter22".into(), uses_axe);
        rig.with_phone(1, |phone, now| phone.key_down(225, now));
        rig.ok(&[DEMO, "fill Password --from-env P"]).await;
        assert_eq!(rig.text_of("Password"), "hunter22");
    }
}

#[tokio::test(start_paused = true)]
async fn a_finger_left_down_on_an_app_that_has_gone_taps_nothing_when_it_is_lifted() {
    let rig = Rig::one(json!({})).await;
    rig.with_phone(1, |phone, now| phone.launch("com.apple.Preferences", false, now));
    sleep(Duration::from_secs(5)).await;
    rig.with_phone(1, |phone, now| {
        phone.touch_down((201.0, 350.0), now);
        phone.launch("com.apple.Preferences", true, now)
    });
    sleep(Duration::from_secs(5)).await;
    rig.ok(&["tap General"]).await;
    assert_eq!((rig.count("up"), landings(&rig)), (2, vec!["Settings: General".into()]));
}
