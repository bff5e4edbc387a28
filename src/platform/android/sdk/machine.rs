//! The [`Machine`] that finds the SDK's programs on this computer and runs them as processes.

use std::ffi::OsString;
use std::fs::{self, File};
use std::process::Stdio;
use std::{env, io};

use futures_util::future::BoxFuture;
use tokio::process::Command;

use super::address::Address;
use super::clipboard;
use crate::common::prelude::*;
use crate::common::variables;
use crate::device::ToolPaths;
use crate::platform::android::machine::{Avd, Machine, Pipe};
use crate::platform::tools::command::{self, run_within};
use crate::platform::tools::download::{Pin, Release};

const DEADLINE: Duration = Duration::from_secs(30);
/// On a Mac, an emulator with no window at all draws in software, at thirty times the CPU.
const HEADLESS: &str = if cfg!(target_os = "macos") { "-qt-hide-window" } else { "-no-window" };
const APK: &str = "helper.apk";
const HELPER: Pin = Pin {
    name: "helper",
    url: Some(
        "https://github.com/callstack/agent-device/releases/download/v0.21.36/agent-device-android-snapshot-helper-0.21.36.apk",
    ),
    sha256: "1cd408c9a561e62f82a92e6faee2180e340d7a9283190d38d33703c8897b8328",
    file: APK,
    unpack: |apk, folder| {
        let moved = fs::create_dir(folder).and_then(|()| fs::rename(apk, folder.join(APK)));
        moved.context(Code::File, "cannot move it into place")
    },
};

/// The programs are looked up on each use, so new ones are found without a restart.
pub struct Sdk {
    search_path: OsString,
    address: Result<Option<Address>>,
    avd_folder: PathBuf,
    /// Where running emulators describe themselves.
    running_folders: Vec<PathBuf>,
    helper: Helper,
    runtime_folder: PathBuf,
}

enum Helper {
    Pinned { release: Release, may_download: bool },
    File(PathBuf),
}

impl Sdk {
    pub fn from_env(runtime_folder: &Path) -> Result<Sdk> {
        let (home, folder) =
            (env::home_dir().unwrap_or_default(), |name| variables::text(name).map(PathBuf::from));
        let usual = ["Library/Android/sdk", "Android/Sdk"].map(|it| home.join(it));
        let sdks = ["ANDROID_HOME", "ANDROID_SDK_ROOT"].into_iter().filter_map(folder).chain(usual);
        let in_sdks = sdks.flat_map(|sdk| ["platform-tools", "emulator"].map(|it| sdk.join(it)));
        let on_path = env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect_vec();
        let settings = folder("ANDROID_EMULATOR_HOME").or(folder("ANDROID_USER_HOME"));
        let settings = settings.unwrap_or(home.join(".android"));
        let temporary = [home.join("Library/Caches/TemporaryItems"), settings.clone()];
        let running = folder("XDG_RUNTIME_DIR").into_iter().chain(temporary);
        let release = Release::from_env(&HELPER)?.expect("the helper has a URL");
        Ok(Sdk {
            search_path: env::join_paths(on_path.into_iter().chain(in_sdks)).unwrap_or_default(),
            address: Address::chosen(variables::text),
            avd_folder: folder("ANDROID_AVD_HOME").unwrap_or(settings.join("avd")),
            running_folders: running.map(|it| it.join("avd/running")).collect(),
            helper: Helper::Pinned {
                release,
                may_download: !variables::switch("SIMFAST_NO_DOWNLOAD")?,
            },
            runtime_folder: runtime_folder.into(),
        })
    }

    /// Only the programs in `root/bin`, and the server and the helper that are in `root`.
    pub fn confined_to(self, root: &Path) -> Sdk {
        Sdk {
            search_path: root.join("bin").into(),
            address: Ok(Some(Address::Unix(root.join("adb.sock")))),
            avd_folder: root.join(".android/avd"),
            running_folders: vec![root.join(".android/avd/running")],
            helper: Helper::File(root.join(APK)),
            ..self
        }
    }

    fn find(&self, program: &str) -> Result<PathBuf> {
        which::which_in(program, Some(&self.search_path), "/").map_err(|_| {
            let why = format!(
                "{program} is neither on PATH nor under ANDROID_HOME: Android needs the SDK's tools"
            );
            Code::ToolMissing.with(message![
                why,
                ". Install them, then run ",
                shell("simfast stop --all")
            ])
        })
    }

    fn command(&self, program: &str) -> Result<Command> {
        let mut command = command::new(self.find(program)?);
        if let Ok(Some(Address::Unix(socket))) = &self.address {
            command.env("ADB_SERVER_SOCKET", format!("localfilesystem:{}", socket.display()));
        }
        Ok(command)
    }

    async fn run(&self, program: &str, args: &[&str]) -> Result<String> {
        let mut command = self.command(program)?;
        command.args(args);
        let output = run_within(program, DEADLINE, command::run(command, "")).await?;
        if !output.succeeded {
            bail!(Device, "{program} failed: {}", gist(&(output.stderr + &output.stdout)));
        }
        Ok(output.stdout)
    }

    fn api_level(&self, avd: &str) -> Option<u32> {
        let settings = fs::read_to_string(self.avd_folder.join(format!("{avd}.ini"))).ok()?;
        let level = settings.lines().find_map(|it| it.strip_prefix("target=android-"))?;
        level.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
    }
}

#[async_trait]
impl Machine for Sdk {
    fn ensure_tools(&self) -> Result<()> {
        match &self.address {
            Ok(Some(_)) => Ok(()),
            Ok(None) => self.find("adb").map(drop),
            Err(failure) => Err(failure.clone()),
        }
    }

    async fn connect(&self) -> io::Result<Box<dyn Pipe>> {
        match &self.address {
            Ok(Some(address)) => address.connect().await,
            Ok(None) => Address::default().connect().await,
            Err(failure) => Err(io::Error::other(failure.clone())),
        }
    }

    async fn run_adb(&self, args: &[&str]) -> Result<String> {
        self.run("adb", args).await
    }

    async fn avds(&self) -> Vec<Avd> {
        let printed = self.run("emulator", &["-list-avds"]).await.unwrap_or_default();
        // It prints lines of its log among the names.
        let is_name = |it: &&str| {
            !it.is_empty() && it.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c))
        };
        let names = printed.lines().map(str::trim).filter(is_name);
        names.map(|name| Avd { name: name.into(), api_level: self.api_level(name) }).collect()
    }

    fn start_emulator(&self, avd: &str) -> Result<BoxFuture<'static, String>> {
        let (mut command, log) =
            (self.command("emulator")?, self.runtime_folder.join(format!("{avd}.emulator.log")));
        command.args(["-avd", avd, HEADLESS, "-no-audio", "-no-boot-anim", "-grpc-use-token"]);
        let mut start = || {
            let file = File::create(&log)?;
            command
                .stdin(Stdio::null())
                .stdout(file.try_clone()?)
                .stderr(file)
                .process_group(0)
                .spawn()
        };
        let mut child = start().context(Code::Device, "cannot start the emulator")?;
        Ok(Box::pin(async move {
            // A launcher may leave the emulator running, and exit.
            if child.wait().await.is_ok_and(|it| it.success()) {
                std::future::pending::<()>().await;
            }
            let printed = String::from_utf8_lossy(&fs::read(&log).unwrap_or_default()).into_owned();
            let errors = printed
                .lines()
                .filter(|it| ["ERROR", "FATAL", "PANIC"].iter().any(|word| it.contains(word)));
            format!("{}; see {}", gist(&errors.into_iter().join(" ")), shown_path(&log))
        }))
    }

    async fn helper_apk(&self, progress: &(dyn Fn(String) + Send + Sync)) -> Result<Vec<u8>> {
        let file = match &self.helper {
            Helper::File(file) => file.clone(),
            Helper::Pinned { release, .. } if release.file().is_file() => release.file(),
            Helper::Pinned { release, may_download: true } => release.install(progress).await?,
            Helper::Pinned { .. } => {
                bail!(ToolMissing, "SIMFAST_NO_DOWNLOAD forbids fetching the helper")
            }
        };
        fs::read(&file)
            .context(Code::ToolMissing, format_args!("cannot read {}", shown_path(&file)))
    }

    async fn clipboard(&self, serial: &str, text: Option<&str>) -> Result<String> {
        clipboard::exchange(&self.running_folders, serial, text).await
    }

    fn runtime_folder(&self) -> &Path {
        &self.runtime_folder
    }

    fn tool_paths(&self) -> ToolPaths {
        let (apk, will_download) = match &self.helper {
            Helper::File(file) => (file.clone(), false),
            Helper::Pinned { release, may_download } => (release.file(), *may_download),
        };
        let fast_backend = Ok(Some(apk).filter(|it| it.is_file()));
        ToolPaths { manager: self.find("adb"), fast_backend, will_download, fallback_backend: None }
    }
}
