//! Parses the command line, and runs its command.

use std::process::ExitCode;

use clap::FromArgMatches;
use clap::error::{ContextKind, Error};
use futures_util::FutureExt;

use super::args::{Args, CliCommand, CliRequest, SeeArgs};
use super::globals::Globals;
use super::serve::{self, Provision};
use super::{claim, commands, doctor, help, relay, saved, skill, terminal, trace};
use crate::common::prelude::*;
use crate::common::variables;
use crate::frontend::caller::{self, Caller, ExitCleanup};
use crate::frontend::mcp;
use crate::frontend::output::{self, Format, Output, ReplyContext};
use crate::platform::ios::guard;
use crate::verbs::audit::Audit;
use crate::verbs::{Action, Step, aliases};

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
    let command = words.as_ref().ok().and_then(|it| it.first().cloned()).unwrap_or_default();
    let is_for_maestro =
        command == "history" && chosen_format.iter().any(|it| it.eq_ignore_ascii_case("maestro"));
    if let Some(name) = chosen_format.as_ref().filter(|_| !is_for_maestro) {
        let advice =
            if command == "test" { "; for a report, use --junit FILE or --out DIR" } else { "" };
        let problem = format!("the format is full, brief or json, not {}{advice}", quoted(name));
        *format = name.parse().map_err(|_| Code::Usage.with(problem))?;
    }
    let (words, format) = (translate_verb(words?)?, *format);
    let Globals { ref udid, ref host, ref platform, is_virtual, is_forced, .. } = globals;
    let caller = || {
        let mut caller =
            Caller::from_env(udid.as_deref(), host.as_deref(), platform.as_deref(), is_virtual)?;
        caller.sender.is_forced = is_forced;
        Result::<_>::Ok(caller)
    };

    let asks_for_help = matches!(&words[..], [_, flag] if flag == "--help" || flag == "-h");
    if !asks_for_help && let Some(verb) = words.first().and_then(|word| help::step_verb(word)) {
        let step = Step::from_args(verb, &words[1..])?;
        if let Action::Audit(Audit { from: Some(file), .. }) = &step.action {
            return saved::audit(file, format).map(terminal::finish);
        }
        step.refuse_variable()?;
        let remark = globals.check_around_text(verb, &words[1..])?;
        return block_on(commands::step(step, remark.as_deref(), &caller()?, format))
            .map(terminal::finish);
    }
    let mut grammar = help::grammar();
    if !command.is_empty()
        && !command.starts_with('-')
        && command != "help"
        && grammar.find_subcommand(&words[0]).is_none()
    {
        let commands = grammar.get_subcommands().filter(|it| !it.is_hide_set());
        bail!(
            Usage,
            "{}",
            aliases::unknown("command", &command, commands.map(|it| it.get_name().into()))
        );
    }
    let parsed = grammar.try_get_matches_from_mut(["simfast".into()].into_iter().chain(words));
    let args = parsed.and_then(|matches| Args::from_arg_matches(&matches)).map_err(usage_error)?;
    let Some(mut command) = args.command else {
        _ = grammar.print_help();
        return Ok(ExitCode::SUCCESS);
    };
    if let CliCommand::Request(CliRequest::History { as_maestro_flow, .. }) = &mut command {
        *as_maestro_flow = is_for_maestro;
    }
    let no_output = |()| Output::default();
    let output = match command {
        CliCommand::Request(CliRequest::See(ref args @ SeeArgs { from: Some(ref file), .. })) => {
            saved::see(file, args, format)
        }
        CliCommand::Request(request) => block_on(commands::run(request, caller()?, format)),
        CliCommand::Claim(args) => {
            let mut caller = caller()?;
            // SIMFAST_UDID names the simulator that the caller has already, so only --udid counts.
            caller.route.simulator = udid.clone();
            return block_on(claim::run(args, &caller, format));
        }
        CliCommand::Test(args) => block_on(commands::test(*args, &globals, caller()?, format)),
        CliCommand::Trace(args) => block_on(trace::run(args, &caller()?, format)),
        CliCommand::Watch(args) => block_on(commands::watch(args, &caller()?, format)),
        CliCommand::Doctor { live } => block_on(doctor::run(&caller()?, live, format)),
        CliCommand::Mcp => {
            let format = if chosen_format.is_some() { format } else { Format::Brief };
            block_on(mcp::serve(caller()?, format)).map(no_output)
        }
        CliCommand::Skill { install: false, .. } => Ok(Output::success(skill::TEXT)),
        CliCommand::Skill { install: true, project } => {
            skill::install(project).map(Output::success)
        }
        CliCommand::Serve { .. } if host.is_some() => {
            let advice = "with --host, any other command starts a supervisor there";
            bail!(Usage, "serve runs where it is started; {advice}")
        }
        CliCommand::Serve { detached } => {
            let serve = if detached { serve::detached } else { serve::in_foreground };
            serve(caller::runtime_dir(is_virtual.into())?, provision).map(no_output)
        }
        CliCommand::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut grammar, "simfast", &mut script);
            Ok(Output::success(String::from_utf8_lossy(&script)))
        }
        CliCommand::Guard { interrupt_after, program, args } => {
            let status = guard::run(program, args, interrupt_after.map(Duration::from_secs));
            return status.context(Code::Device, "cannot run the tool");
        }
        CliCommand::Relay => block_on(relay::serve()).map(no_output),
        CliCommand::ReleaseAtEndOfInput => {
            block_on(ExitCleanup::run_in_child(&caller()?).map(Ok)).map(no_output)
        }
    };
    output.map(terminal::finish)
}

/// clap reports `--help` and `--version` as errors too. For those, this prints and exits.
fn usage_error(error: Error) -> Failure {
    if error.get(ContextKind::InvalidArg).is_some_and(|it| it.to_string() == "--json") {
        return Code::Usage.with(aliases::NO_JSON_FLAG);
    }
    if !error.use_stderr() {
        error.exit();
    }
    Code::Usage.with(error.to_string().trim_start_matches("error: ").trim_end())
}

/// Another tool's verb is translated, or answered with the command to use.
fn translate_verb(mut words: Vec<String>) -> Result<Vec<String>> {
    let Some((verb, operands)) = words.split_first() else { return Ok(words) };
    if let Some(advice) = aliases::advice(verb, &operands.join(" "), "simfast ") {
        bail!(Usage, "{advice}");
    }
    if let Some(ours) = aliases::translation(verb) {
        words.splice(..1, ours.iter().map(|word| word.to_string()));
    }
    Ok(words)
}

/// One thread, since a client's whole life is a few milliseconds of waiting on a socket.
fn block_on<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let runtime = runtime.context(Code::Supervisor, "cannot start")?;
    let result = runtime.block_on(work);
    // A read of standard input cannot be interrupted, and must not delay the exit.
    runtime.shutdown_background();
    result
}
