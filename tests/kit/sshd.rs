//! An sshd of our own on loopback, with throw-away keys.

use std::fs::{self, File};
use std::io::Write;
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};

use rustix::process::Signal;

use super::commands::Runnable;
use super::network::Host;
use super::processes::{Process, try_signal};
use super::rig::Rig;
use super::waiting::eventually;

pub struct Sshd {
    process: Child,
    log: PathBuf,
}

impl Sshd {
    /// Also adds the host to the agent's ssh configuration and known hosts.
    pub fn start(host: &Host, agent: &Rig) -> Sshd {
        let [host_key, user_key, config, log] =
            ["host_key", "user_key", "sshd_config", "sshd.log"].map(|name| host.rig.path(name));
        let known_key = make_key(&host_key);
        make_key(&user_key);
        let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
        let settings = [
            format!("ListenAddress {address}"),
            format!("HostKey {}", host_key.display()),
            format!("AuthorizedKeysFile {}.pub", user_key.display()),
            format!("SetEnv {}", host.variables()),
            "PidFile none\nStrictModes no\nUsePAM no\nPermitUserRC no\n".into(),
        ];
        fs::write(&config, settings.join("\n")).unwrap();
        let (name, known_hosts) = (host.name, agent.path(&format!("{}.known_hosts", host.name)));
        fs::write(&known_hosts, format!("{name} {known_key}")).unwrap();
        let entry = [
            format!("Host {name}\nHostKeyAlias {name}\nHostName 127.0.0.1"),
            format!("Port {}", address.port()),
            format!("IdentityFile {}\nIdentitiesOnly yes", user_key.display()),
            format!("UserKnownHostsFile {}\n", known_hosts.display()),
        ];
        let ssh_config = File::options().create(true).append(true).open(agent.path("ssh_config"));
        ssh_config.unwrap().write_all(entry.join("\n").as_bytes()).unwrap();

        // Debian's sshd wants this folder when it runs as root, and only its service makes it.
        _ = fs::create_dir("/run/sshd");
        let mut sshd = Command::new("/usr/sbin/sshd");
        sshd.args(["-D", "-e", "-f"]).arg(config).stderr(File::create(&log).unwrap());
        let mut sshd = Sshd { process: sshd.spawn().expect("openssh-server is installed"), log };
        eventually("sshd listens", || {
            assert!(sshd.process.try_wait().unwrap().is_none(), "sshd ended: {}", sshd.log());
            sshd.log().contains("Server listening")
        });
        sshd
    }

    pub fn logins(&self) -> usize {
        self.log().matches("Accepted publickey").count()
    }

    /// Kills the listener and the process of each connection, whose commands then lose their pipes.
    pub fn kill(&self) {
        let listener = self.process.id();
        try_signal(listener, Signal::STOP);
        let mut daemons = Process::all();
        daemons.retain(|it| it.command.split(' ').next().is_some_and(|name| name.contains("sshd")));
        let mut family = vec![listener];
        let mut next = 0;
        while let Some(&parent) = family.get(next) {
            family.extend(daemons.iter().filter(|it| it.parent == parent).map(|it| it.pid));
            next += 1;
        }
        family.into_iter().for_each(|pid| try_signal(pid, Signal::KILL));
    }

    fn log(&self) -> String {
        fs::read_to_string(&self.log).unwrap()
    }
}

impl Drop for Sshd {
    /// The agent's shared connections end with it.
    fn drop(&mut self) {
        if self.process.try_wait().unwrap().is_none() {
            self.kill();
        }
        _ = self.process.wait();
    }
}

/// Writes a new key pair, and gives the public key.
pub fn make_key(path: &Path) -> String {
    Command::new("ssh-keygen").args(["-q", "-t", "ed25519", "-N", "", "-f"]).arg(path).ok();
    fs::read_to_string(path.with_extension("pub")).unwrap()
}
