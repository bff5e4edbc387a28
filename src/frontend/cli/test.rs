//! `test`.

use std::process::ExitCode;

use super::args::TestArgs;
use super::globals::Globals;
use super::terminal;
use crate::common::prelude::*;
use crate::common::shell_word;
use crate::frontend::caller::{Caller, ClaimOptions};
use crate::frontend::output::{Format, Printout};
use crate::frontend::suite::{self, SuiteOptions};

pub async fn run(
    args: TestArgs,
    globals: &Globals,
    mut caller: Caller,
    format: Format,
) -> Result<ExitCode> {
    let TestArgs { paths, jobs, retries, tags, junit, out, video, fast, flow, simulator } = args;
    caller.options.launches_fast |= fast;
    caller.options.updates_shots = flow.update_shots;
    let claim = ClaimOptions::from(simulator);
    claim.terms(String::new(), caller.route.simulator.as_deref())?;
    let switches = [
        ("--virtual", globals.is_virtual),
        ("--boot", claim.boot),
        ("--fresh", claim.fresh),
        ("--fast", fast),
    ];
    let values = [
        ("--host", &globals.host),
        ("--udid", &globals.udid),
        ("--device", &claim.device),
        ("--runtime", &claim.runtime),
    ];
    let rerun_flags =
        (switches.into_iter().filter(|it| it.1).map(|it| it.0.to_owned()))
            .chain(values.into_iter().filter_map(|(flag, value)| {
                Some(format!("{flag} {}", shell_word(value.as_ref()?)))
            }))
            .collect();
    let options = SuiteOptions {
        paths,
        tags,
        variables: flow.variables()?,
        jobs: jobs.map(usize::from),
        retries: retries.into(),
        claim,
        junit,
        out,
        video,
        rerun_flags,
    };
    let failure = suite::run(&options, caller, format).await?;
    Ok(terminal::finish(Printout { text: String::new(), failure }))
}
