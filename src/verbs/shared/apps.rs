//! For the steps that name an app.

use super::prelude::*;
use crate::device::{App, AppControl, not_installed};

/// Others have measured 1.5 to 2 s from a launch to its first screen.
pub const USUAL_LAUNCH: Duration = Duration::from_millis(2000);

/// A tool could take an identifier that starts with a dash for an option.
pub fn parse_id(id: &str) -> Result<String> {
    if id.is_empty()
        || id.starts_with('-')
        || !id.chars().all(|c| c.is_alphanumeric() || ".-_".contains(c))
    {
        bail!(
            Usage,
            [
                "expected a bundle identifier, as in com.apple.Preferences, not ",
                quoted(id),
                "; ",
                Advice::Apps,
                " lists them"
            ]
        );
    }
    Ok(id.into())
}

pub async fn require(apps: &dyn AppControl, app_id: &str) -> Result<App> {
    installed(apps, app_id).await?.ok_or_else(|| not_installed(app_id))
}

/// Fails for an app's name, of which "not installed" would be untrue.
pub async fn installed(apps: &dyn AppControl, app_id: &str) -> Result<Option<App>> {
    let apps = apps.list().await?;
    let found = apps.iter().find(|app| app.id == app_id);
    if let Some(app) =
        apps.iter().find(|app| found.is_none() && folded(&app.name) == folded(app_id))
    {
        let (name, id) = (quoted(app_id), one_line(&app.id));
        bail!(Usage, "{name} is an app's name; give its bundle identifier, {id}");
    }
    Ok(found.cloned())
}

/// The app that has this bundle identifier, or else the only one that has this name.
pub async fn find(apps: &dyn AppControl, wanted: &str) -> Result<App> {
    let (by_id, others): (Vec<_>, Vec<_>) =
        apps.list().await?.into_iter().partition(|app| app.id == wanted);
    let by_name: Vec<_> =
        others.into_iter().filter(|app| folded(&app.name) == folded(wanted)).collect();
    match (&by_id[..], &by_name[..]) {
        ([only], _) | (_, [only]) => Ok(only.clone()),
        (_, []) => Err(not_installed(wanted)),
        (_, several) => {
            let ids = several.iter().map(|app| one_line(&app.id)).join(", ");
            bail!(Ambiguous, "several apps are named {}; give one of {ids}", quoted(wanted))
        }
    }
}
