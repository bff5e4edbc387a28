//! What a user of VoiceOver or TalkBack, or of large text, would meet on a screen.

mod names;
mod sizes;
mod contrast;
mod text_sizes;
mod finding;

pub use self::contrast::of_picture;
pub use self::finding::Finding;
use self::finding::Severity;
pub use self::text_sizes::of_largest_text;
use super::model::{Element, Screen};
use super::render;
use super::snapshot::Snapshot;
use crate::common::prelude::*;

/// The faults that the tree alone shows.
pub fn of_tree(seen: &Snapshot) -> Vec<Finding> {
    grouped([names::faults(seen), sizes::faults(seen)].concat())
}

/// Joins the findings of one fault, and puts the errors first.
pub fn grouped(findings: Vec<Finding>) -> Vec<Finding> {
    let mut groups = BTreeMap::<_, Vec<Element>>::new();
    for Finding { severity, rule, problem, elements } in findings {
        groups.entry((severity, rule, problem)).or_default().extend(elements);
    }
    let finding =
        |((severity, rule, problem), elements)| Finding { severity, rule, problem, elements };
    groups.into_iter().map(finding).collect()
}

/// The sentence for an audit that passes. What the tree leaves out cannot be checked, and so cannot pass.
pub fn verdict(screen: &Screen, findings: &[Finding], remark: &str) -> Result<String> {
    let count = |severity| {
        findings.iter().filter(|it| it.severity == severity).map(|it| it.elements.len()).sum()
    };
    let (errors, warnings) = (count(Severity::Error), count(Severity::Warning));
    let found = format!("{} and {}", counted(errors, "error"), counted(warnings, "warning"));
    let tally = format!("the audit found {found}{remark}");
    match render::incomplete(screen) {
        Some(gaps) => {
            let gaps = gaps.map_text(|it| it.replace('\n', ""));
            bail!(
                AssertionFailed,
                ["the audit found {found}, but cannot pass, as the tree is ", gaps]
            )
        }
        None if errors > 0 => bail!(AssertionFailed, "{tally}"),
        None => Ok(tally),
    }
}
