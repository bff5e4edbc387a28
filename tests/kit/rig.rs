//! A temporary folder with virtual simulators, and the environment that confines a command to it.
//!
//! The stand-in tools are put on PATH, so simfast runs as it would on a Mac, with no `--virtual`.

use std::fs::{self, File};
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use super::programs::PROGRAM;

/// Dropping it stops its supervisor and deletes its folder.
pub struct Rig {
    root: tempfile::TempDir,
    env: Vec<(String, String)>,
    /// Whether its numbered devices are emulators.
    pub is_android: bool,
}

const HELPER_SHA256: &str = "1cd408c9a561e62f82a92e6faee2180e340d7a9283190d38d33703c8897b8328";
/// What the virtual emulator takes for the helper.
pub const HELPER_APK: &str = "PK package=\"com.callstack.agentdevice.snapshothelper\"";

/// The UDID of simulator `number`, counted from 1.
pub fn udid(number: u32) -> String {
    format!("{number:08X}-5117-4FA5-8000-{number:012X}")
}

impl Rig {
    /// Simulators that are quicker than the default ones, with `profile` on top. AXe is not installed.
    pub fn new(count: u32, profile: Value) -> Rig {
        Rig::with_default_timings(count, merged(quick(), profile))
    }

    /// The same with emulators, on a machine that has no Xcode.
    pub fn android(count: u32, profile: Value) -> Rig {
        Rig::android_with_default_timings(count, merged(quick(), profile))
    }

    pub fn android_with_default_timings(count: u32, profile: Value) -> Rig {
        let mut rig = Rig::with_default_timings(0, json!({}));
        rig.uninstall("xcrun");
        rig.is_android = true;
        rig.with_emulators(count, profile)
    }

    /// Installs Android's tools, with the helper in the cache.
    pub fn with_emulators(self, count: u32, profile: Value) -> Rig {
        ["adb", "emulator"].iter().for_each(|tool| self.install(tool));
        self.write(&format!("cache/simfast/helper/{HELPER_SHA256}/helper.apk"), HELPER_APK);
        for number in 1..=count {
            let profile = merged(json!({"name": format!("Pixel_{number}")}), profile.clone());
            self.write(&format!("android/{}/profile.json", serial(number)), profile.to_string());
        }
        let [socket, cache] = ["adb.sock", "cache"].map(|it| self.path(it).display().to_string());
        self.with_env("ADB_SERVER_SOCKET", &format!("localfilesystem:{socket}"))
            .with_env("XDG_CACHE_HOME", &cache)
    }

    pub fn udid(&self, number: u32) -> String {
        if self.is_android { serial(number) } else { udid(number) }
    }

    pub fn one() -> Rig {
        Rig::new(1, json!({}))
    }

    pub fn with_default_timings(count: u32, profile: Value) -> Rig {
        // macOS's own temporary folder has too long a path for sockets.
        let root = tempfile::Builder::new().prefix("sf").tempdir_in("/tmp").unwrap();
        let rig = Rig { root, env: Vec::new(), is_android: false };
        fs::create_dir(rig.path("bin")).unwrap();
        rig.install("xcrun");
        rig.install("idb_companion");
        for number in 1..=count {
            fs::create_dir_all(rig.device(number)).unwrap();
            let name = json!({"name": format!("Virtual iPhone {number}")});
            rig.set(number, merged(name, profile.clone()));
        }
        rig
    }

    /// Sets a variable for every later command.
    pub fn with_env(mut self, name: &str, value: &str) -> Rig {
        self.env.push((name.into(), value.into()));
        self
    }

    /// Puts the program on PATH under this name, which decides the tool that it plays.
    pub fn install(&self, tool: &str) {
        symlink(PROGRAM, self.path("bin").join(tool)).unwrap();
    }

    pub fn uninstall(&self, tool: &str) {
        fs::remove_file(self.path("bin").join(tool)).unwrap();
    }

    /// Changes a simulator's timings or faults, even while it runs.
    pub fn set(&self, number: u32, changes: Value) {
        // The device rewrites its own profile under this lock when its bridge is restarted.
        let lock = File::create(self.device(number).join("lock")).unwrap();
        lock.lock().unwrap();
        let file = self.device(number).join("profile.json");
        let profile =
            fs::read(&file).map_or(json!({}), |json| serde_json::from_slice(&json).unwrap());
        let draft = tempfile::NamedTempFile::new_in(self.device(number)).unwrap();
        fs::write(&draft, merged(profile, changes).to_string()).unwrap();
        draft.persist(file).unwrap();
        // A child that another thread has just forked shares the lock, so closing is not enough.
        lock.unlock().unwrap();
    }

    pub fn command(&self, args: &[&str]) -> Command {
        self.command_of(PROGRAM, args)
    }

    /// The rig's folder is the command's home and working folder. Its output is captured.
    pub fn command_of(&self, program: impl AsRef<Path>, args: &[&str]) -> Command {
        let mut command = Command::new(program.as_ref());
        command.args(args).env_clear().current_dir(self.root.path());
        command
            .env("PATH", self.path("bin"))
            .env("HOME", self.root.path())
            .env("SIMFAST_RUNTIME_DIR", self.path("run"));
        // Real tools that are installed on this machine must not be found.
        command.env("HOMEBREW_PREFIX", self.root.path());
        command.env("SIMFAST_NO_DOWNLOAD", "1").envs(self.env.iter().cloned());
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.root.path().join(name)
    }

    /// The folder that holds a simulator's profile, state and record.
    pub fn device(&self, number: u32) -> PathBuf {
        self.path(if self.is_android { "android" } else { "devices" }).join(self.udid(number))
    }

    /// Creates any missing folders on the way to the file.
    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    #[track_caller]
    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).expect(name)
    }

    /// The entries of a folder, in no particular order.
    #[track_caller]
    pub fn list(&self, folder: &str) -> Vec<PathBuf> {
        fs::read_dir(self.path(folder)).expect(folder).map(|entry| entry.unwrap().path()).collect()
    }
}

impl Drop for Rig {
    fn drop(&mut self) {
        _ = self.command(&["stop", "--all", "--force"]).output();
    }
}

fn serial(number: u32) -> String {
    format!("emulator-{}", 5552 + 2 * number)
}

fn quick() -> Value {
    json!({"animate_ms": 120, "read_ms": 10, "point_ms": 2, "axe_ms": 20, "simctl_ms": 5, "start_ms": 20, "boot_ms": 100, "launch_ms": 240, "first_report_ms": 0, "shell_ms": 1, "input_ms": 2, "dump_ms": 20})
}

fn merged(mut base: Value, changes: Value) -> Value {
    base.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    base
}
