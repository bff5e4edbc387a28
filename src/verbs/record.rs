//! `record`.

use super::shared::prelude::*;
use crate::engine::Recording;

pub const SPEC: Spec = Spec {
    about: "Record a video of the screen",
    details: "PATH ends in .mp4 or .mov. A recording ends by itself after 600 s, or after `--max`. A \
        `do` that fails still saves its video.\n\n\
        If a recording is cut off, `record stop` saves it or says where it is. Never end `simctl \
        io recordVideo` with `kill -9`, as that simulator then cannot record until it reboots.",
    usage: "start PATH [--max SECONDS] | stop",
    examples: &["simfast record start demo.mp4", "simfast record stop"],
    mcp_usage: "record start PATH.mp4|stop",
    flags: &[("max", Takes::Word)],
    ..Spec::CHECK
};

const DEFAULT_SECONDS: u64 = 600;
pub const MAX_SECONDS: u64 = 3600;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Record {
    Start {
        path: PathBuf,
        most_seconds: u64,
        /// For a report.
        hides_secrets: bool,
    },
    /// With `only_own`, another agent's recording is left alone.
    Stop { only_own: bool },
}

pub fn parse(operands: &Operands) -> Result<Record> {
    let most_seconds = operands.number("max", 1..=MAX_SECONDS)?;
    match &operands.words[..] {
        [stop] if stop.text.eq_ignore_ascii_case("stop") && most_seconds.is_none() => {
            Ok(Record::Stop { only_own: false })
        }
        [start, path @ ..]
            if start.text.eq_ignore_ascii_case("start")
                && files::is_video(joined(path).as_ref()) =>
        {
            Ok(Record::Start {
                path: joined(path).into(),
                most_seconds: most_seconds.unwrap_or(DEFAULT_SECONDS),
                hides_secrets: false,
            })
        }
        _ => bail!(
            Usage,
            "write `record start PATH`, with a path that ends in .mp4 or .mov, and later `record stop`"
        ),
    }
}

#[async_trait]
impl Verb for Record {
    fn print(&self, line: &mut Line) {
        match self {
            // A report's video is in a temporary file, which would be gone when this is read.
            Record::Start { hides_secrets: true, .. } => line.syntax("start").word("report.mp4"),
            Record::Start { path, most_seconds, .. } => line
                .syntax("start")
                .word(path.display())
                .unless_usual("--max", *most_seconds, DEFAULT_SECONDS),
            Record::Stop { .. } => line.syntax("stop"),
        };
    }

    fn secret(&mut self) -> Secret<'_> {
        Secret::MaskKnown
    }

    fn resolve_in_client(&mut self, _: &ClientOptions) -> Result<()> {
        if let Record::Start { path, .. } = self {
            *path = media_files::video_destination(path)?;
        }
        Ok(())
    }

    fn save(&self, OutputFile { path, stored, .. }: &OutputFile) -> Result<PathBuf> {
        if !matches!(self, Record::Stop { .. }) || !files::is_video(path) {
            return Err(files::not_asked_for());
        }
        media_files::save_video(stored, &media_files::video_destination(path)?)
            .map(|()| path.clone())
    }

    async fn run(&self, driver: &mut Driver) -> Result<Effect> {
        match self {
            Record::Start { path, most_seconds, hides_secrets } => {
                start(driver, path, *most_seconds, *hides_secrets).await
            }
            Record::Stop { only_own } => stop(driver, *only_own).await,
        }
    }
}

async fn start(
    driver: &mut Driver,
    path: &Path,
    most_seconds: u64,
    hides_secrets: bool,
) -> Result<Effect> {
    if driver.recorder.as_ref().is_some_and(|it| !it.has_ended()) {
        bail!(
            Device,
            "this simulator is being recorded already; `record stop` ends that and saves it"
        );
    }
    let earlier = driver.journal.lock().recording.as_ref().map(|it| it.path.clone());
    let unsaved = earlier.filter(|it| it != path).map(|it| shown_path(&it));
    if let Some(earlier) = unsaved.filter(|_| driver.state().video_file().exists()) {
        bail!(Device, "the recording for {earlier} has not been saved; `record stop` saves it");
    }
    let has_secret = driver.observe_if_readable().await?.is_some_and(|it| it.shows_secret());
    driver.journal.lock().recording = None;
    driver.recorder =
        Some(driver.state().start_recording(Duration::from_secs(most_seconds)).await?);
    let agent = driver.journal.seen.lock().agents.asking();
    driver.journal.lock().recording = Some(Recording {
        path: path.into(),
        agent,
        hides_secrets,
        has_secret,
        was_begun_again: false,
    });
    Ok(effect!["recording, until `record stop` or for {most_seconds} s"])
}

/// Drops what a report's video has so far, once the secret in it has left the screen. This takes a
/// moment, so it comes before input, and never between input and the check of its effect.
pub async fn begin_again_after_secret(driver: &mut Driver) -> Result<()> {
    let is_due = driver
        .journal
        .lock()
        .recording
        .as_ref()
        .is_some_and(|it| it.hides_secrets && it.has_secret);
    if !is_due || driver.latest().is_none_or(|it| it.shows_secret()) {
        return Ok(());
    }
    let (Some(old), state) = (driver.recorder.take(), driver.state()) else { return Ok(()) };
    // The flow goes on without its video if the recorder fails.
    if old.finish().await.is_ok() && std::fs::remove_file(state.video_file()).is_ok() {
        driver.recorder = state.start_recording(Duration::from_secs(MAX_SECONDS)).await.ok();
        let recording = &mut driver.journal.lock().recording;
        recording.iter_mut().for_each(|it| (it.has_secret, it.was_begun_again) = (false, true));
    }
    driver.pause_until(Instant::now()).await
}

async fn stop(driver: &mut Driver, only_own: bool) -> Result<Effect> {
    // The last step's effect belongs in the video.
    _ = driver.observe_if_readable().await;
    let (video, asking) = (driver.state().video_file(), driver.journal.seen.lock().agents.asking());
    let recording = driver.journal.lock().recording.take_if(|it| !only_own || it.agent == asking);
    let Some(Recording { path, hides_secrets, has_secret, was_begun_again, .. }) = recording else {
        let earlier = format!("; an earlier one is at {}", shown_path(&video));
        let earlier = if video.exists() { &earlier } else { "" };
        bail!(NotFound, "no recording is under way, so use `record start PATH` first{earlier}");
    };
    let recorder = driver.recorder.take();
    let had_ended = recorder.as_ref().is_none_or(|it| it.has_ended());
    if let Some(recorder) = recorder {
        recorder.finish().await?;
    }
    if hides_secrets && has_secret {
        _ = std::fs::remove_file(video);
        driver.hint("The video is left out, as it shows a secret.");
        return Ok(effect!["dropped the recording, as it shows a secret"]);
    } else if was_begun_again {
        driver.hint("The video's start is left out, as it shows a secret.");
    }
    if !video.metadata().is_ok_and(|it| it.len() > 0) {
        let tool = driver.conventions().manager;
        bail!(NotVerified, "the recording has ended, but {tool} wrote no video");
    }
    files::add_output_file(driver, FileRole::Asked, &path, |file| std::fs::rename(&video, file))?;
    let remark = if had_ended { "; the recording had ended before this step" } else { "" };
    let name = if hides_secrets { "the report's video".into() } else { shown_path(&path) };
    Ok(effect!["saved ", name.as_str(), remark].with_value(name))
}
