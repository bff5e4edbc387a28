//! Clients that only look: events, peeks and the live page's pictures.

use super::rig::*;
use crate::engine::{ScreenId, ShotOptions, Thumbnail};
use crate::frontend::output::TraceEntry;
use crate::supervisor::{PICTURE_LASTS, UpdateCursor, Updates};

const WAITING: &str = "wait --for Nothing --timeout 600000";
/// The colour that hides a secret in a picture.
const COVER: [u8; 3] = [96, 96, 104];

async fn updates(rig: &Rig, cursor: UpdateCursor) -> Updates {
    *body!(Updates, rig.ask(Command::Updates(cursor)).await)
}

async fn entries(rig: &Rig) -> Vec<Value> {
    let updates = updates(rig, UpdateCursor::default()).await;
    TraceEntry::all_in(&updates, None).map(|it| it.json()).collect()
}

/// Every event, listing and raw tree that a watcher can have.
async fn everything(rig: &Rig) -> String {
    let mut all = format!("{:?}", updates(rig, UpdateCursor::default()).await);
    for id in (1..20).map(ScreenId) {
        all += &format!("{:?}", rig.ask(Command::KeptScreen { id, with_raw: true }).await.body);
    }
    all
}

async fn thumbnail(rig: &Rig, known: Option<u64>) -> Thumbnail {
    sleep(PICTURE_LASTS).await;
    body!(Thumbnail, rig.ask(Command::Thumbnail(known)).await).thumbnail
}

fn is_covered_at(thumbnail: &Thumbnail, x: u32, y: u32) -> bool {
    let Thumbnail::New { jpeg, .. } = thumbnail else { panic!("{thumbnail:?}") };
    let pixel = image::load_from_memory(jpeg).unwrap().into_rgb8()[(x, y)];
    pixel.0.iter().zip(COVER).all(|(is, cover)| is.abs_diff(cover) < 8)
}

#[tokio::test(start_paused = true)]
async fn each_step_is_on_the_timeline_with_its_agent_its_touch_and_its_failure() {
    let rig = Ios.one(json!({})).await.as_agent("alice");
    rig.fails(NotFound, &format!("{SETTINGS}; tap General; tap Nothing")).await;
    rig.as_agent("bob").see().await;
    let ended = entries(&rig).await.into_iter().filter(|it| it["result"] != "began").collect_vec();
    let each = |member: &str| ended.iter().map(|it| it[member].clone()).collect_vec();
    assert_eq!(each("agent"), ["alice", "alice", "alice", "bob"]);
    assert_eq!(each("step"), [SETTINGS, "tap General", "tap Nothing", "see"]);
    assert_eq!(each("result"), ["ok", "ok", "failed", "ok"]);
    let point = |it: &Value| [it["x"].as_f64(), it["y"].as_f64()];
    assert_eq!(point(&ended[1]["touches"][0]["from"]), point(&rig.events(1, "touch")[0]));
    assert_eq!(ended[1]["screen_before"], ended[0]["screen_after"]);
    assert_ne!(ended[1]["screen_before"], ended[1]["screen_after"]);
    assert_eq!(rig.status().await.last_error.unwrap().failure.code, NotFound);
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn a_step_that_is_stopped_is_no_longer_being_done(on: TestPlatform) {
    let rig = on.one(json!({})).await;
    let waiting = rig.spawn(WAITING);
    assert_eq!(rig.after_ms(7000).await.status().await.doing.unwrap().elapsed.as_secs(), 7);
    rig.ask(Command::Stop).await;
    waiting.await.unwrap();
    assert!(rig.status().await.doing.is_none());
    assert_eq!(entries(&rig).await[1]["error"]["code"], "cancelled");
}

#[tokio::test(start_paused = true)]
async fn a_watcher_that_falls_behind_is_told_how_much_it_lost() {
    let rig = Ios.one(json!({})).await.after("wait 1ms").await;
    let first = updates(&rig, UpdateCursor::default()).await;
    let events = first.events.iter().map(|(udid, batch)| (udid.clone(), batch.cursor)).collect();
    for _ in 0..6 {
        rig.ok(&["wait 1ms"; 100].join("; ")).await;
    }
    let later = updates(&rig, UpdateCursor { changes: Some(first.changes), events }).await;
    TraceEntry::all_in(&later, None).next().unwrap().line().has("LOST     200 events");
    assert_eq!(TraceEntry::all_in(&later, None).count(), 1001);
}

#[tokio::test(start_paused = true)]
async fn peeks_and_logs_answer_during_a_wait_with_what_is_on_screen_now() {
    for step in [WAITING, "wait 600000"] {
        let rig = Ios.with_app(json!({})).await;
        let waiting = rig.spawn(step);
        sleep(Duration::from_secs(60)).await;
        let (began, seen) = (Instant::now(), rig.ask(Command::Peek(None)).await);
        printed(&seen).has("[Demo]").has(&format!("during: {step}"));
        assert!(seen.peeked().unwrap().age.unwrap() < Duration::from_secs(1));
        let options = ShotOptions { points: true, marks: true };
        let shot = body!(Shot, rig.ask(Command::Peek(Some(options))).await);
        assert!(shot.width == 402 && shot.listing.is_some());
        rig.app_log(None, None, 50).await.has("Showing Demo");
        assert!(began.elapsed() < Duration::from_secs(2) && !waiting.is_finished());
    }
}

#[tokio::test(start_paused = true)]
async fn peeks_never_overlap_the_reads_of_a_companion_that_would_crash() {
    let rig = Ios.with_app(json!({"generation": "B"})).await;
    let steps = rig.spawn("tap Form; wait 5000; back");
    while !steps.is_finished() {
        assert_eq!(rig.ask(Command::Peek(None)).await.failure(), None);
    }
    assert_eq!(steps.await.unwrap().failure(), None);
    assert_eq!(rig.status().await.restarts, 0);
}

#[tokio::test(start_paused = true)]
async fn a_peek_changes_nobodys_indexes_and_takes_nobodys_news() {
    let rig = Ios.one(json!({})).await.after(SETTINGS).await;
    rig.as_agent("other").ok("tap General").await;
    printed(&rig.ask(Command::Peek(None)).await).has("About");
    rig.fails(StaleIndex, "tap 2").await;

    rig.ok(&format!("{DEMO}; tap Crash --no-see")).await;
    sleep(Duration::from_secs(5)).await;
    rig.ask(Command::Peek(None)).await;
    rig.see().await.has("APP DIED");
    assert!(entries(&rig).await.iter().any(|it| it["result"] == "crash"));
}

#[tokio::test(start_paused = true)]
async fn watching_starts_no_companion_and_keeps_none_alive() {
    let rig = Ios.one(json!({})).await;
    updates(&rig, UpdateCursor::default()).await;
    assert!(matches!(thumbnail(&rig, None).await, Thumbnail::Withheld));
    assert_eq!(rig.status().await.state, SimulatorState::Cold);

    rig.set(1, demo([field("Token")]));
    rig.ok(&format!("{DEMO}; fill Token --from-env TOKEN")).await;
    for _ in 0..4 {
        sleep(rig.settings.idle / 3).await;
        thumbnail(&rig, None).await;
    }
    assert_eq!(rig.status().await.state, SimulatorState::Cold);
}

#[tokio::test(start_paused = true)]
async fn pictures_are_scaled_by_a_companion_that_can_and_else_by_us() {
    for (generation, is_scaled) in [("D", true), ("A", false)] {
        let rig = Ios.with_app(json!({"generation": generation})).await;
        let Thumbnail::New { jpeg, key, shows } = thumbnail(&rig, None).await else { panic!() };
        assert_eq!(image::load_from_memory(&jpeg).unwrap().width(), 402);
        assert_eq!(shows, Some(1));
        assert_eq!(rig.each("screenshot", "is_scaled")[0], is_scaled);
        assert!(matches!(thumbnail(&rig, Some(key)).await, Thumbnail::Unchanged(_)));
    }
}

#[tokio::test(start_paused = true)]
async fn no_picture_shows_a_secret_while_it_is_typed_or_afterwards() {
    for turn in ["rotate portrait", "rotate landscape-left", "rotate landscape-right"] {
        let rig = Ios.with_page([field("Token")]).await;
        let screen = rig.screen(&format!("{turn}; tap Token")).await;
        let field = screen.elements.iter().find(|it| it.kind.is_field()).unwrap();
        let (x, y) = (field.point.x as u32, field.point.y as u32);
        assert!(!is_covered_at(&thumbnail(&rig, None).await, x, y));
        let typing = rig.spawn("type --from-env TOKEN");
        while !typing.is_finished() {
            let picture = thumbnail(&rig, None).await;
            assert!(matches!(picture, Thumbnail::Withheld) || is_covered_at(&picture, x, y));
        }
        assert!(is_covered_at(&thumbnail(&rig, None).await, x, y), "{turn}");
    }
}

#[tokio::test(start_paused = true)]
async fn text_that_turns_out_to_be_a_secret_is_masked_in_what_was_recorded_before() {
    let rig = Ios.with_page([field("Hint"), password()]).await;
    rig.ok("fill Hint swordfish99").await;
    everything(&rig).await.has("swordfish99");
    let typing = rig.spawn("fill Password swordfish99");
    wait_until(async || rig.status().await.doing.is_some()).await;
    assert_eq!(rig.status().await.doing.unwrap().step, "fill Password …");
    typing.await.unwrap();
    everything(&rig).await.has("children").lacks("swordfish");
}

fn step_shown(thumbnail: Thumbnail) -> Option<u64> {
    let (Thumbnail::New { shows, .. } | Thumbnail::Unchanged(shows)) = thumbnail else {
        panic!("it is withheld")
    };
    shows
}

#[tokio::test(start_paused = true)]
async fn a_picture_is_a_steps_own_only_if_it_shows_what_the_step_left() {
    let rig = Ios.with_page([button("Sign in", after(1000, json!({"open": "Next"})))]).await;
    rig.fails(Timeout, "tap Sign in --settle 600; wait --for Nothing --timeout 200").await;
    assert_eq!(step_shown(thumbnail(&rig.after_ms(700).await, None).await), None);
    rig.ok("appearance dark").await;
    let last = entries(&rig).await.last().unwrap()["number"].as_u64();
    assert_eq!(step_shown(thumbnail(&rig, None).await), last);
    assert_eq!(step_shown(thumbnail(&rig, None).await), None);
    rig.ok("appearance light").await;
    assert_eq!(step_shown(thumbnail(&rig.after_ms(5000).await, None).await), None);
}

#[tokio::test(start_paused = true)]
async fn twenty_watchers_share_one_picture() {
    let rig = Ios.with_app(json!({})).await;
    for _ in 0..20 {
        let shared = body!(Thumbnail, rig.after_ms(10).await.ask(Command::Thumbnail(None)).await);
        assert!(matches!(shared.thumbnail, Thumbnail::New { .. }));
    }
    assert_eq!(rig.count("screenshot"), 1);
}

#[tokio::test(start_paused = true)]
async fn with_axe_alone_a_picture_comes_from_simctl() {
    let rig = Ios.one(json!({})).await.with_axe(true).after(DEMO).await;
    let Thumbnail::New { jpeg, .. } = thumbnail(&rig, None).await else { panic!() };
    assert_eq!(image::load_from_memory(&jpeg).unwrap().width(), 402);
    assert_eq!(rig.count("companion_started"), 0);
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn the_last_character_of_a_password_is_covered(on: TestPlatform) {
    let mut pictures = Vec::new();
    for secret in ["hunter2W", "hunter2i"] {
        let rig = on.with_page([password()]).await.after(&format!("fill Password {secret}")).await;
        let bare = body!(Shot, rig.work(Work::Shot(ShotOptions::default())).await).png;
        let Thumbnail::New { jpeg, .. } = thumbnail(&rig, None).await else { panic!() };
        pictures.push((bare, jpeg));
    }
    assert!(pictures[0].0 != pictures[1].0, "the device shows the character");
    assert!(pictures[0].1 == pictures[1].1, "the page must not");
}

#[tokio::test(start_paused = true)]
async fn a_new_holder_is_not_shown_with_the_last_ones_error() {
    let rig = Ios.with_app(json!({})).await;
    rig.fails(NotFound, "tap Nothing").await;
    let terms = crate::frontend::caller::ClaimOptions::default().terms("bob".into(), None).unwrap();
    assert_eq!(rig.ask(Command::Claim(terms)).await.failure(), None);
    assert!(rig.status().await.last_error.is_none());
}
