//! Fields that lose keys, hide, or have no name.

use super::rig::{Rig, assert_has, assert_lacks};
use crate::common::prelude::*;

#[tokio::test(start_paused = true)]
async fn two_hundred_fills_into_fields_that_lose_keys_end_with_the_whole_text() {
    const CHARACTERS: &[u8] = b"abcdefghijklmnopqrstuvwxyzABCXYZ0123456789@.+_";
    for seed in 0..50 {
        let mut random = fastrand::Rng::with_seed(seed);
        let (loses_keys, deaf_ms) = (random.u64(2..40), [0, 0, 150, 400][random.usize(..4)]);
        let field = |kind, label| json!({"kind": kind, "label": label, "placeholder": "Required", "loses_keys": loses_keys, "deaf_ms": deaf_ms});
        let mut rows = [field("TextField", "Email"), field("SecureTextField", "Password")];
        random.shuffle(&mut rows);
        let generation = ["D", "D", "C", "A"][seed as usize % 4];
        let profile =
            json!({"seed": seed, "generation": generation, "screens": {"pages": {"Demo": rows}}});
        let rig = Rig::with_app(profile.clone()).await;
        for row in rows.iter().cycle().take(4) {
            let pick = |_| char::from(CHARACTERS[random.usize(..CHARACTERS.len())]);
            let text: String = (0..1 + seed as usize % 30).map(pick).collect();
            let label = row["label"].as_str().unwrap();
            let report = rig.report(&[&format!("fill {label} {text}")]).await;
            assert_eq!(report.failure, None, "{text} under {profile}");
            assert_eq!(rig.text_of(label), text, "{profile}");
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_field_that_takes_quick_keys_gets_them_once() {
    let rig = Rig::with_page(json!([{"kind": "TextField", "label": "Email"}])).await;
    rig.ok(&["fill Email ada@example.com"]).await;
    let times: Vec<u64> =
        rig.events(1, "key").iter().map(|it| it["at"].as_u64().unwrap()).collect();
    assert_eq!(times.len(), 15);
    assert!(times[14] - times[0] < 15 * 25);
}

#[tokio::test(start_paused = true)]
async fn typing_at_the_caret_is_repaired_without_losing_what_was_there() {
    let field = json!({"kind": "TextField", "label": "Note", "value": "Dear ", "loses_keys": 30});
    let rig = Rig::with_page(json!([field])).await;
    rig.ok(&["tap Note", "type Nobel.laureate+101"]).await;
    assert!(rig.count("key_lost") > 0);
    assert_eq!(rig.text_of("Note"), "Dear Nobel.laureate+101");
}

#[tokio::test(start_paused = true)]
async fn swapped_keys_are_not_taken_for_a_foreign_layout() {
    for seed in 0..12 {
        let rows = json!([
            {"kind": "TextField", "label": "Name", "loses_keys": 12},
            {"kind": "SecureTextField", "label": "Password"},
        ]);
        let rig = Rig::with_app(json!({"seed": seed, "screens": {"pages": {"Demo": rows}}})).await;
        rig.ok(&["fill Name nobelprize", "fill Password hunter22"]).await;
        assert_eq!(rig.count("set_value"), 0, "seed {seed}");
    }
}

#[tokio::test(start_paused = true)]
async fn long_text_is_set_and_ends_in_a_real_key() {
    let rig = Rig::with_page(json!([{"kind": "TextField", "label": "Essay"}])).await;
    let text = "word ".repeat(200) + "end";
    let report = rig.report(&[&format!("fill Essay {text}")]).await;
    assert_eq!((report.failure, rig.text_of("Essay")), (None, text));
    assert!(report.timing.total < Duration::from_secs(2) && (1..4).contains(&rig.count("key")));
}

#[tokio::test(start_paused = true)]
async fn a_code_that_shows_only_in_a_label_is_verified_there() {
    for loses_keys in [0, 40] {
        let code = json!({"kind": "TextField", "id": "code", "text_shows": "in_label", "loses_keys": loses_keys, "deaf_ms": 300});
        let rig = Rig::with_page(json!([code])).await;
        assert_lacks(&rig.ok(&["fill #code 482913"]).await, "not verified");
        assert_eq!(rig.text_of("code"), "482913");
        rig.ok(&["fill #code 1204", "type 77"]).await;
        assert_eq!(rig.text_of("code"), "120477");
    }
}

#[tokio::test(start_paused = true)]
async fn a_hidden_field_that_shows_nothing_is_typed_into_once_and_not_verified() {
    let field =
        json!({"kind": "TextField", "label": "Email", "text_shows": "nowhere", "value": "old"});
    let rig = Rig::with_page(json!([field, {"kind": "Touchable", "label": "Help"}])).await;
    let answer = rig.ok(&["fill Email a@example.com"]).await;
    assert_has(&answer, "typed, not verified");
    assert_lacks(&answer, "again");
    assert_eq!(rig.text_of("Email"), "a@example.com");

    let keys = rig.count("key");
    assert_has(&rig.fails(Code::NotVerified, &["fill Help me"]).await, "it is no field");
    assert_eq!(rig.count("key"), keys);
}

#[tokio::test(start_paused = true)]
async fn a_field_keeps_its_placeholder_as_its_name() {
    let field =
        |id, placeholder| json!({"kind": "TextField", "id": id, "placeholder": placeholder});
    let rig = Rig::with_page(json!([field("a", "First name"), field("b", "Surname")])).await;
    rig.ok(&["fill Surname Lovelace", "fill \"First name\" Ada"]).await;
    rig.ok(&["assert Surname --value Lovelace", "fill Surname Byron", "clear First name"]).await;
    assert_eq!([rig.text_of("a"), rig.text_of("b")], ["", "Byron"]);
}

#[tokio::test(start_paused = true)]
async fn a_placeholder_names_its_field_in_the_very_next_step() {
    let rig =
        Rig::with_page(json!([{"kind": "TextField", "id": "a", "placeholder": "Surname"}])).await;
    rig.ok(&["fill Surname Byron"]).await;
    rig.fails(Code::AssertionFailed, &["assert Surname --gone"]).await;
}

#[tokio::test(start_paused = true)]
async fn a_hidden_field_with_the_whole_label_beats_a_partial_match() {
    let rows = json!([
        {"kind": "TextField", "label": "Promo code"},
        {"kind": "TextField", "label": "Code", "text_shows": "nowhere"},
    ]);
    let rig = Rig::with_page(rows).await;
    rig.ok(&["fill Code 1234"]).await;
    assert_eq!([rig.text_of("Promo code"), rig.text_of("Code")], ["", "1234"]);
}

#[tokio::test(start_paused = true)]
async fn a_countdown_that_reaches_the_typed_number_is_no_evidence() {
    let field = json!({"kind": "TextField", "label": "Age", "text_shows": "nowhere"});
    let rig = Rig::with_page(json!([field, {"label": "Sent {} s ago", "ticks": 1000}])).await;
    for ahead in 2..7 {
        let number = rig.with_phone(1, |_, now| now / 1000 % 1000) + ahead;
        let answer = rig.ok(&[&format!("fill Age {number}")]).await;
        assert_has(&answer, "typed, not verified");
        assert_lacks(&answer, "simfast stop");
    }
}

#[tokio::test(start_paused = true)]
async fn all_that_was_typed_unseen_is_erased() {
    let rig =
        Rig::with_page(json!([{"kind": "TextField", "label": "Bio", "text_shows": "nowhere"}]))
            .await;
    rig.ok(&[&format!("fill Bio {}", "a".repeat(70)), "fill Bio short"]).await;
    assert_eq!(rig.text_of("Bio"), "short");
}

#[tokio::test(start_paused = true)]
async fn a_code_in_boxes_is_filled_again_and_cleared() {
    let rig = Rig::with_page(json!([{"kind": "TextField", "label": "Code", "boxes": 6}])).await;
    for code in ["4829", "482913", "120477"] {
        rig.see().await;
        rig.ok(&[&format!("fill 1 {code}")]).await;
        assert_eq!(rig.text_of("Code"), code);
    }
    rig.ok(&["clear 1"]).await;
    assert_eq!(rig.text_of("Code"), "");
}

#[tokio::test(start_paused = true)]
async fn a_field_is_emptied_although_it_lost_every_backspace_or_fills_itself() {
    let rows = json!([
        {"kind": "TextField", "label": "Name", "value": "Ada", "deaf_ms": 700},
        {"kind": "TextField", "label": "Quantity", "value": "5", "when_empty": "1"},
    ]);
    let rig = Rig::with_page(rows).await;
    rig.ok(&["clear Name", "fill Quantity 12"]).await;
    assert_eq!([rig.text_of("Name"), rig.text_of("Quantity")], ["", "12"]);
}

#[tokio::test(start_paused = true)]
async fn text_that_equals_the_placeholder_is_typed_once_and_not_called_verified() {
    for steps in [&["tap City", "type Paris"][..], &["fill City Paris"]] {
        let rig =
            Rig::with_page(json!([{"kind": "TextField", "label": "City", "placeholder": "Paris"}]))
                .await;
        assert_has(&rig.ok(steps).await, "typed, not verified");
        assert_eq!((rig.text_of("City"), rig.count("key")), ("Paris".into(), 5));
    }
}

#[tokio::test(start_paused = true)]
async fn text_that_a_mask_turns_into_the_placeholder_is_typed_once_and_fails() {
    let field = json!({"kind": "TextField", "label": "Phone", "placeholder": "(555) 123-4567", "mask": "(###) ###-####"});
    let rig = Rig::with_page(json!([field])).await;
    rig.fails(Code::NotVerified, &["tap Phone", "type 5551234567"]).await;
    assert_eq!(rig.count("key"), 10);
}
