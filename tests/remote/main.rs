//! `--host`, with a script in the place of ssh. `tests/sshd` runs the same tests over the real one.

#[path = "../support/mod.rs"]
mod support;

mod one_host;
mod several_hosts;

fn network(simulators_each: u32) -> support::network::Network {
    support::network::Network::of_stand_ins(simulators_each)
}
