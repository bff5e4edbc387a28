//! Small pictures for the live page, in which no secret shows.

use std::hash::BuildHasher;
use std::sync::LazyLock;

use foldhash::fast::RandomState;
use image::ImageFormat;

use super::drawing::{CANNOT_EDIT, canvas_of, cover};
use crate::common::prelude::*;
use crate::engine::driver::Observation;
use crate::engine::memory::journal::SharedJournal;
use crate::engine::memory::seen::StepEnd;
use crate::screen::{Node, canvas};

/// In pixels. A phone is about this high in points.
const LONGEST_SIDE: u32 = 900;
/// Random, so that a key cannot be tried against guesses at a covered secret.
static KEYS: LazyLock<RandomState> = LazyLock::new(RandomState::default);

/// A picture that is taken later than this after a step is not that step's, whatever the tree says.
const STEPS_MOMENT: Duration = Duration::from_secs(2);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Thumbnail {
    New {
        jpeg: Vec<u8>,
        /// Stands for this picture in the next request.
        key: u64,
        /// The number of the step whose result it shows.
        shows: Option<u64>,
    },
    Unchanged(Option<u64>),
    /// A secret may be in it, at a place that is not known yet.
    Withheld,
}

/// `read_again` tries to get a new read. It is awaited only if there is something to hide, or a step to match.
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
    let step = start.unpictured.filter(|it| taken <= it.at + STEPS_MOMENT);
    // The screen may have changed by itself. An old read would then put covers in wrong places, and
    // the picture would not be of what the step saw.
    let has_secrets = start.knows_secrets || !before.secret_frames().is_empty();
    if step.is_some() || has_secrets && known != Some(key) {
        read_again.await;
    }
    let end = seen.live();
    let is_as_left = |step: &StepEnd| {
        let is_same =
            |now: &Arc<Observation>| now.began >= taken && now.since(&step.read).is_none();
        let is_last = seen.lock().live.unpictured.take_if(|it| it.number == step.number).is_some();
        is_last && end.read.as_ref().is_some_and(is_same)
    };
    let shows = step.filter(is_as_left).map(|it| it.number);
    if known == Some(key) {
        return Ok(Thumbnail::Unchanged(shows));
    }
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
    Ok(Thumbnail::New { jpeg, key, shows })
}
