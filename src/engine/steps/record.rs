//! `record`.

use std::path::Path;
use std::time::Duration;

use super::outbox;
use crate::common::{Result, bail, shown_path};
use crate::engine::driver::Driver;
use crate::engine::effect::Effect;
use crate::engine::journal::Recording;
use crate::engine::report::FileRole;

pub async fn start(driver: &mut Driver, path: &Path, most_seconds: u64) -> Result<Effect> {
    if driver.recorder.as_ref().is_some_and(|it| !it.has_ended()) {
        bail!(
            Device,
            "this simulator is being recorded already; `record stop` ends that and saves it"
        );
    }
    let unsaved = driver
        .journal()
        .lock()
        .recording
        .as_ref()
        .filter(|it| it.path != path)
        .map(|it| shown_path(&it.path));
    if let Some(earlier) = unsaved.filter(|_| driver.state().video_file().exists()) {
        bail!(Device, "the recording for {earlier} has not been saved; `record stop` saves it");
    }
    driver.observe_if_readable().await?;
    driver.journal().lock().recording = None;
    driver.recorder =
        Some(driver.state().start_recording(Duration::from_secs(most_seconds)).await?);
    let mut journal = driver.journal().lock();
    journal.recording = Some(Recording { path: path.into(), agent: journal.views.asking() });
    Ok(Effect::StartedRecording { most_seconds })
}

pub async fn stop(driver: &mut Driver, only_own: bool) -> Result<Effect> {
    // The last step's effect belongs in the video.
    _ = driver.observe_if_readable().await;
    let (video, asking) = (driver.state().video_file(), driver.journal().lock().views.asking());
    let recording = driver.journal().lock().recording.take_if(|it| !only_own || it.agent == asking);
    let Some(Recording { path, .. }) = recording else {
        let earlier =
            video.exists().then(|| format!("; an earlier one is at {}", shown_path(&video)));
        bail!(
            NotFound,
            "no recording is under way, so use `record start PATH` first{}",
            earlier.unwrap_or_default()
        );
    };
    let recorder = driver.recorder.take();
    let had_ended = recorder.as_ref().is_none_or(|it| it.has_ended());
    if let Some(recorder) = recorder {
        recorder.finish().await?;
    }
    if !video.metadata().is_ok_and(|it| it.len() > 0) {
        bail!(NotVerified, "the recording has ended, but simctl wrote no video");
    }
    outbox::put(driver, FileRole::Asked, &path, |file| std::fs::rename(&video, file))?;
    Ok(Effect::SavedVideo { path, had_ended })
}
