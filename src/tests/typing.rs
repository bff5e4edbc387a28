//! Fields that lose keys, hide, or have no name.

use super::rig::*;

/// A field whose text shows nowhere in the tree.
fn hidden(label: &str) -> Value {
    field(label).with("text_shows", "nowhere")
}

fn unlabelled(id: &str, placeholder: &str) -> Value {
    json!({"kind": "TextField", "id": id, "placeholder": placeholder})
}

#[tokio::test(start_paused = true)]
async fn two_hundred_fills_into_fields_that_lose_keys_end_with_the_whole_text() {
    const CHARACTERS: &[u8] = b"abcdefghijklmnopqrstuvwxyzABCXYZ0123456789@.+_";
    for seed in 0..50 {
        let mut random = fastrand::Rng::with_seed(seed);
        let (loses_keys, deaf_ms) = (random.u64(2..40), [0, 0, 150, 400][random.usize(..4)]);
        let lossy = |row: Value| row.with("loses_keys", loses_keys).with("deaf_ms", deaf_ms);
        let mut rows =
            [field("Email"), password()].map(|it| lossy(it).with("placeholder", "Required"));
        random.shuffle(&mut rows);
        let generation = ["D", "D", "C", "A"][seed as usize % 4];
        let profile = demo(&rows).with("seed", seed).with("generation", generation);
        let rig = Ios.with_app(profile.clone()).await;
        for row in rows.iter().cycle().take(4) {
            let pick = |_| char::from(CHARACTERS[random.usize(..CHARACTERS.len())]);
            let text: String = (0..1 + seed as usize % 30).map(pick).collect();
            let label = row["label"].as_str().unwrap();
            let report = rig.report(&format!("fill {label} {text}")).await;
            assert_eq!(report.failure, None, "{text} under {profile}");
            assert_eq!(rig.text_of(label), text, "{profile}");
        }
    }
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn a_field_that_takes_quick_keys_gets_them_once(on: TestPlatform) {
    let rig = on.with_page([field("Email")]).await.after("fill Email ada@example.com").await;
    let times = rig.times("key");
    assert_eq!(times.len(), 15);
    assert!(times[14] - times[0] < 15 * 25);
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn typing_at_the_caret_is_repaired_without_losing_what_was_there(on: TestPlatform) {
    let rig = on.with_page([field("Note").with("value", "Dear ").with("loses_keys", 30)]).await;
    assert!(rig.after("tap Note; type Nobel.laureate+101").await.count("key_lost") > 0);
    assert_eq!(rig.text_of("Note"), "Dear Nobel.laureate+101");
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn swapped_keys_are_not_taken_for_a_foreign_layout(on: TestPlatform) {
    for seed in 0..12 {
        let rows = [field("Name").with("loses_keys", 12), password()];
        let rig = on.with_app(demo(rows).with("seed", seed)).await;
        rig.ok("fill Name nobelprize; fill Password hunter22").await;
        assert_eq!(rig.count("set_value"), 0, "seed {seed}");
    }
}

#[tokio::test(start_paused = true)]
async fn long_text_is_set_and_ends_in_a_real_key() {
    let (rig, text) = (Ios.with_page([field("Essay")]).await, "word ".repeat(200) + "end");
    let report = rig.report(&format!("fill Essay {text}")).await;
    assert_eq!((report.failure, rig.text_of("Essay")), (None, text));
    assert!(report.timing.total < Duration::from_secs(2) && (1..4).contains(&rig.count("key")));
}

#[tokio::test(start_paused = true)]
async fn a_code_that_shows_only_in_a_label_is_verified_there() {
    for loses_keys in [0, 40] {
        let code = json!({"kind": "TextField", "id": "code", "text_shows": "in_label"});
        let rig = Ios.with_page([code.with("loses_keys", loses_keys).with("deaf_ms", 300)]).await;
        rig.ok("fill #code 482913").await.lacks("not verified");
        assert_eq!(rig.text_of("code"), "482913");
        assert_eq!(rig.after("fill #code 1204; type 77").await.text_of("code"), "120477");
    }
}

#[tokio::test(start_paused = true)]
async fn a_hidden_field_that_shows_nothing_is_typed_into_once_and_not_verified() {
    let rows = [hidden("Email").with("value", "old"), text("Help").with("kind", "Touchable")];
    let rig = Ios.with_page(rows).await;
    rig.ok("fill Email a@example.com").await.has("typed, not verified").lacks("again");
    assert_eq!(rig.text_of("Email"), "a@example.com");

    let keys = rig.count("key");
    rig.fails(NotVerified, "fill Help me").await.has("it is no field");
    assert_eq!(rig.count("key"), keys);
}

#[tokio::test(start_paused = true)]
async fn a_field_keeps_its_placeholder_as_its_name() {
    let rig = Ios.with_page([unlabelled("a", "First name"), unlabelled("b", "Surname")]).await;
    rig.ok("fill Surname Lovelace; fill \"First name\" Ada").await;
    rig.ok("assert Surname --value Lovelace; fill Surname Byron; clear First name").await;
    assert_eq!([rig.text_of("a"), rig.text_of("b")], ["", "Byron"]);
}

#[tokio::test(start_paused = true)]
async fn a_placeholder_names_its_field_in_the_very_next_step() {
    let rig = Ios.with_page([unlabelled("a", "Surname")]).await.after("fill Surname Byron").await;
    rig.fails(AssertionFailed, "assert Surname --gone").await;
}

#[tokio::test(start_paused = true)]
async fn a_hidden_field_with_the_whole_label_beats_a_partial_match() {
    let rig = Ios.with_page([field("Promo code"), hidden("Code")]).await;
    rig.ok("fill Code 1234").await;
    assert_eq!([rig.text_of("Promo code"), rig.text_of("Code")], ["", "1234"]);
}

#[tokio::test(start_paused = true)]
async fn a_countdown_that_reaches_the_typed_number_is_no_evidence() {
    let rig = Ios.with_page([hidden("Age"), text("Sent {} s ago").with("ticks", 1000)]).await;
    for ahead in 2..7 {
        let fill = format!("fill Age {}", rig.with_phone(1, |_, now| now / 1000 % 1000) + ahead);
        rig.ok(&fill).await.has("typed, not verified").lacks("simfast stop");
    }
}

#[tokio::test(start_paused = true)]
async fn all_that_was_typed_unseen_is_erased() {
    let rig = Ios.with_page([hidden("Bio")]).await;
    rig.ok(&format!("fill Bio {}; fill Bio short", "a".repeat(70))).await;
    assert_eq!(rig.text_of("Bio"), "short");
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn a_code_in_boxes_is_filled_again_and_cleared(on: TestPlatform) {
    let rig = on.with_page([field("Code").with("boxes", 6)]).await;
    for code in ["4829", "482913", "120477"] {
        rig.see().await;
        assert_eq!(rig.after(&format!("fill 1 {code}")).await.text_of("Code"), code);
    }
    assert_eq!(rig.after("clear 1").await.text_of("Code"), "");
}

#[tokio::test(start_paused = true)]
async fn a_field_is_emptied_although_it_lost_every_backspace_or_fills_itself() {
    let name = field("Name").with("value", "Ada").with("deaf_ms", 700);
    let quantity = field("Quantity").with("value", "5").with("when_empty", "1");
    let rig = Ios.with_page([name, quantity]).await.after("clear Name; fill Quantity 12").await;
    assert_eq!([rig.text_of("Name"), rig.text_of("Quantity")], ["", "12"]);
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn text_that_equals_the_placeholder_is_typed_once_and_not_called_verified(on: TestPlatform) {
    for steps in ["tap City; type Paris", "fill City Paris"] {
        let rig = on.with_page([field("City").with("placeholder", "Paris")]).await;
        rig.ok(steps).await.has("typed, not verified");
        assert_eq!((rig.text_of("City"), rig.count("key")), ("Paris".into(), 5));
    }
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn text_that_a_mask_turns_into_the_placeholder_is_typed_once_and_fails(on: TestPlatform) {
    let phone = field("Phone").with("placeholder", "(555) 123-4567").with("mask", "(###) ###-####");
    let rig = on.with_page([phone]).await;
    rig.fails(NotVerified, "tap Phone; type 5551234567").await;
    assert_eq!(rig.count("key"), 10);
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn a_fields_fixed_prefix_stays_and_is_not_typed_twice(on: TestPlatform) {
    let prefixed = |label, prefix| field(label).with("prefix", prefix).with("value", prefix);
    let masked = prefixed("Mobile", "+44 ").with("mask", "#### ######");
    let rig = on.with_page([prefixed("Phone", "+1 "), masked, prefixed("Site", "https://")]).await;
    for (step, name, held) in [
        ("fill Phone 2025550143", "Phone", "+1 2025550143"),
        ("fill Phone 2025550199", "Phone", "+1 2025550199"),
        ("fill Phone \"+1 2025550100\"", "Phone", "+1 2025550100"),
        ("fill Mobile 7700900123", "Mobile", "+44 7700 900123"),
        ("fill Site https://example.com", "Site", "https://example.com"),
    ] {
        rig.ok(step).await.has(held);
        assert_eq!(rig.text_of(name), held);
    }
}

#[tokio::test(start_paused = true)]
async fn several_lines_with_accents_are_read_back_whole() {
    let notes = |label| field(label).with("kind", "TextView").with("value", "old\ntext");
    let rig = Ios.with_page([notes("Notes"), notes("Digits").with("mask", "######")]).await;
    for text in ["Café crème\nà 8 h\n\nmerci", "one\nzwölf\nthree"] {
        rig.ok(&format!("fill Notes \"{}\" --escapes", text.replace('\n', "\\n"))).await;
        assert_eq!(rig.text_of("Notes"), text);
    }
    rig.fails(NotVerified, r"fill Digits 12\n34 --escapes").await.has("not all the lines");
}

#[tokio::test(start_paused = true)]
async fn a_test_passes_with_text_that_never_shows_only_if_a_later_check_finds_its_effect() {
    let rig =
        Ios.with_page([hidden("Code"), button("Send", json!({"say": "Accepted"}))]).await.in_test();
    for flow in ["fill Code 1234", "fill Code 1234; assert Send"] {
        rig.fails(NotVerified, flow).await.has("no later check shows that it arrived");
    }
    rig.ok("fill Code 1234; tap Send; assert Accepted").await;
}
