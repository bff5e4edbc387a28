//! The ways of running a flow. Each observes every screen that it needs, down to the last.

use std::thread::sleep;

use serde::Serialize;
use serde_json::json;

use crate::flows::{Flow, Move};
use crate::kit::Session;
use crate::kit::measure::AFTER_LAUNCH;
use crate::meter::Meter;
use crate::others::{find, original, pixels, points, screen, screenshots};
use crate::stage::Stage;
use crate::{Result, xcodebuildmcp};

#[derive(Serialize)]
pub struct Method {
    pub name: &'static str,
    pub is_simfast: bool,
    pub is_fast: bool,
    #[serde(skip)]
    pub needs: &'static [&'static str],
    #[serde(skip)]
    run: fn(&mut Run) -> Result,
}

/// One run of a flow.
pub struct Run<'a> {
    pub stage: &'a Stage,
    pub flow: &'a Flow,
    pub meter: Meter,
    is_fast: bool,
}

pub const FULL: Method = ours("simfast, a step a call, full", |run| step_by_step(run, "full"));
pub const BRIEF: Method = ours("simfast, a step a call, brief", |run| step_by_step(run, "brief"));
pub const ONE_DO: Method = ours("simfast, one do, brief", one_do);
pub const FAST_BRIEF: Method =
    Method { name: "simfast, a step a call, --fast", is_fast: true, ..BRIEF };
pub const FAST_ONE_DO: Method = Method { name: "simfast, one do, --fast", is_fast: true, ..ONE_DO };

pub const METHODS: [Method; 10] = [
    other("Screenshots, full size", &["axe"], |run| screenshots(run, pixels)),
    other("Screenshots, point size", &["axe"], |run| screenshots(run, points)),
    other("XcodeBuildMCP", &["axe", "xcodebuildmcp", "node"], xcodebuildmcp::run),
    other("The Node tool's method, re-created", &["axe"], original),
    FULL,
    BRIEF,
    ours("simfast over MCP, brief", over_mcp),
    ONE_DO,
    FAST_BRIEF,
    FAST_ONE_DO,
];

const fn other(name: &'static str, needs: &'static [&str], run: fn(&mut Run) -> Result) -> Method {
    Method { name, is_simfast: false, is_fast: false, needs, run }
}

const fn ours(name: &'static str, run: fn(&mut Run) -> Result) -> Method {
    Method { name, is_simfast: true, is_fast: false, needs: &[], run }
}

impl Method {
    /// A run counts only if it is seen to have done the job.
    pub fn measure(&self, stage: &Stage, flow: &Flow) -> Result<Meter> {
        let rig = stage.simulation.as_ref().map(|simulation| &simulation.rig);
        rig.inspect(|rig| rig.set(1, json!({"screens": {"pages": (flow.pages)()}})));
        let launches = matches!(flow.moves, [Move::Launch, ..]);
        let restart = ["launch", flow.app, "--restart", "--fast"];
        match launches {
            // So that nothing of an earlier run is remembered or still running.
            true => stage.simfast(
                "full",
                &["do", &restart[..3].join(" "), &format!("terminate {}", flow.app)],
            )?,
            false => stage.simfast("full", &restart[..3 + usize::from(self.is_fast)])?,
        };
        sleep(AFTER_LAUNCH);
        let before = rig.map(|rig| (rig, rig.touches(1).len(), rig.tool_calls().len()));
        let mut run = Run { stage, flow, meter: Meter::default(), is_fast: self.is_fast };
        (self.run)(&mut run)?;
        if let Some((rig, touches, tools)) = before {
            let touches = rig.touches(1).split_off(touches);
            let mut tools = rig.tool_calls().split_off(tools);
            // Discovery runs on a timer of its own, and no step waits for it.
            tools.retain(|call| !call.starts_with("xcrun simctl list"));
            if touches != flow.touches() || self.is_simfast && !launches && !tools.is_empty() {
                return Err(format!("the device recorded {touches:?}, and {tools:?} ran").into());
            }
        }
        let last = match flow.moves {
            [.., Move::Check(label)] => label,
            _ => flow.touches()[0],
        };
        find(&screen(stage)?, last)?;
        Ok(run.meter)
    }
}

impl Run<'_> {
    fn steps(&self) -> Vec<String> {
        let flag =
            |one: &Move| if self.is_fast && matches!(one, Move::Launch) { " --fast" } else { "" };
        self.flow.moves.iter().map(|one| one.step(self.flow.app) + flag(one)).collect()
    }

    fn read(&mut self, answer: String) -> Result {
        self.meter.read(&answer);
        match answer.contains("UNCHANGED") || answer.contains("no change") {
            true => Err(format!("a step had no effect: {answer}").into()),
            false => Ok(()),
        }
    }
}

fn step_by_step(run: &mut Run, format: &str) -> Result {
    run.steps().iter().try_for_each(|step| {
        let words: Vec<&str> = step.split(' ').collect();
        let answer = run.meter.call(|| run.stage.simfast(format, &words))?;
        run.read(answer)
    })
}

fn over_mcp(run: &mut Run) -> Result {
    let mut server = run.stage.simfast_command("brief");
    server.arg("mcp");
    let mut session = Session::start(server);
    run.steps().iter().try_for_each(|step| {
        let (has_failed, answer) = run.meter.call(|| match step.strip_prefix("tap ") {
            Some(label) => session.call("tap", json!({"target": label})),
            None => session.call("batch", json!({"steps": [step]})),
        });
        if has_failed { Err(answer.into()) } else { run.read(answer) }
    })
}

fn one_do(run: &mut Run) -> Result {
    let steps = run.steps();
    let args: Vec<&str> = ["do"].into_iter().chain(steps.iter().map(|it| &**it)).collect();
    let answer = run.meter.call(|| run.stage.simfast("brief", &args))?;
    run.read(answer)
}
