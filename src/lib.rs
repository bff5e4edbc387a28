//! Fast, token-cheap iOS Simulator control for AI agents.
//!
//! simfast is a program, and this library holds only its entry point. The modules are in the order
//! in which a request passes through them, and each imports only from those below it.

#[cfg(panic = "abort")]
compile_error!("one actor's panic must not end the supervisor, so panics have to unwind");

mod cli;
mod mcp;
mod suite;
mod watch;
mod report;
mod caller;
mod present;
mod client;
mod supervisor;
mod wire;
mod engine;
mod ios;
mod device;
mod step;
mod screen;

mod archive;
mod bounded;
mod canvas;
mod failure;
mod heavy_work;
mod idb;
mod variables;
mod virtual_device;

#[cfg(test)]
mod tests;

/// Runs the program with the process's own arguments.
pub fn main() -> std::process::ExitCode {
    virtual_device::play_role().unwrap_or_else(|| cli::main(virtual_device::provision))
}
