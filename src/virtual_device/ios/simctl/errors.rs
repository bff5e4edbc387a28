//! Errors, worded as simctl words them.

use crate::virtual_device::shared::Exit;

pub fn error(exit: u8, domain: &str, code: i32, why: &str) -> Exit {
    let intro = "An error was encountered processing the command";
    Exit(exit, format!("{intro} (domain={domain}, code={code}):\n{why}"))
}

pub fn posix_error(code: u8, why: &str) -> Exit {
    error(code, "NSPOSIXErrorDomain", code.into(), why)
}

pub fn wrong_state(action: &str, state: &str) -> Exit {
    let why = format!("Unable to {action} in current state: {state}");
    error(149, "com.apple.CoreSimulator.SimError", 405, &why)
}
