//! What a companion does to its own process.

use std::convert::Infallible;

pub struct ProcessHooks {
    pub write_stderr: fn(&str),
    pub exit: Box<dyn Fn(i32) + Send + Sync>,
}

impl ProcessHooks {
    /// Dies as a trap does, leaving the socket behind.
    pub async fn crash(&self) -> Infallible {
        (self.exit)(133);
        std::future::pending().await
    }
}
