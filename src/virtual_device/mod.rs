//! A simulator for hosts that have none: this binary plays `xcrun`, `axe` and `idb_companion`.
//!
//! There is no daemon. The tools share each device through the files in its folder.

pub(crate) mod phone;
pub(crate) mod profile;
pub(crate) mod orientation;
pub(crate) mod tree;
mod catalogue;
mod scene;
mod editing;
mod keyboard;
mod layout;
mod picture;
mod capture;
mod device;
mod reading;
mod arguments;
mod companion;
mod simctl;
mod axe;

use std::io::{self, Write};
use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::ExitCode;
use std::{env, fs, process};

use self::arguments::Arguments;

type Role = fn(&Path, Arguments) -> Result<(), Exit>;

const ROLES: [(&str, Role); 3] =
    [("xcrun", simctl::play), ("axe", axe::play), ("idb_companion", companion::play)];

/// How a tool fails: its exit code and what it writes to stderr.
struct Exit(u8, String);

impl From<io::Error> for Exit {
    fn from(error: io::Error) -> Exit {
        Exit(1, error.to_string())
    }
}

/// Plays the tool that this process was started as, if it was started as one.
pub fn play_role() -> Option<ExitCode> {
    let program = env::args_os().next()?;
    let name = Path::new(&program).file_name()?;
    let (name, role) = ROLES.into_iter().find(|(role, _)| name == *role)?;
    let play = || {
        let link = which::which(&program).map_err(io::Error::other)?;
        let root = link.ancestors().nth(2).ok_or(io::Error::other("no virtual devices here"))?;
        let words: Vec<String> =
            env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned()).collect();
        let call = format!("{name} {}", words.join(" ")).replace('\n', "\\n");
        append(&root.join("calls.log"), &format!("{call}\n"))?;
        role(root, Arguments(words))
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
    for (name, _) in ROLES {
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

/// One write, so that lines from several processes do not mix.
fn append(path: &Path, lines: &str) -> io::Result<()> {
    fs::File::options().create(true).append(true).open(path)?.write_all(lines.as_bytes())
}

/// Readers see the old text or the new, and so need no lock.
fn replace(path: &Path, text: &str) -> io::Result<()> {
    let draft = path.with_extension(format!("{}.draft", process::id()));
    fs::write(&draft, text)?;
    fs::rename(draft, path)
}

fn print(text: &str) -> Result<(), Exit> {
    Ok(writeln!(io::stdout(), "{text}")?)
}
