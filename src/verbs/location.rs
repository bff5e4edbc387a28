//! `location`.

use super::shared::prelude::*;
use super::shared::setting;
use crate::device::Stimulus;

pub const SPEC: Spec = Spec {
    about: "Simulate a GPS position",
    details: "The app needs the location permission.",
    usage: "LAT,LON | clear",
    examples: &["simfast location -33.8568,151.2153"],
    mcp_usage: "location LAT,LON|clear",
    ..Spec::DEVICE
};

/// Latitude and longitude. `None` clears them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Location(pub Option<(f64, f64)>);

pub fn parse(operands: &Operands) -> Result<Location> {
    let phrase = &operands.phrase();
    if phrase.eq_ignore_ascii_case("clear") {
        return Ok(Location(None));
    }
    let words = phrase.split([',', ' ']).filter(|it| !it.is_empty());
    match words.map(|it| it.replace('−', "-").parse::<f64>().ok()).collect_vec()[..] {
        [Some(latitude), Some(longitude)] if latitude.abs() <= 90.0 && longitude.abs() <= 180.0 => {
            Ok(Location(Some((latitude, longitude))))
        }
        _ => bail!(
            Usage,
            "location takes a latitude from -90 to 90 and a longitude from -180 to 180, as in 48.8584,2.2945, or clear; not {}",
            quoted(phrase)
        ),
    }
}

#[async_trait]
impl Verb for Location {
    fn print(&self, line: &mut Line) {
        line.syntax(self.position().unwrap_or("clear".into()));
    }

    fn secret(&mut self) -> Secret<'_> {
        Secret::MaskKnown
    }

    /// The earlier position cannot be read.
    fn undo(&self) -> Option<Undo> {
        self.0.map(|_| Undo::With("clear"))
    }

    async fn run(&self, driver: &mut Driver) -> Result<Effect> {
        setting::simulate(driver, Stimulus::Location(self.0)).await?;
        let place = self.position().map(|it| format!("location {it}"));
        Ok(accepted(driver, place.unwrap_or("no simulated location".into())))
    }
}

impl Location {
    fn position(&self) -> Option<String> {
        self.0.map(|(latitude, longitude)| format!("{latitude},{longitude}"))
    }
}
