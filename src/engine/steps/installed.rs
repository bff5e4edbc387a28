//! For the steps that check what is installed.

use crate::common::{Result, bail, folded, one_line, quoted};
use crate::device::{App, AppControl};

/// Fails for an app's name, of which "not installed" would be untrue.
pub async fn is_installed(apps: &dyn AppControl, bundle: &str) -> Result<bool> {
    let apps = apps.list().await?;
    let is_there = apps.iter().any(|app| app.bundle_id == bundle);
    if let Some(app) = apps.iter().find(|app| !is_there && folded(&app.name) == folded(bundle)) {
        bail!(
            Usage,
            "{} is an app's name; give its bundle identifier, {}",
            quoted(bundle),
            one_line(&app.bundle_id)
        );
    }
    Ok(is_there)
}

/// The app that has this bundle identifier, or else the only one that has this name.
pub async fn find(apps: &dyn AppControl, wanted: &str) -> Result<App> {
    let (by_id, others): (Vec<_>, Vec<_>) =
        apps.list().await?.into_iter().partition(|app| app.bundle_id == wanted);
    let by_name: Vec<_> =
        others.into_iter().filter(|app| folded(&app.name) == folded(wanted)).collect();
    match (&by_id[..], &by_name[..]) {
        ([only], _) | (_, [only]) => Ok(only.clone()),
        (_, []) => {
            bail!(App, "{} is not installed; `simfast apps` lists what is", one_line(wanted))
        }
        (_, several) => {
            let bundles: Vec<_> = several.iter().map(|app| one_line(&app.bundle_id)).collect();
            bail!(
                Ambiguous,
                "several apps are named {}; give one of {}",
                quoted(wanted),
                bundles.join(", ")
            )
        }
    }
}
