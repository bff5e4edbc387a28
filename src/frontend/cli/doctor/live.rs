//! `doctor --live`: tries, in Settings, what could not be proved without a Mac. Each check gives
//! the detail of its success, and puts back what it changed.

use super::checks::Status::{Passed, Warning};
use super::checks::{Check, Checks};
use super::simulator::*;
use super::trials;
use crate::common::prelude::*;
use crate::engine::Report;
use crate::frontend::caller::{Caller, wrong_answer};
use crate::platform::ios::parse_tree;
use crate::screen::{Element, Rect, Screen, Selector, Snapshot, Target};
use crate::supervisor::{Body, Work};
use crate::verbs::record::Record;
use crate::verbs::{Action, Step, VerbName};

const READS: usize = 9;
/// With `--fast`, a tap may take this share of its usual time. Others have measured about half.
const FAST_AT_MOST: f64 = 0.8;
/// In points. It is short enough that the list of Settings does not reach its end.
const FLICK: i32 = 60;
/// Others have measured 0.3 s from a braked stroke to rest, and 2.8 s from a flick.
const LONGEST_BRAKING_MS: u128 = 1500;
/// Each setting that is tried, with two of its values.
pub const DEVICE_SETTINGS: [(&str, VerbName, [&str; 2]); 5] = [
    ("appearance", VerbName::Appearance, ["dark", "light"]),
    ("text-size", VerbName::TextSize, ["extra-large", "large"]),
    ("status-bar", VerbName::StatusBar, ["clean", "clear"]),
    ("biometrics", VerbName::Biometrics, ["enroll", "unenroll"]),
    ("clipboard", VerbName::Clipboard, ["é日 simfast", "simfast"]),
];

pub async fn check(checks: &mut Checks, mut caller: Caller) {
    // A fixed wait would hide whether the quiet signal works.
    (caller.settings.settle, caller.options.launches_fast) = (Default::default(), false);
    let simulator = Simulator(caller);
    let original = match simulator.screen().await {
        Ok(screen) => screen,
        Err(failure) => return checks.add("read", skipped_or_failed(failure)),
    };
    checks.record("window", simulator.window(&original).await);
    let launched = simulator.launch("--restart").await.map(|it| millis(it.timing.total));
    let is_launched = launched.is_ok();
    checks.record("launch", launched.map(|took| format!("Settings was readable in {took}")));
    if is_launched {
        checks.record("read", simulator.read_times().await);
        checks.record("vocabulary", simulator.vocabulary().await);
        checks.record("containers", simulator.containers().await);
        checks.record("fallbacks", simulator.fallbacks().await);
        checks.record("momentum", simulator.momentum().await);
        let tapped = simulator.tap_general().await;
        let quiet = match &tapped {
            Ok(report) if report.heard_quiet => Passed.with("the signal ended the wait"),
            _ => Warning.with("no signal ended the wait, so settling compares trees"),
        };
        let detail = |took| format!("a held touch opened General; the step took {took}");
        checks.record("tap", tapped.map(|report| detail(millis(report.timing.total))));
        checks.add("quiet", quiet);
        checks.record("relaunch", simulator.relaunch().await);
        checks.record("cancel", simulator.cancel_touch().await);
        checks.record("landscape", simulator.landscape(&original).await);
        checks.record("text", simulator.typing().await);
        checks.record("layers", simulator.layers().await);
        checks.add("fast", simulator.fast_animations().await.unwrap_or_else(skipped_or_failed));
        checks.record("locale", simulator.locale().await);
        checks.record("pinch", simulator.pinch().await);
        checks.record("video", simulator.video().await);
        for (name, verb, values) in DEVICE_SETTINGS {
            checks.record(name, simulator.setting(verb, values).await);
        }
        trials::check(checks, &simulator).await;
    }
    checks.record("restore", simulator.restore(&original).await);
}

impl Simulator {
    /// Only the user can put an app in an iPad's window, so this tries the app that is in front.
    async fn window(&self, original: &Screen) -> Result<String> {
        let controls = original.elements.iter().positions(|it| it.kind.is_control()).collect_vec();
        for index in controls.first().into_iter().chain(controls.last()) {
            self.step(&format!("assert {index}")).await?;
        }
        let (app, Rect { width, height, .. }) = (clipped(&original.app), original.bounds);
        let found = format!(
            "point reads found the controls of {app}, which is {width:.0} x {height:.0} points"
        );
        (!controls.is_empty()).then_some(found).ok_or_else(cannot_try)
    }

    pub async fn fallbacks(&self) -> Result<String> {
        let Body::Message(detail) = self.0.work(Work::RehearseFallbacks).await.body? else {
            return Err(wrong_answer());
        };
        Ok(detail)
    }

    /// The quiet signal can stay with an app's old process.
    async fn relaunch(&self) -> Result<String> {
        self.launch("--restart").await?;
        match self.tap_general().await?.heard_quiet {
            true => Ok("the signal followed Settings to its new process".into()),
            false => {
                bail!(Unsupported, "Settings was readable after a relaunch, with no quiet signal")
            }
        }
    }

    pub async fn read_times(&self) -> Result<String> {
        let mut times = Vec::new();
        for _ in 0..READS {
            times.push(self.0.work(Work::See).await.into_success()?.timing.read);
        }
        times.sort();
        let [median, slowest] = [times[READS / 2], times[READS - 1]].map(millis);
        Ok(format!("median {median} over {READS} reads, slowest {slowest}"))
    }

    async fn vocabulary(&self) -> Result<String> {
        let tree = serde_json::from_str(&self.raw_tree().await?);
        let tree: Value = tree.context(Code::Unreadable, "the tree is no JSON")?;
        let outermost = &tree.get("elements").unwrap_or(&tree)[0];
        let [app, child] = [outermost, &outermost["children"][0]]
            .map(|node| clipped(node["type"].as_str().unwrap_or("nothing")));
        let name = self.screen().await?.app;
        let types = format!("the outermost element is typed {app}, and its first child {child}");
        if name == "?" {
            bail!(NotVerified, "the app's name was not found; {types}");
        }
        Ok(format!("the app is {}; {types}", clipped(&name)))
    }

    /// Most Maestro flows select by identifier, and some of those are on containers.
    async fn containers(&self) -> Result<String> {
        let tree = parse_tree(&self.raw_tree().await?, None)?.unwrap_or_default();
        let (all, named): (Vec<_>, Vec<_>) = (
            tree.nodes.iter().filter(|it| !it.kind.is_listed() && it.parent.is_some()).collect(),
            tree.nodes
                .iter()
                .filter(|it| !it.kind.is_listed())
                .filter_map(|it| it.id.as_deref())
                .collect(),
        );
        let Some(id) = named.first() else {
            let count = counted(all.len(), "container");
            bail!(
                NotVerified,
                "the tree has {count}, and none with an identifier, so a Maestro flow cannot select one by `id`"
            );
        };
        Ok(format!(
            "{} of {} have an identifier, such as {}",
            named.len(),
            counted(all.len(), "container"),
            quoted(id)
        ))
    }

    async fn momentum(&self) -> Result<String> {
        let before = self.screen().await?;
        let at = before.bounds.center();
        let flicked =
            self.step(&format!("swipe {0},{1} {0},{2}", at.x, at.y, at.y - FLICK)).await?;
        let (coasted_ms, listed) = (flicked.timing.settle.as_millis(), screen_of(flicked)?);
        let coasted = distance_scrolled(&before, &listed).ok_or_else(cannot_try)?;
        self.step("wait 1000").await?;
        if distance_scrolled(&listed, &self.screen().await?).is_some() {
            bail!(NotVerified, "the list was listed while it was still coasting");
        }
        let braked = self.step("scroll down").await?;
        self.steps(&["scroll up", "scroll up"]).await?;
        let points = first_value(&braked).ok_or_else(cannot_try)?;
        let braked_ms = braked.timing.settle.as_millis();
        let figures = format!(
            "a flick of {FLICK} pt moved the list {coasted:.0} pt, at rest in {coasted_ms} ms; a braked stroke moved it {points} pt, at rest in {braked_ms} ms"
        );
        if braked_ms > LONGEST_BRAKING_MS && braked_ms > coasted_ms {
            bail!(NotVerified, "the stroke did not brake: {figures}");
        }
        Ok(figures)
    }

    async fn tap_general(&self) -> Result<Report> {
        self.scroll_to_general().await?;
        self.open_and_leave_general(&format!("tap #{GENERAL}")).await
    }

    async fn cancel_touch(&self) -> Result<String> {
        self.scroll_to_general().await?;
        let general = Target::new(Selector::Id(GENERAL.into()));
        self.0.work(Work::RehearseCancelling(general)).await.body?;
        self.step("scroll up").await?;
        Ok("the screen was read under a finger, which slid away and opened nothing".into())
    }

    /// A tap by coordinates has no accessibility action to fall back on, so it tests the mapping.
    async fn landscape(&self, original: &Screen) -> Result<String> {
        if original.bounds.is_landscape() {
            return Err(cannot_try());
        }
        let attempt = async {
            for side in ["landscape-left", "landscape-right"] {
                let rotated = self.step(&format!("rotate {side}")).await;
                if rotated.as_ref().is_err_and(|it| it.code == Code::NotVerified) {
                    let advice = "try a Pro Max or an iPad";
                    bail!(Unsupported, "Settings does not rotate on this model; {advice}");
                }
                rotated?;
                let said = first_value(&self.step("rotate").await?).unwrap_or_default();
                if !side.starts_with(&said) {
                    bail!(NotVerified, "it was turned to {side}, and says that it is in {said}");
                }
                let scrolled = self.step("scroll down").await?;
                first_value(&scrolled)
                    .ok_or(Code::NotVerified.with("a stroke did not scroll the list"))?;
                self.step("scroll up").await?;
                let at = self.scroll_to_general().await?.point;
                self.open_and_leave_general(&format!("tap {},{}", at.x, at.y)).await?;
            }
            Ok(())
        };
        attempt.await.and(self.step("rotate portrait").await)?;
        Ok("a stroke scrolled, and a touch by coordinates opened General, turned either way".into())
    }

    async fn typing(&self) -> Result<String> {
        let elements = screen_of(self.step("scroll up").await?)?.elements;
        let index = elements.iter().position(|it| it.kind.is_field()).ok_or_else(cannot_try)?;
        let keys = self.step(&format!("fill {index} zy-9 it's")).await?;
        let unicode = match self.step("type é日").await {
            Err(failure) if failure.code == Code::Unsupported => failure.to_string(),
            typed => first_effect(&typed?),
        };
        Ok(format!("{}; {unicode}", first_effect(&keys)))
    }

    /// It runs after `typing`, so the search results and the keyboard lie over the page.
    async fn layers(&self) -> Result<String> {
        let by_tree = parse_tree(&self.raw_tree().await?, None)?.map(Snapshot::of);
        let has_layers = |it: &Snapshot| it.screen.keyboard || it.question.is_some();
        let by_tree = by_tree.filter(has_layers).ok_or_else(cannot_try)?;
        let listed = self.screen().await?.elements;
        for (index, element) in listed.iter().enumerate() {
            let found = self.step(&format!("assert {index}")).await;
            found.map_err(|failure| failure.prefixed(format!("{element} is listed, but")))?;
        }
        Ok(format!(
            "with a search open, a point read found each of the {} listed; the tree alone gives {}, and {} out of reach",
            counted(listed.len(), "element"),
            by_tree.screen.elements.len(),
            by_tree.hidden.len()
        ))
    }

    /// It is only a warning if `--fast` does not help, as nothing else depends on it.
    async fn fast_animations(&self) -> Result<Check> {
        let time_tap = async |flag| {
            self.launch(flag).await?;
            self.tap_general().await.map(|report| report.timing.total)
        };
        let (fast, usual) = (time_tap("--fast").await?, time_tap("--restart").await?);
        let times =
            format!("a tap took {} with --fast, and {} without", millis(fast), millis(usual));
        Ok(match fast <= usual.mul_f64(FAST_AT_MOST) {
            true => Passed.with(times),
            false => Warning.with(format!("{times}, so it gains nothing here")),
        })
    }

    async fn locale(&self) -> Result<String> {
        let english = self.launch("--locale en_US").await.and_then(screen_of);
        let german = self.launch("--locale de_DE").await.and_then(screen_of);
        self.launch("--restart").await?;
        let labels = |screen: Screen| screen.elements.into_iter().map(|it| it.label);
        if labels(english?).eq(labels(german?)) {
            bail!(NotVerified, "Settings has the same words in English and in German");
        }
        Ok("Settings started in English, and in German".into())
    }

    /// Settings has nothing that zooms, so this shows only that the companion takes two fingers.
    async fn pinch(&self) -> Result<String> {
        let pinched = self.step("pinch out").await;
        self.launch("--restart").await?;
        pinched.map(|_| "the companion took a pinch".into())
    }

    pub async fn video(&self) -> Result<String> {
        let folder = tempfile::tempdir().context(Code::File, "cannot make a temporary folder")?;
        let path = folder.path().join("trial.mp4");
        self.act(Action::Record(Record::Start {
            path: path.clone(),
            most_seconds: 60,
            hides_secrets: false,
        }))
        .await?;
        let moved = self.steps(&["scroll down", "scroll up"]).await;
        self.act(Action::Record(Record::Stop { only_own: true })).await.and(moved)?;
        let bytes = path.metadata().map_or(0, |file| file.len());
        Ok(format!("a recording of {bytes} bytes was saved"))
    }

    /// Tries whichever of the two values the setting does not have.
    pub async fn setting(&self, verb: VerbName, values: [&str; 2]) -> Result<String> {
        let step = async |operands: &[&str]| {
            let value = first_value(&self.act(Step::from_args(verb, operands)?).await?);
            value.ok_or(Code::NotVerified.with("the simulator did not say what it has"))
        };
        let before = step(&[]).await?;
        // An empty clipboard may hold a picture, and masked text is not the real text.
        if ["", "overridden"].contains(&&*before) || before.contains('•') {
            bail!(Unsupported, "it was left alone, as what it has now could not be put back");
        }
        let other = if values[0] == before { values[1] } else { values[0] };
        let changed = step(&[other]).await;
        changed.and(step(&["--", &before]).await)?;
        Ok(format!("{other} was read back, and the earlier value restored"))
    }

    async fn restore(&self, original: &Screen) -> Result<String> {
        self.step(&format!("terminate {SETTINGS}")).await?;
        let Body::Apps(apps) = self.0.work(Work::Apps).await.body? else {
            return Err(cannot_try());
        };
        let Some(app) = apps.iter().find(|app| app.name == original.app) else {
            return Ok("Settings is closed again".into());
        };
        self.step(&format!("launch {}", app.id)).await?;
        Ok(format!("{} is in front again", app.name))
    }

    async fn scroll_to_general(&self) -> Result<Element> {
        let root = screen_of(self.step(&format!("scroll down --to #{GENERAL}")).await?)?;
        let general = root.elements.into_iter().find(|it| it.id.as_deref() == Some(GENERAL));
        general.ok_or(Code::NotFound.with("General is not listed"))
    }

    /// On an iPad the page opens beside the list, and there is nothing to go back from.
    async fn open_and_leave_general(&self, tap: &str) -> Result<Report> {
        let opened = self.step(tap).await?;
        let elements = screen_of(opened.clone())?.elements;
        if elements.iter().any(|it| it.is_back) {
            self.step("back").await?;
        } else if !elements.iter().any(|it| it.label.as_deref() == Some("About")) {
            bail!(NotVerified, "the touch did not open General");
        }
        Ok(opened)
    }
}

/// The furthest that an element has moved up, if any has.
fn distance_scrolled(before: &Screen, after: &Screen) -> Option<f64> {
    let now = |old| after.elements.iter().find(|new| new.is(old));
    let moves = before.elements.iter().filter_map(|old| Some(old.frame.y - now(old)?.frame.y));
    moves.filter(|by| *by >= 1.0).reduce(f64::max)
}

pub fn millis(duration: Duration) -> String {
    format!("{} ms", duration.as_millis())
}
