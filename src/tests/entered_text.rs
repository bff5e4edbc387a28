//! What was typed is what the app has.

use super::rig::*;

/// Whether a key has followed the last value that was set, and so given the app a change event.
fn ends_in_a_key(rig: &Rig) -> bool {
    let kinds = rig.record(1).into_iter().map(|it| it["event"].clone());
    kinds.rev().find(|it| it == "key" || it == "set_value").is_some_and(|it| it == "key")
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn an_amount_that_fills_from_the_cents_stays_as_the_app_made_it(on: TestPlatform) {
    let rig = on.with_page([field("Amount").with("is_amount", true)]).await;
    rig.ok("fill Amount 75").await.has("it shows \"$0.75\"");
    rig.ok("fill Amount 12.50").await;
    rig.fails(NotVerified, "fill Amount 7.5").await.has("holds \"$0.75\"");
    assert_eq!((rig.text_of("Amount"), rig.count("set_value")), ("$0.75".into(), 0));
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn a_field_that_changes_as_it_loses_the_focus_stops_the_batch(on: TestPlatform) {
    let form = |name: &str| {
        on.with_page([field("Name").with("on_blur", name), field("City"), dead_button("Save")])
    };
    for (becomes, leaving) in [
        ("John", "fill City Oslo"),
        ("", "fill City Oslo"),
        ("John", "key tab"),
        ("John", "tap City"),
        ("", "tap City"),
        ("John", "key return"),
        ("", "key tab"),
    ] {
        let rig = form(becomes).await;
        rig.fails(NotVerified, &format!("fill Name Jonn; {leaving}; tap Save"))
            .await
            .has(&format!("changed to \"{becomes}\""));
        assert!(!rig.touches(1).contains(&"Save".into()));
    }
    for (typed, becomes) in [
        ("10.00", "$1,000.00"),
        ("-5", "$5.00"),
        ("10", "$0.10"),
        ("100", "$10.00"),
        ("ada+1@x.com", "ada1@x.com"),
        ("ada_l", "adal"),
        ("Mary-Jane", "MaryJane"),
        ("ada@x.co", "ada@x.com"),
        ("Ann", "Annual"),
        ("Paris", "ParisParis"),
    ] {
        form(becomes).await.fails(NotVerified, &format!("fill Name {typed}; fill City Oslo")).await;
    }
    form("$1,250.00").await.ok("fill Name 1250; fill City Oslo").await;
    for formatted in ["JONN", "Mr Jonn", "JO-NN", "Jonn, Oslo"] {
        form(formatted).await.ok("fill Name Jonn; fill City Oslo; tap Save").await;
    }
}

#[tokio::test(start_paused = true)]
async fn a_value_that_is_set_is_followed_by_a_key() {
    let rig = Ios.with_app(demo([field("Note"), password()]).with("smart_punctuation", true)).await;
    let long = "a".repeat(60);
    for (name, text) in [
        ("Note", "Zoë 👋"),
        ("Note", "it's"),
        ("Password", "pässword"),
        ("Note", &long),
        ("Note", ""),
    ] {
        let sets = rig.count("set_value");
        rig.ok(&format!("fill {name} \"{text}\"")).await;
        assert_eq!(rig.text_of(name), text);
        assert!(rig.count("set_value") > sets && ends_in_a_key(&rig), "{text}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_password_is_right_under_any_layout_or_is_not_typed() {
    let page = |layout, is_hidden| {
        Ios.with_app(demo([password()]).with("layout", layout).with("hides_layout", is_hidden))
    };
    for (layout, is_hidden, sets) in
        [("us", false, 0), ("de", false, 1), ("de", true, 1), ("us", true, 1)]
    {
        for step in ["fill Password lazy@42", "tap Password; type lazy@42"] {
            let rig = page(layout, is_hidden).await.after(step).await;
            assert_eq!((rig.text_of("Password"), rig.count("set_value")), ("lazy@42".into(), sets));
            assert!(ends_in_a_key(&rig));
        }
    }
    let rig = page("de", false).await.with_axe(true);
    rig.fails(Unsupported, "fill Password lazy@42").await.has("layout is not US");
    assert_eq!(rig.count("key"), 0);
    assert_eq!(rig.after("fill Password open42").await.text_of("Password"), "open42");
    page("us", true).await.with_axe(true).ok("fill Password lazy@42").await.has("not verified");
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn a_fields_name_is_not_typed_by_accident(on: TestPlatform) {
    let rig = on.with_page([field("First name"), field("Email")]).await.after("tap Email").await;
    rig.fails(Usage, "fill First name Ada").await.has("`fill \"First name\" TEXT`");
    rig.fails(Usage, "type Email a@example.com").await.has("`fill \"Email\" TEXT`");
    assert_eq!(rig.count("key"), 0);
    rig.ok("type \"Email me\"; fill First \"name Ada\"").await;
    assert_eq!([rig.text_of("Email"), rig.text_of("First name")], ["Email me", "name Ada"]);
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn a_fields_own_minus_sign_makes_another_amount(on: TestPlatform) {
    for prefix in ["-", "-$"] {
        let rig = on.with_page([field("Amount").with("prefix", prefix)]).await;
        rig.fails(NotVerified, "fill Amount 50").await.has(&format!("\"{prefix}50\""));
        rig.ok(&format!("fill Amount \"{prefix}50\"")).await;
    }
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn a_postcode_that_loses_its_leading_zero_stops_the_batch(on: TestPlatform) {
    let rig = on.with_page([field("ZIP").with("on_blur", "2134"), field("City")]).await;
    rig.fails(NotVerified, "fill ZIP 02134; fill City Boston").await.has("changed to \"2134\"");
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn an_amount_that_return_changes_fails_unless_the_form_was_reset(on: TestPlatform) {
    let page = |after| on.with_page([field("Amount").with("value", "1").with("on_blur", after)]);
    page("10").await.fails(NotVerified, "fill Amount 100 --submit").await.has("changed to \"10\"");
    page("10").await.fails(NotVerified, "fill Amount 100; key return").await;
    for harmless in ["$100.00", "1", "0.00", ""] {
        page(harmless).await.ok("fill Amount 100; key return").await;
        page(harmless).await.ok("fill Amount 100 --submit").await;
    }
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn a_text_that_return_rewrites_fails_unless_it_was_sent_or_completed(on: TestPlatform) {
    let prefilled = field("Name").with("value", "Ada");
    for name in [field("Name"), prefilled.clone(), prefilled.with("placeholder", "Your name")] {
        let page = |after| on.with_page([name.clone().with("on_blur", after)]);
        for steps in ["fill Name Siobhan --submit", "fill Name Siobhan; key return"] {
            for wrong in ["Sobbing", "Siob"] {
                page(wrong).await.fails(NotVerified, steps).await.has(&format!("to \"{wrong}\""));
            }
            for harmless in ["", "Siobhan Doyle", "SIOBHAN"] {
                page(harmless).await.ok(steps).await;
            }
        }
    }
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn what_a_form_was_given_must_still_be_there_when_it_is_sent(on: TestPlatform) {
    let store = |name: &str, value: &str| json!({"store": {name: value}});
    let and_then = |name: &str, later| json!({"all": [store(name, "1"), later]});
    let page = [
        switch("Gift").with("does", and_then("Gift", after(1500, store("Gift", "0")))),
        switch("Quiet").with("does", and_then("Quiet", store("Sound", "0"))),
        switch("Sound"),
        switch("Wipe").with("does", and_then("Wipe", after(1500, store("Name", "")))),
        field("Name"),
        field("City"),
        button("Clear", store("Name", "")),
        button("Save", json!({"say": "Saved"})),
    ];
    for (steps, lost) in [
        ("set Gift on; fill Name Ada; wait 2s; tap Save", Some("\"Gift\" (Switch) has changed")),
        ("fill Name Ada; fill City Oslo; set Wipe on; wait 2s; tap Save", Some("\"Name\"")),
        ("tap Gift; tap Name; type Ada; wait 2s; tap Save", Some("\"Gift\" (Switch) has changed")),
        ("set Gift on; wait 2s; assert Gift --value off; tap Save", None),
        ("set Sound on; set Quiet on; tap Save", Some("\"Sound\" (Switch) has changed")),
        ("tap Sound; tap Quiet; tap Save", None),
        ("fill Name Ada; fill Name Bo; clear Name; fill City Oslo; tap Save", None),
        ("fill Name Ada; fill City Oslo; tap Clear; tap Save", None),
    ] {
        let reply = on.with_page(&page).await.in_test().run(steps).await;
        let answer = printed(&reply);
        assert_eq!(code_of(&reply), lost.map(|_| NotVerified), "{steps}: {answer}");
        answer.has(lost.unwrap_or("Saved"));
    }
    on.with_page(&page).await.ok("set Sound on; set Quiet on; tap Save").await;
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn a_password_that_is_lost_or_cut_with_the_focus_stops_the_batch(on: TestPlatform) {
    for left in ["", "hunt"] {
        let rig = on.with_page([password().with("on_blur", left), field("City")]).await;
        rig.fails(NotVerified, "fill Password hunter2; fill City Oslo").await.has("lost the focus");
    }
    on.with_page([password(), field("City")])
        .await
        .ok("fill Password hunter2; fill City Oslo")
        .await;
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn nothing_is_typed_into_the_field_before_a_dead_one(on: TestPlatform) {
    let rig = on.with_page([field("Email"), password().with("does", "nothing")]).await;
    rig.fails(NotVerified, "fill Email ada; tap Password; type hunter2").await.has("\"Email\"");
    assert_eq!(rig.text_of("Email"), "ada");
}

#[tokio::test(start_paused = true)]
async fn two_quoted_phrases_keep_their_quotes() {
    let rig = Android.with_page([field("Search")]).await;
    rig.ok(r#"fill Search "red shoes" OR "blue shoes""#).await;
    assert_eq!(rig.text_of("Search"), r#""red shoes" OR "blue shoes""#);
}
