//! The trials of `doctor --live` on the device's state and on gestures. Each puts back what it changed.

use super::trial::{Trial, screen, value};
use crate::common::prelude::*;
use crate::screen::Screen;
use crate::verbs::{Action, Step, VerbName, record::Record};

/// Tries whichever of the two values the setting does not have.
pub async fn setting(
    trial: &Trial<'_>,
    verb: VerbName,
    values: [&str; 2],
) -> Result<Option<String>> {
    let step = async |operands: &[&str]| {
        let found = value(&trial.act(Step::from_args(verb, operands)?).await?);
        found.ok_or(Code::NotVerified.with("the simulator did not say what it has"))
    };
    let before = step(&[]).await?;
    // An empty clipboard may hold a picture, and a masked one is not its own text.
    if ["", "overridden"].contains(&&*before) || before.contains('•') {
        bail!(Unsupported, "it was left alone, as what it has now could not be put back");
    }
    let other = if values[0] == before { values[1] } else { values[0] };
    let changed = step(&[other]).await;
    let restored = step(&["--", &before]).await;
    changed
        .and(restored)
        .map(|_| Some(format!("{other} was read back, and the earlier value restored")))
}

pub async fn locale(trial: &Trial<'_>, app: &str) -> Result<Option<String>> {
    let in_language = async |locale| {
        trial.steps(&[&format!("launch {app} --locale {locale}")]).await.and_then(screen)
    };
    let (english, german) = (in_language("en_US").await, in_language("de_DE").await);
    trial.steps(&[&format!("launch {app} --restart")]).await?;
    let labels =
        |screen: Screen| screen.elements.into_iter().map(|it| it.label).collect::<Vec<_>>();
    if labels(english?) == labels(german?) {
        bail!(NotVerified, "Settings has the same words in English and in German");
    }
    Ok(Some("Settings started in English, and in German".into()))
}

pub async fn video(trial: &Trial<'_>) -> Result<Option<String>> {
    let folder = tempfile::tempdir().context(Code::File, "cannot make a temporary folder")?;
    let path = folder.path().join("trial.mp4");
    trial.act(Action::Record(Record::Start { path: path.clone(), most_seconds: 60 })).await?;
    let moved = trial.steps(&["scroll down", "scroll up"]).await;
    trial.act(Action::Record(Record::Stop { only_own: true })).await.and(moved)?;
    Ok(Some(format!("a recording of {} bytes was saved", size(&path))))
}

/// Settings has nothing that zooms, so this shows only that the companion takes two fingers.
pub async fn pinch(trial: &Trial<'_>, app: &str) -> Result<Option<String>> {
    let pinched = trial.steps(&["pinch out"]).await;
    trial.steps(&[&format!("launch {app} --restart")]).await?;
    pinched.map(|_| Some("the companion took a pinch".into()))
}

fn size(path: &Path) -> u64 {
    path.metadata().map_or(0, |file| file.len())
}
