//! What only the caller can add to a step: its secrets, its variables and where its files are.

use std::ffi::OsString;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::outputs;
use crate::common::{Code, Context, Result, bail, shown_path};
use crate::step::{Action, Comparison, MAX_STEP_BYTES, Push, PushContent, Step, is_video};

const PHOTOS: [&str; 9] = ["png", "jpg", "jpeg", "heic", "heif", "gif", "tif", "tiff", "webp"];

/// Done for all the steps before any runs. A path that is absolute cannot pass for an option.
pub fn complete(step: &mut Step) -> Result<()> {
    match &mut step.action {
        Action::Install(app) => app.path = app_folder(&app.path)?,
        Action::Media(files) => {
            for file in files {
                file.path = photo_or_video(&file.path)?;
            }
        }
        Action::Push(Push { content, .. }) => {
            if let PushContent::File { path, json } = content {
                *path = found(path)?;
                *json = payload(path)?;
            }
            content.check_size()?;
        }
        Action::Shot { path, comparison, .. } => {
            if !path.as_os_str().is_empty() {
                *path = outputs::image_destination(path)?;
                outputs::refuse_unless_image(path)?;
            }
            comparison.iter_mut().try_for_each(find_baseline)?;
        }
        Action::StartRecording { path, .. } => *path = outputs::destination(path)?,
        Action::Launch(launch) => {
            let for_the_app = |(name, value): (OsString, OsString)| {
                let name = name.to_str()?.strip_prefix("SIMCTL_CHILD_")?;
                Some((name.to_owned(), value.to_string_lossy().into_owned()))
            };
            launch.inherited_env = std::env::vars_os().filter_map(for_the_app).collect();
        }
        _ => {}
    }
    let Some(text) = step.action.text_mut() else { return Ok(()) };
    let Some(name) = &text.variable else { return Ok(()) };
    // The library's error would repeat a value that is not UTF-8.
    match std::env::var(name) {
        Ok(secret) if secret.len() > MAX_STEP_BYTES => {
            bail!(Limit, "{name} is over the limit of 64 KiB for one step's text")
        }
        Ok(secret) if !secret.is_empty() => text.content = secret,
        _ => bail!(
            Usage,
            "--from-env {name}: the variable is unset, empty or not UTF-8; export it first"
        ),
    }
    Ok(())
}

fn found(path: &Path) -> Result<PathBuf> {
    path.canonicalize().context(Code::File, format_args!("cannot find {}", shown_path(path)))
}

/// `home.png` is one picture if it exists, and otherwise the folder `home`.
fn find_baseline(Comparison { baseline, is_missing, .. }: &mut Comparison) -> Result<()> {
    let path = &mut baseline.path;
    if !path.exists() && path.extension().is_some_and(|it| it.eq_ignore_ascii_case("png")) {
        path.set_extension("");
    }
    *is_missing = !path.exists();
    *path = path
        .canonicalize()
        .or_else(|_| std::path::absolute(&*path))
        .context(Code::Usage, "bad path")?;
    // Or a slip of the hand could send a whole project to another machine.
    if path.read_dir().into_iter().flatten().flatten().any(|entry| entry.path().is_dir()) {
        bail!(File, "{} has folders in it; give each baseline a name of its own", shown_path(path));
    }
    Ok(())
}

fn app_folder(path: &Path) -> Result<PathBuf> {
    let path = found(path)?;
    // Or a slip of the hand could send a whole home folder to another machine.
    if !path.join("Info.plist").is_file() {
        bail!(
            File,
            "{} has no Info.plist; give the .app folder that was built for the simulator",
            shown_path(&path)
        );
    }
    Ok(path)
}

fn photo_or_video(path: &Path) -> Result<PathBuf> {
    let path = found(path)?;
    let is_photo = path
        .extension()
        .is_some_and(|it| PHOTOS.iter().any(|known| it.eq_ignore_ascii_case(known)));
    if !(is_photo || is_video(&path))
        || !path.metadata().is_ok_and(|it| it.is_file() && it.len() > 0)
    {
        bail!(
            File,
            "{} is no photo or video; give a file of type {}, mp4 or mov",
            shown_path(&path),
            PHOTOS.join(", ")
        );
    }
    Ok(path)
}

/// Without the file's layout, which would count against Apple's limit.
fn payload(path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    let read = File::open(path)
        .and_then(|file| file.take(MAX_STEP_BYTES as u64 + 1).read_to_end(&mut bytes));
    if read.context(Code::File, format_args!("cannot read {}", shown_path(path)))? > MAX_STEP_BYTES
    {
        bail!(
            Limit,
            "{} is far over Apple's limit of {} bytes for a push",
            shown_path(path),
            PushContent::MAX_BYTES
        );
    }
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    if is_malformed {
        bail!(Usage, "{} is not UTF-8 text; save it as UTF-8", shown_path(path));
    }
    let json: Value = serde_json::from_str(&text)
        .context(Code::Usage, format_args!("{} is not JSON", shown_path(path)))?;
    if !json["aps"].is_object() {
        bail!(
            Usage,
            r#"{} has no "aps" object; a payload is as in {{"aps": {{"alert": "Hello"}}}}"#,
            shown_path(path)
        );
    }
    Ok(json.to_string())
}
