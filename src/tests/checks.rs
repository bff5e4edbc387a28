//! No check passes by guessing: whole labels, values, rows, and screens that are still loading.

use super::rig::*;

async fn timed(work: impl Future) -> Duration {
    let began = Instant::now();
    work.await;
    began.elapsed()
}

/// A button that shows `saying` for a while, and then `result`.
pub fn slow(label: &str, saying: &str, ms: u64, result: &str) -> Value {
    button(label, json!({"all": [{"say": saying}, after(ms, json!({"say": result}))]}))
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn a_check_needs_the_whole_text_and_names_a_near_miss_soon(on: TestPlatform) {
    let cases = [
        ("Total $10", "Total $10.99"),
        ("Saved", "Saved changes could not be uploaded"),
        ("charged", "You have not been charged"),
    ];
    let rig = on.with_page(cases.map(|it| text(it.1))).await;
    for (part, label) in cases {
        rig.fails(AssertionFailed, &format!("assert {part}"))
            .await
            .has(&format!("\"{label}\" (StaticText) only contains it"))
            .has("write the whole text");
        let waiting = async {
            rig.fails(Timeout, &format!("wait --for {part}")).await.has("the whole text").len()
        };
        assert!(timed(waiting).await < Duration::from_secs(2));
        rig.fails(AssertionFailed, &format!("assert {part} --gone")).await;
        rig.ok(&format!("wait --for {label}")).await;
        let contained = rig.run(&format!("assert {part} --contains")).await;
        assert_eq!(code_of(&contained), (part != "Saved").then_some(AssertionFailed));
    }
    assert!(
        timed(rig.fails(Timeout, "wait --for Saved --timeout 8s")).await >= Duration::from_secs(8)
    );
    assert!(timed(rig.fails(Timeout, "wait --for Absent")).await >= Duration::from_secs(10));
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn a_part_between_commas_or_lines_is_whole_and_a_part_of_a_number_is_not(on: TestPlatform) {
    let rig = on
        .with_page(["Todos, tab, 1 of 2", "Rent\nDue today", "$1,500", "Todos"].map(text))
        .await
        .in_test();
    rig.ok("assert 1 of 2; assert Todos, tab; assert Due today; assert Rent Due today; assert Todos --count 2").await;
    for part in ["$1", "Due", "1 of"] {
        rig.fails(AssertionFailed, &format!("assert {part}")).await;
    }
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn an_identifier_is_no_text(on: TestPlatform) {
    let rig = on.with_page([text("Payment failed").with("id", "success")]).await;
    rig.fails(AssertionFailed, "assert success").await.has("written #success");
    rig.fails(AssertionFailed, "assert succ.ss --regex").await;
    rig.fails(Timeout, "wait --for success").await;
    rig.ok("assert #success").await;
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn a_label_is_completed_only_where_an_agent_reads_the_answer(on: TestPlatform) {
    let rig = on.with_page(["Delete account", "Log out of all devices"].map(dead_button)).await;
    let test = rig.clone().in_test();
    test.fails(NotFound, "tap Delete").await.has("Delete account").has("--contains");
    test.fails(NotFound, "scroll down --to Delete").await;
    test.fails(NotFound, "drag Delete account --to Log").await;
    rig.ok("optional tap Log out").await.has("skipped").has("--contains");
    assert_eq!(rig.count("touch"), 0);
    test.ok("tap Delete --contains").await;
    assert_eq!(rig.after("tap log").await.touches(1), ["Delete account", "Log out of all devices"]);
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn the_history_of_completed_labels_passes_as_a_test(on: TestPlatform) {
    let page = [
        deletable("Milk bottle"),
        deletable("Eggs"),
        field("First name"),
        dead_button("Resend in {} s").with("ticks", 1000),
    ];
    let rig = on.with_page(&page).await.after_ms(3000).await;
    for step in ["wait 3s", "tap Delete --near milk", "fill first \"${x}\"", "tap Resend"] {
        rig.ok(step).await;
    }
    let history = rig.history().await;
    history.has(
        "tap Delete --near \"Milk bottle\"\nfill \"First name\" \"$${x}\"\ntap Resend --contains",
    );
    let replay = on.one(demo(&page)).await.in_test().after(&history.replace("$${", "${")).await;
    assert_eq!(replay.each("touch", "y"), rig.each("touch", "y"));
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn a_pattern_without_its_flag_is_not_gone(on: TestPlatform) {
    let rig = on.with_page([text("Cart (0)")]).await;
    for pattern in [".*Cart.*", "*Cart*", "^Cart", "Cart|Basket"] {
        rig.fails(AssertionFailed, &format!("assert \"{pattern}\" --gone")).await.has("--regex");
    }
    rig.ok("assert .*Basket.* --gone; assert Cart (1) --gone; assert *Cart* --gone --exact").await;
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn nothing_is_gone_while_the_app_is_loading(on: TestPlatform) {
    for (saying, ms) in [
        ("Please wait", 2000),
        ("Paying…", 12_000),
        ("Un instant…", 7000),
        ("Processing", 7000),
        ("Thanks", 4000),
    ] {
        for check in ["assert", "wait"] {
            let rig = on
                .with_page([slow("Pay", saying, ms, "Payment unsuccessful")])
                .await
                .after("tap Pay")
                .await;
            let reply = rig.run(&format!("{check} --gone \"Payment unsuccessful\"")).await;
            printed(&reply).has("is still on screen");
        }
        let rig = on.with_page([slow("Pay", saying, ms, "Paid")]).await;
        rig.ok("tap Pay; assert Payment unsuccessful --gone").await.has("\tPaid\t");
    }
    let rig = on.with_page([json!({"kind": "ActivityIndicator", "label": "In progress"})]).await;
    rig.fails(AssertionFailed, "assert Error --gone").await.has("--ignore-loading");
    rig.ok("assert Error --gone --ignore-loading").await;
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn what_a_tap_removes_is_gone_at_once_and_a_status_delays_nothing(on: TestPlatform) {
    let rig = on
        .with_page([button("Close", replace("Offer", text(""))), text("Offer"), text("Processing")])
        .await;
    assert!(
        timed(rig.after("tap Close").await.ok("assert Offer --gone")).await
            < Duration::from_secs(1)
    );
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn a_check_outlasts_loading_and_in_a_test_waits_five_seconds(on: TestPlatform) {
    for (ms, check) in [(4000, "assert"), (25_000, "assert"), (25_000, "wait --for")] {
        let rig = on.with_page([slow("Place order", "Placing order…", ms, "Thank you")]).await;
        rig.ok(&format!("tap Place order; {check} Thank you")).await;
    }
    let late = || on.with_page([timer("Job", 4500, replace("Job", dead_button("Done")))]);
    late().await.fails(AssertionFailed, "assert Done").await;
    late().await.in_test().ok("assert Done").await;
    late().await.in_test().ok("tap Done").await;
    late().await.in_test().ok("optional tap Done").await.has("skipped");
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn a_texts_value_is_its_text_as_a_person_would_type_it(on: TestPlatform) {
    let rows = [
        text("3 lives").with("id", "left"),
        text("Total $42").with("id", "total"),
        field("Sum").with("value", "1\u{202F}500\u{A0}€"),
        text("\u{FEFF}Wi\u{2060}-Fi \u{2212}5"),
    ];
    let rig = on.with_page(rows).await;
    rig.ok(r"assert #left --value 3 lives; assert #total --value \$\d+ --regex; assert #left --value 3 --contains").await;
    rig.ok(r"assert Sum --value 1 500 €; assert Sum --value ^1\s5 --regex; assert Wi-Fi -5").await;
    for wrong in [
        "#left --value 3",
        "#left --value \"\"",
        r"#total --value ^\$\d+ --regex",
        "#total --value $4 --contains",
    ] {
        rig.fails(AssertionFailed, &format!("assert {wrong}")).await.has("has the value");
    }
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn near_never_leaves_its_row_and_names_it(on: TestPlatform) {
    let row = |label| json!({"label": label, "button": "Add", "does": "nothing"});
    let rig = on
        .with_page([
            row("Milk"),
            text("Coffee").with("button", "Sold out"),
            row("Tea"),
            text("Juice"),
        ])
        .await;
    for step in ["tap Add --near Coffee", "tap Add --near Juice", "tap Sold out --near Milk"] {
        rig.fails(NotFound, step).await.has("other rows do");
    }
    rig.fails(AssertionFailed, "assert Sold out --near Tea").await;
    rig.fails(AssertionFailed, "assert Sold out --near Cof").await.has("--contains");
    assert_eq!(rig.count("touch"), 0);
    rig.ok("tap Add --near Tea").await.has("· in the row of \"Tea\"");
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn a_crash_after_no_see_fails_the_next_request_that_uses_the_screen(on: TestPlatform) {
    let crashed = async || {
        let rig = on.with_page([button("Go", json!({"crash_after": 800}))]).await;
        rig.after("tap Go --no-see").await.after_ms(2000).await
    };
    let rig = crashed().await;
    assert_eq!(code_of(&rig.work(Work::See).await), Some(AppCrashed));
    assert_eq!(code_of(&rig.work(Work::See).await), None);
    let rig = crashed().await;
    rig.fails(AppCrashed, "tap Settings").await;
    assert_eq!(rig.touches(1), ["Go"]);
    crashed().await.fails(AppCrashed, "assert Settings").await;
    crashed().await.ok(&format!("{DEMO}; assert Go")).await;
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn nothing_is_gone_under_a_system_prompt(on: TestPlatform) {
    let save = button("Save", json!({"all": [{"say": "Error"}, {"prompt": "notifications"}]}));
    let rig = on.with_page([save, text("-$20.00")]).await;
    rig.fails(AssertionFailed, "tap Save; assert Error --gone")
        .await
        .has("an alert hides the page");
    rig.ok("alert dismiss; assert Error; assert Allow --gone").await;
    for unsigned in ["$20.00", "20.00"] {
        rig.fails(AssertionFailed, &format!("assert {unsigned} --contains")).await;
    }
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn a_crash_is_not_lost_when_another_app_is_launched(on: TestPlatform) {
    let go = button("Go", json!({"all": [{"open": "Done"}, {"crash_after": 1800}]}));
    for then in ["assert Notifications; wait 2s", DEMO] {
        let rig = on.one(demo([&go])).await.in_test();
        rig.fails(AppCrashed, &format!("{DEMO}; tap Go; {SETTINGS}; {then}"))
            .await
            .has("dev.simfast.demo");
    }
    let rig = on.with_page([link("Go")]).await;
    rig.ok(&format!(
        "tap Go; {SETTINGS}; terminate dev.simfast.demo; tap Notifications; {DEMO}; tap Go"
    ))
    .await;
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn text_in_a_field_is_no_sign_that_the_app_took_it(on: TestPlatform) {
    let email = field("Email").with("placeholder", "ada@example.com");
    let rig = on.with_page([field("Message"), dead_button("Send"), email]).await;
    rig.ok("fill Message hello there; tap Send").await;
    rig.fails(AssertionFailed, "assert hello there").await.has("outside a field").has("--value");
    rig.fails(Timeout, "wait --for hello there").await;
    rig.fails(AssertionFailed, "assert ada@example.com").await;
    rig.clone().in_test().fails(NotFound, "tap hello --contains").await.has("outside a field");
    rig.ok("assert Message --value hello there; assert hello there --type TextField").await;
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn what_has_not_changed_yet_is_checked_after_the_loading(on: TestPlatform) {
    for (total, code) in [("Total $99", Some(AssertionFailed)), ("Total $10", None)] {
        let result = json!({"all": [{"say": "Applied"}, replace("Total $10", text(total))]});
        let apply = button("Apply", json!({"all": [{"say": "Loading…"}, after(6000, result)]}));
        let rig = on.with_page([text("Total $10"), apply]).await.in_test();
        assert_eq!(code_of(&rig.run("tap Apply; assert Loading…; assert Total $10").await), code);
    }
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn ending_the_app_in_a_test_cuts_off_no_crash(on: TestPlatform) {
    let go = button("Go", json!({"all": [{"open": "Done"}, {"crash_after": 1500}]}));
    for then in ["launch Demo --restart", "terminate dev.simfast.demo", SETTINGS] {
        let rig = on.one(demo([&go])).await.in_test();
        let answer = rig.fails(AppCrashed, &format!("{DEMO}; tap Go; {then}")).await;
        assert!(
            answer.contains("dev.simfast.demo") && !answer.contains("as it started"),
            "{answer}"
        );
    }
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn nothing_is_gone_from_a_row_that_was_never_there(on: TestPlatform) {
    let rig = on.with_page([text("Eggs"), text("Not\ndelivered"), text("NetworkError")]).await;
    for place in ["--near Milk", "--in #orders"] {
        rig.fails(AssertionFailed, &format!("assert Overdue --gone {place}"))
            .await
            .has("cannot show");
    }
    rig.ok("assert Overdue --gone --near Eggs; assert Not delivered").await;
    rig.fails(AssertionFailed, "assert Delivered").await;
    rig.fails(AssertionFailed, "assert Error --gone").await.has("may be");
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn a_dead_button_is_no_sign_of_the_page_that_it_names(on: TestPlatform) {
    let rows = [dead_button("Orders"), button("Basket", json!({"say": "Failed"})), link("Help")];
    let rig = on.with_page(rows).await.in_test();
    rig.fails(AssertionFailed, "tap Orders; assert Orders").await.has("--type Button");
    rig.fails(Timeout, "tap Basket; wait --for Basket").await.has("was just tapped");
    rig.fails(AssertionFailed, "tap Orders; assert Orders --count 1").await.has("just tapped");
    rig.ok("tap Orders; assert Orders --type Button; assert Orders --enabled; assert Help").await;
    rig.ok("tap Help; assert Help").await;
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn a_better_match_elsewhere_hides_nothing_in_a_row(on: TestPlatform) {
    let row = |name, state| json!({"columns": [text(name), text(state)]});
    let filters = json!({"columns": [dead_button("Rent"), dead_button("Overdue")]});
    let rows = [
        filters,
        row("Gym", "Overdue"),
        row("Milk", "Overdue by 3 days"),
        row("Rent", "Unpaid"),
        row("Tax", "Paid"),
    ];
    let rig = on.with_page(rows).await;
    for step in
        ["Overdue --gone --near Gym", "Overdue --gone --near Milk", "Unpaid --gone --near Rent"]
    {
        rig.fails(AssertionFailed, &format!("assert {step}")).await;
    }
    rig.ok("assert Overdue --near Gym; assert Overdue --contains --near Milk").await;
    rig.ok("assert Overdue --gone --near Tax; assert Unpaid --near Rent").await;
    rig.fails(NotFound, "tap Overdue --near Milk").await;
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn a_count_takes_in_texts_beside_controls_and_all_of_a_row(on: TestPlatform) {
    let row = |cells: &[&str]| json!({"columns": cells.iter().map(|it| text(it)).collect_vec()});
    let rig = on
        .with_page([
            dead_button("Hello"),
            text("Hello"),
            row(&["Ada", "Missed", "Missed"]),
            row(&["Bob", "Missed", "Done"]),
            row(&["Cy", "Missed", "Missed call"]),
            row(&["Di", "Missed", "Done", "Missed"]),
        ])
        .await;
    for wrong in
        ["Hello --count 1", "Missed --count 1 --near Ada", "Missed --contains --count 1 --near Cy"]
    {
        rig.fails(AssertionFailed, &format!("assert {wrong}")).await.has("2 elements");
    }
    rig.fails(AssertionFailed, "assert Missed --count 1 --near Di").await;
    rig.ok("assert Hello --count 1 --type Button; assert Missed --count 1 --near Bob").await;
    rig.ok("assert Missed --count 2 --near Ada").await;
}

#[tokio::test(start_paused = true)]
async fn the_back_button_is_no_sign_of_the_page_that_it_leads_to() {
    let app = demo([link("Order")]).with("screens/pages/Order", [dead_button("Reorder")]);
    let rig = Ios.with_app(app).await.in_test();
    rig.fails(AssertionFailed, "tap Order; tap Reorder; assert Demo").await.has("the way back");
    rig.fails(Timeout, "wait --for Demo").await.has("--type Button");
    rig.ok("assert Demo --type Button; back; assert Demo").await;
}

#[tokio::test(start_paused = true)]
async fn a_tab_is_no_sign_that_a_dead_button_has_led_to_its_page() {
    let tab = json!({"kind": "Segments", "label": "Page", "value": "Shop", "choices": ["Shop", "Orders"]});
    let rig = Ios.with_page([dead_button("Reorder"), tab]).await.in_test();
    rig.ok("assert Orders").await;
    rig.fails(AssertionFailed, "tap Reorder; assert Orders").await.has("--type Tab");
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn a_number_that_came_with_a_spinner_is_checked_after_the_loading(on: TestPlatform) {
    for (fresh, code) in [("Balance $0", Some(AssertionFailed)), ("Balance $100", None)] {
        let loaded = json!({"all": [replace("Loading…", text("Today")), replace("Balance $100", text(fresh))]});
        let page = [timer("Loading…", 3000, loaded), text("Balance $100")];
        let rig =
            on.with_app(demo([link("Bank")]).with("screens/pages/Bank", page)).await.in_test();
        assert_eq!(code_of(&rig.run("tap Bank; assert Balance $100").await), code);
        assert_eq!(
            code_of(&rig.run("back; tap Bank; wait --for Balance $100").await).is_some(),
            code.is_some()
        );
    }
}

#[tokio::test(start_paused = true)]
async fn a_long_flow_on_a_large_screen_keeps_its_latest_listings() {
    let mut rig =
        Android.with_page([dead_button("Cell").with("cells", 500).with("heights", [700])]).await;
    rig.settings.settle.lists_each_step = true;
    let steps = rig.report(&["assert Demo"; 220].join("; ")).await.steps;
    let listed: usize = steps.iter().flat_map(|it| &it.screen).map(|it| it.elements.len()).sum();
    assert!(
        steps[0].screen.is_none() && steps[219].screen.is_some() && listed <= 100_000,
        "{listed}"
    );
}

#[test]
fn an_empty_part_or_pattern_would_match_any_value() {
    for step in ["assert #total --value \"\" --contains", "assert #total --value \"\" --regex"] {
        assert_eq!(parse_batch(&[step.into()]).unwrap_err().code, Usage, "{step}");
    }
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn a_new_pages_defaults_are_checked_after_its_loading(on: TestPlatform) {
    let loaded =
        json!({"all": [replace("Loading…", text("Today")), replace("No messages", text("Hi"))]});
    let page = [timer("Loading…", 3000, loaded), text("No messages")];
    let rig = on.with_app(demo([link("Inbox")]).with("screens/pages/Inbox", page)).await.in_test();
    rig.fails(AssertionFailed, "tap Inbox; assert No messages").await;
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn a_sentence_about_loading_is_waited_out(on: TestPlatform) {
    let note = "We're loading your orders";
    let page = [timer(note, 3000, replace(note, text("Error: no connection")))];
    let rig =
        on.with_app(demo([link("Orders")]).with("screens/pages/Orders", page)).await.in_test();
    rig.fails(AssertionFailed, "tap Orders; assert Error --gone").await;
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn the_start_of_a_sentence_is_no_whole_part(on: TestPlatform) {
    let rows = [
        text("Paid, but the order failed"),
        text("Ada, Lovelace"),
        text("Welcome, undefined!"),
        link("Todos, tab, 1 of 2"),
    ];
    let rig = on.with_page(rows).await;
    rig.fails(AssertionFailed, "assert Paid").await.has("but the order failed");
    rig.fails(AssertionFailed, "assert Welcome").await;
    rig.ok("assert Ada; assert Todos; assert Paid, but the order failed").await;
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn a_test_does_not_press_a_button_by_the_start_of_its_sentence(on: TestPlatform) {
    let labels = [
        "Delete, including all backups",
        "Log out, on all devices",
        "Ada, see you, 10:32",
        "Yes, I want to leave",
    ];
    let rig = on.with_page(labels.map(dead_button)).await.in_test();
    rig.fails(NotFound, "tap Delete").await.has("--contains");
    rig.fails(AssertionFailed, "assert Log out").await.has("on all devices");
    rig.ok("optional tap Log out; optional tap Yes").await;
    assert_eq!(rig.count("touch"), 0);
    rig.ok("tap Ada").await;
    assert_eq!(rig.count("touch"), 1);
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn a_row_is_said_to_lack_the_text_that_was_asked_for(on: TestPlatform) {
    let rows =
        [("Ann", "Joined"), ("Bob", "Pending")].map(|(name, it)| link(name).with("value", it));
    let rig = on.with_page(rows).await;
    rig.fails(AssertionFailed, "assert Pending --near Ann").await.has("has no \"Pending\"");
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn a_result_that_shows_while_the_app_is_at_work_must_outlast_that(on: TestPlatform) {
    for (result, code) in [("Draft", Some(AssertionFailed)), ("Published", None)] {
        let end = json!({"all": [{"say": "Done"}, replace("Published", text(result))]});
        let start = json!({"all": [{"say": "Publishing…"}, replace("Draft", text("Published")), after(3000, end)]});
        let rig = on.with_page([text("Draft"), button("Publish", start)]).await.in_test();
        assert_eq!(code_of(&rig.run("tap Publish; assert Published").await), code);
    }
}

#[tokio::test(start_paused = true)]
async fn an_old_status_that_reads_like_loading_is_checked_again_too() {
    let end = json!({"all": [{"say": "Done"}, replace("Processing", text("Cancelled"))]});
    let refresh = button("Refresh", json!({"all": [{"say": "Loading…"}, after(3000, end)]}));
    let rig = Android.with_page([text("Processing"), refresh]).await.in_test();
    rig.fails(AssertionFailed, "tap Refresh; assert Processing").await;
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn an_error_that_a_tap_brings_is_not_gone_just_because_it_fades(on: TestPlatform) {
    let page = [slow("Pay", "Payment failed", 4000, ""), slow("Save", "Saving…", 4000, "")];
    let rig = on.with_page(page).await.in_test();
    for check in ["--gone", "--count 0"] {
        let steps = format!("wait 5s; tap Pay; assert Payment failed {check}");
        rig.fails(AssertionFailed, &steps).await.has("came after").has("wait --gone");
    }
    for steps in [
        "tap Pay; wait --gone Payment failed",
        "tap Pay; assert Payment failed; assert Payment failed --gone",
        "tap Save; assert Saving --gone",
    ] {
        rig.ok(&format!("wait 5s; {steps}")).await;
    }
}

#[tokio::test(start_paused = true)]
async fn a_check_does_not_split_a_number_that_is_grouped_by_spaces() {
    let rig = Android.with_page(["Total: 1 250 kr", "Sum 3\u{A0}400,00 €"].map(text)).await;
    for part in ["250 kr", "400,00 €", "Total: 1"] {
        rig.fails(AssertionFailed, &format!("assert {part} --contains")).await;
    }
    rig.ok("assert 1 250 kr --contains; assert Sum 3 400 --contains").await;
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn a_dead_button_has_not_removed_a_row_that_was_scrolled_away(on: TestPlatform) {
    let page = [dead_button("Row").with("repeat", 60), dead_button("Clear"), link("Help")];
    let rig = on.with_page(page).await.in_test();
    rig.ok("scroll --to Clear; assert Row 1 --gone").await;
    rig.fails(AssertionFailed, "tap Clear; assert Row 1 --gone").await.has("only scrolled away");
    rig.ok("assert Error --gone; tap Help; assert Row 1 --gone").await;
}

#[tokio::test(start_paused = true)]
async fn back_says_when_it_has_left_the_app_which_fails_a_test() {
    let rig = Android.with_page([link("Help")]).await;
    rig.ok("back").await.has("left the app");
    rig.after(DEMO).await.in_test().fails(NotVerified, "back").await.has("left the app");
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn the_last_row_of_a_list_can_be_seen_to_go(on: TestPlatform) {
    let rig = on.with_page([deletable("Socks")]).await.in_test();
    rig.ok("tap Delete --near Socks; assert Socks --gone").await;
}
