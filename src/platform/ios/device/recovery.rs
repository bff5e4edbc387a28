//! Chooses what to try next on a screen that stays unreadable.

use crate::common::prelude::*;
use crate::platform::ios::backend::fault::Fault;

const INTERVAL: Duration = Duration::from_secs(60);
/// A healthy simulator is unreadable for up to 8 s after it has booted.
const AFTER_BOOT: Duration = Duration::from_secs(10);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Remedy {
    Wait,
    NewCompanion,
    NewBridge,
}

pub struct Recovery {
    booted: Option<Instant>,
    /// Set if the last read failed because something is still starting, or the bridge is stuck.
    symptom: Option<Fault>,
    /// When each remedy was last tried.
    tried: [Option<Instant>; 3],
}

impl Recovery {
    pub fn new(booted: Option<Instant>) -> Recovery {
        Recovery { booted, symptom: None, tried: [None; 3] }
    }

    pub fn note_read(&mut self, symptom: Option<Fault>) {
        if symptom.is_none() {
            // The next app that is slow to start gets a wait of its own.
            self.tried[Remedy::Wait as usize] = None;
        }
        self.symptom = symptom;
    }

    /// The remedy to apply now, and how long it may take to work.
    pub fn next(&mut self) -> Result<(Remedy, Duration)> {
        if let Some(left) = self.booted.and_then(|at| AFTER_BOOT.checked_sub(at.elapsed())) {
            return Ok((Remedy::Wait, left));
        }
        let (remedies, symptom): (&[Remedy], _) = match &self.symptom {
            Some(Fault::NotReady(why)) => (&[Remedy::Wait], why.as_str()),
            Some(_) => (&[Remedy::NewBridge], "the simulator's accessibility bridge is wedged"),
            None => {
                (&[Remedy::NewCompanion, Remedy::NewBridge], "the accessibility tree stays empty")
            }
        };
        let is_due = |it: Remedy| self.tried[it as usize].is_none_or(|at| at.elapsed() >= INTERVAL);
        let Some(&remedy) = remedies.iter().find(|it| is_due(**it)) else {
            let why = format!("the screen cannot be read: {symptom}");
            let tried = "the usual cures were tried in the last minute";
            let reboot = message![shell("simfast shutdown"), " and ", shell("simfast boot")];
            bail!(Unreadable, ["{why}, and {tried}. Relaunch the app, or run ", reboot]);
        };
        warn!(?remedy, "{symptom}");
        self.tried[remedy as usize] = Some(Instant::now());
        Ok((remedy, Duration::from_secs(if remedy == Remedy::NewCompanion { 2 } else { 15 })))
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
        recovery.note_read(Some(Fault::NoTranslation));
        assert_eq!(next(&mut recovery), Some(Remedy::Wait));
        advance(AFTER_BOOT * 2).await;
        assert_eq!([next(&mut recovery), next(&mut recovery)], [Some(Remedy::NewBridge), None]);
        advance(INTERVAL).await;
        assert_eq!(next(&mut recovery), Some(Remedy::NewBridge));
    }

    #[test]
    fn each_slow_start_is_waited_for_once() {
        let mut recovery = Recovery::new(None);
        for _ in 0..2 {
            recovery.note_read(Some(Fault::NotReady("starting".into())));
            assert_eq!([next(&mut recovery), next(&mut recovery)], [Some(Remedy::Wait), None]);
            recovery.note_read(None);
        }
    }
}
