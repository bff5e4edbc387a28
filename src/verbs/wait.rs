//! `wait`.

use super::grammar::operands::milliseconds;
use super::shared::prelude::*;
use super::shared::{absence, presence};

pub const SPEC: Spec = Spec {
    about: "Pause, or wait for an element to come or go",
    details: "It waits 10 s for an element, and longer while the app is loading. A bare `wait` pauses \
        for 500 ms.",
    usage: "MS | --for TARGET | --gone TARGET [--ignore-loading] [--timeout MS]",
    examples: &["simfast wait --for Welcome", "simfast wait --gone Loading --timeout 30s"],
    mcp_usage: "wait MS|--for T|--gone T [--timeout MS]",
    flags: &[
        ("for", Takes::Phrase),
        ("gone", Takes::Phrase),
        ("timeout", Takes::Word),
        absence::IGNORE_LOADING,
    ],
    has_target: true,
    ..Spec::CHECK
};

pub const DEFAULT_TIMEOUT_MS: u64 = 10_000;
const DEFAULT_PAUSE_MS: u64 = 500;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Wait {
    Pause { ms: u64 },
    For { target: Target, timeout_ms: Option<u64> },
    Gone { target: Target, timeout_ms: Option<u64>, ignores_loading: bool },
}

pub fn parse(operands: &Operands) -> Result<Wait> {
    let (timeout_ms, ignores_loading) =
        (operands.milliseconds("timeout")?, operands.has("ignore-loading"));
    let named = |text| refuse_index(operands.target(text)?);
    Ok(match (operands.value("for"), operands.value("gone"), &*operands.phrase(), timeout_ms) {
        (None, Some(gone), "", _) => {
            Wait::Gone { target: named(gone)?, timeout_ms, ignores_loading }
        }
        _ if ignores_loading => bail!(Usage, "--ignore-loading goes with --gone"),
        (Some(target), None, "", _) => Wait::For { target: named(target)?, timeout_ms },
        (None, None, "", None) => Wait::Pause { ms: DEFAULT_PAUSE_MS },
        (None, None, short, None) if short.parse().is_ok_and(is_short) => {
            bail!(
                Usage,
                "a number alone means milliseconds; write `wait {short}s` or `wait {short}ms`"
            )
        }
        (None, None, ms, None) => Wait::Pause { ms: milliseconds(ms)? },
        _ => bail!(
            Usage,
            "wait takes MS, or --for TARGET or --gone TARGET with an optional --timeout MS"
        ),
    })
}

/// A pause of this many milliseconds was probably meant in seconds.
fn is_short(ms: f64) -> bool {
    ms > 0.0 && ms < 10.0
}

#[async_trait]
impl Verb for Wait {
    fn print(&self, line: &mut Line) {
        match self {
            Wait::Pause { ms } => {
                line.syntax(format!("{ms}{}", if is_short(*ms as f64) { "ms" } else { "" }))
            }
            Wait::For { target, timeout_ms } => {
                line.syntax("--for").target(target).value("--timeout", *timeout_ms)
            }
            Wait::Gone { target, timeout_ms, ignores_loading } => {
                let line = line.syntax("--gone").target(target).value("--timeout", *timeout_ms);
                line.flag("--ignore-loading", *ignores_loading)
            }
        };
    }

    fn secret(&mut self) -> Secret<'_> {
        Secret::MaskKnown
    }

    fn target_mut(&mut self) -> Option<&mut Target> {
        match self {
            Wait::Pause { .. } => None,
            Wait::For { target, .. } | Wait::Gone { target, .. } => Some(target),
        }
    }

    fn acts(&self) -> bool {
        false
    }

    async fn run(&self, driver: &mut Driver) -> Result<Effect> {
        let (target, timeout_ms) = match self {
            Wait::Pause { ms } => return pause(driver, *ms).await,
            Wait::For { target, timeout_ms } | Wait::Gone { target, timeout_ms, .. } => {
                (target, *timeout_ms)
            }
        };
        aim::refuse_secrets(driver, target, None)?;
        let (began, usual) = (Instant::now(), Duration::from_millis(DEFAULT_TIMEOUT_MS));
        let patience = Patience::of_check(driver, timeout_ms.map(Duration::from_millis), usual);
        let outcome = match *self {
            Wait::Gone { ignores_loading, .. } => {
                let leaving = absence::Leaving::Anything;
                absence::until_gone(driver, target, patience, ignores_loading, leaving).await?
            }
            _ => {
                until_there(driver, target, patience).await?.map(|it| effect!["found ", &it].on(it))
            }
        };
        let ms = timeout_ms.unwrap_or(began.elapsed().as_secs() * 1000);
        match outcome {
            Ok(effect) => Ok(effect.and(format!(" after {:.1} s", began.elapsed().as_secs_f64()))),
            Err(why) => bail!(Timeout, ["after {ms} ms, ", why.message]),
        }
    }
}

async fn pause(driver: &mut Driver, ms: u64) -> Result<Effect> {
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
    mut patience: Patience,
) -> Result<Result<Element>> {
    let choose = aim::chooser(|now| Ok(now.find_all(target, None)?[0]));
    let is_near_miss = |now: &Observation| now.snapshot.near_miss(target).is_some();
    let is_worth_a_look = |now: &Observation| {
        let in_doubt = |why: Failure| why.code == Code::Covered || now.snapshot.question.is_some();
        choose(&now.snapshot).map_or_else(in_doubt, |_| true) || is_near_miss(now)
    };
    loop {
        let Some(seen) = driver.until(is_worth_a_look, patience.end).await? else {
            return Ok(Err(absence::unreadable()));
        };
        let deadline = patience.deadline(driver, &seen, is_near_miss(&seen));
        let found = aim::on_screen(driver, seen, &choose).await;
        let found =
            found.and_then(|aim| presence::refuse_way_there(driver, target, &aim).map(|()| aim));
        let is_final = match &found {
            Ok(aim) => !driver.may_be_outdated(&aim.seen, &aim.element),
            Err(failure) if aim::may_pass(failure) => false,
            Err(failure) => return Err(failure.clone()),
        };
        if is_final || Instant::now() >= deadline {
            return Ok(found.map(|aim| aim.element));
        }
        driver.pause_until(Instant::now() + RETRY).await?;
    }
}
