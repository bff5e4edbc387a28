//! Runs the checks that were asked for.

use std::process::ExitCode;

use super::checks::Checks;
use super::live;
use crate::common::prelude::*;
use crate::frontend::caller::Caller;
use crate::frontend::cli::terminal::{self, Spinner};
use crate::frontend::output::Format;

pub async fn run(caller: &Caller, live: bool, format: Format) -> Result<ExitCode> {
    let (_, simulator) = caller.locate().await?;
    if live && simulator.is_none() {
        return Err(Code::Usage.with("doctor --live drives Settings, so name its simulator with --udid; `simfast ps` lists them"));
    }
    let (mut checks, spinner) = (Checks::default(), Spinner::new());
    let progress = &|note: &str| spinner.note(note);
    let examine = async {
        checks.set_up(caller, progress).await;
        if live && checks.failure().is_none() {
            live::check(&mut checks, caller, progress).await;
        }
    };
    spinner.during(examine).await;
    Ok(terminal::finish(checks.answer(format)))
}
