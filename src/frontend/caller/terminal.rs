//! The caller's controlling terminal.

use std::fs::File;

use rustix::process::{getpgrp, getsid};

use crate::supervisor::Origin;

/// A terminal has one session, and its commands all belong to that.
pub fn origin() -> Origin {
    let session = File::open("/dev/tty").ok().and_then(|_| getsid(None).ok());
    session.map_or(Origin::Unknown, |session| {
        let machine = rustix::system::uname();
        Origin::Terminal(format!("{} {session}", machine.nodename().to_string_lossy()))
    })
}

/// Whether Ctrl-C reaches this process's children too.
pub fn is_in_foreground() -> bool {
    File::open("/dev/tty")
        .is_ok_and(|terminal| rustix::termios::tcgetpgrp(terminal) == Ok(getpgrp()))
}
