//! Rewrites a step so that it means the same when it is replayed.

use super::secrets::{BULLET, Secrets};
use crate::screen::{Element, Matching, Selector, Snapshot, Stability, Target};
use crate::step::{Action, Assertion, Step, Text, is_written_plainly};

/// The step with a lasting target, and without its secret.
pub fn written_form(
    step: &Step,
    shown: Option<&Snapshot>,
    is_kept: bool,
    secrets: &Secrets,
) -> Step {
    let mut written = Step { no_see: false, ..step.clone() };
    for (target, may_narrow) in written.action.targets_mut() {
        if let (Selector::Index(index), Some(shown)) = (&target.selector, shown)
            && let Some(element) = shown.screen.elements.get(*index)
        {
            *target = Some(shown.stable_target(element))
                .filter(|it| may_narrow || is_written_plainly(it))
                .unwrap_or(Target::new(Selector::Point(element.point)));
        }
    }
    if let Action::Launch(launch) = &mut written.action {
        launch.inherited_env.clear();
    }
    if let Some(text) = written.action.text_mut().filter(|text| text.variable.is_none()) {
        if let variable @ Some(_) = secrets.variable_of(&text.content) {
            *text = Text { content: String::new(), variable };
        } else if !is_kept {
            // It may have been meant for a secure field that we never found.
            *text = Text::literal("…");
        }
    }
    written
}

/// A target that serves in any language. A step that checks only that some text is there has none.
pub fn target_by_id(action: &Action, element: &Element, snapshot: &Snapshot) -> Option<Target> {
    match action {
        Action::Assert { claim: Assertion::There { holds, enabled }, .. }
            if holds.is_some() || enabled.is_some() =>
        {
            snapshot.target_by_id(element)
        }
        Action::Assert { .. } | Action::Wait { .. } => None,
        _ => snapshot.target_by_id(element),
    }
}

/// Gives an assertion the whole of the text that it matched in part, unless that will differ next time.
pub fn complete_assertion(step: &mut Step, element: &Element, snapshot: &Snapshot) {
    let Action::Assert { target, claim: Assertion::There { holds, enabled }, .. } =
        &mut step.action
    else {
        return;
    };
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
    let named = Target {
        kind: target.kind,
        matching,
        near: target.near.clone(),
        within: target.within.clone(),
        ..Target::text(&whole)
    };
    let matches = snapshot.find_all(&named, None).unwrap_or_default();
    if let Some(at) = matches.iter().position(|it| it.node == element.node) {
        let must_be_one = matches.len() > 1 && (holds.is_some() || enabled.is_some());
        *target = Target { nth: must_be_one.then_some(at + 1), ..named };
    }
}
