//! Carries out a session's calls.

use dashmap::DashSet;

use super::holdings::SessionHoldings;
use super::order::{CallOrder, CallTurn};
use super::tools::Call;
use crate::common::prelude::*;
use crate::frontend::caller::Caller;
use crate::frontend::output::ReplyContext;
use crate::supervisor::{Body, Command, Origin, Reply, Work};
use crate::transport::Progress;
use crate::verbs::files::refuse_unless_image;

pub struct McpSession {
    caller: Caller,
    order: CallOrder,
    pub holdings: SessionHoldings,
    /// The simulators whose screen this session has been given, and the `udid` that asked for it.
    listed: DashSet<(String, Option<String>)>,
}

/// A call that has its place among the others.
pub struct AdmittedCall {
    call: Call,
    caller: Caller,
    turn: Option<CallTurn>,
}

impl McpSession {
    pub fn new(mut caller: Caller) -> McpSession {
        caller.sender.origin = Origin::Mcp(format!("{:x}", fastrand::u64(..)));
        McpSession {
            caller,
            order: CallOrder::default(),
            holdings: SessionHoldings::default(),
            listed: DashSet::new(),
        }
    }

    /// Must be called in the order in which the calls came.
    pub fn admit(&self, simulator: Option<String>, call: Call) -> AdmittedCall {
        let mut caller = self.caller.clone();
        caller.route.simulator = match call {
            // The server's own simulator is the one that it has already, not the one that it wants.
            Call::Claim(_) => simulator,
            _ => simulator.or(caller.route.simulator),
        };
        let turn = (!matches!(call, Call::List | Call::Claim(_))).then(|| self.order.join(&caller));
        AdmittedCall { call, caller, turn }
    }

    pub async fn perform(
        &self,
        admitted: AdmittedCall,
        progress: Progress<'_>,
    ) -> Result<(Reply, ReplyContext)> {
        let AdmittedCall { call, caller, mut turn } = admitted;
        if let Some(turn) = &mut turn {
            turn.wait().await;
        }
        let (mut reply, context) = match call {
            Call::Ask(Command::Release { .. })
                if caller.route.simulator.is_none() && caller.sender.name.is_none() =>
            {
                bail!(Usage, "release needs the udid that the claim returned")
            }
            Call::Ask(command) => (caller.ask(command, progress).await, ReplyContext::Plain),
            Call::List => (caller.ps(progress).await?, ReplyContext::Plain),
            Call::Claim(options) => {
                let (reply, pin) = self.holdings.claim(&caller, &options, progress).await?;
                (reply, pin.map_or(ReplyContext::Plain, ReplyContext::PinnedAs))
            }
            Call::Step(step) => (caller.run(vec![step], progress).await, ReplyContext::Plain),
            Call::Batch(steps) => (caller.run(steps, progress).await, ReplyContext::Batch),
            Call::Screenshot { path, options } => {
                // Clients run a read-only tool without asking.
                path.iter().try_for_each(|path| refuse_unless_image(path))?;
                caller.shot(Command::Work(Work::Shot(options)), path.as_deref(), progress).await?
            }
        };
        self.holdings.note_recording(&reply, &caller).await?;
        // The lines that a brief answer leaves out may have been shown only to an earlier session.
        if let (Ok(Body::Report(report)), Some(simulator)) = (&mut reply.body, &reply.simulator)
            && let Some(listing) = &mut report.listing
            && self.listed.insert((simulator.udid.clone(), caller.route.simulator))
        {
            listing.previous = None;
        }
        Ok((reply, context))
    }
}
