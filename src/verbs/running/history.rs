//! The steps that have succeeded on one boot of a simulator.

use super::undo::UndoList;
use crate::common::prelude::*;
use crate::device::LaunchOptions;
use crate::engine::{Secrets, SharedJournal};
use crate::screen::Target;
use crate::verbs::grammar::MAX_STEPS;
use crate::verbs::grammar::action::VerbName;
use crate::verbs::grammar::step::Step;
use crate::verbs::maestro::export::{self, Met};
use crate::verbs::shared::verb::Secret;

/// Stands for text that may be a secret.
pub const HIDDEN_TEXT: &str = "…";

pub struct History {
    steps: Mutex<Steps>,
    pub undo: UndoList,
}

#[derive(Default)]
struct Steps {
    /// Each step, and its target's identifier where that would do as well.
    kept: VecDeque<(Step, Option<Target>, Met)>,
    dropped: usize,
    /// Dropped ones count too.
    before_claim: usize,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct HistoryScope {
    /// The whole boot's steps, and not only the latest claim's.
    pub all: bool,
    pub since_launch: bool,
    pub last: Option<usize>,
    pub prefers_ids: bool,
    pub as_maestro_flow: bool,
}

impl History {
    pub fn new(undo: UndoList) -> History {
        History { steps: Mutex::default(), undo }
    }

    /// As the lines of a step file.
    pub fn lines(&self, scope: HistoryScope, journal: &SharedJournal) -> Vec<String> {
        let Steps { kept, dropped, before_claim } = &*lock(&self.steps);
        let launch = kept.iter().rposition(|(step, ..)| step.action.name() == VerbName::Launch);
        let starts = [
            (!scope.all).then_some(*before_claim),
            launch.filter(|_| scope.since_launch).map(|at| dropped + at),
            scope.last.map(|count| (dropped + kept.len()).saturating_sub(count)),
        ];
        let start = starts.into_iter().flatten().max().unwrap_or(0);
        let notice =
            (*dropped > start).then(|| format!("# {} earlier steps are not kept", dropped - start));
        let mut secrets = journal.lock().secrets.for_output();
        let kept = || kept.iter().skip(start.saturating_sub(*dropped));
        let header = scope.as_maestro_flow.then(|| export::header(kept().map(|it| &it.0)));
        let lines = kept().cloned().flat_map(|(mut step, by_id, met)| {
            if let Some((target, by_id)) =
                step.action.target_mut().zip(by_id).filter(|_| scope.prefers_ids)
            {
                *target = by_id;
            }
            let line = line(&mut step, &mut secrets);
            match scope.as_maestro_flow {
                _ if line.starts_with('#') => vec![line],
                true => match export::lines(&step, &met) {
                    Some(lines) => lines.iter().map(|it| secrets.masked(it)).collect(),
                    None => vec![format!("# Maestro has no command for this step: {line}")],
                },
                // In a step file, `${` would begin a variable.
                false => vec![line.replace("${", "$${")],
            }
        });
        header.into_iter().flatten().chain(notice).chain(lines).collect()
    }

    pub fn begin_claim(&self) {
        self.undo.begin_claim();
        let mut steps = lock(&self.steps);
        steps.before_claim = steps.dropped + steps.kept.len();
    }

    pub(super) fn record(&self, step: Step, by_id: Option<Target>, met: Met) {
        let mut steps = lock(&self.steps);
        steps.dropped += usize::from(push_bounded(&mut steps.kept, (step, by_id, met), MAX_STEPS));
    }
}

/// A secret in the step itself becomes a variable.
fn line(step: &mut Step, secrets: &mut Secrets) -> String {
    let is_optional = step.is_optional;
    if step.action.name() == VerbName::Maestro {
        return format!("# in a Maestro flow: {}", secrets.masked(&step.to_string()));
    }
    match step.action.secret() {
        Secret::Entered(text)
            if is_optional && text.variable.is_none() && text.content == HIDDEN_TEXT =>
        {
            return format!(
                "# skipped, so its text may be a secret: {}",
                secrets.masked(&step.to_string())
            );
        }
        // Text that later turned out to be a secret must still replay, so it becomes a variable.
        Secret::Entered(text) if secrets.is_or_holds_one(text.as_written()) => {
            text.variable = Some(secrets.variable_for(&text.content, "SECRET"));
        }
        Secret::Stored(text) if secrets.is_or_holds_one(text) => {
            return format!("# {} was given a secret here, which is not kept", step.action.name());
        }
        Secret::Launched(LaunchOptions { env, env_names, args, .. }) => {
            env_names
                .extend(env.extract_if(.., |(_, it)| secrets.masked(it) != *it).map(|it| it.0));
            args.iter_mut().for_each(|it| *it = secrets.masked(it));
            return step.to_string();
        }
        Secret::NeverMask => return step.to_string(),
        Secret::Entered(_) | Secret::Stored(_) | Secret::MaskKnown => {}
    }
    let (line, is_input) = (step.to_string(), step.action.acts() && step.action.target().is_none());
    match secrets.masked(&line) {
        // A replay would send the bullets.
        masked if masked != line && is_input => format!("# its secret is not kept: {masked}"),
        masked => masked,
    }
}
