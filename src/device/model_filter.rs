//! The model and the system version that a claim asks for.

use std::fmt;

use super::platform::Simulator;
use super::system::System;
use crate::common::prelude::*;

/// An iPhone 17 Pro is no iPhone 17.
const VARIANTS: [&str; 4] = ["pro", "plus", "max", "mini"];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ModelFilter {
    model: Option<String>,
    version: Vec<u32>,
    /// The supervisor fills it in, unless a device is named.
    pub system: Option<System>,
}

impl ModelFilter {
    /// A runtime can begin with its system's name, as in `iOS 26`.
    pub fn new(model: Option<&str>, runtime: Option<&str>) -> Result<ModelFilter> {
        if let Some(model) = model.filter(|it| words(it).is_empty()) {
            bail!(
                Usage,
                [flag("device"), " takes a model, as in \"iPhone SE\", not ", quoted(model)]
            );
        }
        let model = model.map(String::from);
        let Some(runtime) = runtime else {
            return Ok(ModelFilter { model, version: Vec::new(), system: None });
        };
        let (name, numbers) = runtime.split_at(runtime.find(char::is_numeric).unwrap_or(0));
        let system = words(name).concat().parse().ok();
        match words(numbers).iter().map(|it| it.parse()).collect::<Result<Vec<_>, _>>() {
            Ok(version) if !version.is_empty() && (system.is_some() || words(name).is_empty()) => {
                Ok(ModelFilter { model, version, system })
            }
            _ => bail!(
                Usage,
                [
                    flag("runtime"),
                    " takes a version of iOS or Android, as in 26 or 18.5, not ",
                    quoted(runtime)
                ]
            ),
        }
    }

    pub fn admits_all(&self) -> bool {
        self.model.is_none() && self.version.is_empty()
    }

    pub fn names_a_model(&self) -> bool {
        self.model.is_some()
    }

    pub fn admits(&self, simulator: &Simulator) -> bool {
        (self.admits_model(&simulator.model) || self.admits_model(&simulator.name))
            && self.admits_runtime(&simulator.runtime)
            && self.system.is_none_or(|it| it == simulator.platform.system)
    }

    /// "iPad" and "iPhone SE" each stand for several models.
    pub fn admits_model(&self, model: &str) -> bool {
        let (wanted, model) = (words(self.model.as_deref().unwrap_or_default()), words(model));
        let is_numbered = wanted.iter().any(|word| word.starts_with(char::is_numeric));
        let next = model.get(wanted.len());
        model.starts_with(&wanted)
            && !(is_numbered && next.is_some_and(|it| VARIANTS.contains(&&**it)))
    }

    /// `runtime` is as in `iOS 26.0`.
    pub fn admits_runtime(&self, runtime: &str) -> bool {
        // A runtime's name leaves out its third number.
        numbers_in(runtime).starts_with(self.version.get(..2).unwrap_or(&self.version))
    }
}

impl fmt::Display for ModelFilter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&one_line(self.model.as_deref().unwrap_or("simulator")))?;
        let version: Vec<String> = self.version.iter().map(u32::to_string).collect();
        if version.is_empty() {
            Ok(())
        } else {
            let system = self.system.map_or("version".into(), |it| it.to_string());
            write!(f, " with {system} {}", version.join("."))
        }
    }
}

/// The numbers in the name of a runtime or a model, by which the newer one is the greater.
pub fn numbers_in(name: &str) -> Vec<u32> {
    name.split(|c: char| !c.is_ascii_digit()).filter_map(|digits| digits.parse().ok()).collect()
}

fn words(text: &str) -> Vec<String> {
    let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.map(str::to_lowercase).collect()
}

#[cfg(test)]
mod tests {
    use super::ModelFilter;

    #[test]
    fn a_model_is_matched_as_a_developer_means_it() {
        for (wanted, model, is_match) in [
            ("iPhone SE", "iPhone SE (3rd generation)", true),
            ("iphone-17", "iPhone 17", true),
            ("iPad", "iPad Pro 13 inch M5 12GB", true),
            ("iPad Pro 13-inch", "iPad Pro 13-inch (M5)", true),
            ("iPhone 17", "iPhone 17 Pro", false),
            ("iPhone 17 Pro", "iPhone 17 Pro Max", false),
            ("iPhone 16", "iPhone 16e", false),
        ] {
            assert_eq!(
                ModelFilter::new(Some(wanted), None).unwrap().admits_model(model),
                is_match,
                "{wanted}"
            );
        }
    }

    #[test]
    fn a_version_is_matched_by_whole_numbers() {
        let admits = |runtime| {
            ModelFilter::new(None, Some(runtime)).map(|it| it.admits_runtime("iOS 26.1")).ok()
        };
        assert_eq!(["26", "iOS 26.1", "ios26", "26.1.0"].map(admits), [Some(true); 4]);
        assert_eq!(["2", "26.0", "18"].map(admits), [Some(false); 3]);
        assert_eq!(["latest", "", "iOS"].map(admits), [None; 3]);
    }
}
