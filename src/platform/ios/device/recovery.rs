//! Chooses what to try next on a screen that stays unreadable.

use crate::common::prelude::*;
use crate::platform::ios::backend::companion::FIRST_READ_AFTER_BOOT;
use crate::platform::ios::backend::fault::Fault;

const INTERVAL: Duration = Duration::from_secs(60);
/// A healthy simulator is unreadable for up to 8 s after it has booted.
const AFTER_BOOT: Duration = Duration::from_secs(10);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Remedy {
    Wait,
    NewCompanion,
    NewBridge,
    NewBackboard,
    EnableAccessibility,
}

pub struct Recovery {
    booted: Option<Instant>,
    /// When reads were first tried, until one has worked.
    first_try: Option<Instant>,
    has_read: bool,
    /// Set if the last read failed because something is still starting, or is stuck.
    symptom: Option<Fault>,
    /// When each remedy was last tried.
    tried: BTreeMap<Remedy, Instant>,
}

impl Recovery {
    pub fn new(booted: Option<Instant>) -> Recovery {
        Recovery { booted, first_try: None, has_read: false, symptom: None, tried: BTreeMap::new() }
    }

    pub fn note_success(&mut self) {
        // The next app that is slow to start gets a wait of its own.
        self.tried.remove(&Remedy::Wait);
        self.has_read = true;
    }

    /// Without a fault, the tree was empty.
    pub fn note_failure(&mut self, symptom: Option<Fault>) {
        self.first_try.get_or_insert_with(Instant::now);
        self.symptom = symptom;
    }

    /// The remedy to apply now, and how long it may take to work.
    pub fn next(&mut self) -> Result<(Remedy, Duration)> {
        use Remedy::{EnableAccessibility, NewBackboard, NewBridge, NewCompanion, Wait};
        if let Some(left) = self.booted.and_then(|at| AFTER_BOOT.checked_sub(at.elapsed())) {
            return Ok((Wait, left));
        }
        let (remedies, symptom): (&[Remedy], _) = match &self.symptom {
            Some(Fault::NotReady(why)) => (&[Wait, EnableAccessibility], why.as_str()),
            Some(Fault::ServiceHung) => {
                (&[NewBackboard], "the accessibility service does not answer")
            }
            Some(_) => (&[NewBridge], "the simulator's accessibility bridge is wedged"),
            None => (
                &[NewCompanion, NewBridge, EnableAccessibility],
                "the accessibility tree stays empty",
            ),
        };
        let is_due = |it: &&Remedy| self.tried.get(it).is_none_or(|at| at.elapsed() >= INTERVAL);
        let remedy = match (remedies.iter().find(is_due), self.time_left_to_boot()) {
            // Turning accessibility on during a boot has left the tree empty for 90 s.
            (None | Some(EnableAccessibility), Some(left)) => return Ok((Wait, left)),
            (Some(&remedy), _) => remedy,
            (None, None) => {
                let why = format!("the screen cannot be read: {symptom}");
                let tried = "the usual cures were tried in the last minute";
                let reboot = message![shell("simfast shutdown"), " and ", shell("simfast boot")];
                bail!(Unreadable, ["{why}, and {tried}. Relaunch the app, or run ", reboot]);
            }
        };
        warn!(?remedy, "{symptom}");
        self.tried.insert(remedy, Instant::now());
        let is_quick = matches!(remedy, NewCompanion | EnableAccessibility);
        Ok((remedy, Duration::from_secs(if is_quick { 2 } else { 15 })))
    }

    /// Lets a remedy that could not be applied be tried again at once.
    pub fn forget(&mut self, remedy: Remedy) {
        self.tried.remove(&remedy);
    }

    /// A CI job boots its simulator itself, so a system that says that it is starting counts too.
    fn time_left_to_boot(&self) -> Option<Duration> {
        let is_starting = matches!(self.symptom, Some(Fault::NotReady(_)));
        let began =
            self.booted.or(self.first_try.filter(|_| is_starting)).filter(|_| !self.has_read)?;
        FIRST_READ_AFTER_BOOT.checked_sub(began.elapsed()).filter(|left| !left.is_zero())
    }
}

#[cfg(test)]
mod tests {
    use tokio::time::advance;

    use super::*;

    fn next(recovery: &mut Recovery) -> Option<Remedy> {
        recovery.next().ok().map(|(remedy, _)| remedy)
    }

    #[tokio::test(start_paused = true)]
    async fn the_bridge_is_left_alone_after_a_boot_and_then_stopped_once_a_minute() {
        let mut recovery = Recovery::new(Some(Instant::now()));
        recovery.note_success();
        recovery.note_failure(Some(Fault::NoTranslation));
        assert_eq!(next(&mut recovery), Some(Remedy::Wait));
        advance(AFTER_BOOT * 2).await;
        assert_eq!([next(&mut recovery), next(&mut recovery)], [Some(Remedy::NewBridge), None]);
        advance(INTERVAL).await;
        assert_eq!(next(&mut recovery), Some(Remedy::NewBridge));
    }

    #[test]
    fn each_slow_start_is_waited_for_once() {
        let mut recovery = Recovery::new(None);
        for then in [Some(Remedy::EnableAccessibility), None] {
            recovery.note_success();
            recovery.note_failure(Some(Fault::NotReady("starting".into())));
            assert_eq!([next(&mut recovery), next(&mut recovery)], [Some(Remedy::Wait), then]);
        }
    }
}
