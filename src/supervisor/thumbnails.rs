//! Shares the live page's pictures among all who watch, and takes one at a time on this machine.

use super::reply::SharedThumbnail;
use crate::common::prelude::*;
use crate::engine::Thumbnail;

/// A watcher is given the last picture until it is this old.
pub const PICTURE_LASTS: Duration = Duration::from_millis(300);
/// The least rest after a picture. After a slow one, the rest is twice its time.
const REST: Duration = Duration::from_millis(120);
const LONGEST_REST: Duration = Duration::from_secs(2);
const KEPT_FOR: Duration = Duration::from_secs(10);

#[derive(Default)]
pub struct Thumbnails(tokio::sync::Mutex<Taken>);

#[derive(Default)]
struct Taken {
    rests_until: Option<Instant>,
    /// By UDID, with when each was ready. None is `Unchanged`.
    last: BTreeMap<String, (Instant, Result<Thumbnail>)>,
}

impl Thumbnails {
    /// `known` is the key of the watcher's own picture, and `take` is given that of the last one.
    pub async fn get<Taking: Future<Output = Result<Thumbnail>>>(
        &self,
        udid: &str,
        known: Option<u64>,
        take: impl FnOnce(Option<u64>) -> Taking,
    ) -> Result<SharedThumbnail> {
        let Taken { rests_until, last } = &mut *self.0.lock().await;
        last.retain(|_, (at, _)| at.elapsed() < KEPT_FOR);
        let (at, picture) = match last.get(udid).cloned() {
            Some(recent) if recent.0.elapsed() < PICTURE_LASTS => recent,
            earlier => {
                tokio::time::sleep_until(rests_until.unwrap_or_else(Instant::now)).await;
                let (began, earlier) = (Instant::now(), earlier.and_then(|it| it.1.ok()));
                let key =
                    if let Some(Thumbnail::New { key, .. }) = earlier { Some(key) } else { None };
                let picture = take(key).await.map(|picture| match (picture, earlier) {
                    (Thumbnail::Unchanged(shows), Some(Thumbnail::New { jpeg, key, .. })) => {
                        Thumbnail::New { jpeg, key, shows }
                    }
                    (picture, _) => picture,
                });
                *rests_until =
                    Some(Instant::now() + (began.elapsed() * 2).clamp(REST, LONGEST_REST));
                last.insert(udid.into(), (Instant::now(), picture.clone()));
                (Instant::now(), picture)
            }
        };
        let thumbnail = match picture? {
            Thumbnail::New { key, shows, .. } if known == Some(key) => Thumbnail::Unchanged(shows),
            picture => picture,
        };
        Ok(SharedThumbnail { thumbnail, age: at.elapsed() })
    }
}
