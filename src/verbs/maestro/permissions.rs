//! `setPermissions` and `clearState`, which `launchApp` also does.

use crate::device::{Permit, System};
use crate::engine::Grant;
use crate::verbs::shared::apps;
use crate::verbs::shared::prelude::*;

/// Maestro's names, in lower case, and our services.
const SERVICES: [(&str, &str); 21] = [
    ("all", "all"),
    ("bluetooth", "bluetooth"),
    ("calendar", "calendar"),
    ("camera", "camera"),
    ("contacts", "contacts"),
    ("faceid", "face-id"),
    ("health", "health"),
    ("homekit", "home"),
    ("location", "location"),
    ("medialibrary", "media-library"),
    ("microphone", "microphone"),
    ("motion", "motion"),
    ("notifications", "notifications"),
    ("phone", "phone"),
    ("photos", "photos"),
    ("reminders", "reminders"),
    ("siri", "siri"),
    ("sms", "sms"),
    ("speech", "speech"),
    ("storage", "storage"),
    ("usertracking", "tracking"),
];
/// simctl cannot set these, so their prompts are answered when they come.
const ONLY_BY_PROMPT: [&str; 9] =
    ["bluetooth", "face-id", "health", "home", "phone", "sms", "speech", "storage", "tracking"];
/// Maestro's `all` has these too.
const BESIDE_ALL: [&str; 6] = ["all", "notifications", "face-id", "home", "speech", "tracking"];

#[derive(
    Clone, Copy, Debug, PartialEq, Serialize, Deserialize, Display, EnumString, VariantArray,
)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Answer {
    Allow,
    Deny,
    Unset,
    Always,
    InUse,
    Never,
    Limited,
}

/// Android's own names, such as `android.permission.CAMERA`, count too.
pub fn is_permission(name: &str) -> bool {
    service(name).is_some()
}

fn service(name: &str) -> Option<&str> {
    let known = SERVICES.iter().find(|it| it.0.eq_ignore_ascii_case(name)).map(|it| it.1);
    known.or(Some(name).filter(|it| it.contains('.')))
}

pub async fn clear_state(driver: &mut Driver, app_id: &str) -> Result<Effect> {
    driver.await_late_crash(app_id).await?;
    driver.apps().reinstall(app_id).await?;
    note_change(driver, app_id).await?;
    driver.journal.lock().forget_grants(app_id);
    Ok(effect!["cleared the data and the permissions of {app_id}"])
}

/// `all` comes first, so that the others replace it.
pub async fn set(
    driver: &mut Driver,
    app_id: &str,
    answers: &[(String, Answer)],
) -> Result<Effect> {
    let mut changes = Vec::new();
    for (name, answer) in answers.iter().sorted_by_key(|it| !it.0.eq_ignore_ascii_case("all")) {
        let change = match answer {
            Answer::Deny | Answer::Never => Permit::Revoke,
            Answer::Unset => Permit::Reset,
            _ => Permit::Grant,
        };
        match (service(name).unwrap_or(name), answer) {
            ("all", _) => changes.extend(BESIDE_ALL.map(|it| (it, change))),
            ("location", Answer::Always | Answer::Allow) => {
                changes.push(("location-always", change))
            }
            (service, _) => changes.push((service, change)),
        }
    }
    let said = effect!["set the permissions of {app_id}"];
    let grants = |app: &crate::device::App| {
        let asked = changes.iter().filter(|it| it.1 != Permit::Reset || it.0 != "all");
        asked
            .map(|&(service, change)| Grant { app: app.clone(), service: service.into(), change })
            .collect_vec()
    };
    // Every launch asks for them again, and setting them takes a while.
    let known =
        driver.journal.lock().grants.iter().filter(|it| it.app.id == app_id).cloned().collect_vec();
    let is_all_granted = known.iter().all(|it| it.change == Permit::Grant);
    if known.first().is_some_and(|it| is_all_granted && grants(&it.app) == known) {
        return Ok(said);
    }
    let (control, is_ios) = (driver.apps(), driver.conventions().system == System::Ios);
    let app = apps::require(&*control, app_id).await?;
    driver.await_late_crash(app_id).await?;
    for &(service, change) in &changes {
        if is_ios && (ONLY_BY_PROMPT.contains(&service) || service.contains('.')) {
            continue;
        }
        // Some versions cannot set these, and then their prompts are answered.
        let is_best_effort = is_ios && ["camera", "notifications"].contains(&service);
        match control.permit(change, service, app_id).await {
            // As in Maestro, a permission that the app or the platform lacks is passed over.
            Err(why) if why.code == Code::Unsupported || is_best_effort => {
                debug!(service, "not set")
            }
            done => done?,
        }
    }
    note_change(driver, app_id).await?;
    let journal = &mut driver.journal.lock();
    let is_replaced = |old: &Grant| changes.iter().any(|it| it.0 == "all" || it.0 == old.service);
    journal.grants.retain(|it| it.app.id != app_id || !is_replaced(it));
    journal.grants.extend(grants(&app));
    Ok(said)
}

/// The change may have ended the app.
async fn note_change(driver: &mut Driver, app_id: &str) -> Result<()> {
    driver.note_expected_exit(app_id).await;
    driver.pause_until(Instant::now()).await
}
