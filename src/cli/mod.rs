//! Turns the command line into a request, and the reply into output and an exit status.

mod args;
mod help;
mod commands;
mod doctor;
mod skill;
mod serve;
mod relay;
mod terminal;

use std::io;
use std::path::Path;
use std::process::ExitCode;

use clap::FromArgMatches;

use self::args::{Args, Command, Globals, Request};
use crate::caller::{self, Caller};
use crate::device::guard;
use crate::failure::{Code, Context, Result, bail};
use crate::mcp;
use crate::present::{self, Format, Occasion};
use crate::screen::text::quoted;
use crate::step::{Step, Verb};
use crate::variables;

/// Lays out that many virtual simulators and their tools in a folder.
pub type Provision = fn(&Path, u32) -> io::Result<()>;

pub fn main(provision: Provision) -> ExitCode {
    let mut format = Format::Full;
    run(&mut format, provision).unwrap_or_else(|failure| {
        terminal::finish(present::answer(&failure.into(), &Occasion::Plain, format))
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
    let (words, format) = (words?, *format);
    let caller =
        || Caller::from_env(globals.udid.as_deref(), globals.host.as_deref(), globals.is_virtual);

    let asks_for_help = matches!(&words[..], [_, flag] if flag == "--help" || flag == "-h");
    if let Some(verb) =
        words.first().and_then(|word| word.parse::<Verb>().ok()).filter(|_| !asks_for_help)
    {
        let (step, caller) = (Step::from_args(verb, &words[1..])?, caller()?);
        return block_on(commands::step(&caller, step, format));
    }
    let mut grammar = args::grammar();
    let parsed = grammar.try_get_matches_from_mut(["simfast".into()].into_iter().chain(words));
    let command = match parsed.and_then(|matches| Args::from_arg_matches(&matches)) {
        Ok(args) => args.command,
        Err(error) if error.use_stderr() => {
            bail!(Usage, "{}", error.to_string().trim_start_matches("error: ").trim_end())
        }
        Err(help) => help.exit(),
    };
    match command {
        None => _ = grammar.print_help(),
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut grammar, "simfast", &mut script);
            terminal::print(&String::from_utf8_lossy(&script))?;
        }
        Some(Command::Guard { program, args }) => {
            return guard::run(program, args).context(Code::Device, "cannot run the companion");
        }
        Some(Command::Relay) => block_on(relay::serve())?,
        Some(Command::Serve { .. }) if globals.host.is_some() => {
            bail!(
                Usage,
                "serve runs where it is started; with --host, any other command starts a supervisor there"
            )
        }
        Some(Command::Serve { detached }) => {
            let serve = if detached { serve::detached } else { serve::in_foreground };
            serve(caller::runtime_dir(globals.is_virtual.into())?, provision)?
        }
        Some(Command::Skill { install: false }) => _ = terminal::print(skill::TEXT)?,
        Some(Command::Skill { install: true }) => _ = terminal::print(&skill::install()?)?,
        Some(Command::Doctor { live }) => return block_on(doctor::run(&caller()?, live, format)),
        Some(Command::Mcp) => {
            let format = if chosen_format.is_some() { format } else { Format::Brief };
            block_on(mcp::serve(caller()?, format))?;
        }
        Some(Command::Request(Request::See { from: Some(file), .. })) => {
            return commands::see_saved(&file, format);
        }
        Some(Command::Request(request)) => {
            let mut caller = caller()?;
            // The variable names the simulator that the caller has already, not the one that it wants.
            if let Request::Claim { .. } = request {
                caller.route.simulator = globals.udid.clone();
            }
            return block_on(commands::run(request, caller, format));
        }
    }
    Ok(ExitCode::SUCCESS)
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
