//! The commands that go to the supervisor, and `see --from`, which does not need to.

use std::io::{self, IsTerminal};
use std::process::ExitCode;
use std::time::Instant;

use super::args::{CliRequest, FlowArgs};
use super::logs;
use super::terminal::{self, Spinner};
use crate::common::prelude::*;
use crate::engine::{AppLogFilter, Listing, Report, ShotOptions, Timing};
use crate::frontend::caller::{self, Caller};
use crate::frontend::output::{self, Format, ReplyContext};
use crate::platform::ios::{MAX_TREE_BYTES, parse_tree};
use crate::screen::Snapshot;
use crate::supervisor::{Body, Command, Reply, Work};
use crate::transport::Progress;
use crate::verbs::{self, HistoryScope, Step, VerbName};

const WATCH_INTERVAL: Duration = Duration::from_secs(1);

pub async fn run(request: CliRequest, mut caller: Caller, format: Format) -> Result<ExitCode> {
    if let CliRequest::Ps { watch: true } = request {
        return watch(&caller, format).await;
    }
    if let CliRequest::Release { simulator: Some(name), .. }
    | CliRequest::Boot { simulator: Some(name) }
    | CliRequest::Shutdown { simulator: Some(name) } = &request
    {
        if name.trim().is_empty() {
            bail!(Usage, "the simulator's name is empty");
        }
        caller.route.simulator = Some(name.clone());
    }
    caller.options.updates_shots = matches!(
        &request,
        CliRequest::Do { flow: FlowArgs { update_shots: true, .. }, .. }
            | CliRequest::Shot { update_shots: true, .. }
    );
    let to_follow = match &request {
        CliRequest::Logs { follow: true, lines, grep, level, .. } => {
            Some(AppLogFilter::new(grep.clone(), level.as_deref(), *lines)?)
        }
        _ => None,
    };
    let spinner = Spinner::new();
    let (reply, context) =
        spinner.during(perform(request, &caller, &|note| spinner.note(note))).await?;
    if let Some(filter) = to_follow {
        return logs::follow(reply, filter, &caller, format).await;
    }
    Ok(terminal::finish(output::answer(&reply, &context, format)))
}

async fn perform(
    request: CliRequest,
    caller: &Caller,
    progress: Progress<'_>,
) -> Result<(Reply, ReplyContext)> {
    let ask = |command| caller.ask(command, progress);
    let reply = match request {
        CliRequest::Do { file: Some(file), flow: options, .. } => {
            let given = options.variables()?;
            let flow = caller::read_flow(&file, &given)?;
            caller::refuse_undeclared(&given, &flow.declared)
                .and_then(|()| caller.check_flow(&flow))?;
            return Ok((caller.run_flow(&flow, progress).await, ReplyContext::Batch));
        }
        CliRequest::Do { steps, file: None, flow: options } => {
            caller::refuse_undeclared(&options.variables()?, &Default::default())?;
            let steps = verbs::parse_batch(&steps)?;
            return Ok((caller.run(steps, progress).await, ReplyContext::Batch));
        }
        CliRequest::Shot { path, points, marks, peek, compare: None, .. } => {
            let options = ShotOptions { points, marks };
            let command = if peek {
                Command::Peek(Some(options))
            } else {
                Command::Work(Work::Shot(options))
            };
            return caller.shot(command, path.as_deref(), progress).await;
        }
        CliRequest::Shot { path, points, compare: Some(baseline), tolerance, .. } => {
            let words = [
                Some(format!("--compare={baseline}")),
                tolerance.map(|it| format!("--tolerance={it}")),
                points.then(|| "--points".into()),
                Some("--no-see".into()),
                Some("--".into()),
                path.map(|it| it.to_string_lossy().into()),
            ];
            let steps = vec![Step::from_args(
                VerbName::Shot,
                &Vec::from_iter(words.into_iter().flatten()),
            )?];
            caller.run(steps, progress).await
        }
        CliRequest::Prune => caller.prune(progress).await?,
        CliRequest::Ps { .. } => {
            return Ok((caller.ps(progress).await?, terminal::table_context()));
        }
        CliRequest::Stop { all: true } => caller.stop_supervisor(progress).await?,
        CliRequest::Stop { all: false } => ask(Command::Stop).await,
        CliRequest::Status => ask(Command::Status).await,
        CliRequest::History { last, since_launch, all, ids } => {
            ask(Command::History(HistoryScope { all, since_launch, last, prefers_ids: ids })).await
        }
        CliRequest::Release { force, .. } => ask(Command::Release { force }).await,
        CliRequest::Boot { .. } => ask(Command::Boot).await,
        CliRequest::Shutdown { .. } => ask(Command::Shutdown).await,
        CliRequest::See { raw: true, .. } => ask(Command::Work(Work::Raw)).await,
        CliRequest::See { raw: false, ids, peek, .. } => with_ids(
            ask(if peek { Command::Peek(None) } else { Command::Work(Work::See) }).await,
            ids,
        ),
        CliRequest::Warm => ask(Command::Work(Work::Warm)).await,
        CliRequest::Apps => ask(Command::Work(Work::Apps)).await,
        CliRequest::Logs { last, lines, grep, level, .. } => {
            let period = last.map(Duration::from_secs);
            let filter = AppLogFilter::new(grep, level.as_deref(), lines)?;
            ask(Command::Work(Work::Logs { period, filter })).await
        }
    };
    Ok((reply, ReplyContext::Plain))
}

pub async fn step(caller: &Caller, step: Step, format: Format) -> Result<ExitCode> {
    let spinner = Spinner::new();
    let reply = spinner.during(caller.run(vec![step], &|note| spinner.note(note))).await;
    Ok(terminal::finish(output::answer(&reply, &ReplyContext::Plain, format)))
}

pub fn see_saved(file: &Path, ids: bool, format: Format) -> Result<ExitCode> {
    let bytes = caller::read_file(file, MAX_TREE_BYTES)?;
    let began = Instant::now();
    let Some(tree) = parse_tree(&encoding_rs::UTF_8.decode(&bytes).0, None)? else {
        bail!(
            Unreadable,
            "the tree is empty or 0 x 0, as it is when an app is starting or the accessibility service is stuck; capture it again"
        );
    };
    let listing = Listing::of(Snapshot::of(tree).screen);
    let timing = Timing { total: began.elapsed(), ..Timing::default() };
    let report = Report { listing: Some(listing), timing, ..Report::default() };
    Ok(terminal::finish(output::answer(
        &with_ids(Body::Report(Box::new(report)).into(), ids),
        &ReplyContext::SavedTree,
        format,
    )))
}

fn with_ids(mut reply: Reply, are_wanted: bool) -> Reply {
    if let (Ok(Body::Report(report)), true) = (&mut reply.body, are_wanted) {
        report.listing.iter_mut().for_each(|listing| listing.screen.list_all_ids());
    }
    reply
}

async fn watch(caller: &Caller, format: Format) -> Result<ExitCode> {
    let home =
        if io::stdout().is_terminal() && format != Format::Json { "\x1b[H\x1b[J" } else { "" };
    loop {
        let answer = output::answer(&caller.ps(&|_| {}).await?, &terminal::table_context(), format);
        if answer.failure.is_some() {
            return Ok(terminal::finish(answer));
        }
        if !terminal::print(&format!("{home}{}", answer.text))? {
            return Ok(ExitCode::SUCCESS);
        }
        tokio::time::sleep(WATCH_INTERVAL).await;
    }
}
