//! `--host`, over OpenSSH on loopback: `cargo test --test sshd`.

#[path = "../kit/mod.rs"]
mod kit;

#[path = "../remote/one_host.rs"]
mod one_host;
#[path = "../remote/several_hosts.rs"]
mod several_hosts;
mod logins;

use kit::{Network, Rig};

fn network(simulators_each: u32) -> Network {
    Network::over_sshd(|| Rig::new(simulators_each, serde_json::json!({})))
}
