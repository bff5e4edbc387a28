//! What shows a secret is masked, and nothing else is.

use super::rig::{Rig, assert_has, assert_lacks, printed};
use crate::common::prelude::*;
use crate::supervisor::Work;

async fn keypad_page(code_field: Value, secret: &str) -> Rig {
    let keys =
        ["1", "2", "on"].map(|label| json!({"kind": "Button", "label": label, "does": "nothing"}));
    let others = [
        code_field,
        json!({"kind": "Switch", "label": "Remember", "value": "1"}),
        json!({"kind": "Switch", "label": "Alerts", "value": "0"}),
        json!({"kind": "TextField", "label": "Quantity", "value": "1"}),
        json!({"kind": "StaticText", "label": "Password"}),
    ];
    let mut rig = Rig::with_page([&others[..], &keys].concat().into()).await;
    rig.secret = secret.into();
    rig
}

async fn assert_the_rest_is_untouched(rig: &Rig) {
    let listing = rig.see().await;
    for line in [
        "Remember =on\t",
        "Alerts =off\t",
        "Quantity =1\t",
        "Button\t1\t",
        "Button\ton\t",
        "\tPassword\t",
    ] {
        assert_has(&listing, line);
    }
    let before = rig.touches(1).len();
    assert_has(&rig.ok(&["set Remember on", "assert Remember --value on"]).await, "is already on");
    rig.ok(&["tap 1 --label"]).await;
    assert_eq!(rig.touches(1)[before..], ["1"]);
}

#[tokio::test(start_paused = true)]
async fn a_code_in_one_box_a_digit_is_masked_in_its_boxes_alone() {
    let rig =
        keypad_page(json!({"kind": "TextField", "label": "Code", "boxes": 6}), "104729").await;
    let typed = rig.ok(&["fill 1 --from-env CODE"]).await;
    assert_eq!(typed.matches("\tTextField\t=•").count(), 6, "{typed}");
    assert_lacks(&typed, "\"1\"");
    assert_the_rest_is_untouched(&rig).await;

    let raw: String = printed(&rig.work(Work::Raw).await);
    assert_eq!(raw.matches(r#""value":"•""#).count(), 6, "{raw}");
    assert_eq!(raw.matches(r#""value":"1""#).count(), 2, "the switch and the quantity: {raw}");
    assert_eq!(rig.ok(&["key backspace"]).await.matches("\tTextField\t=•").count(), 5);
}

#[tokio::test(start_paused = true)]
async fn a_secret_that_is_also_a_state_a_key_or_the_start_of_a_label_masks_only_its_field() {
    for secret in ["1", "on", "off", "Password123"] {
        let rig = keypad_page(json!({"kind": "TextField", "label": "Code"}), secret).await;
        let masked = format!("Code ={} ", "•".repeat(secret.len()));
        assert_has(&rig.ok(&["fill Code --from-env CODE"]).await, &masked);
        assert_the_rest_is_untouched(&rig).await;
    }
}

#[tokio::test(start_paused = true)]
async fn a_secret_that_a_field_formats_is_checked_and_stays_masked() {
    let field = json!({"kind": "TextField", "label": "Card", "mask": "#### ####"});
    let rig = keypad_page(field, "42429876").await;
    let seen = rig.ok(&["fill Card --from-env CARD"]).await + &rig.ok(&["key backspace"]).await;
    assert_has(&seen, "it shows 9 characters");
    assert_lacks(&seen, "4242");
    assert_lacks(&seen, "987");
}

#[tokio::test(start_paused = true)]
async fn a_code_in_boxes_stays_masked_when_the_device_is_turned() {
    let rig =
        keypad_page(json!({"kind": "TextField", "label": "Code", "boxes": 6}), "804729").await;
    rig.ok(&["fill 1 --from-env CODE"]).await;
    assert_eq!(rig.ok(&["rotate landscape-left"]).await.matches("\tTextField\t=•").count(), 6);
}

#[tokio::test(start_paused = true)]
async fn a_short_password_is_not_masked_inside_the_apps_own_words() {
    let mut rig =
        Rig::with_app(json!({"screens": {"pages": {"Welcome": [{"label": "Latest news"}]}}})).await;
    rig.secret = "test".into();
    let steps = ["tap Sign In", "fill Password --from-env PIN", "tap Submit", "wait --for Welcome"];
    assert_has(&rig.ok(&steps).await, "\tLatest news\t");
}
