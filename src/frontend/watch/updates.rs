//! What one open page is sent. Everything here ends when that page hangs up.

use std::convert::Infallible;

use axum::response::sse;
use futures_util::{Stream, StreamExt};
use tokio::sync::{mpsc, watch};
use tokio::task::JoinSet;
use tokio_stream::wrappers::ReceiverStream;

use super::pictures::{self, InUse};
use crate::common::prelude::*;
use crate::frontend::caller::Watcher;
use crate::frontend::output::{TraceEntry, json};
use crate::supervisor::{SimulatorState, Updates};

/// When this many wait, the supervisor is asked for no more until the page has caught up.
const MOST_UNSENT: usize = 4;

pub fn of(machines: &[Watcher]) -> impl Stream<Item = Result<sse::Event, Infallible>> + use<> {
    let ((page, updates), mut tasks) = (mpsc::channel(MOST_UNSENT), JoinSet::new());
    let hosts: Vec<_> = machines.iter().map(Watcher::host_name).collect();
    _ = page.try_send(json!({"kind": "hosts", "hosts": hosts}));
    for (number, machine) in machines.iter().enumerate() {
        let (sender, receiver) = watch::channel(InUse::new());
        tasks.spawn(send_updates(machine.another(), number, sender, page.clone()));
        tasks.spawn(pictures::send(machine.another(), receiver, page.clone()));
    }
    ReceiverStream::new(updates).map(move |update| {
        let _until_dropped = &tasks;
        Ok(sse::Event::default().data(update.to_string()))
    })
}

async fn send_updates(
    mut watcher: Watcher,
    number: usize,
    in_use: watch::Sender<InUse>,
    page: mpsc::Sender<Value>,
) {
    loop {
        let updates = watcher.updates().await;
        in_use.send_replace(updates.as_ref().map(simulators_in_use).unwrap_or_default());
        let mut update = match &updates {
            Ok(updates) => described(updates, watcher.host_name()),
            Err(failure) => json!({"kind": "outage", "error": json::error(failure)}),
        };
        update["machine"] = number.into();
        if page.send(update).await.is_err() {
            return;
        }
    }
}

fn simulators_in_use(updates: &Updates) -> InUse {
    let is_in_use = |state| matches!(state, SimulatorState::Ready | SimulatorState::Busy);
    let simulators = updates.fleet.simulators.iter().filter(|it| is_in_use(it.state));
    simulators
        .filter_map(|it| Some((it.udid.clone(), updates.events.get(&it.udid)?.cursor)))
        .collect()
}

fn described(updates: &Updates, host: Option<&str>) -> Value {
    let simulators = updates.fleet.simulators.iter().map(|status| {
        let mut simulator = json::simulator(status, host);
        // It is sent as text, because JavaScript's numbers cannot hold 64 bits.
        simulator["timeline"] =
            updates.events.get(&status.udid).map(|it| it.cursor.timeline.to_string()).into();
        simulator
    });
    let events = TraceEntry::all_in(updates, host).filter(|it| !it.is_beginning());
    json!({
        "kind": "news",
        "simulators": simulators.collect::<Value>(),
        "events": events.map(|it| it.json()).collect::<Value>(),
    })
}
