//! What a request did and saw, as plain data.

use super::effect::Effect;
use super::memory::apps::KnownApp;
use super::pictures::covered::CoveredPicture;
use crate::common::prelude::*;
use crate::engine::secrets::masking::maskable;
use crate::screen::{Finding, Found, Screen};

const MOST_LISTED_ELEMENTS: usize = 100_000;
const MOST_PICTURE_BYTES: usize = 32 << 20;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Report {
    pub crash: Option<Crash>,
    /// The steps that were begun. Only the last can have failed.
    pub steps: Vec<StepOutcome>,
    pub steps_asked: usize,
    pub failure: Option<Failure>,
    pub warning: Option<Message>,
    pub listing: Option<Listing>,
    pub backend: String,
    pub timing: Timing,
    /// Whether the device's quiet signal ended a wait.
    pub heard_quiet: bool,
    pub files: Vec<OutputFile>,
    /// Whether its steps began a recording and left it running.
    pub is_recording: bool,
    pub peeked: Option<PeekAge>,
    /// After a test that has acted, the apps that could still crash.
    pub running_apps: Vec<KnownApp>,
}

/// Comes with a screen that a watcher was given in the middle of other work.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PeekAge {
    /// Of the listing, if there is one.
    pub age: Option<Duration>,
    pub during: Option<String>,
}

/// A screenshot or a video that is waiting for its caller to save it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct OutputFile {
    /// The step that asked for it, from 0.
    pub step: usize,
    pub path: PathBuf,
    pub stored: PathBuf,
    pub role: FileRole,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum FileRole {
    Asked,
    /// Its path is only its name among the baselines.
    Baseline,
    Difference,
}

impl Report {
    /// Adds the report of a flow's next request.
    pub fn append(&mut self, mut next: Report) {
        next.files.iter_mut().for_each(|it| it.step += self.steps.len());
        next.warning.take().into_iter().for_each(|it| self.warn(it));
        let (old, new) = (self.timing, next.timing);
        *self = Report {
            crash: self.crash.take().filter(|it| !it.is_earlier).or(next.crash),
            steps: std::mem::take(&mut self.steps).into_iter().chain(next.steps).collect(),
            steps_asked: self.steps_asked + next.steps_asked,
            warning: self.warning.take(),
            listing: next.listing.or(self.listing.take()),
            timing: Timing {
                total: old.total + new.total,
                act: old.act + new.act,
                settle: old.settle + new.settle,
                ..new
            },
            files: std::mem::take(&mut self.files).into_iter().chain(next.files).collect(),
            ..next
        };
        self.drop_oldest_listings();
    }

    /// Without a bound, the listings of a long flow on a large screen would not fit in an answer.
    pub fn drop_oldest_listings(&mut self) {
        let (mut elements, mut bytes) = (0, 0);
        for step in self.steps.iter_mut().rev() {
            elements += step.screen.as_ref().map_or(0, |it| it.elements.len());
            step.screen.take_if(|_| elements > MOST_LISTED_ELEMENTS);
            bytes += step.picture.as_ref().map_or(0, |it| it.png.len());
            step.picture.take_if(|_| bytes > MOST_PICTURE_BYTES);
        }
    }

    pub fn warn(&mut self, warning: impl Into<Message>) {
        let warning = warning.into();
        self.warning = Some(match self.warning.take() {
            Some(earlier) if earlier.contains(&*warning) => earlier,
            Some(earlier) => earlier.and(". ").and(warning),
            None => warning,
        });
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct StepOutcome {
    pub step: String,
    /// A step can have its effect and then fail, if the screen cannot be read afterwards.
    pub effect: Option<Effect>,
    pub failure: Option<Failure>,
    /// Only of a step that checks no effect of its own.
    pub change: Option<Change>,
    /// Whether the target was only a part of the element's label or value.
    pub is_partial_match: bool,
    /// Why an optional step was skipped.
    pub skipped: Option<String>,
    pub duration: Duration,
    /// Whether the text that it was given is a secret, which a test run then masks everywhere.
    pub has_secret: bool,
    /// The screen after it, if the request asked for each step's.
    pub screen: Option<Screen>,
    /// What it saw, if the request asked for each step's screen and the step is about a picture.
    pub picture: Option<CoveredPicture>,
    pub findings: Vec<Finding>,
}

/// How much the screen changed after input.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Change {
    None,
    /// A message or a late change, which may be only a beginning, or the app's own doing.
    Small,
    /// The expected effect, a new page, or a prompt change to the controls.
    Clear,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Listing {
    pub screen: Screen,
    /// `None` if the request did nothing that could change it.
    pub changed: Option<bool>,
    pub settled: bool,
    /// The listing that was shown before this one, unless everything is to be listed.
    pub previous: Option<Screen>,
    /// Set if only a part was asked for.
    pub found: Option<Found>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Crash {
    pub app_id: String,
    /// These two are `None` while the crash report is pending.
    pub exception: Option<String>,
    pub report: Option<PathBuf>,
    /// The crash was reported in an earlier answer, and only its report is new.
    pub is_earlier: bool,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Timing {
    pub total: Duration,
    pub act: Duration,
    /// All the waiting: for the back end, for the target, and for the screen to come to rest.
    pub settle: Duration,
    /// The read that is listed.
    pub read: Duration,
}

impl Listing {
    /// For a screen that follows no action and no earlier listing.
    pub fn of(screen: Screen) -> Listing {
        Listing { screen, changed: None, settled: true, previous: None, found: None }
    }

    /// Usually a listing shows only the identifiers of unlabelled elements.
    pub fn show_all_ids(&mut self) {
        let out_of_reach =
            self.found.iter_mut().flat_map(|it| &mut it.out_of_reach).map(|it| &mut it.0);
        self.screen.elements.iter_mut().chain(out_of_reach).for_each(|it| it.has_own_label = false);
    }
}

maskable!(Report {
    crash steps failure warning listing peeked;
    steps_asked backend timing heard_quiet files is_recording running_apps
});
maskable!(StepOutcome { step effect failure skipped screen picture findings; change is_partial_match duration has_secret });
maskable!(Listing { screen previous found; changed settled });
maskable!(PeekAge { during; age });
maskable!(Crash { exception; app_id report is_earlier });
