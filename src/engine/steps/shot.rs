//! `shot`, as a step.

use std::fs;
use std::path::Path;

use super::outbox;
use crate::common::{Code, Context, Result, bail, shown_path};
use crate::engine::difference::Difference;
use crate::engine::driver::Driver;
use crate::engine::effect::Effect;
use crate::engine::report::FileRole;
use crate::engine::shot::{self, ShotOptions};
use crate::screen::canvas;
use crate::step::{Comparison, Setting};

pub async fn run(driver: &mut Driver, path: &Path, points: bool) -> Result<Effect> {
    let (shot, _) = shot::take(driver, ShotOptions { points, marks: false }).await?;
    outbox::put(driver, FileRole::Asked, path, |file| fs::write(file, shot.png))?;
    Ok(Effect::SavedShot { path: path.into() })
}

/// Secrets are covered, as a baseline gets committed and a difference goes into a report.
pub async fn compare(
    driver: &mut Driver,
    path: &Path,
    points: bool,
    comparison: &Comparison,
) -> Result<Effect> {
    let (png, seen) = shot::take_covered(driver, points, |_| Vec::new()).await?;
    if !path.as_os_str().is_empty() {
        outbox::put(driver, FileRole::Asked, path, |file| fs::write(file, &png))?;
    }
    let (given, name) = (&comparison.baseline, variant_name(driver).await?);
    let within = |folder: &Path| {
        if given.on_this_machine().is_file() { folder.to_owned() } else { folder.join(&name) }
    };
    let (file, baseline) = (within(given.on_this_machine()), shown_path(&within(&given.path)));
    let (status_bar, new) = (seen.tree().insets.top / seen.tree().bounds.height, png.clone());
    let compared = move || -> image::ImageResult<_> {
        let old = image::load_from_memory(&fs::read(file)?)?.into_rgb8();
        let difference =
            Difference::between(old, image::load_from_memory(&new)?.into_rgb8(), status_bar);
        let picture =
            (difference.percent > 0.0).then(|| canvas::png(&difference.picture())).transpose()?;
        Ok((difference.percent, picture))
    };
    let is_missing = comparison.is_missing || !within(given.on_this_machine()).exists();
    let compared = tokio::task::spawn_blocking(compared)
        .await
        .context(Code::Supervisor, "the comparison stopped")?;
    match compared {
        Ok((percent, _)) if !is_missing && percent <= comparison.tolerance_percent => {
            Ok(Effect::Compared { baseline, differing_percent: Some(percent) })
        }
        _ if comparison.updates => {
            outbox::put(driver, FileRole::Baseline, name.as_ref(), |file| fs::write(file, &png))?;
            Ok(Effect::Compared { baseline, differing_percent: None })
        }
        _ if is_missing => bail!(
            File,
            "there is no baseline {baseline}; run the same command with --update-shots to save this screen as it"
        ),
        Err(error) => {
            bail!(File, "cannot read the baseline {baseline}: {error}; --update-shots replaces it")
        }
        Ok((percent, picture)) => {
            outbox::put(driver, FileRole::Difference, path, |file| {
                fs::write(file, picture.unwrap_or_default())
            })?;
            bail!(
                AssertionFailed,
                "{:.2}% of the screen differs from {baseline}, and {}% may; if that is as it should be, run with --update-shots",
                percent.max(0.01),
                comparison.tolerance_percent
            )
        }
    }
}

/// As in `iPhone-17-Pro-dark.png`.
async fn variant_name(driver: &mut Driver) -> Result<String> {
    let appearance = driver.state().read(Setting::Appearance).await?.unwrap_or("unknown".into());
    let name = format!("{} {appearance}", driver.journal().lock().model);
    Ok(name.replace(|c: char| !c.is_alphanumeric(), "-") + ".png")
}
