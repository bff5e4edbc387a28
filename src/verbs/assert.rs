//! `assert`.

use super::shared::absence;
use super::shared::prelude::*;
use crate::engine::BULLET;
use crate::screen::{Matching, Stability};

type Seen = Arc<Observation>;

pub const SPEC: Spec = Spec {
    about: "Fail unless an element is as expected",
    usage: "TARGET [--gone | --count N | --value V | --empty] [--enabled | --disabled] [--timeout MS]",
    examples: &["simfast assert Newsletter --value on", "simfast assert Delete --exact --count 2"],
    mcp_usage: "assert T [--gone|--count N|--value V|--empty|--enabled|--disabled] [--timeout MS]",
    flags: &[
        ("gone", Takes::Nothing),
        ("value", Takes::Phrase),
        ("enabled", Takes::Nothing),
        ("disabled", Takes::Nothing),
        ("empty", Takes::Nothing),
        ("count", Takes::Word),
        ("timeout", Takes::Word),
    ],
    has_target: true,
    may_retry: true,
    ..Spec::CHECK
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Assert {
    pub target: Target,
    pub claim: Assertion,
    pub timeout_ms: Option<u64>,
}

/// What `assert` says of its target.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Assertion {
    There(State),
    Gone,
    /// At least one.
    Count(usize),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct State {
    pub holds: Option<Holding>,
    pub enabled: Option<bool>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Holding {
    Value(String),
    Nothing,
}

pub fn parse(operands: &Operands) -> Result<Assert> {
    operands.refuse_both("value", "empty").and(operands.refuse_both("enabled", "disabled"))?;
    let value = operands.value("value").map(|it| Holding::Value(it.into()));
    let holds = value.or(operands.has("empty").then_some(Holding::Nothing));
    let enabled =
        [true, false].into_iter().find(|it| operands.has(if *it { "enabled" } else { "disabled" }));
    let (target, count) = (operands.subject()?, operands.number("count", 0..=10_000)?);
    let state = State { holds, enabled };
    let is_alone = state.is_any();
    let claim = match (operands.has("gone"), count) {
        (false, None) => Assertion::There(state),
        (true, None) if is_alone => Assertion::Gone,
        (true, _) => bail!(Usage, "--gone goes with no other expectation"),
        (false, Some(_)) if !is_alone || target.nth.is_some() => {
            bail!(Usage, "--count goes with no other expectation, and not with --nth")
        }
        (false, Some(0)) => Assertion::Gone,
        (false, Some(count)) => Assertion::Count(count as usize),
    };
    let target = if matches!(claim, Assertion::There(_)) { target } else { refuse_index(target)? };
    Ok(Assert { target, claim, timeout_ms: operands.milliseconds("timeout")? })
}

#[async_trait]
impl Verb for Assert {
    fn print(&self, line: &mut Line) {
        line.target(&self.target);
        match &self.claim {
            Assertion::Gone => line.syntax("--gone"),
            Assertion::Count(count) => line.value("--count", Some(count)),
            Assertion::There(State { holds, enabled }) => match holds {
                Some(Holding::Value(value)) => line.value("--value", Some(value)),
                holds => line.flag("--empty", holds.is_some()),
            }
            .flag("--enabled", *enabled == Some(true))
            .flag("--disabled", *enabled == Some(false)),
        }
        .value("--timeout", self.timeout_ms);
    }

    fn secret(&mut self) -> Secret<'_> {
        Secret::MaskKnown
    }

    fn target_mut(&mut self) -> Option<&mut Target> {
        Some(&mut self.target)
    }

    fn acts(&self) -> bool {
        false
    }

    /// It gets the whole of the text that it matched in part, unless that will differ next time.
    fn prepare_replay(&mut self, effect: &Effect, now: Option<&Snapshot>) {
        let (Some(element), Some(snapshot), Assertion::There(state)) =
            (&effect.element, now, &self.claim)
        else {
            return;
        };
        let target = &mut self.target;
        if !target.is_part_of(element) || element.stability == Stability::Ticking {
            return;
        }
        let is_in_label =
            target.is_part_of(&Element { value: None, placeholder: None, ..element.clone() });
        let (whole, matching) = match is_in_label {
            true => (&element.label, Matching::Usual),
            false => (&element.value, Matching::Exact),
        };
        let Some(whole) = whole.clone().filter(|text| !text.contains(BULLET)) else { return };
        let named =
            Target { selector: Selector::Text(whole), nth: None, matching, ..target.clone() };
        let matches = snapshot.find_all(&named, None).unwrap_or_default();
        if let Some(at) = matches.iter().position(|it| it.node == element.node) {
            let must_be_one = matches.len() > 1 && !state.is_any();
            *target = Target { nth: must_be_one.then_some(at + 1), ..named };
        }
    }

    async fn run(&self, driver: &mut Driver) -> Result<Effect> {
        let target = &self.target;
        if self.claim == Assertion::Gone {
            absence::hint_about_target(driver, "assert", target);
        }
        aim::refuse_secrets(driver, target, None)?;
        // With no timeout, it keeps trying for as long as any step waits for its target.
        let mut deadline = self.timeout_ms.map(|ms| Instant::now() + Duration::from_millis(ms));
        loop {
            let seen = driver.observe(Look::Ready).await?;
            let deadline = *deadline.get_or_insert(driver.target_deadline());
            let outcome = match &self.claim {
                Assertion::Gone => self.is_gone(driver, &seen).await,
                Assertion::Count(count) => self.has_count(driver, &seen, *count).await,
                Assertion::There(state) => self.is_there(driver, &seen, state).await,
            };
            match outcome {
                Err(why)
                    if why.code == Code::AssertionFailed && Instant::now() < deadline
                        || aim::is_worth_waiting(driver, &why, &seen, deadline) =>
                {
                    driver.pause_until(Instant::now() + RETRY).await?
                }
                Err(Failure {
                    code: Code::NotFound | Code::OffScreen | Code::Covered,
                    message,
                }) => return Err(Code::AssertionFailed.with(message)),
                outcome => return outcome,
            }
        }
    }
}

impl State {
    /// Whether the element only has to be there.
    pub fn is_any(&self) -> bool {
        *self == State::default()
    }
}

impl Assert {
    async fn is_gone(&self, driver: &mut Driver, seen: &Seen) -> Result<Effect> {
        let (target, seen) = (&self.target, without_presumptions(driver, seen).await?);
        aim::refuse_secrets(driver, target, Some(&seen))?;
        absence::check(&seen.snapshot, target)?;
        absence::refuse_dead_app(driver, target)?;
        Ok(absence::effect(target))
    }

    async fn has_count(&self, driver: &mut Driver, seen: &Seen, count: usize) -> Result<Effect> {
        let (target, seen) = (&self.target, without_presumptions(driver, seen).await?);
        let matches = seen.snapshot.find_all(target, None)?;
        if matches.len() != count {
            let found = counted(matches.len(), "element");
            bail!(AssertionFailed, "{target} matches {found} on screen, not {count}");
        }
        absence::refuse_partial_tree(&seen.snapshot, &format!("how many match {target}"))?;
        for nth in 1..=count {
            let target = Target { nth: Some(nth), ..target.clone() };
            aim::on_screen(driver, seen.clone(), &aim::chooser(|now| now.resolve(&target, None)))
                .await?;
        }
        let count = counted(count, "element");
        Ok(effect![Part::Target(target.clone()), " matches {count} on screen"]
            .on(matches[0].clone()))
    }

    async fn is_there(&self, driver: &mut Driver, seen: &Seen, state: &State) -> Result<Effect> {
        let (target, shown, enabled) = (&self.target, driver.shown_listing(), state.enabled);
        let choose = aim::chooser(|now| match state.is_any() {
            true => Ok(now.find_all(target, shown.as_deref())?[0]),
            false => now.resolve(target, shown.as_deref()),
        });
        let Aim { element, seen } = aim::on_screen(driver, seen.clone(), &choose).await?;
        let held = match &state.holds {
            Some(Holding::Value(wanted)) => {
                check_value(driver, &seen, &element, wanted)?;
                effect![
                    ", with the value ",
                    Part::Quoted(element.value.clone().unwrap_or_default())
                ]
            }
            Some(Holding::Nothing) => {
                check_empty(driver, &seen, &element).await.map(|()| effect![", empty"])?
            }
            None => Effect::default(),
        };
        let state = if element.disabled { "disabled" } else { "enabled" };
        if enabled == Some(element.disabled) {
            bail!(AssertionFailed, "{element} is {state}");
        }
        let state = enabled.map(|_| format!(", {state}")).unwrap_or_default();
        Ok(effect![&element, " is on screen", held, state].on(element))
    }
}

fn check_value(driver: &Driver, seen: &Observation, element: &Element, wanted: &str) -> Result<()> {
    let held = element.value.as_deref().unwrap_or_default();
    if !element.kind.has_state() {
        let if_masked = Some(seen).filter(|it| it.real_value(element) != held);
        aim::refuse_secret_text(driver, wanted, if_masked)?;
    }
    // Typed text has to be exact. A state is a word, however it is written.
    let is_equal = held == wanted || !element.kind.is_field() && folded(held) == folded(wanted);
    if !is_equal {
        bail!(AssertionFailed, "{element} has the value {}, not {}", quoted(held), quoted(wanted));
    }
    Ok(())
}

async fn check_empty(driver: &mut Driver, seen: &Observation, field: &Element) -> Result<()> {
    if !field.kind.is_field() {
        bail!(Unsupported, "{field} is not a text field, so it cannot be seen to be empty");
    }
    let shown = quoted(field.value.as_deref().unwrap_or_default());
    match typing::is_empty(driver, seen, field).await? {
        Some(true) => Ok(()),
        Some(false) => bail!(AssertionFailed, "{field} holds {shown}"),
        None => bail!(
            AssertionFailed,
            "{field} shows {shown}, which is not known to be its placeholder; if it is, assert that with --value"
        ),
    }
}

async fn without_presumptions(driver: &mut Driver, seen: &Seen) -> Result<Seen> {
    let is_in_doubt = seen.snapshot.question.is_some();
    if is_in_doubt { driver.observe(Look::Rechecked).await } else { Ok(seen.clone()) }
}
