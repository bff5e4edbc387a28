//! What only the real ssh can show: logins, host keys, the user's options, and shared connections.

use std::fs;
use std::os::unix::fs::FileTypeExt;

use crate::kit::{Network, Runnable, Running, assert_has, assert_lacks, make_key};
use crate::network;

fn configure(network: &Network, options: &str) {
    let agent = &network.agent;
    agent.write("ssh_config", format!("{options}\n{}", agent.read("ssh_config")));
}

fn logins(network: &Network) -> usize {
    network.a.sshd.as_ref().unwrap().logins()
}

#[test]
fn commands_share_one_login_until_the_configuration_changes() {
    let network = network(1);
    (0..4).for_each(|_| _ = network.agent.ok(&["--host", "a", "see"]));
    assert_eq!(logins(&network), 1);
    configure(&network, "Compression yes");
    (0..2).for_each(|_| _ = network.agent.ok(&["--host", "a", "see"]));
    assert_eq!(logins(&network), 2);
}

#[test]
fn the_users_own_options_win_but_not_those_for_logins() {
    let network = network(1);
    let socket = network.agent.path("mine");
    let options = format!("ControlMaster auto\nControlPath {}", socket.display());
    configure(&network, &options);
    configure(&network, "ConnectTimeout 44\nRequestTTY force\nRemoteCommand tmux");
    (0..2).for_each(|_| _ = network.agent.ok(&["--host", "a", "see"]));
    assert!(fs::metadata(socket).unwrap().file_type().is_socket());
    assert_eq!(logins(&network), 1);
    assert_lacks(&network.ssh_calls(), "ConnectTimeout");
}

#[test]
fn more_agents_than_sshd_takes_at_once_are_all_served() {
    let network = network(1);
    network.a.rig.ok(&["warm"]);
    // The first time there is no shared connection, and the second it has too few sessions.
    for _ in 0..2 {
        let agents = [(); 20].map(|()| network.agent.spawn(&["--host", "a", "wait", "50"]));
        for reply in agents.map(Running::reply) {
            assert_eq!(reply["ok"], true, "{reply}");
        }
    }
}

#[test]
fn a_refused_login_names_its_fix_and_asks_nothing() {
    let network = network(1);
    let (agent, a) = (&network.agent, &network.a.rig);
    let askpass = agent.write_program("askpass", "#!/bin/sh\necho >\"$HOME/asked\"\n");
    let refusal = || {
        let mut see = agent.command(&["--host", "a", "see", "--format", "json"]);
        see.env("SSH_ASKPASS", &askpass).env("SSH_ASKPASS_REQUIRE", "force");
        let ran = see.run();
        assert_has(&ran.stdout, "\"code\":\"login\"");
        assert!(!agent.path("asked").exists());
        ran.stdout
    };

    let stranger = make_key(&agent.path("stranger"));
    a.write("user_key.pub", &stranger);
    assert_has(&refusal(), "ssh-copy-id a");
    agent.write("a.known_hosts", format!("a {stranger}"));
    assert_has(&refusal(), "host key has changed");
    agent.write("a.known_hosts", "");
    assert_has(&refusal(), "host key is not known");
    assert_eq!((logins(&network), a.greeting()), (0, None));
}
