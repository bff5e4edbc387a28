//! `wait`.

use super::grammar::operands::milliseconds;
use super::shared::absence;
use super::shared::prelude::*;

pub const SPEC: Spec = Spec {
    about: "Pause, or wait for an element to come or go",
    usage: "MS | --for TARGET | --gone TARGET [--timeout MS]",
    examples: &["simfast wait --for Welcome", "simfast wait --gone Loading --timeout 30000"],
    mcp_usage: "wait MS|--for T|--gone T [--timeout MS]",
    flags: &[("for", Takes::Phrase), ("gone", Takes::Phrase), ("timeout", Takes::Word)],
    has_target: true,
    ..Spec::CHECK
};

pub const DEFAULT_TIMEOUT_MS: u64 = 10_000;
const DEFAULT_PAUSE_MS: u64 = 500;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Wait {
    Pause { ms: u64 },
    For { target: Target, gone: bool, timeout_ms: u64 },
}

pub fn parse(operands: &Operands) -> Result<Wait> {
    let timeout = operands.milliseconds("timeout")?;
    let (target, gone) =
        match (operands.value("for"), operands.value("gone"), &*operands.phrase(), timeout) {
            (None, None, "", None) => return Ok(Wait::Pause { ms: DEFAULT_PAUSE_MS }),
            (None, None, ms, None) => return Ok(Wait::Pause { ms: milliseconds(ms)? }),
            (Some(target), None, "", _) => (target, false),
            (None, Some(target), "", _) => (target, true),
            _ => bail!(
                Usage,
                "wait takes MS, or --for TARGET or --gone TARGET with an optional --timeout MS"
            ),
        };
    let target = refuse_index(operands.target(target)?)?;
    Ok(Wait::For { target, gone, timeout_ms: timeout.unwrap_or(DEFAULT_TIMEOUT_MS) })
}

#[async_trait]
impl Verb for Wait {
    fn print(&self, line: &mut Line) {
        match self {
            Wait::Pause { ms } => line.syntax(ms),
            Wait::For { target, gone, timeout_ms } => line
                .syntax(if *gone { "--gone" } else { "--for" })
                .target(target)
                .unless_usual("--timeout", *timeout_ms, DEFAULT_TIMEOUT_MS),
        };
    }

    fn secret(&mut self) -> Secret<'_> {
        Secret::MaskKnown
    }

    fn target_mut(&mut self) -> Option<&mut Target> {
        match self {
            Wait::Pause { .. } => None,
            Wait::For { target, .. } => Some(target),
        }
    }

    fn acts(&self) -> bool {
        false
    }

    async fn run(&self, driver: &mut Driver) -> Result<Effect> {
        let (target, gone, timeout_ms) = match *self {
            Wait::Pause { ms } => return pause(driver, ms).await,
            Wait::For { ref target, gone, timeout_ms } => (target, gone, timeout_ms),
        };
        if gone {
            absence::hint_about_target(driver, "wait", target);
        }
        aim::refuse_secrets(driver, target, None)?;
        let began = Instant::now();
        let deadline = began + Duration::from_millis(timeout_ms);
        let outcome = match gone {
            true => until_gone(driver, target, deadline).await?.map(|()| absence::effect(target)),
            false => {
                until_there(driver, target, deadline).await?.map(|it| effect!["found ", &it].on(it))
            }
        };
        match outcome {
            Ok(effect) => Ok(effect.and(format!(" after {:.1} s", began.elapsed().as_secs_f64()))),
            Err(why) => bail!(Timeout, ["after {timeout_ms} ms, ", why.message]),
        }
    }
}

async fn pause(driver: &mut Driver, ms: u64) -> Result<Effect> {
    // A pause this short was probably meant in seconds.
    if (1..=9).contains(&ms) {
        driver.hint(format!("wait takes milliseconds, so for {ms} s write `wait {ms}000`"));
    }
    let end = Instant::now() + Duration::from_millis(ms);
    let is_watching_app = |driver: &Driver| driver.journal.lock().apps.watched().next().is_some();
    // The screen is read only to tell whether the app was alive before, and is after.
    if is_watching_app(driver) {
        driver.observe_if_readable().await?;
    }
    driver.pause_open_to_watchers(end).await?;
    if is_watching_app(driver) {
        driver.observe_if_readable().await?;
    }
    Ok(effect!["waited {ms} ms"])
}

/// The inner failure is why the condition did not hold at the deadline.
async fn until_there(
    driver: &mut Driver,
    target: &Target,
    deadline: Instant,
) -> Result<Result<Element>> {
    let choose = aim::chooser(|now| Ok(now.find_all(target, None)?[0]));
    loop {
        let may_be_there = |now: &Observation| {
            let in_doubt =
                |why: Failure| why.code == Code::Covered || now.snapshot.question.is_some();
            choose(&now.snapshot).map_or_else(in_doubt, |_| true)
        };
        let found = match driver.until(may_be_there, deadline).await? {
            Some(seen) => aim::on_screen(driver, seen, &choose).await,
            None => return Ok(Err(unreadable())),
        };
        match found {
            Err(failure) if !aim::may_pass(&failure) => return Err(failure),
            Err(_) if Instant::now() < deadline => {
                driver.pause_until(Instant::now() + RETRY).await?
            }
            found => return Ok(found.map(|aim| aim.element)),
        }
    }
}

async fn until_gone(driver: &mut Driver, target: &Target, deadline: Instant) -> Result<Result<()>> {
    let condition = |now: &Observation| absence::check(&now.snapshot, target);
    if driver.observe_if_readable().await?.is_some_and(|seen| seen.snapshot.question.is_some()) {
        driver.observe(Look::Rechecked).await?;
    }
    let seen = driver.until(|now| condition(now).is_ok(), deadline).await?;
    aim::refuse_secrets(driver, target, seen.as_deref())?;
    let outcome = seen.map_or(Err(unreadable()), |seen| condition(&seen));
    if outcome.is_ok() {
        absence::refuse_dead_app(driver, target)?;
    }
    Ok(outcome)
}

fn unreadable() -> Failure {
    Code::Unreadable.with("the screen cannot be read")
}
