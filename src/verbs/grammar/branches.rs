//! `if --platform`, `else` and `end` in a step file. The platform is known before the run, so the
//! lines for another are simply left out, and may hold a `var` or an `include` too.

use crate::common::prelude::*;
use crate::device::System;

/// Gives the platform that the flow will run on. It is called only for a file that branches.
pub type WhichPlatform<'a> = &'a dyn Fn() -> System;

/// A line and its number.
pub type Numbered<'a> = (usize, &'a str);

struct Branch {
    line: usize,
    is_taken: bool,
    has_else: bool,
}

/// The lines that are for this platform, and the others. A failure comes with its line's number.
pub fn sort<'a>(
    lines: Vec<Numbered<'a>>,
    platform: WhichPlatform,
) -> Result<[Vec<Numbered<'a>>; 2], (usize, Failure)> {
    let (mut open, mut own, mut others) = (None::<Branch>, Vec::new(), Vec::new());
    for (line, text) in lines {
        let refuse = |why: &str| Err((line, Code::Usage.with(why)));
        let words = text.split(|c: char| c.is_whitespace() || c == '=').filter(|it| !it.is_empty());
        let words = words.take(4).map(str::to_lowercase).collect_vec();
        match (&words.iter().map(String::as_str).collect_vec()[..], &mut open) {
            (["if", ..], Some(_)) => {
                return refuse("an `if` cannot be inside another; add an `end`");
            }
            (["if", "--platform", name], None) => {
                let system = System::named(name, "--platform").map_err(|it| (line, it))?;
                open = Some(Branch { line, is_taken: system == platform(), has_else: false });
            }
            (["if", ..], None) => {
                return refuse("write `if --platform ios` or `if --platform android`");
            }
            (["else" | "end", _, ..], _) => {
                return refuse("`else` and `end` need a line of their own");
            }
            (["else" | "end"], None) => return refuse("there is no `if` before this line"),
            (["else"], Some(Branch { has_else: true, .. })) => {
                return refuse("an `if` has one `else` at most");
            }
            (["else"], Some(branch)) => {
                (branch.is_taken, branch.has_else) = (!branch.is_taken, true)
            }
            (["end"], Some(_)) => open = None,
            (_, Some(Branch { is_taken: false, .. })) => others.push((line, text)),
            _ => own.push((line, text)),
        }
    }
    open.map_or(Ok([own, others]), |it| Err((it.line, Code::Usage.with("this `if` has no `end`"))))
}
