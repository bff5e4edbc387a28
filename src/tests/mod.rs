//! The supervisor and the engine on a fake platform, under a paused clock, so that a deadline of
//! any length passes at once.

mod rig;

mod settling;
mod scrolling;
mod typing;
mod layers;
mod tools;
mod secrets;
mod deaths;
mod unreadable;
mod backends;
mod hangs;
mod actors;
mod logging;
mod structure;
