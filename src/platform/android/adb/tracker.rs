//! Follows the server's list of devices, which it sends again after each change.

use std::io;

use tokio::sync::watch;
use tokio_util::task::AbortOnDropHandle;

use super::request::{read_message, request};
use crate::common::prelude::*;
use crate::platform::android::machine::Machine;

pub struct Tracker {
    list: watch::Receiver<Vec<Attached>>,
    pub since: Instant,
    following: AbortOnDropHandle<()>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Attached {
    pub serial: String,
    /// Only `device` can be used.
    pub state: String,
    pub model: Option<String>,
    /// It changes whenever the device reconnects.
    pub transport: Option<String>,
}

impl Tracker {
    pub async fn start(machine: &dyn Machine) -> io::Result<Tracker> {
        let mut pipe = machine.connect().await?;
        request(&mut *pipe, "host:track-devices-l").await?.map_err(io::Error::other)?;
        let (sender, list) = watch::channel(parse(&read_message(&mut *pipe).await?));
        let following = tokio::spawn(async move {
            while let Ok(text) = read_message(&mut *pipe).await {
                sender.send_replace(parse(&text));
            }
        });
        Ok(Tracker { list, since: Instant::now(), following: AbortOnDropHandle::new(following) })
    }

    /// `None` once the server has gone.
    pub fn list(&self) -> Option<Vec<Attached>> {
        (!self.following.is_finished()).then(|| self.list.borrow().clone())
    }
}

fn parse(list: &str) -> Vec<Attached> {
    let attached = |line: &str| {
        let words = line.split_whitespace().collect_vec();
        let value =
            |key| words.iter().skip(2).find_map(|it| it.strip_prefix(key)).map(String::from);
        // A serial becomes a part of file names.
        let serial = words.first().filter(|it| !it.contains('/'))?.to_string();
        let state = words.get(1)?.to_string();
        Some(Attached { serial, state, model: value("model:"), transport: value("transport_id:") })
    };
    list.lines().filter_map(attached).collect()
}
