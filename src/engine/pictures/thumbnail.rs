//! Small pictures for the live page, in which no secret shows.

use std::hash::BuildHasher;
use std::sync::LazyLock;

use foldhash::fast::RandomState;
use image::ImageFormat;

use super::drawing::{CANNOT_EDIT, canvas_of, cover};
use crate::common::prelude::*;
use crate::engine::driver::Observation;
use crate::engine::memory::journal::SharedJournal;
use crate::engine::timeline::events::ScreenId;
use crate::screen::{Node, canvas};

/// In pixels. A phone is about this high in points.
const LONGEST_SIDE: u32 = 900;
/// Random, so that a key cannot be tried against guesses at a covered secret.
static KEYS: LazyLock<RandomState> = LazyLock::new(RandomState::default);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Thumbnail {
    New {
        jpeg: Vec<u8>,
        /// Stands for this picture in the next request.
        key: u64,
        /// The step's screen that it shows, if nothing has been done since that step.
        shows: Option<ScreenId>,
    },
    Unchanged(Option<ScreenId>),
    /// A secret may be in it, at a place that is not known yet.
    Withheld,
}

/// `read_again` tries to get a new read. It is awaited only if there is something to hide.
pub async fn take(
    journal: &SharedJournal,
    known: Option<u64>,
    read_again: impl Future<Output = ()>,
) -> Result<Thumbnail> {
    let (seen, secrets) = (&journal.seen, journal.lock().secrets.for_output());
    let frames = |read: &Observation| {
        let shows_one =
            |it: &&Node| it.label.iter().chain(&it.value).any(|text| secrets.occur_in(text));
        let named = read.tree().nodes.iter().filter(shows_one).map(|it| it.frame);
        named.chain(read.secret_frames()).collect_vec()
    };
    let start = seen.live();
    let (Some(camera), Some(before), false) = (start.camera, start.read, start.is_typing) else {
        return Ok(Thumbnail::Withheld);
    };
    let picture = camera.take(Some(LONGEST_SIDE)).await?;
    let (key, taken) = (KEYS.hash_one(&picture), Instant::now());
    let shows = |left_now: Option<ScreenId>| start.kept_screen.filter(|it| Some(*it) == left_now);
    if known == Some(key) {
        return Ok(Thumbnail::Unchanged(shows(seen.live().kept_screen)));
    }
    // The screen may have changed by itself, and then an old read would put covers in wrong places.
    if start.knows_secrets || !before.secret_frames().is_empty() {
        read_again.await;
    }
    let end = seen.live();
    // Two reads around the picture must agree on where the secrets are.
    let is_safe = |after: &Arc<Observation>| {
        !end.knows_secrets
            || after.began >= taken
                && end.is_since_input(before.began)
                && frames(after) == frames(&before)
    };
    let Some(after) = end.read.clone().filter(|after| !end.is_typing && is_safe(after)) else {
        return Ok(Thumbnail::Withheld);
    };
    let covers = [frames(&before), frames(&after)].concat();
    let (bounds, format) = (after.screen().bounds, image::guess_format(&picture).ok());
    let jpeg = if covers.is_empty() && format == Some(ImageFormat::Jpeg) {
        picture
    } else {
        let edit = move || {
            let mut canvas = canvas_of(&picture, Some(bounds), bounds)?;
            cover(&mut canvas, &covers, bounds);
            canvas::encoded(&canvas.image, ImageFormat::Jpeg)
        };
        off_thread(Code::Device, CANNOT_EDIT, edit).await?
    };
    Ok(Thumbnail::New { jpeg, key, shows: shows(end.kept_screen) })
}
