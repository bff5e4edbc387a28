//! What shows a secret is masked, and nothing else is.

use super::rig::*;

const MASKED_BOX: &str = "\tTextField\t=•";

async fn keypad_page(on: TestPlatform, code_field: Value, secret: &str) -> Rig {
    let mut rows = vec![code_field, switch("Remember").with("value", "1"), switch("Alerts")];
    rows.extend([field("Quantity").with("value", "1"), text("Password")]);
    rows.extend(["1", "2", "on"].map(dead_button));
    on.with_page(rows).await.with_secret(secret)
}

async fn assert_the_rest_is_untouched(rig: &Rig) {
    let listing = rig.see().await;
    listing.has("Remember =on\t").has("Alerts =off\t").has("Quantity =1\t");
    listing.has("Button\t1\t").has("Button\ton\t").has("\tPassword\t");
    let before = rig.touches(1).len();
    rig.ok("set Remember on; assert Remember --value on").await.has("is already on");
    assert_eq!(rig.after("tap 1 --label").await.touches(1)[before..], ["1"]);
}

#[tokio::test(start_paused = true)]
async fn a_code_in_one_box_a_digit_is_masked_in_its_boxes_alone() {
    let rig = keypad_page(Ios, field("Code").with("boxes", 6), "104729").await;
    let typed = rig.ok("fill 1 --from-env CODE").await;
    assert_eq!(typed.lacks("\"1\"").matches(MASKED_BOX).count(), 6, "{typed}");
    assert_the_rest_is_untouched(&rig).await;

    let raw = printed(&rig.work(Work::Raw).await);
    assert_eq!(raw.matches(r#""value":"•""#).count(), 6, "{raw}");
    assert_eq!(raw.matches(r#""value":"1""#).count(), 2, "the switch and the quantity: {raw}");
    assert_eq!(rig.ok("key backspace").await.matches(MASKED_BOX).count(), 5);
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn a_secret_that_is_also_a_state_a_key_or_the_start_of_a_label_masks_only_its_field(
    on: TestPlatform,
) {
    for secret in ["1", "on", "off", "Password123"] {
        let rig = keypad_page(on, field("Code"), secret).await;
        let masked = format!("Code ={} ", "•".repeat(secret.len()));
        rig.ok("fill Code --from-env CODE").await.has(&masked);
        assert_the_rest_is_untouched(&rig).await;
    }
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn a_secret_that_a_field_formats_is_checked_and_stays_masked(on: TestPlatform) {
    let rig = keypad_page(on, field("Card").with("mask", "#### ####"), "42429876").await;
    let seen = rig.ok("fill Card --from-env CARD").await + &rig.ok("key backspace").await;
    seen.has("it shows 9 characters").lacks("4242").lacks("987");
}

#[tokio::test(start_paused = true)]
async fn a_code_in_boxes_stays_masked_when_the_device_is_turned() {
    let rig = keypad_page(Ios, field("Code").with("boxes", 6), "804729").await;
    rig.ok("fill 1 --from-env CODE").await;
    assert_eq!(rig.ok("rotate landscape-left").await.matches(MASKED_BOX).count(), 6);
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn a_short_password_is_not_masked_inside_the_apps_own_words(on: TestPlatform) {
    let profile = json!({"screens": {"pages": {"Welcome": [text("Latest news")]}}});
    let steps = "tap Sign In; fill Password --from-env PIN; tap Submit; wait --for Welcome";
    on.with_app(profile).await.with_secret("test").ok(steps).await.has("\tLatest news\t");
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn a_secret_stays_masked_while_it_is_edited_and_its_successor_is_not(on: TestPlatform) {
    let rig = on.with_page([field("Token")]).await.with_secret("hunter22");
    rig.ok("fill Token --from-env TOKEN").await;
    for edit in ["key left; key left; key backspace", "type X", &["key backspace"; 5].join("; ")] {
        rig.ok(edit).await.has("Token =•");
    }
    rig.ok("fill Token hello; assert Token --value hello").await.has("Token =hello");
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn what_was_never_typed_or_is_known_only_later_is_not_repeated(on: TestPlatform) {
    let rig = on.with_page([field("Name"), password()]).await;
    let steps = [
        "launch Demo --env API_TOKEN=x9 --env MODE=demo --restart",
        "optional fill Passwort sesame77",
        "fill Name hunter22",
        "fill Password hunter22",
    ];
    let answer = as_json(&rig.run(&steps.join("; ")).await).to_string();
    let events = body!(Updates, rig.ask(Command::Updates(Default::default())).await).events;
    let history = rig.history().await;
    for text in [answer, format!("{events:?}"), history.clone()] {
        text.lacks("x9").lacks("sesame77").lacks("hunter22");
    }
    history.has("--env MODE=demo --env API_TOKEN\n").has("fill Name --from-env SECRET_PASSWORD");
}
