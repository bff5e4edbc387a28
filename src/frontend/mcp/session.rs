//! Carries out one client's calls. Its claims and recordings end when its session does.

use dashmap::DashSet;
use futures_util::future::OptionFuture;

use super::order::CallOrder;
use super::tools::Call;
use crate::common::prelude::*;
use crate::frontend::caller::{Caller, ClaimOptions, ExitCleanup, run_step_file};
use crate::frontend::output::{self, ReplyContext};
use crate::supervisor::{Body, Command, Reply, Work};
use crate::verbs::Action;
use crate::verbs::record::Record;

#[derive(Default)]
pub struct Session {
    order: CallOrder,
    pub cleanup: ExitCleanup,
    /// The simulators whose screen this session has been given, and the `udid` that asked for it.
    listed: DashSet<(String, Option<String>)>,
}

impl Session {
    /// The call takes its place in the order at once, so calls must be started as they come.
    pub fn start(
        self: Arc<Self>,
        (simulator, call): (Option<String>, Call),
        mut caller: Caller,
    ) -> impl Future<Output = Result<(Reply, ReplyContext)>> {
        caller.route.simulator = match call {
            // The server's default simulator is the one that it has already, so a claim ignores it.
            Call::Claim(_) => simulator,
            _ => simulator.or(caller.route.simulator),
        };
        let turn = (!matches!(call, Call::List | Call::Claim(_))).then(|| self.order.join(&caller));
        async move {
            let _turn = OptionFuture::from(turn).await;
            self.perform(call, caller).await
        }
    }

    async fn perform(&self, call: Call, caller: Caller) -> Result<(Reply, ReplyContext)> {
        let is_anonymous = caller.route.simulator.is_none() && caller.sender.name.is_none();
        let (mut reply, context) = match call {
            Call::Ask(Command::Release) if is_anonymous => {
                bail!(Usage, "release needs the udid that the claim returned")
            }
            Call::Ask(command) => (caller.ask(command).await, ReplyContext::Plain),
            Call::List => (caller.ps().await?, ReplyContext::Plain),
            Call::Claim(options) => self.claim(&options, &caller).await?,
            Call::Steps(steps, context) => (caller.run(steps).await, context),
            Call::Screen { work, with_ids, is_all } => (
                caller.work(work).await.with_ids(with_ids),
                ReplyContext::Listing { is_saved: false, is_all },
            ),
            Call::StepFile(file, variables) => {
                (run_step_file(&caller, &file, &variables).await?, ReplyContext::Batch)
            }
            Call::Test(suite) => {
                (Body::Message(suite.run(&caller).await?).into(), ReplyContext::Plain)
            }
            Call::Screenshot(path, options) => {
                caller.shot(Command::Work(Work::Shot(options)), path.as_deref()).await?
            }
        };
        if matches!(&reply.body, Ok(Body::Report(report)) if report.is_recording) {
            let stop = Work::Steps(vec![Action::Record(Record::Stop { only_own: true }).into()]);
            self.cleanup.add(Command::Work(stop), &reply, &caller).await?;
        }
        // The lines that a brief answer leaves out may have been shown only to an earlier session.
        if let (Ok(Body::Report(report)), Some(simulator)) = (&mut reply.body, &reply.simulator)
            && let Some(listing) = &mut report.listing
            && self.listed.insert((simulator.udid.clone(), caller.route.simulator))
        {
            listing.previous = None;
        }
        Ok((reply, context))
    }

    /// Where it can, it answers with a unique holder's name to pass as `udid`. An agent whose claim
    /// has expired then cannot reach somebody else's simulator.
    async fn claim(
        &self,
        options: &ClaimOptions,
        caller: &Caller,
    ) -> Result<(Reply, ReplyContext)> {
        let (agent, hosts) = (&caller.sender.name, &caller.route.hosts);
        let holder = agent.clone().unwrap_or(format!("mcp-{:06x}", fastrand::u32(..1 << 24)));
        let terms = options.terms(holder, caller.route.simulator.as_deref())?;
        let reply = caller.claim(terms.clone()).await?;
        let (Ok(Body::Claimed { holder, name_clash, .. }), Some(simulator)) =
            (&reply.body, &reply.simulator)
        else {
            return Ok((reply, ReplyContext::Plain));
        };
        self.cleanup.add(Command::EndClaim(terms.id), &reply, caller).await?;
        let host = reply.host.as_deref();
        let is_host_known = host.is_none_or(|host| hosts.iter().any(|it| it.as_str() == host));
        let is_name_enough = agent.is_none() && name_clash.is_none() && is_host_known;
        let pin = output::pin(host, if is_name_enough { holder } else { &simulator.udid });
        Ok((reply, ReplyContext::PinnedAs(pin)))
    }
}
