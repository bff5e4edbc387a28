//! `type`.

use crate::common::{Result, folded};
use crate::engine::driver::{Driver, Look};
use crate::engine::effect::Effect;
use crate::engine::text::{self, Placement};
use crate::screen::{Screen, Target};
use crate::step::Text;

pub async fn run(driver: &mut Driver, text: &Text, submit: bool) -> Result<Effect> {
    let seen = driver.observe(Look::Ready).await?;
    if let Some(field) = named_field(seen.screen(), text) {
        let name = Target::text(field).in_shell_words();
        driver.hint(format!("type enters all of its words, a field's name too. To enter only the rest, write `fill {name} TEXT`"));
    }
    Ok(Effect::Typed(text::enter_lines(driver, text, Placement::AtCaret, submit).await?))
}

/// Other tools take a field's name before the text.
fn named_field<'a>(screen: &'a Screen, text: &Text) -> Option<&'a str> {
    let words = folded(&text.content);
    let mut names =
        screen.elements.iter().filter(|it| it.kind.is_field()).filter_map(|it| it.label.as_deref());
    names.find(|name| text.variable.is_none() && words.starts_with(&(folded(name) + " ")))
}
