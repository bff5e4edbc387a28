//! The supervisor and the engine on virtual phones, under a paused clock, so that a deadline of
//! any length passes at once.

mod rig;
#[path = "../../tests/kit/text.rs"]
mod text;

mod settling;
mod reactions;
mod aiming;
mod agents;
mod answers;
mod claims;
mod watchers;
mod targets;
mod checks;
mod loading;
mod rows;
mod closing;
mod entered_text;
mod scrolling;
mod gestures;
mod controls;
mod device_state;
mod prompts;
mod real_macs;
mod typing;
mod layers;
mod secrets;
mod deaths;
mod backends;
mod android;
mod maestro;
mod step_files;
mod platforms;
mod actors;
mod logging;
mod structure;

/// It needs the paused clock and the in-process phones, which only tests have.
#[path = "../../bench/living/mod.rs"]
mod living;

/// Cargo runs no tests of a build script.
#[path = "../../build/source_hash.rs"]
mod source_hash;
