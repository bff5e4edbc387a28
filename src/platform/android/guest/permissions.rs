//! Changes the runtime permissions that stand for a service.

use super::commands::Guest;
use crate::common::prelude::*;
use crate::device::Permit;
use crate::platform::android::conventions::not_on_android;

/// Each has several, of which an app asks for some, depending on the version of Android.
const SERVICES: [(&str, &str); 15] = [
    ("bluetooth", "BLUETOOTH_CONNECT BLUETOOTH_SCAN BLUETOOTH_ADVERTISE"),
    ("phone", "CALL_PHONE ANSWER_PHONE_CALLS READ_PHONE_STATE"),
    ("sms", "READ_SMS RECEIVE_SMS SEND_SMS"),
    ("storage", "READ_EXTERNAL_STORAGE WRITE_EXTERNAL_STORAGE"),
    ("calendar", "READ_CALENDAR WRITE_CALENDAR"),
    ("camera", "CAMERA"),
    ("contacts", "READ_CONTACTS WRITE_CONTACTS"),
    ("location", "ACCESS_COARSE_LOCATION ACCESS_FINE_LOCATION"),
    ("location-always", "ACCESS_COARSE_LOCATION ACCESS_FINE_LOCATION ACCESS_BACKGROUND_LOCATION"),
    (
        "photos",
        "READ_MEDIA_IMAGES READ_MEDIA_VIDEO READ_MEDIA_VISUAL_USER_SELECTED READ_EXTERNAL_STORAGE",
    ),
    ("photos-add", "WRITE_EXTERNAL_STORAGE"),
    ("media-library", "READ_MEDIA_AUDIO READ_EXTERNAL_STORAGE"),
    ("microphone", "RECORD_AUDIO"),
    ("motion", "ACTIVITY_RECOGNITION"),
    ("notifications", "POST_NOTIFICATIONS"),
];

impl Guest {
    pub(super) async fn change_permission(
        &self,
        change: Permit,
        service: &str,
        package: &str,
    ) -> Result<()> {
        // As on iOS, `all` leaves the notifications out.
        let is_meant = |name: &str| name == service || service == "all" && name != "notifications";
        let names = SERVICES.iter().filter(|it| is_meant(it.0)).flat_map(|it| it.1.split(' '));
        let mut names = names.unique().map(|it| format!("android.permission.{it}")).collect_vec();
        names.extend(service.contains('.').then(|| service.to_owned()));
        let Some(first) = names.first().cloned() else {
            return not_on_android(&format!("the service {service}"));
        };
        let state = self.ask(&["dumpsys", "package", package]).await?;
        names.retain(|name| state.contains(&format!("{name}: granted=")));
        if names.is_empty() && service != "all" {
            bail!(
                Unsupported,
                "{package} does not ask for {first} or the like, so nothing was changed; its manifest must declare it"
            );
        }
        for name in &names {
            self.run(&[
                "pm",
                if change == Permit::Grant { "grant" } else { "revoke" },
                package,
                name,
            ])
            .await?;
            // These flags decide whether the app may ask again. Android 10 and earlier has no such command.
            let verb = if change == Permit::Revoke {
                "set-permission-flags"
            } else {
                "clear-permission-flags"
            };
            self.try_asking(&["pm", verb, package, name, "user-set", "user-fixed"]).await?;
        }
        let state = self.ask(&["dumpsys", "package", package]).await?;
        match names
            .iter()
            .find(|name| !state.contains(&format!("{name}: granted={}", change == Permit::Grant)))
        {
            Some(name) => bail!(NotVerified, "Android took the change, but {name} is as it was"),
            None => Ok(()),
        }
    }
}
