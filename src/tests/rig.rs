//! A supervisor's inside, with no socket, over virtual simulators in this process.

use std::ops::Deref;

use tokio::sync::watch;

pub use super::text::{assert_has, assert_lacks};
use crate::common::RuntimeDir;
use crate::common::prelude::*;
use crate::engine::{AppLogFilter, Report};
use crate::frontend::caller::ClaimOptions;
use crate::frontend::output::{self, Format, ReplyContext};
use crate::screen::Screen;
use crate::supervisor::dispatch::reply_to;
use crate::supervisor::fleet::Fleet;
use crate::supervisor::log::LogFilter;
use crate::supervisor::platforms::Platforms;
use crate::supervisor::state::SupervisorState;
use crate::supervisor::{
    Body, ClaimTerms, Command, Reply, Request, Sender, Settings, SimulatorStatus, Work,
};
use crate::verbs::parse_batch;
use crate::virtual_device::InProcess;

pub const SETTINGS: &str = "launch com.apple.Preferences";
pub const DEMO: &str = "launch dev.simfast.demo";
/// The value of every variable that a step names with `--from-env`, unless the test sets one.
pub const SECRET: &str = "tokenyQ7w";

#[derive(Clone)]
pub struct Rig {
    machine: Arc<InProcess>,
    state: Arc<SupervisorState>,
    folder: Arc<tempfile::TempDir>,
    /// The simulator that requests go to, from 1.
    number: usize,
    pub sender: Sender,
    pub settings: Settings,
    pub secret: String,
}

impl Rig {
    pub async fn new(count: usize, profile: Value) -> Rig {
        Rig::logging("info", count, profile).await
    }

    pub async fn one(profile: Value) -> Rig {
        Rig::new(1, profile).await
    }

    /// The demo app, whose first page has these rows.
    pub async fn with_page(rows: Value) -> Rig {
        Rig::with_app(json!({"screens": {"pages": {"Demo": rows}}})).await
    }

    pub async fn with_app(profile: Value) -> Rig {
        let rig = Rig::one(profile).await;
        rig.ok(&[DEMO]).await;
        rig
    }

    pub async fn logging(filter: &str, count: usize, profile: Value) -> Rig {
        let folder = tempfile::Builder::new().prefix("sf").tempdir_in("/tmp").unwrap();
        let (machine, dir) =
            (InProcess::new(count, profile), RuntimeDir::new(Some(folder.path().into()), None));
        let fleet = Fleet::start(
            dir.unwrap(),
            Platforms(vec![machine.platform()]),
            folder.path().into(),
            LogFilter::parse(filter).unwrap(),
        );
        Rig {
            state: Arc::new(SupervisorState::new(fleet.await.unwrap())),
            machine,
            folder: Arc::new(folder),
            number: 1,
            sender: Sender::default(),
            settings: Settings {
                settle: Default::default(),
                idle: Duration::from_secs(1800),
                fallback_only: false,
            },
            secret: SECRET.into(),
        }
    }

    pub fn on(&self, number: usize) -> Rig {
        Rig { number, ..self.clone() }
    }

    pub fn as_agent(&self, name: &str) -> Rig {
        Rig { sender: Sender { name: Some(name.into()), ..Sender::default() }, ..self.clone() }
    }

    pub async fn ask(&self, command: Command) -> Reply {
        let request = Request {
            simulator: Some(InProcess::udid(self.number)),
            sender: self.sender.clone(),
            settings: self.settings,
            command,
        };
        reply_to(request, &self.state, &watch::Sender::default()).await
    }

    pub async fn work(&self, work: Work) -> Reply {
        self.ask(Command::Work(work)).await
    }

    pub async fn run(&self, lines: &[&str]) -> Reply {
        let mut steps =
            parse_batch(&lines.iter().map(|line| line.to_string()).collect::<Vec<_>>()).unwrap();
        let texts = steps.iter_mut().filter_map(|step| step.action.text_mut());
        texts
            .filter(|text| text.variable.is_some())
            .for_each(|text| text.content = self.secret.clone());
        self.work(Work::Steps(steps)).await
    }

    /// Starts steps that go on while the test does something else.
    pub fn spawn(&self, lines: &'static [&'static str]) -> tokio::task::JoinHandle<Reply> {
        let rig = self.clone();
        tokio::spawn(async move { rig.run(lines).await })
    }

    /// Runs steps that must succeed, and gives what `do` would print.
    pub async fn ok(&self, lines: &[&str]) -> String {
        let reply = self.run(lines).await;
        assert_eq!(reply.failure(), None, "{lines:?}:\n{}", printed(&reply));
        printed(&reply)
    }

    /// Runs steps that must fail with `code`, and gives what `do` would print.
    pub async fn fails(&self, code: Code, lines: &[&str]) -> String {
        let reply = self.run(lines).await;
        assert_eq!(code_of(&reply), Some(code), "{lines:?}:\n{}", printed(&reply));
        printed(&reply)
    }

    pub async fn report(&self, lines: &[&str]) -> Report {
        match self.run(lines).await.body {
            Ok(Body::Report(report)) => *report,
            other => panic!("{lines:?}: {other:?}"),
        }
    }

    pub async fn see(&self) -> String {
        printed(&self.work(Work::See).await)
    }

    /// All of it, as the paused clock is not the system's.
    pub async fn app_log(&self) -> String {
        let period = std::time::UNIX_EPOCH.elapsed().ok();
        printed(
            &self
                .work(Work::Logs { period, filter: AppLogFilter::new(None, None, 50).unwrap() })
                .await,
        )
    }

    pub async fn history(&self) -> String {
        printed(&self.ask(Command::History(Default::default())).await)
    }

    pub async fn status(&self) -> SimulatorStatus {
        match self.ask(Command::Status).await.body {
            Ok(Body::Fleet(mut fleet)) => fleet.simulators.remove(0),
            other => panic!("{other:?}"),
        }
    }

    pub async fn await_status(&self, holds: impl Fn(&SimulatorStatus) -> bool) {
        let deadline = Instant::now() + Duration::from_secs(120);
        while !holds(&self.status().await) {
            assert!(Instant::now() < deadline, "{:?}", self.status().await);
            sleep(Duration::from_millis(5)).await;
        }
    }

    /// What the app holds in the row with this label or identifier.
    pub fn text_of(&self, name: &str) -> String {
        self.with_phone(self.number, |phone, now| {
            phone.advance(now);
            phone.text_of(name).unwrap()
        })
    }

    /// Whether a listing has what the screen will have once nothing moves, in the same places.
    pub fn is_at_rest(&self, listed: &Screen) -> bool {
        let places = |screen: &Screen| -> Vec<_> {
            screen.elements.iter().map(|it| (it.to_string(), it.frame.quantized())).collect()
        };
        places(listed) == places(&self.screen_at_rest(self.number))
    }

    /// How many calls of one kind the companion has had. The log must be at debug level.
    pub fn calls(&self, call: &str) -> usize {
        self.log().matches(&format!("call=\"{call}\"")).count()
    }

    pub fn count(&self, event: &str) -> usize {
        self.events(self.number, event).len()
    }

    pub fn log(&self) -> String {
        std::fs::read_to_string(self.folder.path().join(format!("{:08X}.log", self.number)))
            .unwrap_or_default()
    }
}

impl Deref for Rig {
    type Target = InProcess;

    fn deref(&self) -> &InProcess {
        &self.machine
    }
}

pub fn terms(holder: &str) -> ClaimTerms {
    ClaimOptions::default().terms(holder.into(), None).unwrap()
}

pub fn code_of(reply: &Reply) -> Option<Code> {
    reply.failure().map(|failure| failure.code)
}

pub fn as_json(reply: &Reply) -> Value {
    let answer =
        output::answer_in_one_text(reply, &ReplyContext::Batch, Format::Json, &Advice::to_string);
    serde_json::from_str(&answer.text).unwrap()
}

pub fn printed(reply: &Reply) -> String {
    output::answer_in_one_text(reply, &ReplyContext::Batch, Format::Full, &Advice::to_string).text
}
