//! An agent's machine, which has no simulators, and two hosts named `a` and `b` that have.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use rustix::process::Signal;
use serde_json::json;

use super::processes::{Process, signal};
use super::rig::Rig;
use super::sshd::Sshd;

pub struct Network {
    pub a: Host,
    pub b: Host,
    pub agent: Rig,
}

pub struct Host {
    pub name: &'static str,
    /// `None` where a script stands in for ssh.
    pub sshd: Option<Sshd>,
    pub rig: Rig,
}

impl Network {
    /// A script stands in for ssh, so this needs neither ssh nor sshd.
    pub fn of_stand_ins(simulators_each: u32) -> Network {
        let network = Network::unlinked(|| Rig::new(simulators_each, json!({})));
        for host in [&network.a, &network.b] {
            network.agent.write(&format!("{}.env", host.name), host.variables());
        }
        network
    }

    /// Each host runs a real sshd on loopback.
    pub fn over_sshd(fleet: impl Fn() -> Rig) -> Network {
        let mut network = Network::unlinked(fleet);
        for host in [&mut network.a, &mut network.b] {
            host.sshd = Some(Sshd::start(host, &network.agent));
        }
        network
    }

    fn unlinked(fleet: impl Fn() -> Rig) -> Network {
        let host = |name| {
            let rig = fleet();
            rig.install("simfast");
            Host { name, sshd: None, rig }
        };
        let agent = Rig::new(0, json!({}));
        ["xcrun", "idb_companion"].into_iter().for_each(|tool| agent.uninstall(tool));
        let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/kit/ssh.sh");
        symlink(script, agent.path("bin/ssh")).unwrap();
        Network { a: host("a"), b: host("b"), agent }
    }

    /// Kills the host's ssh sessions and refuses new ones. Its supervisor keeps running.
    pub fn cut_off(&self, host: &Host) {
        if let Some(sshd) = &host.sshd {
            return sshd.kill();
        }
        fs::remove_file(self.agent.path(&format!("{}.env", host.name))).unwrap();
        let sessions = fs::read_to_string(self.agent.path(&format!("{}.pids", host.name)));
        let sessions: Vec<u32> =
            sessions.unwrap_or_default().lines().map(|pid| pid.parse().unwrap()).collect();
        for process in Process::all() {
            // The id of a session that has ended may belong to another process by now.
            if sessions.contains(&process.pid) && process.command == "simfast relay" {
                signal(process.pid, Signal::KILL);
            }
        }
    }

    /// The arguments of each ssh that the agent has run.
    pub fn ssh_calls(&self) -> String {
        fs::read_to_string(self.agent.path("ssh.log")).unwrap_or_default()
    }
}

impl Host {
    /// The environment of a command on this host, as `NAME=VALUE` words.
    pub fn variables(&self) -> String {
        let command = self.rig.command(&[]);
        let word = |(name, value): (&OsStr, Option<&OsStr>)| {
            format!("{}={}", name.display(), value.unwrap().display())
        };
        command.get_envs().map(word).collect::<Vec<_>>().join(" ")
    }
}
