//! Saves screenshots and videos with a mark, by which a later run knows that it may replace them.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};

use image::ImageFormat::{self, Jpeg, Png};

use super::files;
use crate::common::output_file;
use crate::common::prelude::*;
use crate::screen::canvas;

const MARK: &[u8] = b"Software\0simfast";
/// The signature, and the header chunk that must come first.
const PNG_HEADER_BYTES: usize = 33;
const JPEG_SIGNATURE_BYTES: usize = 2;
/// The mark is within this of the start of a picture, or the end of a video.
const MARKED_BYTES: usize = 64;
pub const LFS_POINTER: &[u8] = b"version https://git-lfs";

/// The absolute path at which a screenshot can be saved.
pub fn image_destination(path: &Path) -> Result<PathBuf> {
    let is_other = ImageFormat::from_path(path).is_ok_and(|it| it != Png && it != Jpeg);
    if is_other || files::has_extension(path, &["heic"]) {
        bail!(Usage, "a screenshot is saved as .png or .jpg, not as {}", shown_path(path));
    }
    let path = files::destination(path)?;
    let is_ours = |it: &Path| files::read_start(it, MARKED_BYTES).is_ok_and(|it| has_mark(&it));
    output_file::check(&path, "a screenshot", &["png", "jpg", "jpeg"], is_ours).map(|()| path)
}

pub fn video_destination(path: &Path) -> Result<PathBuf> {
    let end_of = |path: &Path| {
        let (mut file, mut end) = (File::open(path)?, vec![0; MARK.len()]);
        file.seek(SeekFrom::End(-(MARK.len() as i64)))?;
        file.read_exact(&mut end).map(|()| end)
    };
    let path = files::destination(path)?;
    output_file::check(&path, "a video", &["mp4", "mov"], |it| {
        end_of(it).is_ok_and(|it| has_mark(&it))
    })
    .map(|()| path)
}

/// `--update-shots` asks for a baseline to be replaced, whoever made it, if it is a picture.
pub fn check_baseline(path: &Path) -> Result<()> {
    let is_picture = |start: Vec<u8>| image::guess_format(&start).is_ok();
    output_file::check(path, "a picture", &["png"], |it| {
        files::read_start(it, MARKED_BYTES).is_ok_and(is_picture)
    })
}

/// In the format that the path's extension names.
pub fn save_image(png: &[u8], path: &Path) -> Result<()> {
    let unreadable = "the screenshot cannot be read";
    let jpeg;
    let (picture, at, mark) = if ImageFormat::from_path(path).is_ok_and(|it| it == Jpeg) {
        let encoded = canvas::decoded(png).and_then(|it| canvas::encoded(&it.into_rgb8(), Jpeg));
        jpeg = encoded.context(Code::Device, unreadable)?;
        let comment = [&[0xFF, 0xFE, 0, MARK.len() as u8 + 2], MARK].concat();
        (&*jpeg, JPEG_SIGNATURE_BYTES, comment)
    } else {
        let (text, mut crc) = ([b"tEXt", MARK].concat(), flate2::Crc::new());
        crc.update(&text);
        (
            png,
            PNG_HEADER_BYTES,
            [&(MARK.len() as u32).to_be_bytes(), &*text, &crc.sum().to_be_bytes()].concat(),
        )
    };
    let (head, rest) = picture.split_at_checked(at).ok_or(Code::Device.with(unreadable))?;
    output_file::replace(path, |file| {
        [head, &mark, rest].iter().try_for_each(|it| file.write_all(it))
    })
}

/// The mark is in a `free` box, which players skip.
pub fn save_video(from: &Path, path: &Path) -> Result<()> {
    output_file::replace(path, |file| {
        io::copy(&mut File::open(from)?, file)?;
        file.write_all(&[&(MARK.len() as u32 + 8).to_be_bytes()[..], b"free", MARK].concat())
    })
}

/// In a new temporary file, which is the user's to remove.
pub fn temporary_image() -> Result<PathBuf> {
    let file = tempfile::Builder::new().prefix("simfast-").suffix(".png").tempfile();
    file.and_then(|file| Ok(file.keep()?.1))
        .context(Code::File, "cannot make a file for the screenshot")
}

fn has_mark(bytes: &[u8]) -> bool {
    bytes.windows(MARK.len()).any(|it| it == MARK)
}
