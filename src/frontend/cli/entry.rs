//! Sorts the command line to the code for its command.

use std::process::ExitCode;

use clap::FromArgMatches;
use clap::error::ContextKind;

use super::args::{Args, CliCommand, CliRequest};
use super::globals::Globals;
use super::serve::{self, Provision};
use super::{claim, commands, doctor, help, relay, skill, terminal, test, trace, watch};
use crate::common::prelude::*;
use crate::common::variables;
use crate::frontend::caller::{self, Caller, ExitReleaser};
use crate::frontend::mcp;
use crate::frontend::output::{self, Format, ReplyContext};
use crate::platform::ios::guard;
use crate::verbs::{Step, habits};

pub fn main(provision: Provision) -> ExitCode {
    let mut format = Format::Full;
    run(&mut format, provision).unwrap_or_else(|failure| {
        terminal::finish(output::answer(&failure.into(), &ReplyContext::Plain, format))
    })
}

/// Sets `format` as soon as it is known, so that later errors come out in it.
fn run(format: &mut Format, provision: Provision) -> Result<ExitCode> {
    let words = std::env::args_os().skip(1).map(|word| word.into_string());
    let Ok(words) = words.collect() else { bail!(Usage, "an argument is not UTF-8 text") };
    let mut globals = Globals::default();
    let words = globals.extract(words);
    let chosen_format = globals.format.clone().or(variables::text("SIMFAST_FORMAT"));
    if let Some(name) = &chosen_format {
        *format = name.parse().map_err(|_| {
            Code::Usage.with(format!("the format is full, brief or json, not {}", quoted(name)))
        })?;
    }
    let (words, format) = (in_our_words(words?)?, *format);
    let caller =
        || Caller::from_env(globals.udid.as_deref(), globals.host.as_deref(), globals.is_virtual);

    let asks_for_help = matches!(&words[..], [_, flag] if flag == "--help" || flag == "-h");
    if let Some(verb) =
        words.first().and_then(|word| help::step_verb(word)).filter(|_| !asks_for_help)
    {
        let (step, caller) = (Step::from_args(verb, &words[1..])?, caller()?);
        return block_on(commands::step(&caller, step, format));
    }
    let mut grammar = help::grammar();
    let parsed = grammar.try_get_matches_from_mut(["simfast".into()].into_iter().chain(words));
    let command = match parsed.and_then(|matches| Args::from_arg_matches(&matches)) {
        Ok(args) => args.command,
        Err(error)
            if error.get(ContextKind::InvalidArg).is_some_and(|it| it.to_string() == "--json") =>
        {
            bail!(Usage, "{}", habits::NO_JSON_FLAG)
        }
        Err(error) if error.use_stderr() => {
            bail!(Usage, "{}", error.to_string().trim_start_matches("error: ").trim_end())
        }
        Err(help) => help.exit(),
    };
    match command {
        None => _ = grammar.print_help(),
        Some(CliCommand::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut grammar, "simfast", &mut script);
            terminal::print(&String::from_utf8_lossy(&script))?;
        }
        Some(CliCommand::Guard { interrupt_after, program, args }) => {
            return guard::run(program, args, interrupt_after.map(Duration::from_secs))
                .context(Code::Device, "cannot run the tool");
        }
        Some(CliCommand::Relay) => block_on(relay::serve())?,
        Some(CliCommand::Serve { .. }) if globals.host.is_some() => {
            bail!(
                Usage,
                "serve runs where it is started; with --host, any other command starts a supervisor there"
            )
        }
        Some(CliCommand::Serve { detached }) => {
            let serve = if detached { serve::detached } else { serve::in_foreground };
            serve(caller::runtime_dir(globals.is_virtual.into())?, provision)?
        }
        Some(CliCommand::Skill { install: false }) => _ = terminal::print(skill::TEXT)?,
        Some(CliCommand::Skill { install: true }) => _ = terminal::print(&skill::install()?)?,
        Some(CliCommand::Doctor { live }) => {
            return block_on(doctor::run(&caller()?, live, format));
        }
        Some(CliCommand::Mcp) => {
            let format = if chosen_format.is_some() { format } else { Format::Brief };
            block_on(mcp::serve(caller()?, format))?;
        }
        Some(CliCommand::Request(CliRequest::See { from: Some(file), ids, .. })) => {
            return commands::see_saved(&file, ids, format);
        }
        Some(CliCommand::Request(request)) => {
            return block_on(commands::run(request, caller()?, format));
        }
        Some(CliCommand::Claim(args)) => {
            let mut caller = caller()?;
            // The variable names the simulator that the caller has already, not the one that it wants.
            caller.route.simulator = globals.udid.clone();
            return block_on(claim::run(args, &caller, format));
        }
        Some(CliCommand::Test(args)) => {
            return block_on(test::run(args, &globals, caller()?, format));
        }
        Some(CliCommand::Trace(args)) => return block_on(trace::run(args, &caller()?, format)),
        Some(CliCommand::Watch(args)) => return block_on(watch::run(args, &caller()?, format)),
        Some(CliCommand::ReleaseAtEndOfInput) => {
            let caller = caller()?;
            block_on(async {
                ExitReleaser::serve(&caller).await;
                Ok(())
            })?
        }
    }
    Ok(ExitCode::SUCCESS)
}

/// Another tool's verb is translated, or answered with the command to use.
fn in_our_words(mut words: Vec<String>) -> Result<Vec<String>> {
    let Some((verb, operands)) = words.split_first() else { return Ok(words) };
    if let Some(advice) = habits::advice(verb, &operands.join(" "), "simfast ") {
        bail!(Usage, "{advice}");
    }
    if let Some(ours) = habits::translation(verb) {
        words.splice(..1, ours.iter().map(|word| word.to_string()));
    }
    Ok(words)
}

/// One thread, since a client's whole life is a few milliseconds of waiting on a socket.
fn block_on<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let runtime = runtime.context(Code::Supervisor, "cannot start")?;
    let result = runtime.block_on(work);
    // A read of standard input cannot be interrupted, and must not keep us.
    runtime.shutdown_background();
    result
}
