//! The help: the commands by purpose, and for each only the flags that concern it.

use clap::{Arg, ArgAction, Command, CommandFactory};
use strum::VariantArray;

use super::args::Args;
use crate::common::prelude::*;
use crate::verbs::{Purpose, Spec, VerbName};

/// Each heading has these commands, and then the steps of its purpose.
const GROUPS: [(&str, &str, Option<Purpose>); 6] = [
    ("Read and check the screen", "see shot test", Some(Purpose::Check)),
    ("Act on it", "do", Some(Purpose::Act)),
    ("Apps", "apps logs history", Some(Purpose::Apps)),
    ("The device's state", "", Some(Purpose::Device)),
    (
        "Simulators and agents",
        "ps watch trace status claim release prune boot shutdown warm stop",
        None,
    ),
    ("Set-up", "doctor mcp skill serve completions", None),
];

const OVERVIEW: &str = "\
Examples:
  simfast see
  simfast tap General
  simfast --virtual do \"launch com.apple.Preferences\" \"tap General\"

`simfast COMMAND --help` describes one. Exit status: 0 done, 1 failed, 2 wrong usage.";

const TARGETS: &str = "\
A TARGET is an index from the last listing, a label, #identifier, X,Y or X%,Y%. Narrow it with --near LABEL,
--in CONTAINER, --type T or --nth N; --label makes digits a label. A check, and any step of a test, needs the
whole label unless it has --contains. --exact takes no part of one, and --regex a regular expression.";

const LITERAL_TEXT: &str = "\
Put TEXT in quotes, or after --, if a word of it looks like a flag. With --escapes it may
hold \\n, \\t and \\uXXXX.";

const SETTLING: &str = "\
--no-see prints no listing, --confirm also requires two equal reads, and --settle MS waits a fixed
time instead of adaptively.";

/// The step that a command's first word names. On its own, `shot` is a command with more flags.
pub fn step_verb(word: &str) -> Option<VerbName> {
    word.parse().ok().filter(|verb| *verb != VerbName::Shot)
}

/// Adds what clap does not parse but should describe: the global flags and the steps.
pub fn grammar() -> Command {
    let grammar = Args::command().subcommands(step_verbs().map(step)).mut_subcommands(|command| {
        let name = command.get_name().to_owned();
        command.args(global_flags().filter(|flag| concerns(flag.get_id().as_str(), &name)))
    });
    let groups = groups(&grammar);
    let usage = "{about}\n\n{usage-heading} {usage}";
    let template = format!("{usage}\n\n{groups}Options:\n{{options}}\n\n{OVERVIEW}");
    grammar.args(global_flags()).help_template(template)
}

fn step_verbs() -> impl Iterator<Item = VerbName> {
    VerbName::VARIANTS.iter().copied().filter(|verb| *verb != VerbName::Shot)
}

fn step(verb: VerbName) -> Command {
    let Spec { about, details, usage, examples, has_target, .. } = *verb.spec();
    let examples = format!("Examples:\n  {}", examples.join("\n  "));
    let paragraphs = [
        Some(details).filter(|it| !it.is_empty()),
        has_target.then_some(TARGETS),
        usage.contains("TEXT").then_some(LITERAL_TEXT),
        Some(SETTLING),
        Some(&examples),
    ];
    Command::new(verb.to_string())
        .about(about)
        .override_usage(format!("simfast {verb} {usage}"))
        .after_help(paragraphs.into_iter().flatten().join("\n\n"))
}

fn groups(grammar: &Command) -> String {
    let mut text = String::new();
    for (heading, commands, purpose) in GROUPS {
        text += &format!("{heading}:\n");
        let steps = step_verbs().filter(|verb| Some(verb.spec().purpose) == purpose);
        let commands = commands.split_whitespace().map(String::from);
        for name in commands.chain(steps.map(|verb| verb.to_string())) {
            let about = grammar.find_subcommand(&name).and_then(Command::get_about);
            text += &format!("  {name:12} {}\n", about.cloned().unwrap_or_default());
        }
        text += "\n";
    }
    text
}

fn global_flags() -> impl Iterator<Item = Arg> {
    let flag = |name: &'static str, help: &'static str| Arg::new(name).long(name).help(help);
    [
        flag("udid", "The device: a UDID or a serial, a prefix of one, a name, its holder, or HOST/UDID [env: SIMFAST_UDID]").value_name("UDID"),
        flag("host", "Another machine, through ssh; or several, with commas [env: SIMFAST_HOST]").value_name("DEST"),
        flag("platform", "Which devices to choose among [default: ios if there is any simulator] [env: SIMFAST_PLATFORM]").value_name("PLATFORM").value_parser(["ios", "android"]),
        flag("format", "How to print [env: SIMFAST_FORMAT]").value_name("FORMAT").value_parser(["full", "brief", "json"]),
        flag("force", "Even if another agent holds the simulator. Put it before a step that takes text").action(ArgAction::SetTrue),
        flag("virtual", "Use a virtual simulator or emulator, which needs no Mac and no Android [env: SIMFAST_VIRTUAL]").action(ArgAction::SetTrue),
    ]
    .into_iter()
}

fn concerns(flag: &str, command: &str) -> bool {
    match command {
        "skill" | "completions" => false,
        "serve" => flag == "virtual",
        "ps" | "prune" | "watch" => !["udid", "force"].contains(&flag),
        "see" | "shot" | "assert" | "wait" | "status" | "warm" | "apps" | "logs" | "history"
        | "trace" | "claim" | "boot" | "mcp" => flag != "force",
        _ => true,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `UPDATE_DOCS=1` writes the page.
    #[test]
    fn the_manuals_steps_are_those_of_the_verbs_files() {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/steps.md");
        let page = std::fs::read_to_string(path).unwrap();
        let mut wanted = page[..page.find("\n## ").unwrap_or(page.len())].to_owned();
        for (heading, purpose) in [
            ("Act", Purpose::Act),
            ("Check", Purpose::Check),
            ("Apps", Purpose::Apps),
            ("The device's state", Purpose::Device),
        ] {
            wanted += &format!("\n## {heading}\n");
            for verb in VerbName::VARIANTS.iter().filter(|it| it.spec().purpose == purpose) {
                let Spec { about, details, usage, .. } = verb.spec();
                let (usage, text) = (format!("{verb} {usage}"), format!("{about}. {details}"));
                wanted +=
                    &format!("\n### {verb}\n\n`{}`\n\n{}\n", usage.trim_end(), text.trim_end());
            }
        }
        if std::env::var_os("UPDATE_DOCS").is_some() {
            return std::fs::write(path, wanted).unwrap();
        }
        assert!(
            page == wanted,
            "docs/steps.md is out of date; run `UPDATE_DOCS=1 cargo test --lib manuals_steps`"
        );
    }

    #[test]
    fn every_command_is_under_one_heading() {
        let mut grammar = super::grammar();
        let help = grammar.render_help().to_string();
        let shown = grammar.get_subcommands().filter(|it| !it.is_hide_set());
        for name in shown.map(|it| it.get_name()).filter(|name| *name != "help") {
            assert_eq!(help.matches(&format!("\n  {name} ")).count(), 1, "{name}");
        }
    }
}
