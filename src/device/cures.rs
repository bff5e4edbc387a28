//! Chooses what to try next on a screen that stays unreadable.

use std::time::Duration;

use tokio::time::Instant;
use tracing::warn;

use super::Fault;
use crate::failure::{Result, bail};

const INTERVAL: Duration = Duration::from_secs(60);
/// A healthy simulator is unreadable for up to 8 s after it has booted.
const AFTER_BOOT: Duration = Duration::from_secs(10);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cure {
    Wait,
    NewCompanion,
    NewBridge,
}

pub struct Cures {
    booted: Option<Instant>,
    /// Why the last read gave nothing, if it was an error that did.
    symptom: Option<Fault>,
    tried: [Option<Instant>; 3],
}

impl Cures {
    pub fn new(booted: Option<Instant>) -> Cures {
        Cures { booted, symptom: None, tried: [None; 3] }
    }

    pub fn note_read(&mut self, symptom: Option<Fault>) {
        if symptom.is_none() {
            // The next app that is slow to start deserves its own wait.
            self.tried[Cure::Wait as usize] = None;
        }
        self.symptom = symptom;
    }

    /// The cure to apply now, and how long it may take to work.
    pub fn next(&mut self) -> Result<(Cure, Duration)> {
        if let Some(left) = self.booted.and_then(|at| AFTER_BOOT.checked_sub(at.elapsed())) {
            return Ok((Cure::Wait, left));
        }
        let (cures, symptom): (&[Cure], _) = match &self.symptom {
            Some(Fault::NotReady(why)) => (&[Cure::Wait], why.as_str()),
            Some(_) => (&[Cure::NewBridge], "the simulator's accessibility bridge is wedged"),
            None => (&[Cure::NewCompanion, Cure::NewBridge], "the accessibility tree stays empty"),
        };
        let is_due =
            |cure: &&Cure| self.tried[**cure as usize].is_none_or(|at| at.elapsed() >= INTERVAL);
        let Some(&cure) = cures.iter().find(is_due) else {
            bail!(
                Unreadable,
                "the screen cannot be read: {symptom}, and the usual cures were tried in the last minute. Relaunch the app, or run `simfast shutdown` and `simfast boot`"
            );
        };
        warn!(?cure, "{symptom}");
        self.tried[cure as usize] = Some(Instant::now());
        Ok((cure, Duration::from_secs(if cure == Cure::NewCompanion { 2 } else { 15 })))
    }
}

#[cfg(test)]
mod tests {
    use tokio::time::advance;

    use super::*;

    fn next(cures: &mut Cures) -> Option<Cure> {
        cures.next().ok().map(|(cure, _)| cure)
    }

    #[tokio::test(start_paused = true)]
    async fn the_bridge_is_left_alone_after_a_boot_and_then_stopped_once_a_minute() {
        let mut cures = Cures::new(Some(Instant::now()));
        cures.note_read(Some(Fault::NoTranslation));
        assert_eq!(next(&mut cures), Some(Cure::Wait));
        advance(AFTER_BOOT * 2).await;
        assert_eq!([next(&mut cures), next(&mut cures)], [Some(Cure::NewBridge), None]);
        advance(INTERVAL).await;
        assert_eq!(next(&mut cures), Some(Cure::NewBridge));
    }

    #[test]
    fn each_slow_start_is_waited_for_once() {
        let mut cures = Cures::new(None);
        for _ in 0..2 {
            cures.note_read(Some(Fault::NotReady("starting".into())));
            assert_eq!([next(&mut cures), next(&mut cures)], [Some(Cure::Wait), None]);
            cures.note_read(None);
        }
    }
}
