//! `assert`.

use super::shared::prelude::*;
use super::shared::{absence, presence};
use crate::common::text::as_typed;
use crate::screen;

type Seen = Arc<Observation>;

pub const SPEC: Spec = Spec {
    about: "Fail unless an element is as expected",
    details: "It needs the whole label, unless you add `--contains`. `--count N` needs exactly N \
        matches on screen. `--empty` passes on a field that shows only its placeholder.",
    usage: "TARGET [--gone [--ignore-loading] | --count N | --value V | --empty] [--enabled | --disabled] [--timeout MS]",
    examples: &[
        "simfast assert Newsletter --value on",
        "simfast assert Order --contains --count 2",
    ],
    mcp_usage: "assert T [--gone|--count N|--value V|--empty|--enabled|--disabled] [--contains] [--timeout MS]",
    flags: &[
        ("gone", Takes::Nothing),
        ("value", Takes::Phrase),
        ("enabled", Takes::Nothing),
        ("disabled", Takes::Nothing),
        ("empty", Takes::Nothing),
        ("count", Takes::Word),
        ("timeout", Takes::Word),
        absence::IGNORE_LOADING,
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
    Gone {
        ignores_loading: bool,
    },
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
    /// These two are for `--value` with `--contains` and with `--regex`.
    Part(String),
    Pattern(String),
    Nothing,
}

pub fn parse(operands: &Operands) -> Result<Assert> {
    operands.refuse_both("value", "empty").and(operands.refuse_both("enabled", "disabled"))?;
    let value = operands.value("value").map(|it| holding(operands, it)).transpose()?;
    let without_regex =
        matches!(value, Some(Holding::Pattern(_))).then(|| operands.without("regex"));
    let operands = without_regex.as_ref().unwrap_or(operands);
    let holds = value.or(operands.has("empty").then_some(Holding::Nothing));
    let enabled =
        [true, false].into_iter().find(|it| operands.has(if *it { "enabled" } else { "disabled" }));
    let (target, count) = (operands.subject()?, operands.number("count", 0..=10_000)?);
    let state = State { holds, enabled };
    let is_alone = state.is_any();
    let ignores_loading = operands.has("ignore-loading");
    let claim = match (operands.has("gone"), count) {
        // A comment after the flag would become a part of a target, which is then always gone.
        (true, _) | (_, Some(0)) if operands.is_split_after(0) => {
            bail!(Usage, "a flag stands in the middle of the target; put the target in quotes")
        }
        (false, None | Some(1..)) if ignores_loading => {
            bail!(Usage, "--ignore-loading goes with --gone")
        }
        (false, None) => Assertion::There(state),
        (true, None) if is_alone => Assertion::Gone { ignores_loading },
        (true, _) => bail!(Usage, "--gone goes with no other expectation"),
        (false, Some(_)) if !is_alone || target.nth.is_some() => {
            bail!(Usage, "--count goes with no other expectation, and not with --nth")
        }
        (false, Some(0)) => Assertion::Gone { ignores_loading },
        (false, Some(count)) => Assertion::Count(count as usize),
    };
    let target = if matches!(claim, Assertion::There(_)) { target } else { refuse_index(target)? };
    Ok(Assert { target, claim, timeout_ms: operands.milliseconds("timeout")? })
}

/// An identifier has no use for `--contains` or `--regex`, so they apply to the value. So does
/// `--regex` if only the value is written as a pattern.
fn holding(operands: &Operands, value: &str) -> Result<Holding> {
    let target = operands.phrase();
    let is_id = matches!(operands.selector(&target), Selector::Id(_)) && !operands.has("label");
    let is_pattern = |text: &str| text.contains(|c| r"\.+*?()|[]{}^$".contains(c));
    if value.is_empty() && is_id && (operands.has("regex") || operands.has("contains")) {
        bail!(Usage, "every value has the empty text in it; for an empty field use --empty");
    }
    Ok(if operands.has("regex") && (is_id || is_pattern(value) && !is_pattern(&target)) {
        Holding::Pattern(operands.pattern(value)?)
    } else if operands.has("contains") && is_id {
        Holding::Part(value.into())
    } else {
        Holding::Value(value.into())
    })
}

#[async_trait]
impl Verb for Assert {
    fn print(&self, line: &mut Line) {
        line.target(&self.target);
        match &self.claim {
            Assertion::Gone { ignores_loading } => {
                line.syntax("--gone").flag("--ignore-loading", *ignores_loading)
            }
            Assertion::Count(count) => line.value("--count", Some(count)),
            Assertion::There(State { holds, enabled }) => match holds {
                Some(Holding::Value(value) | Holding::Part(value)) => {
                    line.value("--value", Some(value))
                }
                Some(Holding::Pattern(value)) => {
                    line.value("--value", Some(value)).syntax("--regex")
                }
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

    async fn run(&self, driver: &mut Driver) -> Result<Effect> {
        aim::refuse_secrets(driver, &self.target, None)?;
        self.try_patiently(driver).await.map_err(|why| match why.code {
            Code::NotFound | Code::OffScreen | Code::Covered => {
                Code::AssertionFailed.with(why.message)
            }
            _ => why,
        })
    }
}

impl State {
    /// Whether the element only has to be there.
    pub fn is_any(&self) -> bool {
        *self == State::default()
    }
}

impl Assert {
    async fn try_patiently(&self, driver: &mut Driver) -> Result<Effect> {
        let mut seen = driver.observe(Look::Ready).await?;
        let mut patience =
            Patience::of_check(driver, self.timeout_ms.map(Duration::from_millis), Duration::ZERO);
        loop {
            let outcome = match self.claim {
                Assertion::Gone { ignores_loading } => {
                    let leaving = match self.timeout_ms {
                        Some(_) => absence::Leaving::Anything,
                        None => absence::Leaving::OnlyKnown,
                    };
                    return absence::until_gone(
                        driver,
                        &self.target,
                        patience,
                        ignores_loading,
                        leaving,
                    )
                    .await?;
                }
                Assertion::Count(count) => self.has_count(driver, &seen, count).await,
                Assertion::There(ref state) => self.is_there(driver, &seen, state).await,
            };
            let deadline = patience.deadline(driver, &seen, false);
            let may_pass = |why: &Failure| {
                why.code == Code::AssertionFailed && Instant::now() < deadline
                    || aim::is_worth_waiting(driver, why, &seen, deadline)
            };
            let found = outcome.as_ref().ok().and_then(|it| it.element.as_ref());
            let is_early = found.is_some_and(|it| driver.may_be_outdated(&seen, it));
            if !(outcome.as_ref().is_err_and(may_pass) || is_early && Instant::now() < deadline) {
                return outcome;
            }
            driver.pause_until(Instant::now() + RETRY).await?;
            seen = driver.observe(Look::Ready).await?;
        }
    }

    async fn has_count(&self, driver: &mut Driver, seen: &Seen, count: usize) -> Result<Effect> {
        let (target, seen) =
            (&self.target, absence::without_presumptions(driver, seen.clone()).await?);
        let matches = seen.snapshot.find_every(target)?;
        if matches.len() != count {
            let found = counted(matches.len(), "element");
            bail!(AssertionFailed, "{target} matches {found} on screen, not {count}");
        }
        absence::refuse_partial_tree(&seen.snapshot, &format!("how many match {target}"))?;
        for at in 0..count {
            let changed =
                || Code::AssertionFailed.with(format!("what matches {target} keeps changing"));
            let choose =
                aim::chooser(|now| now.find_every(target)?.get(at).copied().ok_or_else(changed));
            let aim = aim::on_screen(driver, seen.clone(), &choose).await?;
            if count == 1 {
                presence::refuse_way_there(driver, target, &aim)?;
            }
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
        let aim = aim::on_screen(driver, seen.clone(), &choose).await?;
        if state.is_any() {
            presence::refuse_way_there(driver, target, &aim)?;
        }
        let Aim { element, seen } = aim;
        let held = match &state.holds {
            Some(Holding::Nothing) => {
                check_empty(driver, &seen, &element).await.map(|()| effect![", empty"])?
            }
            Some(
                holding @ (Holding::Value(wanted)
                | Holding::Part(wanted)
                | Holding::Pattern(wanted)),
            ) => {
                refuse_placeholder(driver, &seen, &element).await?;
                let held = checked_value(driver, &seen, &element, holding, wanted)?;
                effect![", with the value ", Part::Quoted(held.into())]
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

fn checked_value<'a>(
    driver: &Driver,
    seen: &Observation,
    element: &'a Element,
    holding: &Holding,
    wanted: &str,
) -> Result<&'a str> {
    let (kind, value) = (element.kind, element.value.as_deref());
    // What has no value of its own, as a text has none, holds its label.
    let label = element.label.as_deref().filter(|_| !kind.is_field() && !kind.has_state());
    let held = value.or(label).unwrap_or_default();
    if !kind.has_state() {
        let is_masked = !seen.real_texts(element).contains(&held);
        aim::refuse_secret_text(driver, wanted, is_masked.then_some(seen))?;
    }
    let (is_right, unlike) = match holding {
        Holding::Pattern(_) => {
            (screen::regex(wanted)?.is_match(&as_typed(held)), "which does not match")
        }
        Holding::Part(_) => (screen::contains(held, wanted), "which does not contain"),
        // The letter case of typed text counts. A state is a word, however it is written.
        _ if kind.is_field() => (as_typed(held) == as_typed(wanted), "not"),
        _ => (folded(held) == folded(wanted), "not"),
    };
    if !is_right {
        bail!(
            AssertionFailed,
            "{element} has the value {}, {unlike} {}{}",
            quoted(held),
            quoted(wanted),
            crate::common::text::where_they_differ(held, wanted)
        );
    }
    Ok(held)
}

/// An empty field reports its placeholder as its value, which would hide that its text was lost.
async fn refuse_placeholder(
    driver: &mut Driver,
    seen: &Observation,
    field: &Element,
) -> Result<()> {
    let shown = field.value.as_deref().filter(|it| field.kind.is_field() && !it.is_empty());
    if let Some(shown) = shown
        && typing::is_empty(driver, seen, field).await? == Some(true)
    {
        let why = format!("{field} shows only its placeholder, {}", quoted(shown));
        bail!(AssertionFailed, ["{why}; for an empty field use ", flag("empty")]);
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
