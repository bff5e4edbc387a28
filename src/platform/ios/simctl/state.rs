//! One simulator's settings, simulated events and screen recording, through simctl.

use std::fs;

use super::run::{USUAL_DEADLINE, failed_with, simctl_call};
use crate::common::prelude::*;
use crate::device::{Recorder, Setting, StateControl, Stimulus};
use crate::platform::ios::machine::{Target, Tool, ToolCall};

const NO_AIRPLANE_MODE: &str = "a simulator has no airplane mode, as it uses the Mac's network";
const MEDIA_DEADLINE: Duration = Duration::from_secs(180);
/// The first push after an erase waits until the system has built its store of notifications.
const PUSH_DEADLINE: Duration = Duration::from_secs(300);
const DEVICECTL_DEADLINE: Duration = Duration::from_secs(10);
const ENROLMENT: &str = "com.apple.BiometricKit.enrollmentChanged";
const CLEAN_STATUS_BAR: &str = "override --time 9:41 --dataNetwork wifi --wifiMode active --wifiBars 3 --cellularMode active --cellularBars 4 --batteryState charged --batteryLevel 100";

#[async_trait]
impl StateControl for Target {
    async fn read(&self, setting: Setting) -> Result<Option<String>> {
        let ui = async |option| {
            let word = self.simctl("ui", &[option]).await?.trim().to_lowercase();
            Ok(Some(word).filter(|it| !["", "unknown", "unsupported"].contains(&&**it)))
        };
        match setting {
            Setting::Appearance => ui("appearance").await,
            Setting::TextSize => ui("content_size").await,
            Setting::StatusBar => {
                let listed = self.simctl("status_bar", &["list"]).await?;
                // A heading and a rule come before the overrides.
                let mut overrides = listed.lines().skip_while(|it| !it.starts_with('=')).skip(1);
                Ok(listed.contains("==").then(|| match listed.contains("9:41") {
                    true => "clean".into(),
                    false if overrides.all(|it| it.trim().is_empty()) => "clear".into(),
                    false => "overridden".into(),
                }))
            }
            Setting::Biometrics => {
                Ok(match self.notify(&["-g", ENROLMENT]).await?.split_whitespace().last() {
                    Some("1") => Some("enroll".into()),
                    Some("0") => Some("unenroll".into()),
                    _ => None,
                })
            }
            Setting::Airplane => bail!(Unsupported, "{NO_AIRPLANE_MODE}"),
            Setting::Clipboard => self.pasteboard("paste", "").await.map(Some),
        }
    }

    async fn write(&self, setting: Setting, value: &str) -> Result<()> {
        let done = match (setting, value) {
            (Setting::Appearance, _) => self.simctl("ui", &["appearance", value]).await,
            (Setting::TextSize, _) => self.simctl("ui", &["content_size", value]).await,
            (Setting::StatusBar, "clean") => {
                self.simctl("status_bar", &Vec::from_iter(CLEAN_STATUS_BAR.split(' '))).await
            }
            (Setting::StatusBar, _) => self.simctl("status_bar", &["clear"]).await,
            (Setting::Biometrics, _) => {
                self.notify(&["-s", ENROLMENT, if value == "enroll" { "1" } else { "0" }]).await?;
                self.notify(&["-p", ENROLMENT]).await
            }
            (Setting::Airplane, _) => bail!(Unsupported, "{NO_AIRPLANE_MODE}"),
            (Setting::Clipboard, _) => {
                self.redactor.register(value);
                self.pasteboard("copy", value).await
            }
        };
        done.map(drop)
    }

    async fn simulate(&self, stimulus: Stimulus) -> Result<()> {
        let done = match stimulus {
            Stimulus::Shake => self.notify(&["-p", "com.apple.UIKit.SimulatorShake"]).await,
            Stimulus::Location(None) => self.simctl("location", &["clear"]).await,
            Stimulus::Location(Some((latitude, longitude))) => {
                self.simctl("location", &["set", &format!("{latitude},{longitude}")]).await
            }
            // A model listens for only one of the two: Face ID, or Touch ID.
            Stimulus::Biometrics { matches } => {
                let result = if matches { "match" } else { "nomatch" };
                let post = |sensor| format!("com.apple.BiometricKit_Sim.{sensor}.{result}");
                self.notify(&["-p", &post("pearl")]).await?;
                self.notify(&["-p", &post("fingerTouch")]).await
            }
        };
        done.map(drop)
    }

    async fn push(&self, bundle: &str, payload: &str) -> Result<()> {
        let file = tempfile::NamedTempFile::with_suffix(".json")
            .and_then(|file| fs::write(&file, payload).map(|()| file));
        let file = file.context(Code::File, "cannot store the payload")?;
        let call = simctl_call(&["push", &self.udid, bundle]).arg(file.path());
        let sent = self.xcrun(call, PUSH_DEADLINE).await;
        if failed_with(&sent, "not authorized") {
            let grant = step(format!("permit grant notifications {bundle}"));
            bail!(
                App,
                [
                    "the push was refused, as {bundle} may not show notifications; ",
                    grant,
                    " lets it. If that has been run, have the app ask, and accept its prompt"
                ]
            );
        }
        sent.map(drop)
    }

    async fn add_media(&self, files: &[&Path]) -> Result<()> {
        let call = files.iter().fold(simctl_call(&["addmedia", &self.udid]), ToolCall::arg);
        self.xcrun(call, MEDIA_DEADLINE).await.map(drop)
    }

    async fn has_us_keys_for(&self, text: &str) -> Option<bool> {
        super::keyboard::has_us_keys_for(self, text).await
    }

    async fn reset_keychain(&self) -> Result<()> {
        self.simctl("keychain", &["reset"]).await.map(drop)
    }

    async fn start_recording(&self, longest: Duration) -> Result<Box<dyn Recorder>> {
        let file = self.video_file();
        _ = fs::remove_file(&file);
        // The default codec is HEVC, which many browsers do not play.
        let call = simctl_call(&["io", &self.udid, "recordVideo", "--codec", "h264", "--force"]);
        self.machine.start_recorder(call.arg(file).args, longest).await
    }

    fn video_file(&self) -> PathBuf {
        self.machine.runtime_folder().join(format!("{}.mp4", self.udid))
    }

    fn outbox(&self) -> PathBuf {
        self.machine.runtime_folder().join("outbox")
    }
}

impl Target {
    async fn notify(&self, words: &[&str]) -> Result<String> {
        self.simctl("spawn", &[&["notifyutil"], words].concat()).await
    }

    /// On Xcode 27 `simctl pbcopy` succeeds and does nothing, and before it devicectl cannot do this.
    async fn pasteboard(&self, action: &str, text: &str) -> Result<String> {
        let call = |words: &[&str]| ToolCall {
            // Without this the text is not taken for UTF-8.
            env: vec![("LC_ALL".into(), "en_US.UTF-8".into())],
            stdin: text.into(),
            ..ToolCall::new(Tool::Xcrun, words.to_vec())
        };
        let args = ["devicectl", "device", "pasteboard", action, "--device", &self.udid, "--quiet"];
        if let Ok(printed) = self.xcrun(call(&args), DEVICECTL_DEADLINE).await {
            return Ok(printed);
        }
        self.xcrun(call(&["simctl", &format!("pb{action}"), &self.udid]), USUAL_DEADLINE).await
    }
}
