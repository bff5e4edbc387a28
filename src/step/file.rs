//! Several steps at once: the arguments of `do`, or a step file. All are checked before any runs.

use super::action::Step;
use super::limits::MAX_STEPS;
use crate::failure::{Result, bail};
use crate::screen::Selector;

pub fn parse_batch(lines: &[String]) -> Result<Vec<Step>> {
    parse_numbered("step", (1..).zip(lines.iter().map(String::as_str)))
}

/// One step a line. Blank lines, and lines that start with `#`, are passed over.
pub fn parse_file(bytes: &[u8]) -> Result<Vec<Step>> {
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    let text = text.replace("\r\n", "\n");
    let lines = (1..).zip(text.split(['\n', '\r']).map(str::trim));
    let is_garbled =
        |line: &str| malformed && line.contains(char::REPLACEMENT_CHARACTER) || line.contains('\0');
    let lines = lines.filter(|(_, line)| !line.is_empty() && !line.starts_with('#'));
    if let Some((number, _)) = lines.clone().find(|(_, line)| is_garbled(line)) {
        bail!(Usage, "line {number} is not UTF-8 text; save the file as UTF-8");
    }
    parse_numbered("line", lines)
}

fn parse_numbered<'a>(
    unit: &str,
    lines: impl Iterator<Item = (usize, &'a str)>,
) -> Result<Vec<Step>> {
    let mut steps = Vec::new();
    for (number, line) in lines {
        if steps.len() == MAX_STEPS {
            bail!(Limit, "there are more steps than the limit of 1,000 in one `do`; split them");
        }
        let mut step =
            Step::parse(line).map_err(|failure| failure.prefixed(format!("{unit} {number}")))?;
        let is_index = step
            .action
            .targets_mut()
            .iter()
            .any(|(it, _)| matches!(it.selector, Selector::Index(_)));
        if is_index && !steps.is_empty() {
            bail!(
                Usage,
                "{unit} {number}: an index is valid in the first step only, as the screen changes after it; use a label, with --label if it is a number"
            );
        }
        steps.push(step);
    }
    if steps.is_empty() {
        bail!(Usage, "there are no steps to do");
    }
    Ok(steps)
}
