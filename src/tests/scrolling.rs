//! Lists that coast, load more, tick, or lie inside something else.

use super::rig::*;

fn items(count: usize) -> Value {
    dead_button("Item").with("repeat", count)
}

/// Checks that the row is listed clear of the bars.
#[track_caller]
fn assert_is_clear(report: &Report, label: &str) {
    assert_eq!(report.failure, None, "{label}");
    let screen = &report.listing.as_ref().unwrap().screen;
    let row = screen.elements.iter().find(|it| it.label.as_deref() == Some(label)).unwrap();
    assert!(row.frame.y >= 105.0 && row.frame.bottom() <= 841.0, "{label} is at {:?}", row.frame);
}

#[tokio::test(start_paused = true)]
async fn every_row_is_found_whatever_the_heights_and_the_momentum() {
    for seed in 0..12 {
        let mut random = fastrand::Rng::with_seed(seed);
        let heights: Vec<u32> = (0..random.usize(1..6)).map(|_| random.u32(28..260)).collect();
        let profile = demo([items(36).with("heights", heights)])
            .with("seed", seed)
            .with("momentum", random.f64() * 2.0 + 0.5)
            .with("brake_fails_one_in", [16, 3, 1][seed as usize % 3])
            .with("generation", ["D", "C"][seed as usize % 2]);
        let (rig, mut present) = (Ios.with_app(profile.clone()).await, 1);
        // Three seeds share the rows, and so between them ask for every one.
        let mut rows: Vec<u64> = (1..=36).filter(|row| row % 3 == seed / 4).collect();
        random.shuffle(&mut rows);
        for row in rows {
            let direction = if row < std::mem::replace(&mut present, row) { "up" } else { "down" };
            let report = rig.report(&format!("scroll {direction} --to Item {row}")).await;
            assert_eq!(report.failure, None, "row {row} under {profile}");
            assert_is_clear(&report, &format!("Item {row}"));
            assert!(rig.is_at_rest(&report.listing.unwrap().screen), "{profile}");
        }
        assert_eq!(rig.count("touch"), 0, "a stroke was taken for a tap under {profile}");
    }
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn a_stroke_brakes_so_that_the_list_stops_with_it(on: TestPlatform) {
    let rig = on.with_page([items(120)]).await;
    let report = rig.report("scroll down --to Item 22").await;
    assert_is_clear(&report, "Item 22");
    assert!(rig.count("drag") <= 2 && report.timing.total < Duration::from_secs(2));
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn coasting_content_is_neither_listed_nor_aimed_at(on: TestPlatform) {
    let rig = on.with_page([items(200)]).await;
    let listed = rig.report("swipe up").await.listing.unwrap();
    assert!(listed.settled && rig.is_at_rest(&listed.screen));

    for pause in [0, 700] {
        rig.ok("swipe up --no-see").await;
        sleep(Duration::from_millis(pause)).await;
        let wanted = rig.screen_at_rest(1).elements[6].label.clone().unwrap();
        assert_eq!(rig.after(&format!("tap {wanted}")).await.touches(1).last(), Some(&wanted));
    }
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn a_swipe_that_would_be_a_tap_is_refused(on: TestPlatform) {
    let rig = on.with_page([items(30)]).await;
    rig.fails(Usage, "swipe 200,300 206,308").await.has("10 points or less");
    assert_eq!(rig.count("down"), 0);
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn a_spinner_at_the_end_is_waited_out(on: TestPlatform) {
    let more = json!({"rows": 20, "ms": 4000, "times": 2});
    let rig = on.with_page([items(20).with("more", more)]).await;
    assert_is_clear(&rig.report("scroll down --to Item 55").await, "Item 55");
    rig.fails(NotFound, "scroll down --to Item 61").await.has("the end of");
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn a_ticking_label_does_not_keep_a_search_going(on: TestPlatform) {
    let rig = on.with_page([items(20), text("Updated {} s ago").with("ticks", 300)]).await;
    rig.fails(NotFound, "scroll down --to Item 99").await;
    assert!(rig.count("drag") <= 3, "{} strokes", rig.count("drag"));
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn the_carousel_that_holds_the_target_is_scrolled(on: TestPlatform) {
    let cards = link("Card").with("cards", 15).with("heights", [120]);
    let rig = on.with_page([items(2), cards, text("Row").with("repeat", 30)]).await;
    assert_eq!(rig.after("scroll right --to Card 12; tap Card 12").await.touches(1), ["Card 12"]);
}

#[tokio::test(start_paused = true)]
async fn a_carousel_that_has_no_node_is_searched_and_a_card_at_its_edge_is_brought_in() {
    let page = [
        text("Top"),
        link("Card").with("cards", 20),
        link("Row").with("repeat", 60).with("is_eager", true),
    ];
    let rig = async || Ios.with_app(demo(&page).with("generation", "A")).await;
    assert_eq!(
        rig().await.after("scroll right --to Card 12; tap Card 12").await.touches(1),
        ["Card 12"]
    );
    let rig = rig().await.after("scroll right --in Card 1; scroll right --to Card 6").await;
    rig.fails(AssertionFailed, "assert Card 7").await.has("found nothing");
    assert_eq!(rig.after("scroll --to Card 7; tap Card 7").await.touches(1), ["Card 7"]);
}

fn mails(count: usize) -> Vec<Value> {
    (1..=count).map(|it| link(&format!("Mail {it}")).with("swipe", "removes")).collect()
}

fn mails_left(rig: &Rig) -> usize {
    rig.with_phone(1, |phone, now| {
        phone.advance(now);
        phone.page().unwrap().1.join(" ").matches("Mail").count()
    })
}

#[test_matrix([(Android, "D"), (Ios, "D"), (Ios, "A")])]
#[tokio::test(start_paused = true)]
async fn scrolling_sideways_deletes_no_row((on, generation): (TestPlatform, &str)) {
    for (carousel_at, step, passes) in [
        (Some(0), "scroll right --to Card 8", true),
        (Some(0), "scroll right", true),
        (Some(0), "scroll right --to Card 9", false),
        (Some(13), "scroll right --to Nope", false),
        (None, "scroll right --to Nope", false),
        (None, "scroll right", false),
        (None, "scroll right --in Mail 3", false),
    ] {
        let mut page = mails(18);
        carousel_at.into_iter().for_each(|at| page.insert(at, link("Card").with("cards", 8)));
        let rig = on.with_app(demo(page).with("generation", generation)).await;
        let reply = rig.run(step).await;
        assert_eq!(code_of(&reply), (!passes).then_some(NotFound), "{step}: {}", printed(&reply));
        assert_eq!(mails_left(&rig), 18, "{step}");
    }
}

#[test_matrix([(Android, "D"), (Ios, "D"), (Ios, "A")])]
#[tokio::test(start_paused = true)]
async fn neither_a_lone_row_nor_naming_a_place_lets_a_scroll_delete(
    (on, generation): (TestPlatform, &str),
) {
    let cards = vec![link("Card").with("cards", 12)];
    let heading = vec![text("Recent").with("kind", "Heading")];
    for (parts, count, step) in [
        (vec![mails(14), cards.clone()], 14, "scroll right --in Card 1 --to Card 8"),
        (vec![vec![text("Text").with("repeat", 6)], mails(1)], 1, "scroll right"),
        (vec![heading, cards, mails(10)], 10, "scroll right --in Recent"),
    ] {
        let rig = on.with_app(demo(parts.concat()).with("generation", generation)).await;
        rig.run(step).await;
        assert_eq!(mails_left(&rig), count, "{step}");
    }
    let page = [vec![link("Card").with("cards", 3)], mails(10)].concat();
    let rig = on.with_app(demo(page).with("generation", generation)).await;
    rig.ok("scroll right").await.has("moved");
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn the_modal_that_is_up_is_scrolled(on: TestPlatform) {
    for (style, frame) in [("sheet", [0, 500, 402, 374]), ("menu", [140, 200, 250, 300])] {
        let page = [button("Pick", json!({"present": "layer"})), items(40)];
        let choices = layer(style, frame, [link("Choice").with("repeat", 25)]);
        let rig = on.with_app(demo_with_layer(page, choices)).await;
        rig.ok("tap Pick; scroll down --to Choice 17; tap Choice 17").await;
        assert_eq!(rig.touches(1), ["Pick", "Choice 17"], "{style}");
    }
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn the_advice_for_a_target_out_of_sight_works(on: TestPlatform) {
    let mut rows = vec![link("Card").with("cards", 4)];
    rows.extend((1..=30).map(|row| link(&format!("Day {row}"))));
    for target in ["Day 28", "Card 4"] {
        let rig = on.with_page(&rows).await;
        let refusal = rig.fails(OffScreen, &format!("tap {target}")).await;
        rig.ok(&format!("{}; tap {target}", refusal.split('`').nth(1).unwrap())).await;
        assert_eq!(rig.touches(1), [target]);
    }
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn a_list_whose_rows_all_tick_is_searched_to_its_end(on: TestPlatform) {
    let guests = text("Seen {} s ago, guest").with("ticks", 300).with("repeat", 40);
    let rig = on.with_page([guests, items(1)]).await;
    rig.fails(NotFound, "scroll down --to Nobody").await;
    assert!(rig.count("drag") <= 10, "{} strokes", rig.count("drag"));
    rig.ok("assert Item 1").await;
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn a_list_that_is_still_loading_has_not_ended(on: TestPlatform) {
    let more = json!({"rows": 20, "ms": 25_000, "times": 1});
    let rig = on.with_page([items(20).with("more", more)]).await;
    rig.fails(Timeout, "scroll down --to Item 30").await.has("still loading");
    rig.ok("scroll down --to Item 30").await;
}

#[tokio::test(start_paused = true)]
async fn a_row_that_runs_under_the_home_indicator_is_pressed_however_much_of_it_shows() {
    for first_height in (30..70).step_by(6) {
        let rig = Ios.with_page([text("Top").with("heights", [first_height]), items(30)]).await;
        let screen = rig.screen("rotate landscape-left").await;
        let last = screen.elements.last().unwrap().label.clone().unwrap();
        rig.ok(&format!("tap {last}")).await;
        let landed = [rig.events(1, "touch"), rig.events(1, "press")].concat();
        assert!(landed[0]["label"] == last && landed[0]["result"] != "ignored", "{landed:?}");
    }
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn a_search_that_fails_names_the_ways_that_it_did_not_go(on: TestPlatform) {
    let rig = on.with_page([items(60)]).await;
    rig.fails(NotFound, "scroll --to Item 40; scroll --to Item 3").await.has("`scroll up --to`");
    rig.ok("scroll up --to Item 3").await;
}

#[test_matrix([Android, Ios], ["Paris", ""], [300, 640])]
#[tokio::test(start_paused = true)]
async fn a_stroke_goes_beside_a_map_that_would_keep_it(on: TestPlatform, name: &str, height: u32) {
    let map = json!({"kind": "Touchable", "label": name, "zooms": true, "heights": [height]});
    let rows = |name, count| text(name).with("repeat", count);
    let rig = on.with_page([rows("Fact", 5), map, rows("Review", 30), dead_button("Book")]).await;
    rig.ok("scroll --to Book; tap Book; scroll up --to Fact 1").await;
    rig.ok("scroll down").await.has("scroll down: moved");
    assert_eq!((rig.touches(1), rig.count("pan")), (vec!["Book".into()], 0));
}
