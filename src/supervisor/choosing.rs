//! Which simulator a UDID, a prefix of one, or a name means.

use crate::common::prelude::*;
use crate::device::Simulator;

/// A whole UDID or a name beats a prefix.
pub fn choose<'a>(simulators: &'a [Simulator], name: Option<&str>) -> Result<&'a Simulator> {
    let wanted = name.unwrap_or_default().trim().to_lowercase();
    let having = |test: &dyn Fn(&Simulator) -> bool| {
        simulators.iter().filter(|it| test(it)).collect::<Vec<_>>()
    };
    let mut matches =
        having(&|it| it.udid.to_lowercase() == wanted || it.name.to_lowercase() == wanted);
    if matches.is_empty() {
        matches = having(&|it| it.udid.to_lowercase().starts_with(&wanted));
    }
    match (&matches[..], name) {
        ([only], _) => Ok(only),
        ([], None) => bail!(NoSimulator, ["no simulator is booted; ", Advice::BootAny]),
        ([], Some(name)) => {
            bail!(
                NoSimulator,
                "no simulator matches {}, and no holder has that name; a claim ends with disuse or a shutdown{}",
                quoted(name),
                rows(&having(&|_| true))
            )
        }
        (several, None) => bail!(AmbiguousSimulator, [Advice::NameSimulator, ":", rows(several)]),
        (several, Some(name)) => bail!(
            AmbiguousSimulator,
            "{} matches several simulators; use a UDID:{}",
            quoted(name),
            rows(several)
        ),
    }
}

pub fn rows(simulators: &[&Simulator]) -> String {
    let row = |it: &&Simulator| format!("\n  {} {} ({})", it.udid, one_line(&it.name), it.runtime);
    simulators.iter().map(row).collect()
}
