//! The real machine: the Android SDK's programs, and the sockets of adb and of the emulators.

mod machine;
mod clipboard;
mod address;

pub use self::machine::Sdk;
