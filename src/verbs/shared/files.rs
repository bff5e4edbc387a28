//! The files that steps take from their caller, and those that they make for it.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};

use image::ImageFormat::{self, Gif, Jpeg, Png, Tiff, WebP};

use crate::common::prelude::*;
use crate::engine::{Driver, FileRole};

/// A file that has waited this long for its caller is removed.
const KEPT_FOR: Duration = Duration::from_secs(6 * 3600);

/// The absolute path, which no tool can take for an option.
pub fn existing(path: &Path) -> Result<PathBuf> {
    path.canonicalize().context(Code::File, format_args!("cannot find {}", shown_path(path)))
}

pub fn read_start(path: &Path, most_bytes: usize) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|it| it.take(most_bytes as u64).read_to_end(&mut bytes));
    read.map(|_| bytes).context(Code::File, format_args!("cannot read {}", shown_path(path)))
}

pub fn is_video(path: &Path) -> bool {
    has_extension(path, &["mp4", "mov"])
}

pub fn has_extension(path: &Path, any_of: &[&str]) -> bool {
    path.extension().is_some_and(|it| any_of.iter().any(|known| it.eq_ignore_ascii_case(known)))
}

/// The absolute path of a file that can be written.
pub fn destination(path: &Path) -> Result<PathBuf> {
    let path = std::path::absolute(path).context(Code::Usage, "bad path")?;
    if path.is_dir() || !path.parent().is_some_and(Path::is_dir) {
        bail!(File, "{}: give a file's name in a folder that exists", cannot_write(&path));
    }
    Ok(path)
}

pub fn image_destination(path: &Path) -> Result<PathBuf> {
    let is_other = ImageFormat::from_path(path).is_ok_and(|it| it != Png && it != Jpeg);
    if is_other || has_extension(path, &["heic"]) {
        bail!(Usage, "a screenshot is saved as .png or .jpg, not as {}", shown_path(path));
    }
    destination(path)
}

pub fn refuse_unless_image(path: &Path) -> Result<()> {
    let may_replace = match path.metadata() {
        Ok(found) if found.is_file() => read_start(path, 32).is_ok_and(|start| {
            let is_placeholder =
                start.is_empty() && ImageFormat::from_path(path).is_ok_and(|it| it == Png);
            is_placeholder
                || matches!(image::guess_format(&start), Ok(Png | Jpeg | Gif | WebP | Tiff))
        }),
        Ok(_) => false,
        Err(error) => error.kind() == ErrorKind::NotFound && !path.is_symlink(),
    };
    if !may_replace {
        let path = shown_path(path);
        bail!(File, "{path} is not an image, so it was left as it is; give another path, or none");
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
    saved.context(Code::File, cannot_write(path))
}

/// In a new temporary file, which is the user's to remove.
pub fn temporary_image() -> Result<PathBuf> {
    let file = tempfile::Builder::new().prefix("simfast-").suffix(".png").tempfile();
    file.and_then(|file| Ok(file.keep()?.1))
        .context(Code::File, "cannot make a file for the screenshot")
}

pub fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", shown_path(path))
}

pub fn not_asked_for() -> Failure {
    Code::Supervisor.with("the answer has a file that no step asked for")
}

/// Leaves a file for the caller to fetch and save at `path`, even if the step then fails.
pub fn add_output_file(
    driver: &mut Driver,
    role: FileRole,
    path: &Path,
    write: impl FnOnce(&Path) -> io::Result<()>,
) -> Result<()> {
    let folder = driver.state().outbox();
    for entry in fs::read_dir(&folder).into_iter().flatten().flatten() {
        let modified = entry.metadata().and_then(|it| it.modified());
        if modified.is_ok_and(|at| at.elapsed().is_ok_and(|age| age > KEPT_FOR)) {
            _ = fs::remove_file(entry.path());
        }
    }
    let file = folder.join(format!("{:016x}", fastrand::u64(..)));
    _ = fs::create_dir(&folder);
    write(&file).context(Code::RuntimeDir, format_args!("cannot write in {}", folder.display()))?;
    driver.add_output_file(role, path, file);
    Ok(())
}
