//! The agent skill, which is built into the program.

use std::fs;

use crate::common::output_file;
use crate::common::prelude::*;

pub const TEXT: &str = include_str!("../../../skills/simfast/SKILL.md");

/// Writes the skill where Claude Code looks for it, and says what was done.
pub fn install(is_for_project: bool) -> Result<String> {
    let config = match is_for_project {
        true => {
            let here =
                std::env::current_dir().context(Code::File, "cannot find the working folder")?;
            Some(
                here.ancestors()
                    .find(|it| it.join(".git").exists())
                    .unwrap_or(&here)
                    .join(".claude"),
            )
        }
        false => std::env::var_os("CLAUDE_CONFIG_DIR")
            .map(PathBuf::from)
            .or(std::env::home_dir().map(|home| home.join(".claude"))),
    };
    let Some(config) = config else { bail!(File, "there is no home folder; set HOME") };
    let folder = config.join("skills/simfast");
    let path = folder.join("SKILL.md");
    let cannot_write = format!("cannot write {}", path.display());
    fs::create_dir_all(&folder).context(Code::File, &cannot_write)?;
    let mut remark = String::new();
    // It may hold the user's own edits.
    if fs::read(&path).is_ok_and(|old| old != TEXT.as_bytes()) {
        let mut names = (1..).map(|number| folder.join(format!("SKILL.md.{number}")));
        let backup = names.find(|path| !path.exists()).unwrap_or_default();
        fs::rename(&path, &backup).context(Code::File, &cannot_write)?;
        remark = format!("; the earlier one is now {}", backup.display());
    }
    output_file::replace(&path, |file| file.write_all(TEXT.as_bytes()))?;
    Ok(format!("installed {}{remark}", path.display()))
}

#[cfg(test)]
mod tests {
    use super::TEXT;
    use crate::frontend::cli::globals::Globals;
    use crate::frontend::cli::help::{grammar, step_verb};
    use crate::verbs::{Step, parse_batch};

    fn check(example: &str) {
        let words =
            Globals::default().extract(shlex::split(example).unwrap()[1..].to_vec()).unwrap();
        match step_verb(&words[0]) {
            Some(verb) => _ = Step::from_args(verb, &words[1..]).expect(example),
            None if words[0] == "do" && words[1] != "--file" => {
                _ = parse_batch(&words[1..]).expect(example)
            }
            None => _ = grammar().no_binary_name(true).try_get_matches_from(words).expect(example),
        }
    }

    /// The commands in a text, without what the shell does around them.
    fn examples(text: &str) -> Vec<&str> {
        let commands = text.lines().filter_map(|line| {
            // Before `--`, the word is the name that an MCP client gives the server.
            (line.match_indices("simfast ").map(|(at, _)| &line[at..]))
                .find(|command| !command.starts_with("simfast -- "))
                .filter(|_| line.starts_with("  ") && !line.contains('`'))
        });
        commands.filter_map(|command| command.split([')', '>']).next()).collect()
    }

    #[test]
    fn every_example_in_the_skill_parses() {
        let examples = examples(TEXT);
        assert!(examples.len() > 10);
        examples.into_iter().for_each(check);
    }

    #[test]
    fn every_command_has_examples_in_its_help_and_they_parse() {
        for command in grammar().get_subcommands().filter(|command| !command.is_hide_set()) {
            let help = command.get_after_help().map(ToString::to_string).unwrap_or_default();
            let examples = examples(&help);
            assert!(!examples.is_empty(), "{} has no example", command.get_name());
            examples.into_iter().for_each(check);
        }
    }
}
