//! The commands that go to the supervisor, and `see --from`, which does not need to.

use std::fs::File;
use std::io::{self, IsTerminal, Read};
use std::path::Path;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use super::args::Command as Typed;
use super::terminal::{self, Spinner};
use crate::caller::{self, Caller};
use crate::engine::{Listing, Report, ShotOptions, Timing};
use crate::failure::{Code, Context, Result, bail};
use crate::present::{self, Format, Occasion};
use crate::screen::{MAX_TREE_BYTES, Snapshot};
use crate::step::{self, MAX_STEP_BYTES, MAX_STEPS, Step};
use crate::wire::{Body, Command, Reply, Work};

const WATCH_INTERVAL: Duration = Duration::from_secs(1);

pub async fn run(typed: Typed, mut caller: Caller, format: Format) -> Result<ExitCode> {
    let finish =
        |reply: Reply, occasion| Ok(terminal::finish(present::answer(&reply, &occasion, format)));
    let say = |message: String| finish(Ok(Body::Message(message)).into(), Occasion::Plain);
    if let Typed::Release { simulator }
    | Typed::Boot { simulator }
    | Typed::Shutdown { simulator } = &typed
    {
        if simulator.as_ref().is_some_and(|name| name.trim().is_empty()) {
            bail!(Usage, "the simulator's name is empty");
        }
        caller.simulator = simulator.clone().or(caller.simulator);
    }
    let command = match typed {
        Typed::Do { steps: lines, file } => {
            let batch = match file {
                Some(file) => step::parse_file(&read(&file, MAX_STEPS * MAX_STEP_BYTES)?)?,
                None => step::parse_batch(&lines)?,
            };
            return steps(&caller, batch, Occasion::Batch, format).await;
        }
        Typed::Shot { path, points, marks } => {
            let spinner = Spinner::new();
            let shot = spinner
                .during(caller.shot(ShotOptions { points, marks }, path.as_deref(), &|note| {
                    spinner.note(note)
                }))
                .await;
            return shot.and_then(|(reply, occasion)| finish(reply, occasion));
        }
        Typed::Stop { all: true } => {
            return say(caller
                .client
                .stop_supervisor()
                .await?
                .map_or("no supervisor is running".into(), |pid| {
                    format!("stopped the supervisor (pid {pid})")
                }));
        }
        Typed::Stop { .. } if !caller.client.is_running().await? => {
            return say("no supervisor is running".into());
        }
        Typed::Stop { .. } => Command::Stop,
        Typed::Ps { watch: true } => return watch(&caller, format).await,
        Typed::Ps { .. } => Command::Ps,
        Typed::Status => Command::Status,
        Typed::History => Command::History,
        Typed::Claim { boot, holder, ttl } => {
            let holder =
                holder.unwrap_or_else(|| format!("pid {}", std::os::unix::process::parent_id()));
            Command::Claim { boot, holder, ttl: caller::minutes("--ttl", &ttl)? }
        }
        Typed::Release { .. } => Command::Release,
        Typed::Boot { .. } => Command::Boot,
        Typed::Shutdown { .. } => Command::Shutdown,
        Typed::See { raw, .. } => Command::Work(if raw { Work::Raw } else { Work::See }),
        Typed::Warm => Command::Work(Work::Warm),
        Typed::Apps => Command::Work(Work::Apps),
        Typed::Logs { last, lines } => {
            Command::Work(Work::Logs { period: last.map(Duration::from_secs), lines: lines.into() })
        }
        Typed::Serve { .. }
        | Typed::Completions { .. }
        | Typed::Guard { .. }
        | Typed::Skill { .. }
        | Typed::Doctor { .. }
        | Typed::Mcp => {
            bail!(Usage, "this command is not one request")
        }
    };
    let spinner = Spinner::new();
    finish(spinner.during(caller.ask(command, &|note| spinner.note(note))).await, Occasion::Plain)
}

pub async fn steps(
    caller: &Caller,
    steps: Vec<Step>,
    occasion: Occasion,
    format: Format,
) -> Result<ExitCode> {
    let spinner = Spinner::new();
    let reply = spinner.during(caller.run(steps, &|note| spinner.note(note))).await;
    Ok(terminal::finish(present::answer(&reply, &occasion, format)))
}

pub fn see_saved(file: &Path, format: Format) -> Result<ExitCode> {
    let bytes = read(file, MAX_TREE_BYTES)?;
    let began = Instant::now();
    let Some(snapshot) = Snapshot::parse(&encoding_rs::UTF_8.decode(&bytes).0, None)? else {
        bail!(
            Unreadable,
            "the tree is empty or 0 x 0, as it is when an app is starting or the accessibility service is stuck; capture it again"
        );
    };
    let listing = Listing { screen: snapshot.screen, changed: None, settled: true, previous: None };
    let timing = Timing { total: began.elapsed(), ..Timing::default() };
    let report = Report { listing: Some(listing), timing, ..Report::default() };
    Ok(terminal::finish(present::answer(
        &Ok(Body::Report(Box::new(report))).into(),
        &Occasion::SavedTree,
        format,
    )))
}

async fn watch(caller: &Caller, format: Format) -> Result<ExitCode> {
    let home =
        if io::stdout().is_terminal() && format != Format::Json { "\x1b[H\x1b[J" } else { "" };
    loop {
        let answer =
            present::answer(&caller.ask(Command::Ps, &|_| {}).await, &Occasion::Plain, format);
        if answer.failure.is_some() {
            return Ok(terminal::finish(answer));
        }
        if !terminal::print(&format!("{home}{}", answer.text)) {
            return Ok(ExitCode::SUCCESS);
        }
        tokio::time::sleep(WATCH_INTERVAL).await;
    }
}

/// `-` is standard input.
fn read(file: &Path, most_bytes: usize) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut read =
        |source: &mut dyn Read| source.take(most_bytes as u64 + 1).read_to_end(&mut bytes);
    let length = if file == Path::new("-") {
        read(&mut io::stdin())
    } else {
        File::open(file).and_then(|mut file| read(&mut file))
    };
    if length.context(Code::File, format_args!("cannot read {}", file.display()))? > most_bytes {
        bail!(Limit, "{} is over the limit of {} MiB", file.display(), most_bytes >> 20);
    }
    Ok(bytes)
}
