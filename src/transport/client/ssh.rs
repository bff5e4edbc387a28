//! Runs the system's `ssh`, and explains why it failed.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Seek};
use std::process::Stdio;

use sha2::{Digest, Sha256};
use tokio::process::{Child, Command};

use super::host::Host;
use crate::common::RuntimeDir;
use crate::common::prelude::*;
use crate::transport::Connection;

/// All that the other machine's shell ever reads.
const REMOTE_COMMAND: &str = "simfast relay";
/// As scp does, this turns off what a user's configuration can hold for interactive logins.
const NON_INTERACTIVE: [&str; 4] =
    ["RequestTTY=no", "RemoteCommand=none", "PermitLocalCommand=no", "ClearAllForwardings=yes"];
/// How `ssh -G` shows that an option is unset, and what we then give it.
const DEFAULTS: [(&str, &str); 3] = [
    ("connecttimeout none", "ConnectTimeout=5"),
    ("serveraliveinterval 0", "ServerAliveInterval=4"),
    ("controlpersist no", "ControlPersist=10m"),
];
const EXIT_DEADLINE: Duration = Duration::from_secs(2);

/// An ssh session with a relay, which takes one operation after another. Dropping it ends the
/// session, and leaves ssh's shared connection open.
pub struct OpenRelay {
    ssh: Child,
    pub connection: Connection,
    /// A file, since the shared connection's process can hold a pipe open.
    stderr: File,
}

/// Why a session ended before simfast had spoken.
pub struct Refusal {
    pub failure: Failure,
    /// sshd drops some logins when many come at once.
    pub may_retry: bool,
}

impl OpenRelay {
    pub async fn start(host: &Host, dir: &RuntimeDir, may_prompt: bool) -> Result<OpenRelay> {
        let config = configuration(host).await?;
        let mut ssh = Command::new("ssh");
        let is_unset = |line| config.lines().any(|it| it == line);
        let defaults = DEFAULTS.iter().filter(|(unset, _)| is_unset(*unset)).map(|it| &it.1);
        ssh.args(NON_INTERACTIVE.iter().chain(defaults).flat_map(|option| ["-o", option]));
        if !config.lines().any(|line| line.starts_with("controlpath ")) {
            // Named after the whole configuration, so that a change to it gets a new connection.
            let socket = dir.ssh_socket(&format!("{:.12x}", Sha256::digest(&config)))?;
            ssh.args(["-o", "ControlMaster=auto", "-S"]);
            ssh.arg(socket.to_string_lossy().replace('%', "%%"));
        }
        if !may_prompt {
            forbid_prompts(&mut ssh);
        }
        let stderr = tempfile::tempfile().context(Code::File, "cannot make a temporary file")?;
        ssh.args(["--", host.as_str(), REMOTE_COMMAND]).kill_on_drop(true);
        ssh.stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut ssh =
            ssh.stderr(stderr.try_clone().map_err(cannot_run)?).spawn().map_err(cannot_run)?;
        let pipes = ssh.stdout.take().zip(ssh.stdin.take());
        let Some((stdout, stdin)) = pipes else { bail!(Remote, "ssh has no pipes") };
        let connection = Connection::new(tokio::io::join(stdout, stdin));
        Ok(OpenRelay { ssh, connection, stderr })
    }

    pub async fn refusal(mut self, host: &Host) -> Refusal {
        let status = timeout(EXIT_DEADLINE, self.ssh.wait()).await;
        let status = status.ok().and_then(|status| status.ok()?.code());
        let mut stderr = Vec::new();
        _ = self.stderr.rewind().and_then(|()| self.stderr.read_to_end(&mut stderr));
        explain(host, status, &String::from_utf8_lossy(&stderr))
    }
}

/// The options that are in force for a host. Faulty ones are reported later, when the login fails.
async fn configuration(host: &Host) -> Result<String> {
    let mut ssh = Command::new("ssh");
    ssh.args(["-G", "--", host.as_str()]).stdin(Stdio::null()).kill_on_drop(true);
    Ok(String::from_utf8_lossy(&ssh.output().await.map_err(cannot_run)?.stdout).into())
}

/// `BatchMode` does not reach the ssh that a `ProxyJump` starts, so the terminal is taken away too.
fn forbid_prompts(ssh: &mut Command) {
    ssh.args(["-o", "BatchMode=yes"]).env("SSH_ASKPASS_REQUIRE", "never");
    // SAFETY: `setsid` is one system call, which is safe between fork and exec.
    unsafe { ssh.pre_exec(|| Ok(rustix::process::setsid().map(drop)?)) };
}

fn cannot_run(error: io::Error) -> Failure {
    if error.kind() == ErrorKind::NotFound {
        return Code::ToolMissing.with("ssh is not on PATH; install OpenSSH's client");
    }
    Code::Remote.with(format!("cannot run ssh: {error}"))
}

/// ssh exits with 255 for its own faults, and otherwise as the remote command did.
fn explain(host: &Host, status: Option<i32>, stderr: &str) -> Refusal {
    let said = |words: &[&str]| words.iter().any(|word| stderr.contains(word));
    let is_missing = status == Some(127) || said(&["simfast: Command not found"]);
    let (code, advice) = match status {
        _ if is_missing => (
            Code::ToolMissing,
            "simfast is not on the PATH that ssh commands get. Install it there, and run this there once: echo 'export PATH=\"$PATH:/opt/homebrew/bin:/usr/local/bin:$HOME/.cargo/bin\"' >> ~/.zshenv".into(),
        ),
        Some(255) if said(&["IDENTIFICATION HAS CHANGED"]) => (
            Code::Login,
            message!["its host key has changed. Find out why; ", shell(format!("ssh {host}")), " shows how to replace the old key"],
        ),
        Some(255) if said(&["Host key verification failed"]) => (
            Code::Login,
            message!["its host key is not known. Run ", shell(format!("ssh {host}")), " once in a terminal, and check the fingerprint"],
        ),
        Some(255) if said(&["Permission denied (", "Too many authentication failures"]) => (
            Code::Login,
            message!["the login was refused. Authorise your key with ", shell(format!("ssh-copy-id {host}")), ", and load it with ", shell("ssh-add"), " if it has a passphrase"],
        ),
        Some(255) | None => (
            Code::Remote,
            message!["it cannot be reached. Check that ", shell(format!("ssh {host}")), " works; a Mac needs Remote Login, under Sharing in System Settings"],
        ),
        _ if said(&["relay"]) => (
            Code::Version,
            format!("its simfast is the Node tool, which cannot be driven over ssh. Install simfast {} there", env!("CARGO_PKG_VERSION")).into(),
        ),
        Some(status) => (
            Code::Remote,
            message![shell(REMOTE_COMMAND), " ended with status {status} before it answered. Check that ", shell(format!("ssh {host} simfast --version")), " works"],
        ),
    };
    // A login banner comes first, and the reason last.
    let lines: Vec<&str> = stderr.lines().filter(|line| !line.trim().is_empty()).collect();
    let reason = gist(&lines[lines.len().saturating_sub(2)..].join(" "));
    let reason = if reason.is_empty() { reason } else { format!("\n  ssh said: {reason}") };
    let may_retry = code == Code::Remote && said(&["kex_exchange_identification"]);
    Refusal { failure: code.with(advice.and(reason)), may_retry }
}
