//! Which simulator a request means.

use crate::common::prelude::*;
use crate::device::{Simulator, System};

/// What a request says of its simulator.
#[derive(Clone, Copy)]
pub struct Choice<'a> {
    /// A UDID, a prefix of one, or a name.
    pub name: Option<&'a str>,
    pub platform: Option<System>,
}

impl Choice<'_> {
    pub fn on(system: System) -> Choice<'static> {
        Choice { name: None, platform: Some(system) }
    }

    pub fn named(name: &str) -> Choice<'_> {
        Choice { name: Some(name), platform: None }
    }

    /// The chosen platform's simulators are tried first, by a whole name and then by a prefix. So
    /// starting a device of another platform never changes what a name means.
    pub fn among(self, simulators: &[Simulator], usual: System) -> Result<&Simulator> {
        let wanted = self.name.unwrap_or_default().trim().to_lowercase();
        let is_exact = |it: &Simulator| {
            it.udid.to_lowercase() == wanted || !it.is_physical && it.name.to_lowercase() == wanted
        };
        let is_chosen = |it: &Simulator| it.platform.system == self.platform.unwrap_or(usual);
        let rules: [&dyn Fn(&Simulator) -> bool; 3] = [
            &|it| is_chosen(it) && is_exact(it),
            &|it| is_chosen(it) && !it.is_physical && it.udid.to_lowercase().starts_with(&wanted),
            &|it| self.platform.is_none() && is_exact(it),
        ];
        let matching =
            rules.iter().map(|rule| simulators.iter().filter(|it| rule(it)).collect_vec());
        let matches = matching.into_iter().find(|it| !it.is_empty()).unwrap_or_default();
        let shown = match matches[..] {
            [only] => return Ok(only),
            [] => rows(&simulators.iter().collect_vec(), |it| &it.name),
            _ => rows(&matches, |it| &it.name),
        };
        let system = self.platform.map(|it| format!("{it} ")).unwrap_or_default();
        let hint = "no holder has that name; a claim ends with disuse or a shutdown";
        match (matches.len(), self.name.map(quoted)) {
            (0, None) if shown.is_empty() => {
                bail!(NoSimulator, ["no {system}simulator is booted; ", Advice::BootAny])
            }
            (0, None) => {
                let why = format!("no {} simulator is booted; ", self.platform.unwrap_or(usual));
                bail!(NoSimulator, [why, Advice::BootAny, ". These are used only if named:{shown}"])
            }
            (0, Some(name)) => {
                bail!(NoSimulator, "no {system}simulator matches {name}, and {hint}{shown}")
            }
            (_, None) => bail!(AmbiguousSimulator, [Advice::NameSimulator, ":{shown}"]),
            (_, Some(name)) => {
                bail!(AmbiguousSimulator, "{name} matches several simulators; use a UDID:{shown}")
            }
        }
    }
}

/// One line for each simulator, for the end of a message.
pub fn rows(simulators: &[&Simulator], label: fn(&Simulator) -> &str) -> String {
    let row = |it: &&Simulator| {
        let kind = if it.is_physical { ", a physical device" } else { "" };
        format!("\n  {} {} ({}{kind})", one_line(&it.udid), one_line(label(it)), it.runtime)
    };
    simulators.iter().map(row).collect()
}
