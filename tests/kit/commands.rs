//! Runs commands, to their end or in the background.
//!
//! The methods of [`Rig`] cover the usual cases. For another program, variable or input, adjust
//! what `Rig::command` gives and run it through [`Runnable`].

use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Output};
use std::time::Duration;

use serde_json::Value;

use super::programs::PROGRAM;
use super::replies::error_message;
use super::rig::Rig;
use super::waiting::{happens_within, lines_of};

/// A command that has ended.
#[derive(Debug)]
pub struct Ran {
    /// `None` if a signal ended it.
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

/// A command in the background. Dropping it kills the process.
pub struct Running(Option<Child>);

pub trait Runnable {
    fn run(&mut self) -> Ran;

    /// Kills the command and gives `None` if it runs for longer than `limit`.
    fn run_within(&mut self, limit: Duration) -> Option<Ran>;

    fn start(&mut self) -> Running;

    /// Runs a command that must succeed, and gives what it printed.
    fn ok(&mut self) -> String;
}

impl Rig {
    pub fn run(&self, args: &[&str]) -> Ran {
        self.command(args).run()
    }

    /// Runs a command that must succeed, and gives what it printed.
    #[track_caller]
    pub fn ok(&self, args: &[&str]) -> String {
        self.command(args).ok()
    }

    /// Like `ok`, with the `--udid` of simulator `number`.
    #[track_caller]
    pub fn ok_on(&self, number: u32, args: &[&str]) -> String {
        self.ok(&[&["--udid", &self.udid(number)], args].concat())
    }

    /// Runs a command that must fail with `code`, and gives its message.
    #[track_caller]
    pub fn fails(&self, code: &str, args: &[&str]) -> String {
        error_message(&self.json(args), code).into()
    }

    /// Runs a command and gives its JSON reply, whether it succeeded or not.
    #[track_caller]
    pub fn json(&self, args: &[&str]) -> Value {
        self.json_command(args).run().reply()
    }

    /// Like `json`, with `SIMFAST_AGENT` set to `agent`.
    #[track_caller]
    pub fn json_as(&self, agent: &str, args: &[&str]) -> Value {
        self.json_command(args).env("SIMFAST_AGENT", agent).run().reply()
    }

    /// Starts a command in the background. It answers in JSON.
    pub fn spawn(&self, args: &[&str]) -> Running {
        self.json_command(args).start()
    }

    pub fn json_command(&self, args: &[&str]) -> Command {
        self.json_command_of(PROGRAM, args)
    }

    /// `program` is another copy or build of simfast.
    pub fn json_command_of(&self, program: impl AsRef<Path>, args: &[&str]) -> Command {
        self.command_of(program, &[&["--format", "json"], args].concat())
    }

    /// Runs one of the stand-in tools.
    pub fn tool(&self, name: &str, args: &[&str]) -> Ran {
        self.command_of(self.path("bin").join(name), args).run()
    }

    /// Runs the stand-in simctl directly, so simfast is not told of what it changes.
    pub fn simctl(&self, args: &[&str]) -> Ran {
        self.tool("xcrun", &[&["simctl"], args].concat())
    }
}

impl Runnable for Command {
    fn run(&mut self) -> Ran {
        self.output().unwrap().into()
    }

    fn run_within(&mut self, limit: Duration) -> Option<Ran> {
        // A pipe could fill up, since nothing reads it while we wait.
        let stdout = tempfile::NamedTempFile::new().unwrap();
        let mut running = Running(Some(self.stdout(stdout.reopen().unwrap()).spawn().unwrap()));
        happens_within(limit, Duration::from_millis(10), || !running.is_running()).then(|| {
            let output = running.into_output();
            Output { stdout: fs::read(&stdout).unwrap(), ..output }.into()
        })
    }

    fn start(&mut self) -> Running {
        // A script's background job ignores SIGINT, and its children would inherit that.
        let take_interrupts = || {
            // SAFETY: `signal` may be called between fork and exec.
            unsafe { libc::signal(libc::SIGINT, libc::SIG_DFL) };
            Ok(())
        };
        // SAFETY: the closure allocates nothing and takes no lock.
        unsafe { self.pre_exec(take_interrupts) };
        Running(Some(self.spawn().unwrap()))
    }

    #[track_caller]
    fn ok(&mut self) -> String {
        let ran = self.run();
        assert_eq!(ran.status, Some(0), "{:?}:\n{}{}", self.get_args(), ran.stdout, ran.stderr);
        ran.stdout
    }
}

impl Ran {
    /// What a command given `--format json` printed.
    #[track_caller]
    pub fn reply(&self) -> Value {
        match serde_json::from_str(&self.stdout) {
            Ok(reply) => reply,
            Err(error) => panic!("{error}: {self:?}"),
        }
    }
}

impl From<Output> for Ran {
    fn from(output: Output) -> Ran {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Ran {
            status: output.status.code(),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }
}

impl Running {
    pub fn child(&mut self) -> &mut Child {
        self.0.as_mut().unwrap()
    }

    pub fn pid(&mut self) -> u32 {
        self.child().id()
    }

    pub fn is_running(&mut self) -> bool {
        self.child().try_wait().unwrap().is_none()
    }

    /// The lines of standard output as they come. It panics if one takes too long.
    pub fn lines(&mut self) -> impl Iterator<Item = String> + use<> {
        lines_of(self.child().stdout.take().unwrap())
    }

    /// Like `lines`, for standard error.
    pub fn error_lines(&mut self) -> impl Iterator<Item = String> + use<> {
        lines_of(self.child().stderr.take().unwrap())
    }

    /// Like `lines`, but no other thread reads ahead, so dropping it closes the pipe at once.
    pub fn lines_without_deadline(&mut self) -> impl Iterator<Item = String> + use<> {
        BufReader::new(self.child().stdout.take().unwrap()).lines().map(Result::unwrap)
    }

    /// Waits for the command to end.
    pub fn finish(self) -> Ran {
        self.into_output().into()
    }

    /// Waits for a command given `--format json` to end, and gives what it printed.
    #[track_caller]
    pub fn reply(self) -> Value {
        self.finish().reply()
    }

    fn into_output(mut self) -> Output {
        self.0.take().unwrap().wait_with_output().unwrap()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if let Some(child) = &mut self.0 {
            _ = child.kill();
            _ = child.wait();
        }
    }
}
