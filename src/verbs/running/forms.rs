//! Tells the engine what each step means for a form that is being filled in.

use crate::common::prelude::*;
use crate::engine::Driver;
use crate::engine::typing::Text;
use crate::engine::typing::entries::{self, EntryRole};
use crate::screen::Element;
use crate::verbs::fill::Fill;
use crate::verbs::grammar::action::Action;
use crate::verbs::r#type::Type;
use crate::verbs::wait::Wait;

pub fn follow(driver: &mut Driver, action: &Action, touched: Option<&Element>) -> Result<()> {
    let seen = driver.latest();
    let now = |it: &Element| seen.as_ref()?.snapshot.find_again(it);
    let has_flipped =
        |it: &Element| it.kind.is_toggle() && now(it).is_some_and(|now| now.value != it.value);
    // A tab or a newline is a key, which leaves the field.
    let stays = |text: &Text| !text.content.contains(['\t', '\n']);
    let focused = seen.iter().flat_map(|it| &it.screen().elements).find(|it| it.focused);
    let (role, element) = match action {
        Action::Fill(Fill { submit: false, text, .. }) if stays(text) => {
            (EntryRole::Enters, touched)
        }
        Action::Type(Type { submit: false, text }) if stays(text) && focused.is_some() => {
            (EntryRole::Enters, focused)
        }
        // An agent reads what else its step has changed.
        Action::Set(_) if !driver.options().is_test => (EntryRole::Flips, touched),
        Action::Set(_) | Action::Clear(_) => (EntryRole::Enters, touched),
        Action::Tap(_) if touched.is_some_and(has_flipped) => (EntryRole::Flips, touched),
        Action::Tap(_)
            if touched.and_then(now).is_some_and(|it| it.kind.is_field() && it.focused) =>
        {
            (EntryRole::PassesBy, None)
        }
        Action::Assert(_) | Action::Wait(Wait::For { .. } | Wait::Gone { .. }) => {
            (EntryRole::Checks, None)
        }
        Action::Scroll(_) => (EntryRole::PassesBy, None),
        _ if action.only_moves_focus() || !action.acts() => (EntryRole::PassesBy, None),
        _ => (EntryRole::Ends, None),
    };
    let reading = if let Action::Set(set) = action { Some(set.reading(driver)) } else { None };
    entries::follow(driver, role, element, reading)
}
