//! `if`, `else`, `repeat` and `end` in a step file. The platform is known before the run, so the lines
//! for another are simply left out, and may hold a `var` or an `include` too.

use super::MAX_STEPS;
use crate::common::prelude::*;
use crate::device::System;

const MAX_DEPTH: usize = 32;
/// For `repeat while`, which fails if its condition still holds then.
const USUAL_ROUNDS: usize = 100;

/// Gives the platform that the flow will run on. It is called only for a file that branches.
pub type WhichPlatform<'a> = &'a dyn Fn() -> System;

/// A line and its number.
pub type Numbered<'a> = (usize, &'a str);

/// Each number is the place of a step among the flow's.
#[derive(Debug, PartialEq)]
pub enum Statement {
    Step(usize),
    If { check: usize, then: Vec<Statement>, otherwise: Vec<Statement> },
    Repeat { times: usize, check: Option<usize>, body: Vec<Statement> },
}

/// A line that begins, divides or ends a block. A condition is written as the operands of `assert`.
pub enum Keyword<'a> {
    IfPlatform(System),
    If(&'a str),
    Repeat(usize, Option<&'a str>),
    Else,
    End,
}

struct Block {
    line: usize,
    /// `None` if only the run will tell.
    is_taken: Option<bool>,
    may_have_else: bool,
}

pub fn after_keyword<'a>(keyword: &str, line: &'a str) -> Option<&'a str> {
    let (first, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
    first.eq_ignore_ascii_case(keyword).then(|| rest.trim())
}

impl<'a> Keyword<'a> {
    pub fn of(line: &'a str) -> Result<Option<Keyword<'a>>> {
        let words = line.split(|c: char| c.is_whitespace() || c == '=').filter(|it| !it.is_empty());
        let words = words.take(4).map(str::to_lowercase).collect_vec();
        let rest = line.split_once(char::is_whitespace).unwrap_or_default().1.trim();
        Ok(Some(match words.iter().map(String::as_str).collect_vec()[..] {
            ["if", "--platform", name] => Keyword::IfPlatform(System::named(name, "--platform")?),
            ["if", "--platform", ..] | ["if", "ios" | "android"] => {
                bail!(Usage, "write `if --platform ios` or `if --platform android`")
            }
            ["if", "not", ..] => bail!(
                Usage,
                "write `if TARGET --gone`, or put a text that begins with Not in quotes"
            ),
            ["if", ..] => Keyword::If(rest),
            ["repeat", ..] => {
                let (first, after) = rest.split_once(char::is_whitespace).unwrap_or((rest, ""));
                let times = first.parse().ok().filter(|it| (1..=MAX_STEPS).contains(it));
                let after = if times.is_some() { after.trim() } else { rest };
                match (times, after_keyword("while", after)) {
                    (_, Some(condition)) => {
                        Keyword::Repeat(times.unwrap_or(USUAL_ROUNDS), Some(condition))
                    }
                    (Some(times), None) if ["", "times"].contains(&after) => {
                        Keyword::Repeat(times, None)
                    }
                    _ => bail!(
                        Usage,
                        "write `repeat N`, with N from 1 to 1,000, or `repeat while TARGET`"
                    ),
                }
            }
            ["else" | "end", _, ..] => bail!(Usage, "`else` and `end` need a line of their own"),
            ["else"] => Keyword::Else,
            ["end"] => Keyword::End,
            _ => return Ok(None),
        }))
    }
}

/// The lines that are for this platform, with their blocks whole, and the others. A failure comes
/// with its line's number.
pub fn sort<'a>(
    lines: Vec<Numbered<'a>>,
    platform: WhichPlatform,
) -> Result<[Vec<Numbered<'a>>; 2], (usize, Failure)> {
    let (mut open, mut own, mut others) = (Vec::<Block>::new(), Vec::new(), Vec::new());
    for (line, text) in lines {
        let refuse = |why: &str| Err((line, Code::Usage.with(why)));
        let block = |is_taken, may_have_else| Block { line, is_taken, may_have_else };
        let is_decided = match (Keyword::of(text).map_err(|it| (line, it))?, open.last_mut()) {
            (None, _) => false,
            (Some(Keyword::Else | Keyword::End), None) => {
                return refuse("there is no `if` before this line");
            }
            (Some(Keyword::Else), Some(Block { may_have_else: false, .. })) => {
                return refuse("an `if` has one `else` at most, and `repeat` has none");
            }
            (Some(Keyword::Else), Some(block)) => {
                (block.is_taken, block.may_have_else) = (block.is_taken.map(|it| !it), false);
                block.is_taken.is_some()
            }
            (Some(Keyword::End), Some(_)) => open.pop().is_some_and(|it| it.is_taken.is_some()),
            (Some(Keyword::IfPlatform(system)), _) => {
                open.push(block(Some(system == platform()), true));
                true
            }
            (Some(keyword), _) => {
                open.push(block(None, matches!(keyword, Keyword::If(_))));
                false
            }
        };
        if open.len() > MAX_DEPTH {
            return Err((
                line,
                Code::Limit.with("this is over the limit of 32 blocks within one another"),
            ));
        } else if open.iter().any(|it| it.is_taken == Some(false)) {
            others.push((line, text));
        } else if after_keyword("var", text).is_some()
            && open.iter().any(|it| it.is_taken.is_none())
        {
            return refuse("a `var` holds for the whole file, so put it outside `if` and `repeat`");
        } else if !is_decided {
            own.push((line, text));
        }
    }
    let unended = |it: &Block| (it.line, Code::Usage.with("this `if` or `repeat` has no `end`"));
    open.last().map_or(Ok([own, others]), |it| Err(unended(it)))
}

/// Builds a flow's statements from its lines.
#[derive(Default)]
pub struct Outline {
    /// The blocks that have begun, each with whether it has come to its `else`.
    open: Vec<(Statement, bool)>,
    pub statements: Vec<Statement>,
}

impl Outline {
    pub fn is_in_block(&self) -> bool {
        !self.open.is_empty()
    }

    pub fn add(&mut self, statement: Statement) {
        match self.open.last_mut() {
            Some(
                (Statement::If { otherwise: list, .. }, true)
                | (Statement::If { then: list, .. }, false),
            ) => list.push(statement),
            Some((Statement::Repeat { body, .. }, _)) => body.push(statement),
            _ => self.statements.push(statement),
        }
    }

    /// `check` is the number of the step that its condition has become.
    pub fn follow(&mut self, keyword: &Keyword, check: usize) {
        let (then, otherwise, body) = Default::default();
        match *keyword {
            Keyword::If(_) => self.open.push((Statement::If { check, then, otherwise }, false)),
            Keyword::Repeat(times, condition) => {
                self.open.push((
                    Statement::Repeat { times, check: condition.map(|_| check), body },
                    false,
                ));
            }
            Keyword::Else => self.open.last_mut().into_iter().for_each(|it| it.1 = true),
            Keyword::End => self.open.pop().into_iter().for_each(|it| self.add(it.0)),
            Keyword::IfPlatform(_) => {}
        }
    }
}
