//! Turns the command line into a request, and the reply into output and an exit status.

mod entry;
mod globals;
mod args;
mod help;
mod commands;
mod saved;
mod claim;
mod trace;
mod doctor;
mod skill;
mod serve;
mod relay;
mod terminal;

pub use self::entry::main;
