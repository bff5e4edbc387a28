//! What one open page is sent. Everything here ends when that page hangs up.

use std::convert::Infallible;

use axum::response::sse;
use futures_util::{Stream, StreamExt};
use tokio::sync::{mpsc, watch};
use tokio::task::JoinSet;
use tokio_stream::wrappers::ReceiverStream;

use super::pictures::{self, Subjects};
use crate::common::prelude::*;
use crate::frontend::caller::Watcher;
use crate::frontend::output::{self, TraceEntry};
use crate::supervisor::{SimulatorState, Updates};

/// When this many wait, the supervisor is asked for no more until the page has caught up.
const MOST_UNSENT: usize = 4;

pub fn of(machines: &[Watcher]) -> impl Stream<Item = Result<sse::Event, Infallible>> + use<> {
    let ((page, updates), mut tasks) = (mpsc::channel(MOST_UNSENT), JoinSet::new());
    let hosts: Vec<_> = machines.iter().map(Watcher::host_name).collect();
    _ = page.try_send(json!({"kind": "hosts", "hosts": hosts}));
    for (number, machine) in machines.iter().enumerate() {
        let (in_use, subjects) = watch::channel(Subjects::new());
        tasks.spawn(send_news(machine.another(), number, in_use, page.clone()));
        tasks.spawn(pictures::send(machine.another(), subjects, page.clone()));
    }
    ReceiverStream::new(updates).map(move |update| {
        let _until_dropped = &tasks;
        Ok(sse::Event::default().data(update.to_string()))
    })
}

async fn send_news(
    mut watcher: Watcher,
    number: usize,
    in_use: watch::Sender<Subjects>,
    page: mpsc::Sender<Value>,
) {
    loop {
        let news = watcher.news().await;
        in_use.send_replace(news.as_ref().map(subjects).unwrap_or_default());
        let mut update = match &news {
            Ok(news) => described(news, watcher.host_name()),
            Err(failure) => json!({"kind": "outage", "error": output::json_error(failure)}),
        };
        update["machine"] = number.into();
        if page.send(update).await.is_err() {
            return;
        }
    }
}

fn subjects(news: &Updates) -> Subjects {
    let is_in_use = |state| matches!(state, SimulatorState::Ready | SimulatorState::Busy);
    let simulators = news.fleet.simulators.iter().filter(|it| is_in_use(it.state));
    simulators.filter_map(|it| Some((it.udid.clone(), news.events.get(&it.udid)?.cursor))).collect()
}

fn described(news: &Updates, host: Option<&str>) -> Value {
    let simulators = news.fleet.simulators.iter().map(|status| {
        let mut simulator = output::json_simulator(status, host);
        // As text, since a script's numbers are too small for it.
        simulator["timeline"] =
            news.events.get(&status.udid).map(|it| it.cursor.timeline.to_string()).into();
        simulator
    });
    let events = TraceEntry::all_in(news, host).filter(|it| !it.is_beginning());
    json!({
        "kind": "news",
        "simulators": simulators.collect::<Value>(),
        "events": events.map(|it| it.json()).collect::<Value>(),
    })
}
