//! Rewords advice, which is written for the shell, for an agent that has only the tools.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::common::Failure;
use crate::step::Verb;
use crate::supervisor::{Body, Reply};

/// Of those that start at one place, the first wins.
const WORDINGS: [(&str, &str); 20] = [
    ("`simfast claim --fresh`", "a fresh claim with `simulators`"),
    ("or use fill", "or use the batch step `fill`"),
    ("run `simfast boot NAME` or `simfast claim --boot`", "claim one with `simulators`"),
    ("`simfast boot` starts it", "a claim with `simulators` starts it"),
    ("; `simfast release --force` takes it from", ". Only the user can take it from"),
    (
        "name a simulator with --udid or SIMFAST_UDID",
        "name a simulator with udid, or claim one with `simulators`",
    ),
    (
        "name one with --host, or give --udid a holder's name or the HOST/UDID that ps and claim print",
        "pass as udid a claim, or the HOST/UDID that `simulators` lists",
    ),
    ("that ps and claim print", "that `simulators` gives"),
    ("leave out --points", "leave out inline"),
    ("--lines shows more", "lines shows more"),
    ("with --last SECONDS", "with seconds"),
    ("export it first", "the user must set it for the MCP server"),
    ("run `launch` first", "call `launch_app` first"),
    ("`launch --restart` it", "call `launch_app` with restart"),
    ("`simfast stop` cancelled", "the user cancelled"),
    ("`simfast apps`", "`apps`"),
    ("`simfast status`", "`simulators`"),
    ("`see`", "`screen`"),
    ("`shot`", "`screenshot`"),
    ("`do`", "`batch`"),
];
/// The flags that a tool has as fields. In a batch they stay flags.
const FIELDS: [(&str, &str); 11] = [
    ("--lines", "lines"),
    ("--near", "near"),
    ("--type", "type"),
    ("--nth", "nth"),
    ("--count", "count"),
    ("--label", "nth: 1"),
    ("--fresh", "fresh"),
    ("--wait", "wait"),
    ("--device", "device"),
    ("--runtime", "runtime"),
    ("--udid", "udid"),
];
const FOR_THE_USER: &str = " (a shell command, for the user to run)";

/// A wording, a command, a flag, or else an app's or a user's text, which is passed over.
static PIECE: LazyLock<Regex> = LazyLock::new(|| {
    let wordings = WORDINGS.map(|(shell, _)| regex::escape(shell)).join("|");
    let pattern =
        format!(r#"{wordings}|run `simfast boot ([^`]+)`|`([^`]+)`|\B--[a-z-]+|"[^"]*"|\n .*"#);
    Regex::new(&pattern).expect("the pattern is well formed")
});

pub fn reword_reply(reply: &mut Reply, is_batch: bool) {
    let reword_failure = |it: &mut Failure| it.message = reworded(&it.message, is_batch).into();
    match &mut reply.body {
        Err(failure) => reword_failure(failure),
        Ok(Body::Report(report)) => {
            let of_steps = report.steps.iter_mut().filter_map(|step| step.failure.as_mut());
            of_steps.chain(&mut report.failure).for_each(reword_failure);
            report.warning.iter_mut().for_each(|it| *it = reworded(it, is_batch));
        }
        Ok(_) => {}
    }
}

/// The remarks among the lines of a listing or a log, which no element or entry can start like.
pub fn reword_remarks(text: &str) -> String {
    let is_remark = |line: &str| {
        line.starts_with("incomplete: ")
            || line.starts_with('(') && line.ends_with("--lines shows more)")
    };
    let line = |line: &str| if is_remark(line) { reworded(line, false) } else { line.into() };
    text.split('\n').map(line).collect::<Vec<_>>().join("\n")
}

fn reworded(message: &str, is_batch: bool) -> String {
    let replacement = |found: &Captures| {
        let fields = FIELDS.iter().filter(|_| !is_batch);
        let known = WORDINGS.iter().chain(fields).find(|(shell, _)| *shell == &found[0]);
        let first_word =
            |command: &str| command.split(' ').next().unwrap_or_default().parse::<Verb>();
        match (known, found.get(1), found.get(2).map(|it| it.as_str())) {
            (Some((_, wording)), ..) => (*wording).to_owned(),
            (_, Some(udid), _) => format!("claim {} with `simulators`", udid.as_str()),
            (.., Some(step)) if first_word(step).is_ok() && !is_batch => {
                format!("the batch step `{step}`")
            }
            (.., Some(command)) if is_shell_command(command) => {
                format!("`{command}`{FOR_THE_USER}")
            }
            _ => found[0].to_owned(),
        }
    };
    PIECE.replace_all(message, replacement).into_owned()
}

fn is_shell_command(text: &str) -> bool {
    ["simfast ", "brew ", "sudo ", "xcrun ", "ssh", "kill ", "chmod "]
        .iter()
        .any(|it| text.starts_with(it))
}

#[cfg(test)]
mod tests {
    use super::reworded;

    #[test]
    fn advice_names_what_the_agent_has_and_quoted_text_stays() {
        for (shell, mcp) in [
            (
                "\"`see` --nth\" matches 2 elements; use an index, --type or --nth:\n  2 Button --type",
                "\"`see` --nth\" matches 2 elements; use an index, type or nth:\n  2 Button --type",
            ),
            (
                "A is not booted; run `simfast boot 0A1B`",
                "A is not booted; claim 0A1B with `simulators`",
            ),
            ("it is unknown; `see` shows the screen", "it is unknown; `screen` shows the screen"),
            (
                "`scroll down --to \"Row 9\"` reaches it",
                "the batch step `scroll down --to \"Row 9\"` reaches it",
            ),
            (
                "run `brew install axe`",
                "run `brew install axe` (a shell command, for the user to run)",
            ),
        ] {
            assert_eq!(reworded(shell, false), mcp);
        }
        let in_batch = "use --nth, or `rotate portrait`";
        assert_eq!(reworded(in_batch, true), in_batch);
    }
}
