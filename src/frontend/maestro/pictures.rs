//! Crops and compares screenshots as Maestro does.

use std::fs;

use image::RgbImage;

use super::yaml::MAX_FILE_BYTES;
use crate::common::prelude::*;
use crate::frontend::caller::read_file;
use crate::screen::canvas;
use crate::verbs::{files, media_files};

/// A share of the greatest distance between two colours.
const COLOUR_TOLERANCE: f64 = 0.1;

/// The path for a name that a flow gave, with its folders made.
pub fn destination(folder: &Path, name: &str, extension: &str) -> Result<PathBuf> {
    let path = folder.join(format!("{name}.{extension}"));
    let made = path.parent().map_or(Ok(()), fs::create_dir_all);
    made.context(Code::File, files::cannot_write(&path)).map(|()| path)
}

/// `frame` is left, top, width and height, in shares of the picture.
pub fn cropped(file: &Path, frame: Option<[f64; 4]>) -> Result<RgbImage> {
    let picture = load(file)?;
    let Some([x, y, width, height]) = frame else { return Ok(picture) };
    let pixel = |share: f64, all: u32| (share.clamp(0.0, 1.0) * f64::from(all)).round() as u32;
    let [left, right] = [x, x + width].map(|it| pixel(it, picture.width()));
    let [top, bottom] = [y, y + height].map(|it| pixel(it, picture.height()));
    if left >= right || top >= bottom {
        bail!(AssertionFailed, "the element of `cropOn` has no area on screen");
    }
    Ok(image::imageops::crop_imm(&picture, left, top, right - left, bottom - top).to_image())
}

pub fn save(picture: &RgbImage, path: &Path) -> Result<()> {
    media_files::save_image(
        &canvas::png(picture).context(Code::File, files::cannot_write(path))?,
        path,
    )
}

/// `folders` are where the baseline may be. A new one goes into the first.
pub fn compare(
    picture: &RgbImage,
    name: &str,
    folders: [&Path; 3],
    least_percent: f64,
    updates: bool,
) -> Result<String> {
    let has_extension = files::has_extension(name.as_ref(), &["png", "jpg", "jpeg"]);
    let paths =
        folders.map(|it| it.join(if has_extension { name.into() } else { format!("{name}.png") }));
    let baseline = paths.iter().find(|it| it.is_file());
    let shown = shown_path(baseline.unwrap_or(&paths[0]));
    let why = match baseline.map(|it| load(it)).transpose()? {
        None => format!("there is no baseline {shown}"),
        Some(old) if old.dimensions() != picture.dimensions() => {
            let (old, new) = (old.dimensions(), picture.dimensions());
            format!(
                "{shown} has {} x {} pixels, and the screenshot {} x {}",
                old.0, old.1, new.0, new.1
            )
        }
        Some(old) => match likeness(&old, picture) {
            percent if percent >= least_percent => {
                return Ok(format!("{percent:.2}% of it matches {shown}"));
            }
            percent => format!(
                "{percent:.2}% of the screenshot matches {shown}, and {least_percent}% must"
            ),
        },
    };
    if !updates {
        bail!(AssertionFailed, "{why}; if the screen is right, run with --update-shots");
    }
    let path = baseline.unwrap_or(&paths[0]);
    path.parent()
        .map_or(Ok(()), fs::create_dir_all)
        .context(Code::File, files::cannot_write(path))?;
    media_files::check_baseline(path).and_then(|()| save(picture, path))?;
    Ok(format!("saved the baseline {shown}"))
}

/// The percentage of pixels that match.
fn likeness(old: &RgbImage, new: &RgbImage) -> f64 {
    let most = 3.0 * (COLOUR_TOLERANCE * 255.0).powi(2);
    let distance = |a: [u8; 3], b: [u8; 3]| {
        a.iter().zip(b).map(|(a, b)| f64::from(a.abs_diff(b)).powi(2)).sum::<f64>()
    };
    let matching =
        old.pixels().zip(new.pixels()).filter(|(a, b)| distance(a.0, b.0) <= most).count();
    matching as f64 * 100.0 / old.pixels().len() as f64
}

fn load(path: &Path) -> Result<RgbImage> {
    let picture = canvas::decoded(&read_file(path, MAX_FILE_BYTES * 8)?);
    Ok(picture.context(Code::File, format_args!("{} is no picture", shown_path(path)))?.into_rgb8())
}
