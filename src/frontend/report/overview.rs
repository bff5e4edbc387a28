//! What a report opens with.

use jiff::Timestamp;
use jiff::tz::TimeZone;

use crate::common::prelude::*;

#[derive(Serialize)]
pub struct Overview {
    date: String,
    pub devices: BTreeSet<String>,
    pub failures: Vec<FailureLink>,
    /// Milliseconds, name and anchor, the slowest first.
    pub slowest: Vec<(f64, String, String)>,
}

#[derive(Serialize)]
pub struct FailureLink {
    pub anchor: String,
    pub status: String,
    pub name: String,
    pub step: Option<String>,
    pub why: String,
}

impl Overview {
    pub fn from_now() -> Overview {
        let date = Timestamp::now()
            .to_zoned_datetime(TimeZone::system())
            .strftime("%-d %B %Y, %H:%M %Z")
            .to_string();
        let (devices, failures, slowest) = Default::default();
        Overview { date, devices, failures, slowest }
    }
}
