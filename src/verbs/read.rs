//! `read`.

use super::grammar::variables::check_name;
use super::shared::prelude::*;
use crate::screen;

pub const SPEC: Spec = Spec {
    about: "Print an element's text or value. A step file can keep it as a variable",
    details: "`--regex` takes the pattern's first group. It fails on an empty text or a secret.",
    usage: "TARGET [--as NAME] [--regex R]",
    examples: &["simfast read '#total'", r"simfast read Order --contains --regex '\d+'"],
    mcp_usage: "read T [--regex R]",
    flags: &[("as", Takes::Word), ("regex", Takes::Phrase)],
    has_target: true,
    may_retry: true,
    ..Spec::CHECK
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Read {
    pub target: Target,
    pub variable: Option<String>,
    /// Its first group, or else its whole match, is what is read.
    pub pattern: Option<String>,
}

pub fn parse(operands: &Operands) -> Result<Read> {
    let (variable, pattern) = (operands.value("as"), operands.value("regex"));
    variable.map(check_name).transpose()?;
    let pattern = pattern.map(|it| operands.pattern(it)).transpose()?;
    let target = operands.without("regex").subject()?;
    Ok(Read { target, variable: variable.map(String::from), pattern })
}

#[async_trait]
impl Verb for Read {
    fn print(&self, line: &mut Line) {
        line.target(&self.target).value("--as", &self.variable).value("--regex", &self.pattern);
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
        let mut seen = driver.observe(Look::Ready).await?;
        let mut patience = Patience::of_check(driver, None, Duration::ZERO);
        loop {
            let (read, deadline) =
                (self.once(driver, &seen).await, patience.deadline(driver, &seen, false));
            let may_change = match &read {
                Ok((element, _)) => driver.may_be_outdated(&seen, element),
                Err(why) => aim::may_pass(why),
            };
            if !may_change || Instant::now() >= deadline {
                let (element, text) = read?;
                let said = effect!["read ", Part::LongQuote(text.clone()), " from ", &element];
                return Ok(said.with_value(text).on(element));
            }
            driver.pause_until(Instant::now() + RETRY).await?;
            seen = driver.observe(Look::Ready).await?;
        }
    }
}

impl Read {
    async fn once(
        &self,
        driver: &mut Driver,
        seen: &Arc<Observation>,
    ) -> Result<(Element, String)> {
        let shown = driver.shown_listing();
        let choose = aim::chooser(|now| now.resolve(&self.target, shown.as_deref()));
        let Aim { element, seen } = aim::on_screen(driver, seen.clone(), &choose).await?;
        let is_field = element.kind.is_field();
        let is_empty = is_field && typing::is_empty(driver, &seen, &element).await? == Some(true);
        let label = element.label.as_deref().filter(|_| !is_field);
        let texts = element.value.as_deref().filter(|_| !is_empty).into_iter().chain(label);
        let mut texts = texts.filter(|it| !is_blank(it));
        let found = match &self.pattern {
            None => texts.next().map(|it| (it, it)),
            Some(pattern) => {
                let pattern = screen::regex(pattern)?;
                texts.find_map(|all| {
                    let groups = pattern.captures(all)?;
                    Some((all, groups.get(1).or(groups.get(0))?.as_str()))
                })
            }
        };
        // An empty text would let a later check pass on anything.
        let Some((all, text)) = found.filter(|(_, text)| !text.is_empty()) else {
            let wanted = self.pattern.as_deref().map(|it| format!(" that matches {}", quoted(it)));
            bail!(NotFound, "{element} has no text{}", wanted.unwrap_or_default());
        };
        let is_masked = !seen.real_texts(&element).contains(&all);
        if is_masked || element.kind == Kind::SecureTextField {
            bail!(Unsupported, "{element} shows a secret, which cannot be read");
        }
        aim::refuse_to_hand_out(driver, text)?;
        Ok((element.clone(), text.into()))
    }
}
