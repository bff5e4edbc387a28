//! Asks one machine for pictures of its simulators, one at a time.

use base64::prelude::*;
use tokio::sync::{mpsc, watch};

use crate::common::prelude::*;
use crate::engine::{EventCursor, Thumbnail};
use crate::frontend::caller::Watcher;
use crate::frontend::output::pin;

use crate::supervisor::PICTURE_LASTS;

/// How soon a step's end is noticed.
const POLL: Duration = Duration::from_millis(50);
/// How often a picture is asked for while the screen does not change.
const WHILE_STILL: Duration = Duration::from_secs(2);

/// The simulators that are in use, by UDID, and how far their events have got.
pub type InUse = BTreeMap<String, EventCursor>;

struct LastPicture {
    at: Instant,
    events: EventCursor,
    key: Option<u64>,
    was_still: bool,
}

pub async fn send(mut watcher: Watcher, in_use: watch::Receiver<InUse>, page: mpsc::Sender<Value>) {
    let mut taken = BTreeMap::<String, LastPicture>::new();
    loop {
        let (in_use, began) = (in_use.borrow().clone(), Instant::now());
        taken.retain(|udid, last| {
            in_use.get(udid).is_some_and(|it| it.timeline == last.events.timeline)
        });
        let due_at = |(udid, events): &(String, EventCursor)| {
            let last = taken.get(udid)?;
            let is_still = last.was_still && last.events == *events;
            Some(last.at + if is_still { WHILE_STILL } else { PICTURE_LASTS })
        };
        let next = in_use.into_iter().min_by_key(due_at);
        let due = next.as_ref().map_or(began + POLL, |it| due_at(it).unwrap_or(began));
        tokio::time::sleep_until(due.min(began + POLL)).await;
        if let Some((udid, events)) = next.filter(|_| due <= Instant::now()) {
            let mut key = taken.get(&udid).and_then(|it| it.key);
            let thumbnail = watcher.thumbnail(&udid, key).await;
            let at = Instant::now() - thumbnail.as_ref().map_or(Duration::ZERO, |it| it.age);
            let thumbnail = thumbnail.map(|it| it.thumbnail);
            let was_still = matches!(thumbnail, Ok(Thumbnail::Unchanged(_)) | Err(_));
            let mut update = match thumbnail {
                Ok(Thumbnail::New { jpeg, key: new, shows }) => {
                    key = Some(new);
                    json!({"jpeg": BASE64_STANDARD.encode(jpeg), "shows": shows})
                }
                Ok(Thumbnail::Unchanged(shows)) => json!({"shows": shows}),
                Ok(Thumbnail::Withheld) => json!({"why_not": "Paused, in case a secret shows"}),
                Err(failure) => json!({"why_not": failure.to_string()}),
            };
            (update["kind"], update["udid"]) =
                ("picture".into(), pin(watcher.host_name(), &udid).into());
            taken.insert(udid, LastPicture { at, events, key, was_still });
            if page.send(update).await.is_err() {
                return;
            }
        }
    }
}
