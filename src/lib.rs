//! Fast, token-cheap control of iOS Simulators and Android emulators for AI agents.
//!
//! simfast is a program, and this library holds only its entry point. The folders are in the order
//! in which a request passes through them, and each imports only from those below it.
//! `virtual_device` stands apart, and only this file and the tests import it.

#[cfg(panic = "abort")]
compile_error!("one actor's panic must not end the supervisor, so panics have to unwind");

mod frontend;
mod transport;
mod supervisor;
mod verbs;
mod engine;
mod platform;
mod device;
mod screen;
mod common;

mod virtual_device;

#[cfg(test)]
mod tests;

/// Runs the program with the process's own arguments.
pub fn main() -> std::process::ExitCode {
    virtual_device::play_role().unwrap_or_else(|| frontend::main(virtual_device::provision))
}
