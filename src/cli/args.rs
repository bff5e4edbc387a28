//! The command line as it was typed.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{Arg, ArgAction, CommandFactory, Parser, Subcommand};
use strum::VariantArray;

use super::help;
use crate::failure::{Result, bail};
use crate::step::{Verb, VerbSpec};
use crate::wire::Work;

/// Fast, token-cheap iOS Simulator control for AI agents
#[derive(Parser)]
#[command(name = "simfast", version, after_help = help::OVERVIEW)]
pub struct Args {
    #[command(subcommand)]
    pub command: Option<CliCommand>,
}

#[derive(Subcommand)]
pub enum CliCommand {
    #[command(flatten)]
    Request(CliRequest),
    /// Take a free simulator, and print its UDID, or HOST/UDID
    #[command(
        after_help = "Examples:\n  simfast claim --boot --wait 300 --holder checkout-test\n  simfast --udid checkout-test see\n  simfast claim --fresh --device \"iPhone SE\" -- ./check.sh"
    )]
    Claim(ClaimArgs),
    /// Check the set-up, and say how to mend it
    #[command(
        after_help = "Examples:\n  simfast doctor\n  simfast doctor --live --udid \"iPhone 17\""
    )]
    Doctor {
        /// Also try taps, text and rotation in the named simulator's Settings app
        #[arg(long)]
        live: bool,
    },
    /// Serve MCP on standard input and output
    #[command(after_help = "Example:\n  claude mcp add --scope user ios -- simfast mcp")]
    Mcp,
    /// Print the agent skill
    #[command(after_help = "Example:\n  simfast skill --install")]
    Skill {
        /// Write it to Claude Code's skills folder instead
        #[arg(long)]
        install: bool,
    },
    /// Run the supervisor in the foreground
    #[command(after_help = "Example:\n  simfast serve")]
    Serve {
        #[arg(long, hide = true)]
        detached: bool,
    },
    /// Print a shell's completion script
    #[command(after_help = "Example:\n  simfast completions zsh > ~/.zfunc/_simfast")]
    Completions { shell: clap_complete::Shell },
    // A supervisor that outlives an upgrade runs the new program with these arguments.
    #[command(hide = true)]
    Guard { program: OsString, args: Vec<OsString> },
    // Other machines, of any version, run this through ssh.
    #[command(hide = true)]
    Relay,
    // As with `guard`, an older program can run this.
    #[command(hide = true)]
    ReleaseAtEndOfInput,
}

#[derive(clap::Args)]
pub struct ClaimArgs {
    /// Boot one if no booted simulator is free
    #[arg(long)]
    pub boot: bool,
    /// An erased simulator of simfast's own, created if need be
    #[arg(long)]
    pub fresh: bool,
    /// Only this model, as in "iPhone SE"
    #[arg(long, value_name = "NAME")]
    pub device: Option<String>,
    /// Only this iOS version, as in 26 or 18.5
    #[arg(long, value_name = "VERSION")]
    pub runtime: Option<String>,
    /// Queue for this long if none is free
    #[arg(long, value_name = "SECONDS", allow_negative_numbers = true)]
    pub wait: Option<f64>,
    /// A name that `ps` shows and --udid takes [default: SIMFAST_AGENT, or the calling process]
    #[arg(long, value_name = "NAME")]
    pub holder: Option<String>,
    /// Minutes of disuse after which the claim ends [default: 30]
    #[arg(long, value_name = "MIN")]
    pub ttl: Option<String>,
    /// Run this on the simulator, and release it when that ends
    #[arg(last = true, value_name = "COMMAND")]
    pub command: Vec<String>,
}

/// The commands that come down to one answer from a supervisor.
#[derive(Subcommand)]
pub enum CliRequest {
    /// List what is on screen
    #[command(after_help = "Examples:\n  simfast see\n  simfast see --from tree.json")]
    See {
        /// Print the device's own JSON instead
        #[arg(long, conflicts_with = "from")]
        raw: bool,
        /// List a saved tree (- for standard input), with no device
        #[arg(long, value_name = "FILE")]
        from: Option<PathBuf>,
    },
    /// Run many steps, and list the screen once at the end
    #[command(
        after_help = "Examples:\n  simfast do \"tap General\" \"tap About\"\n  simfast do --file login.steps"
    )]
    Do {
        #[arg(value_name = "STEP", required_unless_present = "file")]
        steps: Vec<String>,
        /// Read the steps from a file (- for standard input), one a line
        #[arg(long, conflicts_with = "steps")]
        file: Option<PathBuf>,
    },
    /// Save a screenshot, and print its path
    #[command(after_help = "Examples:\n  simfast shot\n  simfast shot --points --marks screen.png")]
    #[command(alias = "screenshot")]
    Shot {
        path: Option<PathBuf>,
        /// One pixel for each point, so that positions can be tapped as they are
        #[arg(long)]
        points: bool,
        /// Draw each element's box and number
        #[arg(long)]
        marks: bool,
    },
    /// Show every booted simulator
    #[command(after_help = "Examples:\n  simfast ps --watch\n  simfast ps --host mini1,mini2")]
    Ps {
        /// Refresh every second
        #[arg(long)]
        watch: bool,
    },
    /// Show one simulator, and which path to it is in use
    #[command(after_help = "Example:\n  simfast status --udid \"iPhone 17\"")]
    Status,
    /// Start a simulator's companion now
    #[command(after_help = "Example:\n  simfast warm")]
    Warm,
    /// Release a simulator's companion, cancelling what it is doing
    #[command(after_help = "Examples:\n  simfast stop\n  simfast stop --all")]
    Stop {
        /// End the supervisor and every companion
        #[arg(long)]
        all: bool,
    },
    /// Give a claimed simulator back
    #[command(after_help = "Examples:\n  simfast release\n  simfast release checkout-test")]
    Release {
        /// A simulator, or its holder
        simulator: Option<String>,
        /// Even if another agent holds it
        #[arg(long)]
        force: bool,
    },
    /// Delete the simulators that `claim --fresh` created and nobody holds
    #[command(after_help = "Example:\n  simfast prune")]
    Prune,
    /// Boot a simulator, and wait until its screen can be read
    #[command(after_help = "Example:\n  simfast boot \"iPhone 17\"")]
    Boot { simulator: Option<String> },
    /// Shut a simulator down
    #[command(after_help = "Example:\n  simfast shutdown \"iPhone 17\"")]
    Shutdown { simulator: Option<String> },
    /// List the installed apps
    #[command(after_help = "Example:\n  simfast apps")]
    Apps,
    /// Show what the launched app has logged since the last action
    #[command(after_help = "Example:\n  simfast logs --last 60 --lines 200")]
    Logs {
        /// Go back this many seconds instead
        #[arg(long, value_name = "SECONDS", value_parser = clap::value_parser!(u64).range(1..=Work::MOST_LOG_SECONDS))]
        last: Option<u64>,
        /// The most lines to show
        #[arg(long, default_value_t = Work::USUAL_LOG_LINES as u16, value_parser = clap::value_parser!(u16).range(1..=Work::MOST_LOG_LINES as i64))]
        lines: u16,
    },
    /// Print the steps that succeeded since the simulator was last claimed, as a step file
    #[command(
        after_help = "Examples:\n  simfast history > login.steps\n  simfast history --since-launch"
    )]
    History {
        /// Only the last N steps
        #[arg(long, value_name = "N")]
        last: Option<usize>,
        /// Only from the last `launch` on
        #[arg(long)]
        since_launch: bool,
        /// Those from before the claim too
        #[arg(long)]
        all: bool,
    },
}

/// The flags that are accepted anywhere on the line, even in the middle of a step's text.
#[derive(Default)]
pub struct Globals {
    pub udid: Option<String>,
    pub host: Option<String>,
    pub format: Option<String>,
    pub is_virtual: bool,
}

impl Globals {
    /// Takes them out of `words`.
    pub fn extract(&mut self, words: Vec<String>) -> Result<Vec<String>> {
        let (mut rest, mut words) = (Vec::new(), words.into_iter());
        while let Some(word) = words.next() {
            let (name, attached) = word
                .split_once('=')
                .map_or((&*word, None), |(name, value)| (name, Some(value.to_owned())));
            let slot = match name {
                "guard" if rest.is_empty() => return Ok([word].into_iter().chain(words).collect()),
                // What follows is another program's.
                "--" if rest.first().is_some_and(|command| command == "claim") => {
                    return Ok(rest.into_iter().chain([word]).chain(words).collect());
                }
                "--virtual" if attached.is_none() => {
                    self.is_virtual = true;
                    continue;
                }
                "--udid" => &mut self.udid,
                "--host" => &mut self.host,
                "--format" => &mut self.format,
                _ => {
                    rest.push(word);
                    continue;
                }
            };
            match attached.or_else(|| words.next()) {
                Some(value) if !value.trim().is_empty() => *slot = Some(value),
                // An empty `--udid "$UDID"` must not fall back on somebody else's simulator.
                _ => bail!(Usage, "{name} needs a value"),
            }
        }
        Ok(rest)
    }
}

/// Adds what clap does not parse but should describe: the global flags and the steps.
pub fn grammar() -> clap::Command {
    let global =
        |name: &'static str, help: &'static str| Arg::new(name).long(name).global(true).help(help);
    let steps = Verb::VARIANTS.iter().map(|&verb| {
        let VerbSpec { about, usage, examples, .. } = verb.spec();
        let command = clap::Command::new(verb.to_string())
            .about(about)
            .override_usage(format!("simfast {verb} {usage}"));
        command.display_order(0).after_help(format!(
            "{}\n\nExamples:\n  {}",
            help::STEP_FLAGS,
            examples.join("\n  ")
        ))
    });
    Args::command()
        .arg(
            global("udid", "The simulator: a UDID, a prefix of one, a name, its holder, or HOST/UDID [env: SIMFAST_UDID]")
                .value_name("UDID"),
        )
        .arg(
            global("host", "Another machine, through ssh; or several, with commas [env: SIMFAST_HOST]")
                .value_name("DEST"),
        )
        .arg(
            global("format", "How to print [env: SIMFAST_FORMAT]")
                .value_name("FORMAT")
                .value_parser(["full", "brief", "json"]),
        )
        .arg(
            global("virtual", "Use a virtual simulator, which needs no Mac [env: SIMFAST_VIRTUAL]")
                .action(ArgAction::SetTrue),
        )
        .subcommands(steps)
}
