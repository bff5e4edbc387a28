//! The supervisor and its simulators as real processes, with everything that can go wrong.

#[path = "../kit/mod.rs"]
mod kit;

mod lifecycle;
mod losses;
mod secrets;
mod choosing;
mod crashes;
mod hangs;
mod power;
mod clients;
mod inheritance;
mod verdicts;
mod versions;
mod refusals;
mod claims;
mod holders;
mod pool;
mod recording;
mod suites;
mod suite_reports;
mod backends;
mod trees;
mod watchers;
mod download;
mod android;
mod maestro;
mod suite_options;
