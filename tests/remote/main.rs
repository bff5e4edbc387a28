//! `--host`, with a script in the place of ssh. `tests/sshd` runs the same tests over the real one.

#[path = "../kit/mod.rs"]
mod kit;

mod one_host;
mod several_hosts;

use kit::Network;

fn network(simulators_each: u32) -> Network {
    Network::of_stand_ins(simulators_each)
}
