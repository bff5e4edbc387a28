//! Saves screenshots and videos where the caller asked.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};

use image::ImageFormat::{self, Gif, Jpeg, Png, Tiff, WebP};

use crate::common::{Code, Context, Result, bail, shown_path};
use crate::engine::{FileRole, OutputFile, Report};
use crate::step::{Action, Step, is_video};

/// The absolute path of a file that can be written.
pub fn destination(path: &Path) -> Result<PathBuf> {
    let path = std::path::absolute(path).context(Code::Usage, "bad path")?;
    if path.is_dir() || !path.parent().is_some_and(Path::is_dir) {
        bail!(
            File,
            "cannot write {}: give a file's name in a folder that exists",
            shown_path(&path)
        );
    }
    Ok(path)
}

pub fn image_destination(path: &Path) -> Result<PathBuf> {
    let is_heic = path.extension().is_some_and(|it| it.eq_ignore_ascii_case("heic"));
    if is_heic || ImageFormat::from_path(path).is_ok_and(|it| it != Png && it != Jpeg) {
        bail!(Usage, "a screenshot is saved as .png or .jpg, not as {}", shown_path(path));
    }
    destination(path)
}

pub fn refuse_unless_image(path: &Path) -> Result<()> {
    let may_replace = match path.metadata() {
        Ok(found) if found.is_file() => {
            let mut start = Vec::new();
            let read = File::open(path).and_then(|file| file.take(32).read_to_end(&mut start));
            let is_placeholder =
                matches!(read, Ok(0)) && ImageFormat::from_path(path).is_ok_and(|it| it == Png);
            is_placeholder
                || matches!(image::guess_format(&start), Ok(Png | Jpeg | Gif | WebP | Tiff))
        }
        Ok(_) => false,
        Err(error) => error.kind() == ErrorKind::NotFound && !path.is_symlink(),
    };
    if !may_replace {
        bail!(
            File,
            "{} is not an image, so it was left as it is; give another path, or none",
            shown_path(path)
        );
    }
    Ok(())
}

/// In the format that the path's extension names.
pub fn save_image(png: &[u8], path: &Path) -> Result<()> {
    let saved = match ImageFormat::from_path(path) {
        Ok(Jpeg) => image::load_from_memory(png)
            .and_then(|it| it.into_rgb8().save(path))
            .map_err(io::Error::other),
        _ => fs::write(path, png),
    };
    saved.context(Code::File, format_args!("cannot write {}", shown_path(path)))
}

/// Each file's `path` becomes where it now is. One that cannot be saved fails the request, and
/// stays where it was.
pub fn save_all(report: &mut Report, steps: &[Step]) {
    for file in std::mem::take(&mut report.files) {
        match save(&file, steps) {
            Ok(path) => {
                _ = fs::remove_file(&file.stored);
                if file.role == FileRole::Difference {
                    report.warn(format!(
                        "the baseline, the screen and their difference are side by side in {}",
                        shown_path(&path)
                    ));
                }
                report.files.push(OutputFile { path, ..file });
            }
            Err(failure) => {
                let failure = failure
                    .code
                    .with(format!("{failure}; the file is at {}", shown_path(&file.stored)));
                if let Some(step) = report.steps.get_mut(file.step) {
                    (step.effect, step.failure) = (None, Some(failure.clone()));
                }
                report.failure.get_or_insert(failure);
            }
        }
    }
}

/// In a new temporary file, which is the user's to remove.
pub fn temporary_image() -> Result<PathBuf> {
    let file = tempfile::Builder::new().prefix("simfast-").suffix(".png").tempfile();
    file.and_then(|file| Ok(file.keep()?.1))
        .context(Code::File, "cannot make a file for the screenshot")
}

/// Another machine may have answered, so its word is not taken for where a file belongs.
fn save(
    OutputFile { step, path: named, stored, role }: &OutputFile,
    steps: &[Step],
) -> Result<PathBuf> {
    let cannot_write = |path: &Path| format!("cannot write {}", shown_path(path));
    let path = match (steps.get(*step).map(|it| &it.action), role) {
        (Some(Action::StopRecording { .. }), _) if is_video(named) => {
            return fs::copy(stored, named)
                .map(|_| named.clone())
                .context(Code::File, cannot_write(named));
        }
        (Some(Action::Shot { path, .. }), FileRole::Asked) => path.clone(),
        (Some(Action::Shot { path, .. }), FileRole::Difference) if path.as_os_str().is_empty() => {
            temporary_image()?
        }
        (Some(Action::Shot { path, .. }), FileRole::Difference) => path.with_extension("diff.png"),
        (Some(Action::Shot { comparison: Some(comparison), .. }), FileRole::Baseline)
            if comparison.updates =>
        {
            match &comparison.baseline.path {
                file if file.is_file() => file.clone(),
                folder => {
                    fs::create_dir_all(folder).context(Code::File, cannot_write(folder))?;
                    folder.join(named.file_name().unwrap_or_default()).with_extension("png")
                }
            }
        }
        _ => bail!(Supervisor, "the answer has a file that no step asked for"),
    };
    refuse_unless_image(&path)?;
    save_image(&fs::read(stored).context(Code::File, "cannot read the screenshot")?, &path)
        .map(|()| path)
}
