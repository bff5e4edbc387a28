//! `tap`.

use super::shared::dialogs;
use super::shared::prelude::*;
use crate::screen::Hit;

pub const SPEC: Spec = Spec {
    about: "Tap an element or a point",
    details: "`--count 2` is a double tap, and `--long` a press of 800 ms. A switch is checked to have \
        flipped. A point is always tapped, and the answer says what was there.",
    usage: "TARGET [--count N] [--long | --duration MS]",
    examples: &["simfast tap Sign In", "simfast tap Delete --near Milk"],
    mcp_usage: "tap T [--nth N|--near T|--in T|--exact|--regex|--long]",
    flags: &[("count", Takes::Word), ("long", Takes::Nothing), DURATION],
    has_target: true,
    mcp_tool: Some(McpTool {
        name: "tap",
        about: "target: an index, label, #id or x,y. near: a label in its row. type: e.g. Button.",
        fields: &[
            ("target", Field::Text),
            ("type", Field::Text),
            ("nth", Field::Number),
            ("near", Field::Text),
            ("count", Field::Number),
            ("long", Field::Switch),
        ],
    }),
    ..Spec::ACT
};

const LONG_HOLD: Duration = Duration::from_millis(800);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tap {
    pub target: Target,
    pub count: u8,
    pub long: bool,
    pub duration_ms: Option<u64>,
}

pub fn parse(operands: &Operands) -> Result<Tap> {
    let target = operands.subject()?;
    let count = operands.number("count", 1..=100)?.unwrap_or(1) as u8;
    let (long, duration_ms) = (operands.has("long"), operands.duration_ms()?);
    operands.refuse_both("long", "duration")?;
    Ok(Tap { target, count, long, duration_ms })
}

#[async_trait]
impl Verb for Tap {
    fn print(&self, line: &mut Line) {
        line.target(&self.target).unless_usual("--count", self.count, 1);
        line.flag("--long", self.long).value("--duration", self.duration_ms);
    }

    fn secret(&mut self) -> Secret<'_> {
        Secret::MaskKnown
    }

    fn target_mut(&mut self) -> Option<&mut Target> {
        Some(&mut self.target)
    }

    async fn run(&self, driver: &mut Driver) -> Result<Effect> {
        let (target, count) = (&self.target, self.count);
        let times = if count > 1 { format!(" {count} times") } else { String::new() };
        let asked = self.duration_ms.map(Duration::from_millis).or(self.long.then_some(LONG_HOLD));
        let (long, hold) = (asked.is_some(), asked.unwrap_or(finger::HOLD));
        let touch = |at: Point| Input::Tap { at, hold, count };
        if let Selector::Point(at) = target.selector {
            let mut seen = driver.observe_if_readable().await?;
            if let Some(now) = &seen
                && driver.await_late_page(now, now.snapshot.resolve(target, None).ok()).await?
            {
                seen = driver.observe_if_readable().await?;
            }
            let at = gesture::place(gesture::screen_size(driver, seen.as_deref()).await?, at)?;
            let under = seen.as_ref().and_then(|seen| seen.snapshot.resolve(target, None).ok());
            driver.journal.lock().last_tapped_field =
                under.filter(|it| it.kind.may_take_text()).cloned();
            let hit = match &seen {
                Some(seen) => what_is_at(driver, seen, under, at).await,
                None => Effect::default(),
            };
            driver.send(touch(at)).await?;
            return Ok(effect!["tapped point at {at}{times}", hit]);
        }
        let mut aim = aim::at_target(driver, target).await?;
        if dialogs::is_backdrop(&aim.seen.snapshot, &aim.element) {
            let Some(at) = dialogs::free_point(driver, &aim.seen).await? else {
                bail!(Covered, "no part of {} is free of what lies over it", aim.element);
            };
            driver.send(touch(at)).await?;
            return Ok(effect!["tapped ", &aim.element, Part::At(at), times].on(aim.element));
        }
        match (count, long) {
            (1, false) => aim = finger::tap(driver, aim).await?,
            _ => driver.send(touch(aim.element.point)).await?,
        }
        let is_switch = aim.element.kind.is_toggle() && !long;
        let flip = if is_switch { await_flip(driver, &aim, count).await? } else { String::new() };
        Ok(effect!["tapped ", &aim.element, Part::At(aim.element.point), times, flip]
            .on(aim.element))
    }
}

/// The tap goes ahead whatever is there, and even if the point cannot be read.
async fn what_is_at(
    driver: &mut Driver,
    seen: &Observation,
    listed: Option<&Element>,
    at: Point,
) -> Effect {
    let Some(element) = listed else { return effect![", where nothing is listed"] };
    match driver.hit_test(seen, &Element { point: at, ..element.clone() }).await {
        Ok(Hit::Other(cover)) => effect![", on ", cover.name, ", which covers ", element],
        _ if element.disabled => effect![", on ", element, ", which is disabled"],
        _ => effect![", on ", element],
    }
}

/// Says what became of a switch that was tapped.
async fn await_flip(driver: &mut Driver, aim: &Aim, count: u8) -> Result<String> {
    let switch = &aim.element;
    let is_as_expected = |now: &Element| (now.value == switch.value) == count.is_multiple_of(2);
    let before = &aim.seen.snapshot;
    let has_reacted = |now: &Observation| {
        now.snapshot.follow(before, switch).is_none_or(is_as_expected)
            || now.screen().alert != before.screen.alert
    };
    let seen = driver.act([], has_reacted).await?;
    let state = |it: &Element| clipped(it.value.as_deref().unwrap_or("unknown"));
    let was = state(switch);
    match seen.snapshot.follow(before, switch) {
        Some(now) if is_as_expected(now) => Ok(format!(": {was} → {}", state(now))),
        Some(now) if seen.screen().alert == aim.seen.screen().alert => {
            let still = if now.value == switch.value { "still " } else { "" };
            bail!(NotVerified, "{switch} was tapped but is {still}{}", state(now))
        }
        _ => Ok(format!(": it was {was}, and the screen moved on before it was seen to flip")),
    }
}
