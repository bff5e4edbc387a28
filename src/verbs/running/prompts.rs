//! The system's prompts and other alerts that come between steps.

use crate::device::Permit;
use crate::engine::Grant;
use crate::screen::HiddenReason;
use crate::verbs::alert::{self, Alert};
use crate::verbs::grammar::action::Action;
use crate::verbs::shared::dialogs;
use crate::verbs::shared::prelude::*;

/// An app can ask for several permissions at once.
const MOST_PROMPTS: usize = 5;

/// A prompt outlasts its app, so one that an earlier flow left would fail every later one. It is
/// declined, and the permission is put back to not asked.
pub async fn dismiss_leftovers(driver: &mut Driver, first: &Action) -> Result<()> {
    for _ in 0..MOST_PROMPTS {
        let Some(seen) = prompt_in_the_way(driver, Some(first)).await? else { break };
        if dialogs::button(&seen.snapshot, false).is_err()
            || granting_button(driver, &seen.snapshot).is_some()
        {
            break;
        }
        // The back button leaves the question open, where Android would remember a refusal.
        let has_left = |now: &Observation| !now.screen().alert || now.since(&seen).has_lost_words();
        if !(driver.conventions().has_back_button
            && has_left(&*driver.act([Input::Back], has_left).await?))
        {
            Alert::Dismiss.run(driver).await?;
        }
        let (title, apps) = (seen.screen().title().unwrap_or_default(), driver.apps());
        driver.hint(format!("{} was up when this flow began, and was dismissed", quoted(title)));
        for app in apps.list().await? {
            if let Some([service, ..]) = services_asked(driver, &seen.snapshot, &app.name) {
                // An old back end cannot reset every permission.
                _ = driver
                    .change_apps(Duration::ZERO, apps.permit(Permit::Reset, service, &app.id))
                    .await;
                driver.note_expected_exit(&app.id).await;
            }
        }
    }
    Ok(())
}

/// Allows what `permit` has granted, unless the next step deals with the prompt itself. Says whether it did.
pub async fn answer_granted(driver: &mut Driver, next: Option<&Action>) -> Result<bool> {
    let mut has_answered = false;
    for _ in 0..MOST_PROMPTS {
        if driver.journal.lock().grants.is_empty() {
            break;
        }
        let Some(seen) = prompt_in_the_way(driver, next).await? else { break };
        let Some(button) = granting_button(driver, &seen.snapshot) else { break };
        let gone = || Code::NotFound.with("the prompt for a granted permission went by itself");
        alert::answer(driver, |now| now.find_same(&seen.snapshot, button).ok_or_else(gone)).await?;
        let title = quoted(seen.screen().title().unwrap_or_default());
        driver.hint(format!(
            "{title} came although that permission was set, and was answered with {button}"
        ));
        has_answered = true;
    }
    Ok(has_answered)
}

/// Adds to a failure the alert that was in the step's way, and the step that closes it.
pub fn with_alert_named(driver: &Driver, action: &Action, failure: Failure) -> Failure {
    use Code::{AssertionFailed, Covered, NotFound, NotVerified, Timeout};
    let may_be_its_fault =
        matches!(failure.code, AssertionFailed | Covered | NotFound | NotVerified | Timeout);
    let Some(seen) = driver.latest().filter(|it| it.screen().alert && may_be_its_fault) else {
        return failure;
    };
    let is_under = |target| {
        let reason = seen.snapshot.hidden_match(&target).map(|it| &it.reason);
        matches!(reason, Some(HiddenReason::UnderModal | HiddenReason::Covered(_)))
    };
    let is_in_the_way = seen.snapshot.shows_only_alert() || action.target().is_none_or(is_under);
    match seen.screen().title().filter(|_| is_in_the_way && !addresses(action, &seen.snapshot)) {
        Some(title) if dialogs::button(&seen.snapshot, false).is_ok() || !seen.tree().is_system => {
            failure.followed_by(message![
                ". ",
                quoted(title),
                " is up, and ",
                step("alert dismiss"),
                " closes it"
            ])
        }
        Some(title) => failure.followed_by(format!(". {} is up", quoted(title))),
        None => failure,
    }
}

async fn prompt_in_the_way(
    driver: &mut Driver,
    of: Option<&Action>,
) -> Result<Option<Arc<Observation>>> {
    let seen =
        driver.observe_if_readable().await?.filter(|it| it.screen().alert && it.tree().is_system);
    Ok(seen.filter(|seen| !of.is_some_and(|action| addresses(action, &seen.snapshot))))
}

fn addresses(action: &Action, alert: &Snapshot) -> bool {
    matches!(action, Action::Alert(_) | Action::Biometrics(_))
        || action.target().is_some_and(|it| alert.find_all(&it, Some(alert)).is_ok())
}

fn granting_button<'a>(driver: &Driver, prompt: &'a Snapshot) -> Option<&'a Element> {
    let is_asked = |grant: &&Grant| {
        services_asked(driver, prompt, &grant.app.name)
            .is_some_and(|it| it.contains(&&*grant.service))
    };
    let change = driver.journal.lock().grants.iter().rfind(is_asked)?.change;
    let button = |label: &&str| {
        let mut buttons = prompt.screen.elements.iter().filter(|it| it.kind == Kind::Button);
        buttons.find(|it| it.label.as_deref().map(folded).as_deref() == Some(label))
    };
    match change {
        Permit::Grant => driver.conventions().prompts.granting.iter().find_map(button),
        Permit::Revoke => dialogs::button(prompt, false).ok(),
        Permit::Reset => None,
    }
}

/// The services whose grant answers this prompt, if it is that app's.
fn services_asked(
    driver: &Driver,
    prompt: &Snapshot,
    app: &str,
) -> Option<&'static [&'static str]> {
    let title = folded(prompt.screen.title()?);
    let (before, after) = title.split_once(&format!("\"{}\"", folded(app)))?;
    let mut titles = driver.conventions().prompts.titles.iter();
    titles.find(|(words, _)| before.contains(words) || after.contains(words)).map(|it| it.1)
}
