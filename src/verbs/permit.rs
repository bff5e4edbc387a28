//! `permit`.

use super::shared::apps;
use super::shared::prelude::*;
use crate::device;
use crate::engine::Grant;

pub const SPEC: Spec = Spec {
    about: "Change an app's permission",
    details: "SERVICE is all, calendar, camera, contacts, contacts-limited, location, location-always, \
        media-library, microphone, motion, notifications, photos, photos-add, reminders or siri. \
        `all` leaves out notifications, which need a companion.\n\n\
        If iOS still asks for a permission that you granted, simfast allows it and says so, \
        unless the next step is about that prompt. It knows these prompts in English only.",
    usage: "grant|revoke|reset SERVICE BUNDLE",
    examples: &["simfast permit grant photos com.example.app"],
    mcp_usage: "permit grant|revoke|reset SERVICE ID",
    ..Spec::APPS
};

const SERVICES: [&str; 15] = [
    "all",
    "calendar",
    "camera",
    "contacts",
    "contacts-limited",
    "location",
    "location-always",
    "photos",
    "photos-add",
    "media-library",
    "microphone",
    "motion",
    "notifications",
    "reminders",
    "siri",
];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Permit {
    pub change: device::Permit,
    pub service: String,
    pub app_id: String,
}

pub fn parse(operands: &Operands) -> Result<Permit> {
    let [change, service, id] = &operands.words[..] else {
        bail!(Usage, "permit takes three words, as in: permit grant photos com.example.app");
    };
    let service = service.text.to_lowercase();
    if !SERVICES.contains(&service.as_str()) {
        let (all, given) = (SERVICES.join(", "), quoted(&service));
        bail!(Usage, "the service is one of {all}, not {given}; answer other prompts with `alert`");
    }
    let change = choice("the change", &change.text)?;
    Ok(Permit { change, service, app_id: apps::parse_id(&id.text)? })
}

#[async_trait]
impl Verb for Permit {
    fn print(&self, line: &mut Line) {
        line.syntax(self.change).word(&self.service).word(&self.app_id);
    }

    fn secret(&mut self) -> Secret<'_> {
        Secret::NeverMask
    }

    async fn run(&self, driver: &mut Driver) -> Result<Effect> {
        let (Permit { change, service, app_id }, control) = (self, driver.apps());
        let app = apps::require(&*control, app_id).await?;
        driver.change_apps(Duration::ZERO, control.permit(*change, service, app_id)).await?;
        {
            let (grants, is_grant) =
                (&mut driver.journal.lock().grants, *change == device::Permit::Grant);
            grants.retain(|it| {
                is_grant && it.change == *change
                    || it.app.id != *app_id
                    || !overlap(&it.service, service)
            });
            grants.extend(is_grant.then(|| Grant {
                app,
                service: service.clone(),
                change: *change,
            }));
        }
        let remark =
            if driver.note_expected_exit(app_id).await { "; that ended the app" } else { "" };
        Ok(accepted(driver, format!("{change} {service} for {app_id}{remark}")))
    }
}

/// Whether changing one service changes the other, as with `photos` and `photos-add`.
fn overlap(first: &str, second: &str) -> bool {
    let are_among_all =
        [first, second].contains(&"all") && ![first, second].contains(&"notifications");
    are_among_all || first.split('-').next() == second.split('-').next()
}
