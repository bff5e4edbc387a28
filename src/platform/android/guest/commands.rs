//! Runs commands on one device.

use std::sync::atomic::AtomicBool;

use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};

use crate::common::prelude::*;
use crate::platform::android::adb::{self, Output, Shell};
use crate::platform::android::client::is_emulator;
use crate::platform::android::machine::Machine;

pub const DEADLINE: Duration = Duration::from_secs(30);
const INSTALL_DEADLINE: Duration = Duration::from_secs(300);

pub struct Guest {
    pub machine: Arc<dyn Machine>,
    pub serial: String,
    /// What is known of each crash, by process id: its exception, and its report.
    pub(super) crashes: Mutex<BTreeMap<u32, (String, String)>>,
    /// Whether this supervisor has changed a setting for a launch, and has yet to put it back.
    pub(super) has_launch_settings: AtomicBool,
}

impl Guest {
    pub fn new(machine: Arc<dyn Machine>, serial: &str) -> Guest {
        Guest {
            machine,
            serial: serial.into(),
            crashes: Mutex::default(),
            has_launch_settings: false.into(),
        }
    }

    /// For a command that changes nothing, and so has no outcome to be in doubt about.
    pub async fn ask(&self, words: &[&str]) -> Result<String> {
        succeeded(words, self.try_asking(words).await?).map(|it| it.text())
    }

    /// As [`Guest::ask`], whatever the command's status.
    pub async fn try_asking(&self, words: &[&str]) -> Result<Output> {
        self.output_of(words).await.map_err(|failure| match failure.code {
            Code::OutcomeUnknown => Code::Device.with(failure.message),
            _ => failure,
        })
    }

    /// Gives all that the command printed.
    pub async fn run(&self, words: &[&str]) -> Result<String> {
        succeeded(words, self.output_of(words).await?).map(|it| it.all_text())
    }

    pub async fn output_of(&self, words: &[&str]) -> Result<Output> {
        self.output(&quote(words), None, words[0]).await
    }

    /// For words that may be secret. adbd writes each command line to logcat, so these go through stdin.
    pub async fn run_unlogged(&self, words: &[&str]) -> Result<Output> {
        if words.iter().any(|it| it.contains('\0')) {
            bail!(Usage, "Android's shell cannot take a NUL character");
        }
        self.output("sh", Some(format!("exec {}\n", quote(words)).as_bytes()), words[0]).await
    }

    pub async fn start(&self, script: &str) -> Result<Shell> {
        Shell::start(&*self.machine, &self.serial, script).await
    }

    pub async fn has(&self, package: &str) -> Result<bool> {
        Ok(self.try_asking(&["pm", "path", package]).await?.text().starts_with("package:"))
    }

    pub async fn pid_of(&self, package: &str) -> Result<Option<u32>> {
        let pids = self.try_asking(&["pidof", package]).await?.text();
        Ok(pids.split_whitespace().flat_map(str::parse).min())
    }

    pub async fn api_level(&self) -> Result<u32> {
        let level = self.ask(&["getprop", "ro.build.version.sdk"]).await?;
        level.trim().parse().context(Code::Device, "the device gives no API level")
    }

    pub async fn install_apk(&self, mut apk: impl AsyncRead + Unpin, bytes: u64) -> Result<()> {
        let install = async {
            let service = format!("exec:cmd package install -r -t -S {bytes}");
            let (mut pipe, mut said) =
                (adb::open(&*self.machine, &self.serial, &service).await?, Vec::new());
            // A device that refuses the APK hangs up early, and still says why.
            let sent = tokio::io::copy(&mut apk, &mut pipe).await.and(pipe.flush().await);
            let read = pipe.take(1 << 20).read_to_end(&mut said).await;
            match String::from_utf8_lossy(&said).trim() {
                "" => Err(adb::lost(
                    sent.and(read).err().unwrap_or(std::io::ErrorKind::UnexpectedEof.into()),
                )),
                said if said.lines().any(|it| it.trim() == "Success") => Ok(()),
                said => bail!(App, "the APK was not installed: {}", gist(said)),
            }
        };
        timeout(INSTALL_DEADLINE, install)
            .await
            .context(Code::Timeout, "the install did not end in 300 s")?
    }

    /// A command of the emulator's own console, for which `adb` has the token.
    pub async fn console(&self, words: &[&str], what: &str) -> Result<()> {
        if !is_emulator(&self.serial) {
            bail!(
                Unsupported,
                "{what} needs an emulator, and {} is a physical device",
                self.serial
            );
        }
        let said = self.machine.run_adb(&[&["-s", &self.serial, "emu"], words].concat()).await?;
        if said.lines().any(|it| it.starts_with("KO")) {
            bail!(Device, "the emulator refused: {}", gist(&said));
        }
        Ok(())
    }

    /// Only `name` is logged, as the rest can be users' text.
    async fn output(&self, script: &str, stdin: Option<&[u8]>, name: &str) -> Result<Output> {
        let (began, run) = (Instant::now(), async {
            let mut shell = self.start(script).await?;
            if let Some(stdin) = stdin {
                shell.write(stdin).await?;
                shell.end_input().await?;
            }
            shell.finish().await
        });
        let Ok(output) = timeout(DEADLINE, run).await else {
            bail!(Timeout, "{name} gave no answer on the device in {} s", DEADLINE.as_secs())
        };
        debug!(call = name, ms = began.elapsed().as_millis(), ok = output.is_ok(), "device call");
        output
    }
}

pub fn succeeded(words: &[&str], output: Output) -> Result<Output> {
    let name = words.iter().take(2).join(" ");
    match output.status {
        0 => Ok(output),
        status => bail!(
            Device,
            "`{name}` failed on the device with status {status}: {}",
            gist(&output.all_text())
        ),
    }
}

/// A command line in which the shell takes each word as it is.
pub fn quote(words: &[&str]) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "._-/:,+".contains(c);
    let word = |it: &&str| match !it.is_empty() && it.chars().all(is_plain) {
        true => it.to_string(),
        false => format!("'{}'", it.replace('\'', r"'\''")),
    };
    words.iter().map(word).join(" ")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    proptest! {
        #![proptest_config(Config { cases: 64, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

        #[test]
        fn a_real_shell_takes_any_text_as_text(words in prop::collection::vec(r#"([ -~\n\t]|['"$`\\;&|]|\$\(id\)|\PC){0,12}"#, 1..8)) {
            let words: Vec<&str> = words.iter().map(String::as_str).collect();
            let script = super::quote(&[&["printf", r"%s\0"], &words[..]].concat());
            let printed = std::process::Command::new("/bin/sh").args(["-c", &script]).output().unwrap().stdout;
            prop_assert_eq!(String::from_utf8(printed).unwrap(), words.join("\0") + "\0");
        }
    }
}
