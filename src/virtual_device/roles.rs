//! Runs as the tool that this process was started as, and lays the tools out.

use std::ffi::OsString;
use std::io::{self, Write};
use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::ExitCode;
use std::{env, fs, process};

use super::arguments::Arguments;
use super::device::VirtualDevice;
use super::exit::Exit;
use super::files::{append, replace};
use super::{axe, companion, simctl};

const ROLES: [&str; 3] = ["xcrun", "axe", "idb_companion"];

/// Plays the tool that this process was started as, if it was started as one.
pub fn play_role() -> Option<ExitCode> {
    let program = env::args_os().next()?;
    let name = Path::new(&program).file_name()?;
    let name = ROLES.into_iter().find(|role| name == *role)?;
    let play = || {
        let link = which::which(&program).map_err(io::Error::other)?;
        let root = link.ancestors().nth(2).ok_or(io::Error::other("no virtual devices here"))?;
        let words: Vec<String> =
            env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned()).collect();
        let call = format!("{name} {}", words.join(" ")).replace('\n', "\\n");
        append(&root.join("calls.log"), &format!("{call}\n"))?;
        let (devices, arguments) = (VirtualDevice::all(root), Arguments(words));
        let text = |word: OsString| word.to_string_lossy().into_owned();
        let variables: Vec<_> =
            env::vars_os().map(|(name, value)| (text(name), text(value))).collect();
        let role = async {
            match name {
                "xcrun" => {
                    simctl::play(root, &devices, arguments, &variables, || {
                        io::read_to_string(io::stdin())
                    })
                    .await
                }
                "axe" => axe::play(&devices, arguments, || io::read_to_string(io::stdin())).await,
                _ => companion::play(&devices, arguments).await,
            }
        };
        let printed =
            tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(role)?;
        let is_verbatim =
            printed.is_empty() || call.contains(" pbpaste ") || call.contains(" paste ");
        write!(io::stdout(), "{printed}{}", if is_verbatim { "" } else { "\n" })?;
        Ok(io::stdout().flush()?)
    };
    Some(match play() {
        Ok(()) => ExitCode::SUCCESS,
        Err(Exit(code, message)) => {
            _ = writeln!(io::stderr(), "{message}");
            ExitCode::from(code)
        }
    })
}

/// Puts the tools in `root/bin` and makes sure that `count` devices exist.
pub fn provision(root: &Path, count: u32) -> io::Result<()> {
    let (bin, program) = (root.join("bin"), env::current_exe()?);
    fs::create_dir_all(&bin)?;
    for name in ROLES {
        // Renamed into place, as a running server may be about to start the tool.
        let draft = bin.join(format!(".{name}.{}", process::id()));
        _ = fs::remove_file(&draft);
        symlink(&program, &draft)?;
        fs::rename(draft, bin.join(name))?;
    }
    for n in 1..=count {
        let folder = root.join(format!("devices/{n:08X}-5117-4FA5-8000-{n:012X}"));
        fs::create_dir_all(&folder)?;
        let profile = folder.join("profile.json");
        if !profile.exists() {
            replace(&profile, &format!("{{\"name\": \"Virtual iPhone {n}\"}}\n"))?;
        }
    }
    Ok(())
}
