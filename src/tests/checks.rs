//! No check passes by guessing: it needs the whole text, and from the element that it means.

use super::rig::*;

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
async fn a_dead_button_is_no_sign_of_the_page_that_it_names(on: TestPlatform) {
    let rows = [dead_button("Orders"), button("Basket", json!({"say": "Failed"})), link("Help")];
    let rig = on.with_page(rows).await.in_test();
    rig.fails(AssertionFailed, "tap Orders; assert Orders").await.has("--type Button");
    rig.fails(Timeout, "tap Basket; wait --for Basket").await.has("was just tapped");
    rig.fails(AssertionFailed, "tap Orders; assert Orders --count 1").await.has("just tapped");
    rig.ok("tap Orders; assert Orders --type Button; assert Orders --enabled; assert Help").await;
    rig.ok("tap Help; assert Help").await;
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

#[test]
fn an_empty_part_or_pattern_would_match_any_value() {
    for step in ["assert #total --value \"\" --contains", "assert #total --value \"\" --regex"] {
        assert_eq!(parse_batch(&[step.into()]).unwrap_err().code, Usage, "{step}");
    }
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

#[tokio::test(start_paused = true)]
async fn a_check_does_not_split_a_number_that_is_grouped_by_spaces() {
    let rig = Android.with_page(["Total: 1 250 kr", "Sum 3\u{A0}400,00 €"].map(text)).await;
    for part in ["250 kr", "400,00 €", "Total: 1"] {
        rig.fails(AssertionFailed, &format!("assert {part} --contains")).await;
    }
    rig.ok("assert 1 250 kr --contains; assert Sum 3 400 --contains").await;
}

#[tokio::test(start_paused = true)]
async fn back_says_when_it_has_left_the_app_which_fails_a_test() {
    let rig = Android.with_page([link("Help")]).await;
    rig.ok("back").await.has("left the app");
    rig.after(DEMO).await.in_test().fails(NotVerified, "back").await.has("left the app");
}
