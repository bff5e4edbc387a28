//! For the steps that check what is installed.

use crate::device::AppControl;
use crate::failure::Result;

pub async fn is_installed(apps: &dyn AppControl, bundle: &str) -> Result<bool> {
    Ok(apps.list().await?.iter().any(|app| app.bundle_id == bundle))
}
