//! Settling, tried on the virtual phone under a paused clock.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use async_trait::async_trait;
use tokio::sync::watch;
use tokio::time::{Instant, sleep};
use tokio_util::sync::CancellationToken;

use super::{Engine, Pace, Report};
use crate::device::{
    Abilities, Activity, Apps, Device, Input, QUIET_WINDOW, Reader, Simctl, Tools, TouchSpace,
};
use crate::failure::{Code, Result, bail};
use crate::idb::accessibility_info_request::Format;
use crate::screen::{Point, Screen, Snapshot};
use crate::step::{Orientation, Step};
use crate::virtual_device::phone::Phone;
use crate::virtual_device::tree::{self, Query};

const FLOW: [&str; 6] = ["General", "About", "General", "Settings", "Camera", "Settings"];
const LONG_AFTER_MS: u64 = 60_000;

#[derive(Clone, Copy, Debug)]
struct Conditions {
    react_ms: u64,
    animate_ms: u64,
    read_ms: u64,
    /// How far into a read the tree is taken, in percent.
    sampled_at: u64,
    has_signal: bool,
    jump: bool,
    /// Whether a touch makes the app busy for a moment, as a highlight does, before it reacts.
    highlights: bool,
}

#[derive(Clone)]
struct Clocked {
    phone: Arc<Mutex<Phone>>,
    epoch: Instant,
    touched_at: Arc<Mutex<u64>>,
}

struct ClockedDevice {
    clocked: Clocked,
    conditions: Conditions,
    activity: watch::Receiver<Option<Activity>>,
    apps: Apps,
}

impl Clocked {
    fn with<T>(&self, act: impl FnOnce(&mut Phone, u64) -> T) -> T {
        act(
            &mut self.phone.lock().unwrap(),
            LONG_AFTER_MS + self.epoch.elapsed().as_millis() as u64,
        )
    }

    /// As the companion does: it learns of an end at once, and of a start up to 70 ms late.
    async fn signal(self, highlights: bool, activity: watch::Sender<Option<Activity>>) {
        let is_busy = || {
            let touched_at = *self.touched_at.lock().unwrap();
            self.with(|phone, now| phone.is_busy(now) || highlights && now < touched_at + 80)
        };
        loop {
            activity.send_replace(Some(Activity { quiet: true, since: Instant::now() }));
            while !is_busy() {
                sleep(Duration::from_millis(50)).await;
            }
            sleep(Duration::from_millis(20)).await;
            activity.send_replace(Some(Activity { quiet: false, since: Instant::now() }));
            while is_busy() {
                sleep(Duration::from_millis(5)).await;
            }
            sleep(QUIET_WINDOW).await;
        }
    }
}

#[async_trait]
impl Device for ClockedDevice {
    async fn connect(&mut self) -> Result<Abilities> {
        let touch_space = TouchSpace::Upright;
        Ok(Abilities {
            backend: "clocked",
            display: None,
            has_actions: false,
            has_thorough_reader: false,
            touch_space,
        })
    }

    async fn read(&mut self, _: Reader) -> Result<String> {
        let Conditions { read_ms, sampled_at, .. } = self.conditions;
        sleep(Duration::from_millis(read_ms * sampled_at / 100)).await;
        let json = self.clocked.with(|phone, now| phone.tree(&query(Format::Complete), now));
        sleep(Duration::from_millis(read_ms - read_ms * sampled_at / 100)).await;
        Ok(json)
    }

    async fn read_point(&mut self, _: Reader, at: Point) -> Result<String> {
        sleep(Duration::from_millis(10)).await;
        let found = self.clocked.with(|phone, now| {
            phone.point(&query(Format::Legacy), (at.x.into(), at.y.into()), now)
        });
        Ok(found.unwrap_or("null".into()))
    }

    async fn send(&mut self, input: &Input) -> Result<()> {
        let Input::Tap { at, hold, .. } = input else {
            bail!(Unsupported, "only taps are tried here")
        };
        self.clocked.with(|phone, now| phone.touch_down((at.x.into(), at.y.into()), now));
        sleep(*hold).await;
        *self.clocked.touched_at.lock().unwrap() = self.clocked.with(|phone, now| {
            phone.touch_up(now);
            now
        });
        Ok(())
    }

    fn activity(&self) -> watch::Receiver<Option<Activity>> {
        self.activity.clone()
    }

    async fn revive(&mut self) -> Result<Duration> {
        bail!(Unreadable, "there is no cure here")
    }

    async fn screenshot(&mut self) -> Result<Vec<u8>> {
        bail!(Unsupported, "there are no pixels here")
    }

    async fn orientation(&mut self) -> Option<Orientation> {
        None
    }

    fn apps(&self) -> &Apps {
        &self.apps
    }
}

fn query(format: Format) -> Query {
    Query::new(tree::Reader::Bridge, format)
}

fn settings_app(conditions: Conditions) -> (Engine<ClockedDevice>, Clocked) {
    let mut phone = Phone::new();
    phone.launch("com.apple.Preferences", false, 0);
    (phone.profile.timing.react_ms, phone.profile.timing.animate_ms) =
        (conditions.react_ms, conditions.animate_ms);
    phone.profile.jump = conditions.jump;
    let clocked = Clocked {
        phone: Arc::new(Mutex::new(phone)),
        epoch: Instant::now(),
        touched_at: Arc::default(),
    };
    let (publish, activity) = watch::channel(None);
    if conditions.has_signal {
        tokio::spawn(clocked.clone().signal(conditions.highlights, publish));
    }
    let apps = Apps {
        simctl: Simctl { tools: Arc::new(Tools::from_env().unwrap()) },
        udid: String::new(),
    };
    (
        Engine::new(
            ClockedDevice { clocked: clocked.clone(), conditions, activity, apps },
            Arc::default(),
        ),
        clocked,
    )
}

async fn run(engine: &mut Engine<ClockedDevice>, lines: &[String]) -> Report {
    engine.begin(Pace::default(), CancellationToken::new());
    engine.run(&lines.iter().map(|line| Step::parse(line).unwrap()).collect::<Vec<_>>()).await
}

fn at_rest(clocked: &Clocked) -> Screen {
    let json = clocked.with(|phone, now| phone.tree(&query(Format::Complete), now + LONG_AFTER_MS));
    Snapshot::parse(&json, None).unwrap().unwrap().screen
}

/// The label under each touch so far, or else what became of the touch.
fn touches(clocked: &Clocked) -> Vec<String> {
    let events = clocked.with(|phone, _| phone.drain_events());
    let touches = events.iter().filter(|event| event["event"] == "touch");
    touches
        .map(|it| {
            it[if it["result"] == "hit" { "label" } else { "result" }].as_str().unwrap().into()
        })
        .collect()
}

fn seeded(seed: u64) -> Conditions {
    let mut random = fastrand::Rng::with_seed(seed);
    let (has_signal, jump) = (seed.is_multiple_of(2), seed % 4 >= 2);
    let react_ms = random.u64(0..=400);
    // Without the signal, nothing shows when an animation that has jumped is over.
    let longest_animation = if jump && !has_signal { 499 - react_ms } else { 1000 };
    Conditions {
        react_ms,
        animate_ms: random.u64(0..=longest_animation),
        read_ms: random.u64(10..=200),
        sampled_at: random.u64(0..=100),
        has_signal,
        jump,
        highlights: random.bool(),
    }
}

const USUAL: Conditions = Conditions {
    react_ms: 30,
    animate_ms: 350,
    read_ms: 30,
    sampled_at: 50,
    has_signal: true,
    jump: false,
    highlights: true,
};

#[tokio::test(start_paused = true)]
async fn no_listing_is_caught_mid_transition_and_no_tap_is_lost() {
    let lines = FLOW.map(|label| format!("tap {label}"));
    let mut steps_by_kind: HashMap<_, usize> = HashMap::new();
    for seed in 0..32 {
        let conditions = seeded(seed);
        let (mut engine, clocked) = settings_app(conditions);
        for request in lines.chunks(1).chain([&lines[..]]) {
            let report = run(&mut engine, request).await;
            assert_eq!(report.failure, None, "{conditions:?}");
            let listing = report.listing.unwrap();
            assert!(
                listing.settled && listing.screen.same_as(&at_rest(&clocked)),
                "{request:?} under {conditions:?}"
            );
            assert_eq!(
                listing.changed,
                Some(request.len() == 1),
                "{request:?} under {conditions:?}"
            );
            *steps_by_kind.entry((conditions.has_signal, conditions.jump)).or_default() +=
                request.len();
        }
        assert_eq!(touches(&clocked), [FLOW, FLOW].concat(), "{conditions:?}");
    }
    assert_eq!(steps_by_kind.into_values().collect::<Vec<_>>(), [96; 4]);
}

#[tokio::test(start_paused = true)]
async fn unchanged_is_said_only_after_half_a_second() {
    for has_signal in [true, false] {
        let (mut engine, clocked) = settings_app(Conditions { has_signal, ..USUAL });
        let report = run(&mut engine, &["tap Settings --type Heading".into()]).await;
        assert_eq!(report.listing.unwrap().changed, Some(false));
        let touched_at = *clocked.touched_at.lock().unwrap();
        assert!((500..600).contains(&(clocked.with(|_, now| now) - touched_at)));
    }
}

#[tokio::test(start_paused = true)]
async fn an_app_that_never_goes_quiet_settles_by_its_layout() {
    let (mut engine, clocked) = settings_app(USUAL);
    clocked.with(|phone, _| phone.profile.restless = true);
    let report = run(&mut engine, &FLOW.map(|label| format!("tap {label}"))).await;
    assert!(report.listing.unwrap().settled);
    assert_eq!(touches(&clocked), FLOW);
}

#[tokio::test(start_paused = true)]
async fn a_screen_that_keeps_moving_is_returned_at_the_cap_as_not_settled() {
    let (mut engine, clocked) = settings_app(Conditions { animate_ms: 12_000, ..USUAL });
    let report = run(&mut engine, &["tap General".into()]).await;
    assert!(!report.listing.unwrap().settled);
    assert!(clocked.epoch.elapsed() < Duration::from_secs(5));
}

#[tokio::test(start_paused = true)]
async fn a_step_after_no_see_still_waits_for_the_screen() {
    for has_signal in [true, false] {
        let (mut engine, clocked) = settings_app(Conditions { has_signal, jump: true, ..USUAL });
        assert!(run(&mut engine, &["tap General --no-see".into()]).await.listing.is_none());
        assert_eq!(run(&mut engine, &["tap About".into()]).await.failure, None);
        assert_eq!(touches(&clocked), ["General", "About"]);
    }
}

#[tokio::test(start_paused = true)]
async fn a_label_is_awaited_for_about_a_second_and_no_longer() {
    let (mut engine, clocked) = settings_app(USUAL);
    let moves_on = clocked.clone();
    tokio::spawn(async move {
        sleep(Duration::from_millis(800)).await;
        moves_on.with(|phone, now| phone.open_url("app-prefs://general", now));
    });
    assert_eq!(run(&mut engine, &["tap Software Update".into()]).await.failure, None);
    let began = Instant::now();
    let report = run(&mut engine, &["tap Nowhere".into()]).await;
    assert_eq!(report.failure.unwrap().code, Code::NotFound);
    assert!((1200..1400).contains(&began.elapsed().as_millis()));
    assert_eq!(touches(&clocked), ["Software Update"]);
}

#[tokio::test(start_paused = true)]
async fn a_fixed_wait_is_kept_and_confirm_outlasts_it() {
    let (mut engine, clocked) = settings_app(Conditions { animate_ms: 600, ..USUAL });
    let hasty = run(&mut engine, &["tap General --settle 200".into()]).await.listing.unwrap();
    assert!(!hasty.screen.same_as(&at_rest(&clocked)));
    sleep(Duration::from_secs(1)).await;
    let confirmed =
        run(&mut engine, &["tap About --settle 200 --confirm".into()]).await.listing.unwrap();
    assert!(confirmed.screen.same_as(&at_rest(&clocked)));
}

#[tokio::test(start_paused = true)]
async fn a_page_that_the_app_opens_by_itself_is_not_listed_while_it_slides() {
    for has_signal in [true, false] {
        let (mut engine, clocked) = settings_app(Conditions { has_signal, ..USUAL });
        engine.see().await.unwrap();
        clocked.with(|phone, now| phone.open_url("app-prefs://general", now));
        sleep(Duration::from_millis(60)).await;
        let seen = engine.see().await.unwrap().listing.unwrap().screen;
        assert!(seen.same_as(&at_rest(&clocked)));
    }
}
