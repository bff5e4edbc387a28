//! The command line as it was typed.

use std::ffi::OsString;

use clap::{Parser, Subcommand};

use crate::common::prelude::*;
use crate::engine::AppLogFilter;
use crate::frontend::caller::{ClaimOptions, FlowOptions};
use crate::frontend::suite::SuiteOptions;

/// Fast, token-cheap control of iOS Simulators and Android emulators for AI agents
#[derive(Parser)]
#[command(name = "simfast", version)]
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
    /// Run step files and Maestro flows on the free simulators, and report how they went
    #[command(
        after_help = "Examples:\n  simfast test flows\n  simfast test flows --boot --jobs 4 --retries 1 --junit junit.xml --out report"
    )]
    Test(Box<SuiteOptions>),
    /// Print every recent step, failures too, with its time, agent, duration and result
    #[command(
        after_help = "It covers every simulator, unless one is named.\n\nExamples:\n  simfast trace --since 5m --follow\n  simfast trace --udid checkout-test --save bug-report"
    )]
    Trace(TraceArgs),
    /// Open a live page of every simulator: its picture, its steps and its errors
    #[command(
        after_help = "Examples:\n  simfast watch\n  simfast watch --host mini1,mini2 --port 8400 --no-open"
    )]
    Watch(WatchArgs),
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
    #[command(after_help = "Example:\n  claude mcp add --scope user simfast -- simfast mcp")]
    Mcp,
    /// Print the agent skill
    #[command(after_help = "Example:\n  simfast skill --install")]
    Skill {
        /// Write it to Claude Code's skills folder instead
        #[arg(long)]
        install: bool,
        /// Into this repository's .claude/skills, to commit for the whole team
        #[arg(long, requires = "install")]
        project: bool,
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
    Guard {
        #[arg(long)]
        interrupt_after: Option<u64>,
        program: OsString,
        args: Vec<OsString>,
    },
    // Other machines, of any version, run this through ssh.
    #[command(hide = true)]
    Relay,
    // As with `guard`, an older program can run this.
    #[command(hide = true)]
    ReleaseAtEndOfInput,
}

#[derive(clap::Args)]
pub struct SeeArgs {
    /// Only what has this in its label, value or #identifier, on screen or off it
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub find: Option<String>,
    /// Only what is in the container with this label or #identifier
    #[arg(long = "in", value_name = "CONTAINER")]
    pub within: Option<String>,
    /// Every line, even if that is over 1,200 tokens
    #[arg(long)]
    pub all: bool,
    /// Show the identifiers of labelled elements too
    #[arg(long)]
    pub ids: bool,
    /// Print the device's own JSON instead
    #[arg(long, conflicts_with_all = ["from", "ids", "find", "within"])]
    pub raw: bool,
    /// Answer at once, even during another agent's step, and change nobody's indexes
    #[arg(long, conflicts_with_all = ["raw", "from", "find", "within"])]
    pub peek: bool,
    /// List a saved iOS tree or Android dump (- for standard input), with no device
    #[arg(long, value_name = "FILE")]
    pub from: Option<PathBuf>,
}

#[derive(clap::Args)]
pub struct TraceArgs {
    /// Every step this far back, as in 30s, 5m or 2h [default: the last few dozen]
    #[arg(long, value_name = "PERIOD")]
    pub since: Option<String>,
    /// Go on printing steps as they end, until interrupted
    #[arg(long, short)]
    pub follow: bool,
    /// Write a page for a bug report, with the raw trees and the tools' versions. Read it before you share it
    #[arg(long, value_name = "DIR", conflicts_with = "follow")]
    pub save: Option<PathBuf>,
}

#[derive(clap::Args)]
pub struct WatchArgs {
    /// The port on 127.0.0.1 [default: any that is free]
    #[arg(long, value_name = "N")]
    pub port: Option<u16>,
    /// Only print the page's address
    #[arg(long)]
    pub no_open: bool,
}

#[derive(clap::Args)]
pub struct ClaimArgs {
    #[command(flatten)]
    pub simulator: ClaimOptions,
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
    #[command(
        alias = "snapshot",
        after_help = "Examples:\n  simfast see\n  simfast see --find total\n  simfast see --from tree.json"
    )]
    See(SeeArgs),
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
        /// Print no listing, as with --no-see on the last step
        #[arg(long, conflicts_with = "file")]
        no_see: bool,
        #[command(flatten)]
        flow: FlowOptions,
    },
    /// Save a screenshot, as PNG or JPEG, and print its path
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
        /// Answer at once, even during another agent's step
        #[arg(long, conflicts_with = "compare")]
        peek: bool,
        /// Fail if it differs from this picture, or from this folder's for the model and appearance
        #[arg(long, value_name = "BASELINE", conflicts_with = "marks")]
        compare: Option<String>,
        /// How much of the screen may differ
        #[arg(long, value_name = "PERCENT", requires = "compare")]
        tolerance: Option<String>,
        /// Save the screen as the baseline, if it differs or there is none
        #[arg(long, requires = "compare")]
        update_shots: bool,
    },
    /// Show every booted simulator, who holds it and what it is doing
    #[command(
        alias = "devices",
        after_help = "Examples:\n  simfast ps --watch\n  simfast ps --host mini1,mini2"
    )]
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
    /// Show what the launched app has logged since the last step or `do` began
    #[command(
        after_help = "Examples:\n  simfast logs --last 60 --level error\n  simfast logs --follow --grep checkout"
    )]
    Logs {
        /// Go back this many seconds instead
        #[arg(long, value_name = "SECONDS", value_parser = clap::value_parser!(u64).range(1..=AppLogFilter::MOST_SECONDS))]
        last: Option<u64>,
        /// The most lines to show [default: 50, or as many as 1,200 tokens hold]
        #[arg(long)]
        lines: Option<usize>,
        /// Only messages that match this regular expression, ignoring case
        #[arg(long, value_name = "PATTERN", allow_hyphen_values = true)]
        grep: Option<String>,
        /// Only from this level up: info, default, error or fault
        #[arg(long)]
        level: Option<String>,
        /// Go on printing new lines until interrupted
        #[arg(long, short)]
        follow: bool,
    },
    /// Print the steps that succeeded or crashed the app since the last claim, as a step file
    #[command(
        after_help = "Examples:\n  simfast history > login.steps\n  simfast history --since-launch\n  simfast history --format maestro > login.yaml"
    )]
    History {
        /// Only the last N steps
        #[arg(long, value_name = "N")]
        last: Option<usize>,
        /// Only from the last `launch` on
        #[arg(long)]
        since_launch: bool,
        /// Name elements by identifier where they have one, to replay in any language
        #[arg(long)]
        ids: bool,
        /// Those from before the claim too
        #[arg(long)]
        all: bool,
        /// `--format maestro` sets this.
        #[arg(skip)]
        as_maestro_flow: bool,
    },
}
