//! Installs this binary under the tools' names, and runs as the tool that it was started as.

use std::ffi::OsString;
use std::io::{self, Write};
use std::os::unix::fs::symlink;
use std::process::ExitCode;
use std::{env, fs, process};

use super::android;
use super::ios::{axe, companion, simctl};
use super::shared::{Command, Device, Exit, files};
use crate::common::prelude::*;

const TOOLS: [&str; 5] = ["xcrun", "axe", "idb_companion", "adb", "emulator"];

/// Returns `None` unless this process was started under a tool's name.
pub fn play_role() -> Option<ExitCode> {
    let program = env::args_os().next()?;
    let name = Path::new(&program).file_name()?;
    let tool = TOOLS.into_iter().find(|tool| name == *tool)?;
    let Err(Exit(code, message)) = run(tool, &program) else { return Some(ExitCode::SUCCESS) };
    _ = writeln!(io::stderr(), "{message}");
    Some(ExitCode::from(code))
}

/// Puts the tools in `root/bin` and makes sure that `count` simulators exist, and as many emulators.
pub fn provision(root: &Path, count: u32) -> io::Result<()> {
    let (bin, program) = (root.join("bin"), env::current_exe()?);
    fs::create_dir_all(&bin)?;
    for name in TOOLS {
        // The link is renamed into place, because a running server may be about to start the tool.
        let draft = bin.join(format!(".{name}.{}", process::id()));
        _ = fs::remove_file(&draft);
        symlink(&program, &draft)?;
        fs::rename(draft, bin.join(name))?;
    }
    files::replace(&root.join("helper.apk"), android::HELPER_APK)?;
    (1..=count).try_for_each(|n| {
        Device::create(
            root,
            &format!("emulator-{}", 5552 + 2 * n),
            &format!("{{\"name\": \"Virtual_Pixel_{n}\"}}\n"),
        )?;
        let profile = format!("{{\"name\": \"Virtual iPhone {n}\"}}\n");
        Device::create(root, &format!("{n:08X}-5117-4FA5-8000-{n:012X}"), &profile)
    })
}

#[tokio::main(flavor = "current_thread")]
async fn run(tool: &str, program: &OsString) -> Result<(), Exit> {
    let link = which::which(program).map_err(io::Error::other)?;
    let root = link.ancestors().nth(2).ok_or(io::Error::other("no virtual devices here"))?;
    let text = |word: OsString| word.to_string_lossy().into_owned();
    let env = env::vars_os().map(|(name, value)| (text(name), text(value))).collect();
    let command = Command { args: env::args_os().skip(1).map(text).collect(), env, stdin: None };
    let call = format!("{tool} {}", command.args.join(" ")).replace('\n', "\\n");
    files::append(&root.join("calls.log"), &format!("{call}\n"))?;
    let devices = Device::all(root);
    let stdout = match tool {
        "xcrun" => simctl::run(root, &devices, &command).await?,
        "axe" => axe::run(&devices, &command).await?,
        "adb" => android::adb(root, &Device::all_of_android(root), &command).await?,
        "emulator" => android::emulator(&Device::all_of_android(root), &command)?,
        _ => companion::run(&devices, &command).await?,
    };
    let is_verbatim = stdout.is_empty() || call.contains(" pbpaste ") || call.contains(" paste ");
    write!(io::stdout(), "{stdout}{}", if is_verbatim { "" } else { "\n" })?;
    Ok(io::stdout().flush()?)
}
