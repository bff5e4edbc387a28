//! The device that every method drives, and the tools that reach it.

use std::path::PathBuf;
use std::process::Command;

use serde::Serialize;
use serde_json::{Value, json};

use crate::Result;
use crate::kit::{PROGRAM, Ran, Rig, udid};

pub const HOLD_MS: u64 = 100;
pub const KEY_MS: u64 = 20;
/// A drag with its rest and its three braking moves.
pub const STROKE_MS: u64 = 300;

pub struct Stage {
    pub udid: String,
    /// `None` for a real simulator.
    pub simulation: Option<Simulation>,
}

#[derive(Serialize)]
pub struct Simulation {
    #[serde(skip)]
    pub rig: Rig,
    #[serde(flatten)]
    pub timings: Timings,
    pub has_quiet_signal: bool,
}

#[derive(Serialize)]
pub struct Timings {
    pub react_ms: u64,
    pub animate_ms: u64,
    pub read_ms: u64,
    pub point_ms: u64,
    pub simctl_ms: u64,
    pub launch_ms: u64,
    pub axe_ms: u64,
}

impl Timings {
    pub fn with_axe(axe_ms: u64) -> Timings {
        Timings {
            react_ms: 30,
            animate_ms: 350,
            read_ms: 30,
            point_ms: 10,
            simctl_ms: 150,
            launch_ms: 1500,
            axe_ms,
        }
    }
}

impl Stage {
    pub fn simulated(timings: Timings, has_quiet_signal: bool) -> Stage {
        let mut profile = json!(timings);
        profile["generation"] = if has_quiet_signal { "D" } else { "C" }.into();
        // XcodeBuildMCP does not hold its taps, and is given the benefit of the doubt.
        profile["takes_unheld_touches"] = true.into();
        let rig = Rig::with_default_timings(1, profile);
        rig.install("axe");
        Stage { udid: udid(1), simulation: Some(Simulation { rig, timings, has_quiet_signal }) }
    }

    /// The other tools need the whole UDID of whatever simfast takes `name` to mean.
    pub fn real(name: &str) -> Result<Stage> {
        let status = Stage { udid: name.into(), simulation: None }.simfast("json", &["status"])?;
        let status: Value = serde_json::from_str(&status)?;
        let udid = status["udid"].as_str().filter(|_| status["host"].is_null());
        let udid = udid.ok_or("the simulator must be on this machine")?;
        Ok(Stage { udid: udid.into(), simulation: None })
    }

    /// A stand-in, if there is one of that name.
    pub fn find(&self, tool: &str) -> Option<PathBuf> {
        let stand_in = self.simulation.as_ref().map(|it| it.rig.path("bin").join(tool));
        stand_in.filter(|path| path.exists()).or_else(|| which::which(tool).ok())
    }

    pub fn command(&self, program: impl Into<PathBuf>) -> Command {
        if let Some(Simulation { rig, .. }) = &self.simulation {
            return rig.command_of(program.into(), &[]);
        }
        let mut command = Command::new(program.into());
        command.env_remove("SIMFAST_VIRTUAL").env_remove("SIMFAST_HOST");
        command
    }

    pub fn simfast_command(&self, format: &str) -> Command {
        let mut simfast = self.command(PROGRAM);
        simfast.args(["--udid", &self.udid, "--format", format]);
        simfast
    }

    pub fn simfast(&self, format: &str, args: &[&str]) -> Result<String> {
        output_of(self.simfast_command(format).args(args))
    }

    pub fn tool(&self, name: &str, args: &[&str]) -> Result<String> {
        output_of(self.command(self.find(name).ok_or(format!("{name} is gone"))?).args(args))
    }

    pub fn axe(&self, args: &[&str]) -> Result<String> {
        self.tool("axe", &[args, &["--udid", &self.udid]].concat())
    }
}

fn output_of(command: &mut Command) -> Result<String> {
    let Ran { status, stdout, stderr } = command.output()?.into();
    match status {
        Some(0) => Ok(stdout),
        _ => Err(format!("{} failed: {stderr}{stdout}", command.get_program().display()).into()),
    }
}
