//! A device's settings, its position and its photos.

use tokio::io::AsyncReadExt;

use super::commands::{Guest, quote, succeeded};
use super::recorder::ScreenRecorder;
use crate::common::prelude::*;
use crate::device::{Recorder, Setting, StateControl, Stimulus};
use crate::platform::android::conventions::not_on_android;

/// They include every step of Android's own setting, so that each can be read and put back.
const FONT_SCALES: [(&str, f64); 12] = [
    ("extra-small", 0.8),
    ("small", 0.85),
    ("medium", 0.95),
    ("large", 1.0),
    ("extra-large", 1.15),
    ("extra-extra-large", 1.3),
    ("extra-extra-extra-large", 1.4),
    ("accessibility-medium", 1.5),
    ("accessibility-large", 1.8),
    ("accessibility-extra-large", 2.0),
    ("accessibility-extra-extra-large", 2.25),
    ("accessibility-extra-extra-extra-large", 2.5),
];
/// An emulator always has a position, and begins with this one.
const FIRST_POSITION: (f64, f64) = (37.422, -122.084);
const COPY_DEADLINE: Duration = Duration::from_secs(300);

#[async_trait]
impl StateControl for Guest {
    async fn read(&self, setting: Setting) -> Result<Option<String>> {
        Ok(match setting {
            Setting::Appearance => {
                match self.ask(&["cmd", "uimode", "night"]).await?.split_whitespace().next_back() {
                    Some("yes") => Some("dark".into()),
                    Some("no") => Some("light".into()),
                    _ => None,
                }
            }
            Setting::TextSize => {
                let scale = self.setting("system", "font_scale").await?.parse().unwrap_or(1.0);
                let distance = |it: &&(&str, f64)| ((it.1 - scale).abs() * 1e3) as u64;
                FONT_SCALES.iter().min_by_key(distance).map(|it| it.0.into())
            }
            Setting::Airplane => {
                let is_on = self.setting("global", "airplane_mode_on").await? == "1";
                Some(if is_on { "on" } else { "off" }.into())
            }
            Setting::Clipboard => Some(self.machine.clipboard(&self.serial, None).await?),
            Setting::StatusBar | Setting::Biometrics => {
                return not_on_android(&setting.to_string());
            }
        })
    }

    async fn write(&self, setting: Setting, value: &str) -> Result<()> {
        match (setting, FONT_SCALES.iter().find(|it| it.0 == value)) {
            (Setting::Appearance, _) => self
                .run(&["cmd", "uimode", "night", if value == "dark" { "yes" } else { "no" }])
                .await
                .map(drop),
            (Setting::TextSize, Some((_, scale))) => {
                self.set("system", "font_scale", &format!("{scale:?}")).await
            }
            (Setting::Airplane, _) => {
                let change = if value == "on" { "enable" } else { "disable" };
                self.run(&["cmd", "connectivity", "airplane-mode", change]).await.map(drop)
            }
            (Setting::Clipboard, _) => {
                self.machine.clipboard(&self.serial, Some(value)).await.map(drop)
            }
            _ => not_on_android(&setting.to_string()),
        }
    }

    async fn simulate(&self, stimulus: Stimulus) -> Result<()> {
        match stimulus {
            Stimulus::Location(position) => {
                let (latitude, longitude) = position.unwrap_or(FIRST_POSITION);
                self.console(
                    &["geo", "fix", &longitude.to_string(), &latitude.to_string()],
                    "a location",
                )
                .await
            }
            Stimulus::Shake => not_on_android("shake"),
            Stimulus::Biometrics { .. } => not_on_android("biometrics"),
        }
    }

    async fn add_media(&self, files: &[&Path]) -> Result<()> {
        for file in files {
            // A new name, so that no picture of the device's own is replaced.
            let ending = file.extension().unwrap_or_default().to_string_lossy().to_lowercase();
            let path = format!("/sdcard/Pictures/simfast-{:08x}.{ending}", fastrand::u32(..));
            timeout(COPY_DEADLINE, self.copy(file, &path))
                .await
                .context(Code::Timeout, "the copy did not end")??;
            let scan = "android.intent.action.MEDIA_SCANNER_SCAN_FILE";
            self.run(&["am", "broadcast", "-a", scan, "-d", &format!("file://{path}")]).await?;
        }
        Ok(())
    }

    /// Text is sent by a character map of its own, whatever keyboard the device has.
    async fn has_us_keys_for(&self, _: &str) -> Option<bool> {
        Some(true)
    }

    async fn start_recording(&self, longest: Duration) -> Result<Box<dyn Recorder>> {
        let own = Guest::new(self.machine.clone(), &self.serial);
        Ok(Box::new(ScreenRecorder::start(own, longest, self.video_file()).await?))
    }

    fn video_file(&self) -> PathBuf {
        self.machine.runtime_folder().join(format!("{}.mp4", self.serial))
    }

    fn outbox(&self) -> PathBuf {
        self.machine.runtime_folder().join("outbox")
    }
}

impl Guest {
    async fn copy(&self, from: &Path, to: &str) -> Result<()> {
        let (cannot_read, words) =
            (format!("cannot read {}", shown_path(from)), ["dd", &format!("of={to}")]);
        let mut file = tokio::fs::File::open(from).await.context(Code::File, &cannot_read)?;
        let (mut shell, mut chunk) = (self.start(&quote(&words)).await?, vec![0; 1 << 16]);
        while let length @ 1.. = file.read(&mut chunk).await.context(Code::File, &cannot_read)? {
            shell.write(&chunk[..length]).await?;
        }
        shell.end_input().await?;
        succeeded(&words, shell.finish().await?).map(drop)
    }
}
