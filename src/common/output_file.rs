//! The one way to write a file where the user asked for it, or one that a later process must read whole.

use std::fs::{File, Permissions};
use std::io::{self, BufWriter, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::failure::{Code, Context, Result};
use super::text::shown_path;

/// Fails unless `path` is free, is a file that `is_ours`, or is empty and has one of the `extensions`.
/// A link is never followed, except to a stream such as `/dev/stdout`, where there is nothing to lose.
pub fn check(
    path: &Path,
    kind: &str,
    extensions: &[&str],
    is_ours: impl FnOnce(&Path) -> bool,
) -> Result<()> {
    let is_named_for_it = path
        .extension()
        .is_some_and(|own| extensions.iter().any(|it| own.eq_ignore_ascii_case(it)));
    let why = match path.symlink_metadata() {
        Err(_) => return Ok(()),
        Ok(_) if is_stream(path) => return Ok(()),
        Ok(found) if found.is_symlink() => "is a link".into(),
        Ok(found) if found.is_file() && (found.len() == 0 && is_named_for_it || is_ours(path)) => {
            return Ok(());
        }
        Ok(_) => format!("is not {kind} that simfast wrote"),
    };
    let advice = "give another path, or remove it";
    Err(Code::File.with(format!("{} {why}, so it was left as it is; {advice}", shown_path(path))))
}

/// Writes through a temporary file, so that a failure leaves what was there.
pub fn replace(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let write_to = |file: &File| {
        let mut buffered = BufWriter::new(file);
        write(&mut buffered).and_then(|()| buffered.flush())
    };
    let written = match is_stream(path) {
        true => File::options().append(true).open(path).and_then(|it| write_to(&it)),
        false => draft_beside(path).and_then(|draft| {
            if let Some(old) = path.symlink_metadata().ok().filter(|it| it.is_file()) {
                draft.as_file().set_permissions(old.permissions())?;
            }
            write_to(draft.as_file())?;
            Ok(draft.persist(path).map(drop)?)
        }),
    };
    written.context(Code::File, format_args!("cannot write {}", shown_path(path)))
}

pub fn write_json(path: &Path, record: &impl Serialize) -> Result<()> {
    replace(path, |file| Ok(serde_json::to_writer(file, record)?))
}

/// Only a file that is missing is an empty record.
pub fn read_json<T: DeserializeOwned + Default>(path: &Path) -> io::Result<T> {
    match std::fs::read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(T::default()),
        json => Ok(serde_json::from_slice(&json?)?),
    }
}

/// Fails now if `replace` could not create its file later.
pub fn check_folder(path: &Path) -> Result<()> {
    let tried = if is_stream(path) { Ok(()) } else { draft_beside(path).map(drop) };
    tried.context(Code::File, format_args!("cannot write {}", shown_path(path)))
}

pub fn is_stream(path: &Path) -> bool {
    ["/dev/stdout", "/dev/stderr"].iter().any(|it| path == Path::new(it))
        || path.metadata().is_ok_and(|it| !it.is_file() && !it.is_dir())
}

fn draft_beside(path: &Path) -> io::Result<tempfile::NamedTempFile> {
    let folder = path.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(".".as_ref());
    // The umask then decides who may read it, as for any other new file.
    tempfile::Builder::new()
        .prefix(".simfast-")
        .permissions(Permissions::from_mode(0o666))
        .tempfile_in(folder)
}
