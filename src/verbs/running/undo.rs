//! Puts the device's settings back after a flow or a claim. What is to be done is kept in a file, as a
//! claim outlives the supervisor.

use crate::common::output_file;
use crate::common::prelude::*;
use crate::engine::{Driver, Engine, Report};
use crate::verbs::grammar::action::{Action, VerbName};
use crate::verbs::grammar::step::Step;
use crate::verbs::shared::verb::Undo;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum UndoScope {
    Flow,
    /// With whatever a flow that was killed has left.
    Claim,
}

pub struct UndoList {
    file: PathBuf,
    /// An error if the file is damaged.
    pending: Mutex<Result<Pending>>,
}

/// Steps, as text, in the order in which their settings were first changed.
#[derive(Default, Serialize, Deserialize)]
struct Pending {
    is_claimed: bool,
    claim: Vec<String>,
    flow: Vec<String>,
}

impl UndoList {
    pub fn load(file: PathBuf) -> UndoList {
        let damaged = format!("the record of its settings, {}, is damaged", file.display());
        UndoList {
            pending: Mutex::new(output_file::read_json(&file).context(Code::File, damaged)),
            file,
        }
    }

    pub fn is_empty(&self) -> bool {
        lock(&self.pending).as_ref().is_ok_and(|it| it.claim.is_empty() && it.flow.is_empty())
    }

    pub fn begin_claim(&self) {
        *lock(&self.pending) = Ok(Pending::default());
        self.edit(|pending| pending.is_claimed = true);
    }

    /// Call this before the action runs. It reads only a setting that is about to change for the first time.
    pub(super) async fn note(&self, driver: &mut Driver, action: &Action) -> Result<()> {
        let verb = if let Some(Undo::AsFor(other)) = action.undo() {
            Step::parse(other)?.action.name()
        } else {
            action.name()
        };
        let is_test = driver.options().is_test && !driver.options().is_setup;
        let is_new = |pending: &Pending| {
            let lines = if is_test { &pending.flow } else { &pending.claim };
            (is_test || pending.is_claimed)
                && lines.iter().all(|it| it.split(' ').next() != Some(&verb.to_string()))
        };
        let operands =
            match action.undo().filter(|_| lock(&self.pending).as_ref().is_ok_and(is_new)) {
                None => return Ok(()),
                Some(Undo::With(operand)) => vec![operand.into()],
                Some(Undo::AsFor(_)) => current_value(driver, verb).await?.into_iter().collect(),
                Some(Undo::EarlierValue { usual }) => current_value(driver, verb)
                    .await?
                    .into_iter()
                    .chain(usual.map(String::from))
                    .collect(),
            };
        let line = operands
            .iter()
            .find_map(|it| Step::from_args(verb, &[it]).ok())
            .map(|it| it.to_string());
        self.edit(|pending| {
            if is_test { &mut pending.flow } else { &mut pending.claim }.extend(line)
        });
        Ok(())
    }

    /// A step that fails stays on the list, and the others still run.
    pub async fn run(&self, engine: &mut Engine, scope: UndoScope) -> Result<Report> {
        let (began, mut failure) = (Instant::now(), None);
        for of in [UndoScope::Flow, scope].into_iter().dedup() {
            let lines = lock(&self.pending).as_mut().map_err(|it| it.clone())?.lines(of).clone();
            for line in lines.iter().rev() {
                match run_line(&mut engine.driver, line).await {
                    Ok(()) => self.edit(|pending| pending.lines(of).retain(|it| it != line)),
                    Err(why) => failure = failure.or(Some(why.prefixed(line))),
                }
            }
        }
        Ok(engine.finish(Report { failure, ..Report::default() }, None, false, began).await)
    }

    pub fn end_claim(&self) {
        self.edit(|pending| pending.is_claimed = false);
    }

    fn edit(&self, change: impl FnOnce(&mut Pending)) {
        if let Ok(pending) = &mut *lock(&self.pending) {
            change(pending);
            output_file::write_json(&self.file, pending)
                .unwrap_or_else(|failure| warn!("{failure}"));
        }
    }
}

impl Pending {
    fn lines(&mut self, scope: UndoScope) -> &mut Vec<String> {
        match scope {
            UndoScope::Flow => &mut self.flow,
            UndoScope::Claim => &mut self.claim,
        }
    }
}

async fn current_value(driver: &mut Driver, verb: VerbName) -> Result<Option<String>> {
    match Step::parse(&verb.to_string())?.action.run(driver).await {
        Err(failure) if failure.code == Code::Unsupported => Ok(None),
        effect => Ok(effect?.value),
    }
}

async fn run_line(driver: &mut Driver, line: &str) -> Result<()> {
    let action = Step::parse(line)?.action;
    driver.begin_step(driver.options(), false, false)?;
    match action.run(driver).await {
        // The app in front need not turn with the device.
        Err(why) if why.code == Code::NotVerified && action.name() == VerbName::Rotate => Ok(()),
        done => done.map(drop),
    }
}
