//! The commands that need only a few lines each: most make one request and print its reply.

use std::io::{self, IsTerminal, Write};

use super::args::{CliRequest, SeeArgs, WatchArgs};
use super::globals::Globals;
use super::terminal::{self, with_spinner};
use crate::common::prelude::*;
use crate::common::shell_word;
use crate::engine::{AppLogFilter, ShotOptions};
use crate::frontend::caller::{self, Caller, ClaimOptions, run_step_file};
use crate::frontend::output::{self, Format, Output, ReplyContext, json};
use crate::frontend::suite::{self, SuiteOptions};
use crate::frontend::watch::PageServer;
use crate::screen::Search;
use crate::supervisor::{Body, Command, Reply, Work};
use crate::verbs::{self, HistoryScope, Step, VerbName};

/// For `ps --watch` and `logs --follow`.
const POLL_INTERVAL: Duration = Duration::from_secs(1);
const BROWSER_START: Duration = Duration::from_secs(30);

pub async fn run(request: CliRequest, mut caller: Caller, format: Format) -> Result<Output> {
    let mut log_to_follow = None;
    match &request {
        CliRequest::Ps { watch: true } => return watch_ps(&caller, format).await,
        CliRequest::Release { simulator: Some(name) }
        | CliRequest::Boot { simulator: Some(name) }
        | CliRequest::Shutdown { simulator: Some(name) } => match name.trim() {
            "" => bail!(Usage, "the simulator's name is empty"),
            _ => caller.route.simulator = Some(name.clone()),
        },
        CliRequest::Do { flow, .. } => caller.options.updates_shots = flow.update_shots,
        CliRequest::Shot { update_shots, .. } => caller.options.updates_shots = *update_shots,
        CliRequest::Logs { follow: true, lines, grep, level, .. } => {
            log_to_follow = Some(AppLogFilter::new(grep.clone(), level.as_deref(), *lines)?)
        }
        _ => {}
    }
    let (reply, context) = with_spinner(&caller, async |it| perform(request, &it).await).await?;
    match log_to_follow {
        Some(filter) => follow_log(reply, filter, &caller, format).await,
        None => Ok(output::answer(&reply, &context, format)),
    }
}

async fn perform(request: CliRequest, caller: &Caller) -> Result<(Reply, ReplyContext)> {
    let reply = match request {
        CliRequest::Do { file: Some(file), flow: options, .. } => {
            return Ok((
                run_step_file(caller, &file, &options.variables()?).await?,
                ReplyContext::Batch,
            ));
        }
        CliRequest::Do { steps, file: None, flow: options, no_see } => {
            caller::refuse_undeclared(&options.variables()?, &Default::default())?;
            let mut steps = verbs::parse_batch(&steps)?;
            steps.last_mut().into_iter().for_each(|it| it.no_see |= no_see);
            return Ok((caller.run(steps).await, ReplyContext::Batch));
        }
        CliRequest::Shot { path, points, marks, peek, compare: None, .. } => {
            let shot = ShotOptions { points, marks };
            let ask =
                if peek { Command::Peek(Some(shot)) } else { Command::Work(Work::Shot(shot)) };
            return caller.shot(ask, path.as_deref()).await;
        }
        CliRequest::Shot { path, points, compare: Some(baseline), tolerance, .. } => {
            let mut words = vec![format!("--compare={baseline}")];
            words.extend(tolerance.map(|it| format!("--tolerance={it}")));
            words.extend(points.then(|| "--points".into()));
            words.push("--no-see".into());
            words.extend(path.iter().flat_map(|it| ["--".into(), it.to_string_lossy().into()]));
            caller.run(vec![Step::from_args(VerbName::Shot, &words)?]).await
        }
        CliRequest::Prune => caller.ask_machine(caller.operation(None, Command::Prune)).await?,
        CliRequest::Ps { .. } => return Ok((caller.ps().await?, terminal::table_context())),
        CliRequest::Stop { all: true } => caller.stop_supervisor().await?,
        CliRequest::Stop { all: false } => caller.ask(Command::Stop).await,
        CliRequest::Status => caller.ask(Command::Status).await,
        CliRequest::History { last, since_launch, all, ids, as_maestro_flow } => {
            let scope = HistoryScope { all, since_launch, last, prefers_ids: ids, as_maestro_flow };
            caller.ask(Command::History(scope)).await
        }
        CliRequest::Release { .. } => caller.ask(Command::Release).await,
        CliRequest::Boot { .. } => caller.ask(Command::Boot).await,
        CliRequest::Shutdown { .. } => caller.ask(Command::Shutdown).await,
        CliRequest::See(SeeArgs { raw: true, .. }) => caller.work(Work::Raw).await,
        CliRequest::See(SeeArgs { find, within, all, ids, peek, .. }) => {
            let work = Search::of(find, within)?.map_or(Work::See, Work::Search);
            let reply =
                caller.ask(if peek { Command::Peek(None) } else { Command::Work(work) }).await;
            return Ok((
                reply.with_ids(ids),
                ReplyContext::Listing { is_saved: false, is_all: all },
            ));
        }
        CliRequest::Warm => caller.work(Work::Warm).await,
        CliRequest::Apps => caller.work(Work::Apps).await,
        CliRequest::Logs { last, lines, grep, level, .. } => {
            let filter = AppLogFilter::new(grep, level.as_deref(), lines)?;
            caller.work(Work::Logs { period: last.map(Duration::from_secs), filter }).await
        }
    };
    Ok((reply, ReplyContext::Plain))
}

pub async fn step(
    step: Step,
    remark: Option<&str>,
    caller: &Caller,
    format: Format,
) -> Result<Output> {
    let mut reply = with_spinner(caller, async |caller| caller.run(vec![step]).await).await;
    if let (Ok(Body::Report(report)), Some(remark)) = (&mut reply.body, remark) {
        report.warn(remark);
    }
    Ok(output::answer(&reply, &ReplyContext::Plain, format))
}

async fn watch_ps(caller: &Caller, format: Format) -> Result<Output> {
    let redraws = io::stdout().is_terminal() && format != Format::Json;
    let clear_screen = if redraws { "\x1b[H\x1b[J" } else { "" };
    loop {
        let answer = output::answer(&caller.ps().await?, &terminal::table_context(), format);
        if answer.failure.is_some() {
            return Ok(answer);
        }
        if !terminal::print(&format!("{clear_screen}{}", answer.text))? {
            return Ok(Output::default());
        }
        sleep(POLL_INTERVAL).await;
    }
}

/// Prints the first reply, and then each batch of new lines.
async fn follow_log(
    mut reply: Reply,
    mut filter: AppLogFilter,
    caller: &Caller,
    format: Format,
) -> Result<Output> {
    filter.most_lines = Some(AppLogFilter::MOST_LINES);
    loop {
        let answer = output::answer(&reply, &ReplyContext::Plain, format);
        let Ok(Body::Lines { lines, crash, cursor: Some(cursor) }) = reply.body else {
            return Ok(answer);
        };
        if (!lines.is_empty() || crash.is_some()) && !terminal::print(&answer.text)? {
            return Ok(Output::default());
        }
        sleep(POLL_INTERVAL).await;
        reply = caller.ask(Command::MoreLog(cursor, filter.clone())).await;
    }
}

pub async fn watch(args: WatchArgs, caller: &Caller, format: Format) -> Result<Output> {
    let server = PageServer::bind(args.port.unwrap_or(0), caller).await?;
    let url = server.url();
    let as_json = json::result("url", json!(url), None);
    terminal::print(if format == Format::Json { &as_json } else { &url })?;
    // Any user can read a process's arguments, so the browser is given a private file that leads to the address.
    let page = format!(r#"<!doctype html><meta http-equiv="refresh" content="0;url={url}">"#);
    let opener = (!args.no_open).then(|| {
        let mut file = tempfile::Builder::new().prefix("simfast-").suffix(".html").tempfile()?;
        file.write_all(page.as_bytes())?;
        open::that_detached(file.path()).map(|()| file)
    });
    // On a machine with no browser, the printed address is enough.
    tokio::spawn(async move {
        sleep(BROWSER_START).await;
        drop(opener);
    });
    server.serve().await.map(|()| Output::default())
}

pub async fn test(
    mut options: SuiteOptions,
    globals: &Globals,
    caller: Caller,
    format: Format,
) -> Result<Output> {
    let ClaimOptions { boot, fresh, ref device, ref runtime, .. } = options.claim;
    let Globals { is_virtual, ref host, ref udid, ref platform, .. } = *globals;
    let switches =
        [("virtual", is_virtual), ("boot", boot), ("fresh", fresh), ("fast", options.fast)];
    let switches = switches.iter().filter(|it| it.1).map(|(flag, _)| format!("--{flag}"));
    let values = [
        ("host", host),
        ("platform", platform),
        ("udid", udid),
        ("device", device),
        ("runtime", runtime),
    ];
    let values = values.map(|(flag, it)| Some(format!("--{flag} {}", shell_word(it.as_ref()?))));
    options.rerun_flags =
        switches.chain(values.into_iter().flatten()).chain(options.run_flags()).collect();
    suite::run(&options, caller, format).await
}
