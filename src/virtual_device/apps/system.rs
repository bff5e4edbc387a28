//! The device's settings, and the data that it keeps for apps. A reboot clears only the banner.

use crate::common::prelude::*;

/// The Dynamic Type sizes, each with the factor by which it scales a row's height.
pub const TEXT_SIZES: [(&str, f64); 12] = [
    ("extra-small", 0.85),
    ("small", 0.9),
    ("medium", 0.95),
    ("large", 1.0),
    ("extra-large", 1.1),
    ("extra-extra-large", 1.2),
    ("extra-extra-extra-large", 1.3),
    ("accessibility-medium", 1.5),
    ("accessibility-large", 1.75),
    ("accessibility-extra-large", 2.0),
    ("accessibility-extra-extra-large", 2.25),
    ("accessibility-extra-extra-extra-large", 2.5),
];

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SystemState {
    pub is_dark: bool,
    pub text_size: Option<String>,
    pub has_clean_status_bar: bool,
    pub is_enrolled: bool,
    pub location: Option<String>,
    pub clipboard: String,
    pub photos: usize,
    pub has_had_push: bool,
    pub banner: Option<Banner>,
    /// This and the next two are keyed by bundle identifier.
    pub launches: BTreeMap<String, u32>,
    /// Whether each service that has been decided on is allowed.
    pub permissions: BTreeMap<String, BTreeMap<String, bool>>,
    pub keychain: BTreeSet<String>,
}

/// A push notification's banner.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Banner {
    pub bundle: String,
    pub label: String,
    /// The payload's `page`, which a tap opens.
    pub page: Option<String>,
    pub until: u64,
    pub is_in_tree: bool,
}

impl SystemState {
    pub fn text_scale(&self) -> f64 {
        let size = TEXT_SIZES.iter().find(|(name, _)| Some(*name) == self.text_size.as_deref());
        // Android's setting is the scale itself.
        size.map(|it| it.1).or_else(|| self.text_size.as_ref()?.parse().ok()).unwrap_or(1.0)
    }

    pub fn permission(&self, bundle: &str, service: &str) -> Option<bool> {
        let decided = self.permissions.get(bundle)?;
        decided.get(service).or(decided.get("all").filter(|_| service != "notifications")).copied()
    }

    /// The text to show for a row's value, if that is a variable such as `{location}`.
    pub fn variable(&self, name: &str, bundle: &str) -> Option<String> {
        Some(match name {
            "{location}" => self.location.clone().unwrap_or("unknown".into()),
            "{clipboard}" => self.clipboard.clone(),
            "{photos}" => self.photos.to_string(),
            "{launches}" => self.launches.get(bundle).unwrap_or(&0).to_string(),
            "{keychain}" if self.keychain.contains(bundle) => "signed in".into(),
            "{keychain}" => "signed out".into(),
            _ => return None,
        })
    }
}
