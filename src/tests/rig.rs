//! The test kit: a supervisor with no socket, over virtual simulators in this process, and
//! constructors for what they show. A test imports everything with `use super::rig::*`.

use std::ops::Deref;

pub use itertools::iproduct;
pub use test_case::test_matrix;
use tokio::sync::watch;

use super::text::{assert_has, assert_lacks};
pub use crate::common::Code::*;
use crate::common::RuntimeDir;
pub use crate::common::prelude::*;
use crate::device::System;
use crate::engine::FlowPart;
pub use crate::engine::{AppLogFilter, Report};
use crate::frontend::caller::{ClaimOptions, StepRunner};
pub use crate::frontend::output::{self, Format, ReplyContext};
use crate::screen::Screen;
pub use crate::supervisor::dispatch::reply_to;
pub use crate::supervisor::fleet::Fleet;
pub use crate::supervisor::log::LogFilter;
use crate::supervisor::platforms::Platforms;
use crate::supervisor::state::SupervisorState;
pub use crate::supervisor::{Body, ClaimTerms, Command, SimulatorState, Work};
use crate::supervisor::{Reply, Request, Sender, Settings, SimulatorStatus};
use crate::verbs::Step;
pub use crate::verbs::{HistoryScope, parse_batch};
use crate::virtual_device::InProcess;
pub use crate::virtual_device::TestPlatform::{self, Android, Ios, Physical};

pub const SETTINGS: &str = "launch Settings";
pub const DEMO: &str = "launch dev.simfast.demo";
pub const FAST_DEMO: &str = "launch dev.simfast.demo --fast";

/// The content of a reply whose body must be of this variant.
macro_rules! body {
    ($variant:ident, $reply:expr) => {
        match $reply.body {
            Ok(Body::$variant(content)) => content,
            other => panic!("{other:?}"),
        }
    };
}
pub(crate) use body;

#[derive(Clone)]
pub struct Rig {
    machine: Arc<InProcess>,
    state: Arc<SupervisorState>,
    folder: Arc<tempfile::TempDir>,
    /// The simulator that requests go to, from 1.
    number: usize,
    sender: Sender,
    pub settings: Settings,
    /// The value of every variable that a step names with `--from-env`.
    pub secret: String,
}

impl Rig {
    pub async fn new(log_filter: &str, simulators: &[TestPlatform], profile: Value) -> Rig {
        let folder = Arc::new(tempfile::Builder::new().prefix("sf").tempdir_in("/tmp").unwrap());
        let machine = InProcess::new(simulators, profile);
        let platforms = Platforms(machine.platforms());
        let dir = RuntimeDir::new(Some(folder.path().into()), None).unwrap();
        let log_filter = LogFilter::parse(log_filter).unwrap();
        let fleet = Fleet::start(dir, platforms, folder.path().into(), log_filter).await.unwrap();
        let state = Arc::new(SupervisorState::new(fleet));
        let (sender, idle) = (Sender::default(), Duration::from_secs(1800));
        let settings = Settings { settle: Default::default(), idle, fallback_only: false };
        Rig { machine, state, folder, number: 1, sender, settings, secret: "tokenyQ7w".into() }
    }

    /// Runs steps that must succeed, for a test that goes on to look at the simulator.
    pub async fn after(&self, steps: &str) -> Rig {
        self.ok(steps).await;
        self.clone()
    }

    pub async fn after_ms(&self, ms: u64) -> Rig {
        sleep(Duration::from_millis(ms)).await;
        self.clone()
    }

    pub fn on(&self, number: usize) -> Rig {
        Rig { number, ..self.clone() }
    }

    pub fn as_agent(&self, name: &str) -> Rig {
        Rig { sender: Sender { name: Some(name.into()), ..Sender::default() }, ..self.clone() }
    }

    /// Requests run as the flows of `simfast test` do.
    pub fn in_test(mut self) -> Rig {
        self.settings.settle.is_test = true;
        self
    }

    pub fn with_secret(self, secret: &str) -> Rig {
        Rig { secret: secret.into(), ..self }
    }

    /// Installs AXe, and says whether requests must use it in place of the companion.
    pub fn with_axe(self, fallback_only: bool) -> Rig {
        self.install_axe();
        Rig { settings: Settings { fallback_only, ..self.settings }, ..self }
    }

    pub async fn ask(&self, command: Command) -> Reply {
        self.ask_for(Some(&self.udid(self.number)), None, command).await
    }

    pub async fn ask_for(
        &self,
        name: Option<&str>,
        platform: Option<System>,
        command: Command,
    ) -> Reply {
        let (simulator, sender) = (name.map(String::from), self.sender.clone());
        let request = Request { simulator, platform, sender, settings: self.settings, command };
        reply_to(request, &self.state, &watch::Sender::default()).await
    }

    pub async fn work(&self, work: Work) -> Reply {
        self.ask(Command::Work(work)).await
    }

    /// Sends one request. Its steps are separated by `; `, or are on lines of their own.
    pub async fn run(&self, steps: &str) -> Reply {
        let lines = steps.lines().flat_map(|line| line.split("; ")).map(String::from);
        let mut steps = parse_batch(&lines.collect_vec()).unwrap();
        let texts = steps.iter_mut().filter_map(|step| step.action.text_mut());
        for text in texts.filter(|text| text.variable.is_some()) {
            text.content = self.secret.clone();
        }
        self.work(Work::Steps(steps)).await
    }

    /// Starts steps that go on while the test does something else.
    pub fn spawn(&self, steps: &str) -> tokio::task::JoinHandle<Reply> {
        let (rig, steps) = (self.clone(), steps.to_owned());
        tokio::spawn(async move { rig.run(&steps).await })
    }

    /// Runs steps that must succeed, and gives what `do` would print.
    pub async fn ok(&self, steps: &str) -> String {
        let reply = self.run(steps).await;
        assert_eq!(reply.failure(), None, "{steps}:\n{}", printed(&reply));
        printed(&reply)
    }

    /// Runs steps that must fail with `code`, and gives what `do` would print.
    pub async fn fails(&self, code: Code, steps: &str) -> String {
        let reply = self.run(steps).await;
        assert_eq!(code_of(&reply), Some(code), "{steps}:\n{}", printed(&reply));
        printed(&reply)
    }

    pub async fn report(&self, steps: &str) -> Report {
        *body!(Report, self.run(steps).await)
    }

    /// The screen that is listed after these steps.
    pub async fn screen(&self, steps: &str) -> Screen {
        self.report(steps).await.listing.unwrap().screen
    }

    pub async fn see(&self) -> String {
        printed(&self.work(Work::See).await)
    }

    /// It asks for all time, as the paused clock is not the system's.
    pub async fn app_log(&self, grep: Option<&str>, level: Option<&str>, lines: usize) -> String {
        let filter = AppLogFilter::new(grep.map(String::from), level, Some(lines)).unwrap();
        let period = std::time::UNIX_EPOCH.elapsed().ok();
        printed(&self.work(Work::Logs { period, filter }).await)
    }

    pub async fn history(&self) -> String {
        self.history_of(HistoryScope::default()).await
    }

    pub async fn history_of(&self, scope: HistoryScope) -> String {
        printed(&self.ask(Command::History(scope)).await)
    }

    pub async fn status(&self) -> SimulatorStatus {
        body!(Fleet, self.ask(Command::Status).await).simulators.remove(0)
    }

    /// What the app holds in the row with this label or identifier.
    pub fn text_of(&self, name: &str) -> String {
        self.with_phone(self.number, |phone, now| phone.advance(now));
        self.with_phone(self.number, |phone, _| phone.text_of(name).unwrap())
    }

    /// Whether a listing has what the screen will have once nothing moves, in the same places.
    pub fn is_at_rest(&self, listed: &Screen) -> bool {
        let places = |screen: &Screen| {
            screen.elements.iter().map(|it| (it.to_string(), it.frame.quantized())).collect_vec()
        };
        places(listed) == places(&self.screen_at_rest(self.number))
    }

    pub fn count(&self, event: &str) -> usize {
        self.events(self.number, event).len()
    }

    /// One member of each event of one kind.
    pub fn each(&self, event: &str, member: &str) -> Vec<Value> {
        self.events(self.number, event).iter().map(|it| it[member].clone()).collect()
    }

    /// When each event of one kind came, in milliseconds.
    pub fn times(&self, event: &str) -> Vec<u64> {
        self.each(event, "at").iter().map(|at| at.as_u64().unwrap()).collect()
    }

    pub fn log(&self) -> String {
        let udid = self.udid(self.number);
        let path = self.folder.path().join(format!("{}.log", udid.split("-5117").next().unwrap()));
        std::fs::read_to_string(path).unwrap_or_default()
    }
}

impl TestPlatform {
    /// One simulator, on its home screen.
    pub async fn one(self, profile: Value) -> Rig {
        Rig::new("info", &[self], profile).await
    }

    /// One simulator, with the demo app launched.
    pub async fn with_app(self, profile: Value) -> Rig {
        self.one(profile).await.after(DEMO).await
    }

    /// The demo app, whose first page has these rows.
    pub async fn with_page(self, rows: impl Serialize) -> Rig {
        self.with_app(demo(rows)).await
    }
}

#[async_trait]
impl StepRunner for Rig {
    async fn run_part(&self, steps: Vec<Step>, part: FlowPart) -> Reply {
        let mut rig = self.clone();
        rig.settings.settle.part = part;
        rig.work(Work::Steps(steps)).await
    }
}

impl Deref for Rig {
    type Target = InProcess;

    fn deref(&self) -> &InProcess {
        &self.machine
    }
}

/// Assertions on a text that can be chained.
pub trait AssertText: AsRef<str> {
    #[track_caller]
    fn has(&self, part: &str) -> &Self {
        assert_has(self.as_ref(), part);
        self
    }

    #[track_caller]
    fn lacks(&self, part: &str) -> &Self {
        assert_lacks(self.as_ref(), part);
        self
    }
}

impl AssertText for String {}

pub async fn wait_until(holds: impl AsyncFn() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(120);
    while !holds().await {
        assert!(Instant::now() < deadline, "the condition did not hold within two minutes");
        sleep(Duration::from_millis(5)).await;
    }
}

pub fn terms(holder: &str) -> ClaimTerms {
    ClaimOptions::default().terms(holder.into(), None).unwrap()
}

pub fn code_of(reply: &Reply) -> Option<Code> {
    reply.failure().map(|failure| failure.code)
}

pub fn as_json(reply: &Reply) -> Value {
    serde_json::from_str(&formatted(reply, Format::Json)).unwrap()
}

pub fn printed(reply: &Reply) -> String {
    formatted(reply, Format::Full)
}

fn formatted(reply: &Reply, format: Format) -> String {
    output::answer_in_one_text(reply, &ReplyContext::Batch, format, &Advice::to_string).text
}

/// Builds on the JSON of a profile or a row, which the functions below begin.
pub trait With {
    /// Sets a member. A path such as `screens/pages/Next` names a nested one.
    fn with(self, path: &str, value: impl Serialize) -> Value;
}

impl With for Value {
    fn with(mut self, path: &str, value: impl Serialize) -> Value {
        *path.split('/').fold(&mut self, |parent, key| &mut parent[key]) = json!(value);
        self
    }
}

/// A profile in which the demo app's first page has these rows.
pub fn demo(rows: impl Serialize) -> Value {
    json!({"screens": {"pages": {"Demo": rows}}})
}

/// The same, with a layer that `{"present": "layer"}` lays over the page.
pub fn demo_with_layer(rows: impl Serialize, layer: Value) -> Value {
    demo(rows).with("screens/layers/layer", layer)
}

pub fn layer(style: &str, frame: [u32; 4], rows: impl Serialize) -> Value {
    json!({"style": style, "frame": frame, "rows": rows})
}

pub fn text(label: &str) -> Value {
    json!({"label": label})
}

pub fn field(label: &str) -> Value {
    json!({"kind": "TextField", "label": label})
}

pub fn password() -> Value {
    json!({"kind": "SecureTextField", "label": "Password"})
}

pub fn switch(label: &str) -> Value {
    json!({"kind": "Switch", "label": label, "value": "0"})
}

/// It opens the page of its name.
pub fn link(label: &str) -> Value {
    json!({"kind": "Button", "label": label})
}

pub fn button(label: &str, does: impl Serialize) -> Value {
    link(label).with("does", does)
}

pub fn dead_button(label: &str) -> Value {
    button(label, "nothing")
}

/// A text with a Delete button, which removes the row.
pub fn deletable(label: &str) -> Value {
    json!({"label": label, "button": "Delete", "does": "remove"})
}

/// A text that makes the page do something by itself, this long after it opens.
pub fn timer(label: &str, ms: u64, does: impl Serialize) -> Value {
    text(label).with("on_open", after(ms, does))
}

pub fn after(ms: u64, does: impl Serialize) -> Value {
    json!({"after": {"ms": ms, "does": does}})
}

pub fn replace(label: &str, row: Value) -> Value {
    json!({"replace": {"label": label, "with": row}})
}

pub async fn timed(work: impl Future) -> Duration {
    let began = Instant::now();
    work.await;
    began.elapsed()
}
