//! Watching and signalling the processes of a rig.

use std::fs;
use std::io::{BufRead, BufReader, Read};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::sync::mpsc;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process, test_kill_process};
use serde_json::Value;
use sysinfo::{ProcessesToUpdate, System};

use super::{PROGRAM, Ran, Rig, eventually};

/// A pause that outlasts any test.
pub const FOREVER: &str = "wait 600000";

/// A command in the background, which does not outlive a failed test.
pub struct Running(Option<Child>);

impl Running {
    pub fn start(mut command: Command) -> Running {
        Running(Some(command.spawn().unwrap()))
    }

    pub fn child(&mut self) -> &mut Child {
        self.0.as_mut().unwrap()
    }

    pub fn pid(&mut self) -> u32 {
        self.child().id()
    }

    pub fn is_running(&mut self) -> bool {
        self.child().try_wait().unwrap().is_none()
    }

    pub fn finish(mut self) -> Ran {
        self.0.take().unwrap().wait_with_output().unwrap().into()
    }

    /// What a command given `--format json` printed.
    #[track_caller]
    pub fn reply(self) -> Value {
        let ran = self.finish();
        serde_json::from_str(&ran.stdout).unwrap_or_else(|error| panic!("{error}: {ran:?}"))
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

impl Rig {
    /// Starts a command that answers in JSON.
    pub fn spawn(&self, args: &[&str]) -> Running {
        let mut command = self.command(&[&["--format", "json"], args].concat());
        // A script's background job ignores SIGINT, and its children would inherit that.
        let take_interrupts = || {
            // SAFETY: `signal` may be called between fork and exec.
            unsafe { libc::signal(libc::SIGINT, libc::SIG_DFL) };
            Ok(())
        };
        // SAFETY: the closure allocates nothing and takes no lock.
        unsafe { command.pre_exec(take_interrupts) };
        Running::start(command)
    }

    /// Runs `serve`, and returns once it listens.
    pub fn serve(&self) -> Running {
        let serve = Running::start(self.command(&["serve"]));
        eventually("it listens", || self.greeting().is_some());
        serve
    }

    /// The supervisor's first line. Unlike a command, this starts none.
    pub fn greeting(&self) -> Option<String> {
        let stream = UnixStream::connect(self.path("run/supervisor.sock")).ok()?;
        BufReader::new(stream).lines().next()?.ok()
    }

    #[track_caller]
    pub fn supervisor_pid(&self) -> u32 {
        self.greeting().expect("a supervisor").split(' ').nth(4).unwrap().parse().unwrap()
    }

    #[track_caller]
    pub fn companion_pid(&self, number: u32) -> u32 {
        let status = self.status(number);
        status["companion_pid"].as_u64().unwrap_or_else(|| panic!("no companion: {status}")) as u32
    }

    #[track_caller]
    pub fn await_status(&self, number: u32, field: &str, value: impl Into<Value>) {
        let value = value.into();
        eventually(&format!("{field} is {value}"), || self.status(number)[field] == value);
    }

    /// Waits until a companion other than `old` is ready.
    #[track_caller]
    pub fn await_new_companion(&self, number: u32, old: u32) {
        eventually("a new companion is ready", || {
            let status = self.status(number);
            status["state"] == "ready"
                && status["companion_pid"].as_u64().is_some_and(|pid| pid != u64::from(old))
        });
    }

    pub fn count(&self, number: u32, event: &str) -> usize {
        self.events(number, event).len()
    }

    pub fn calls_with(&self, words: &str) -> usize {
        self.tool_calls().iter().filter(|call| call.contains(words)).count()
    }
}

/// What a process holds, and the processor time that it has used so far.
pub struct Usage {
    pub resident_bytes: u64,
    pub descriptors: usize,
    pub cpu: Duration,
}

impl Usage {
    pub fn of(pid: u32) -> Usage {
        let (mut system, pid) = (System::new(), sysinfo::Pid::from_u32(pid));
        system.refresh_processes(ProcessesToUpdate::Some(&[pid]), true);
        let process = system.process(pid).expect("the process is running");
        Usage {
            resident_bytes: process.memory(),
            descriptors: process.open_files().expect("the process is ours"),
            cpu: Duration::from_millis(process.accumulated_cpu_time()),
        }
    }
}

pub fn signal(pid: u32, signal: Signal) {
    kill_process(Pid::from_raw(pid as i32).unwrap(), signal).unwrap();
}

/// An orphan that has exited can stay a zombie, in a container whose first process reaps none.
pub fn is_alive(pid: u32) -> bool {
    test_kill_process(Pid::from_raw(pid as i32).unwrap()).is_ok() && {
        let ps = Command::new("ps").args(["-o", "stat=", "-p", &pid.to_string()]).output().unwrap();
        ps.status.success() && !ps.stdout.trim_ascii().starts_with(b"Z")
    }
}

#[track_caller]
pub fn await_exit(pid: u32) {
    eventually(&format!("process {pid} is gone"), || !is_alive(pid));
}

/// A file that this process had open for writing could be busy when run, as other tests fork.
pub fn copy_program(from: &Path, to: &Path) {
    assert!(Command::new("cp").arg(from).arg(to).status().unwrap().success());
}

/// A copy of the program whose stamp says that it was built earlier, from other source.
pub fn older_build(rig: &Rig) -> PathBuf {
    rig.ok(&["ps"]);
    let stamp = rig.greeting().unwrap().split(' ').collect::<Vec<_>>()[2..4].join(" ");
    rig.ok(&["stop", "--all"]);
    let older = stamp.replace(|c| c != ' ', "0");
    let mut bytes = fs::read(PROGRAM).unwrap();
    let mut stamps = Vec::new();
    // Searching text uses the standard library's optimised code, even in a debug build.
    for chunk in bytes.utf8_chunks().map(|chunk| chunk.valid()).filter(|it| it.len() >= stamp.len())
    {
        stamps.extend(
            chunk.matches(&stamp).map(|found| found.as_ptr().addr() - bytes.as_ptr().addr()),
        );
    }
    assert!(!stamps.is_empty());
    stamps.into_iter().for_each(|at| bytes[at..at + older.len()].copy_from_slice(older.as_bytes()));
    let (draft, program) = (rig.path("draft"), rig.path("older"));
    fs::write(&draft, bytes).unwrap();
    fs::set_permissions(&draft, fs::Permissions::from_mode(0o755)).unwrap();
    copy_program(&draft, &program);
    if cfg!(target_os = "macos") {
        assert!(
            Command::new("codesign")
                .args(["-f", "-s", "-"])
                .arg(&program)
                .status()
                .unwrap()
                .success()
        );
    }
    program
}

/// The lines as they come. It panics if one takes so long that a test would otherwise hang.
pub fn lines_of(source: impl Read + Send + 'static) -> impl Iterator<Item = String> {
    let (send, lines) = mpsc::channel();
    std::thread::spawn(move || {
        BufReader::new(source).lines().map_while(Result::ok).try_for_each(|line| send.send(line))
    });
    std::iter::repeat_with(move || {
        lines.recv_timeout(Duration::from_secs(90)).expect("another line")
    })
}
