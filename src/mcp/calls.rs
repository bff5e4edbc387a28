//! Carries out a session's calls.

use std::fs::File;
use std::io::{ErrorKind, Read};
use std::path::Path;

use dashmap::DashSet;
use image::ImageFormat::{Gif, Jpeg, Png, Tiff, WebP};

use super::claims::SessionClaims;
use super::order::{CallOrder, CallTurn};
use super::tools::Call;
use crate::caller::Caller;
use crate::failure::{Result, bail};
use crate::present::ReplyContext;
use crate::screen::text::one_line;
use crate::wire::{Body, Command, Origin, Progress, Reply};

pub struct McpSession {
    caller: Caller,
    order: CallOrder,
    pub claims: SessionClaims,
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
            claims: SessionClaims::default(),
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
                let (reply, pin) = self.claims.claim(&caller, &options, progress).await?;
                (reply, pin.map_or(ReplyContext::Plain, ReplyContext::PinnedAs))
            }
            Call::Step(step) => (caller.run(vec![step], progress).await, ReplyContext::Plain),
            Call::Batch(steps) => (caller.run(steps, progress).await, ReplyContext::Batch),
            Call::Screenshot { path, options } => {
                path.iter().try_for_each(|path| refuse_unless_image(path))?;
                caller.shot(options, path.as_deref(), progress).await?
            }
        };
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

/// Clients run a read-only tool unasked, so it may replace nothing but an earlier picture.
fn refuse_unless_image(path: &Path) -> Result<()> {
    let may_replace = match path.metadata() {
        Ok(found) if found.is_file() => {
            let mut start = Vec::new();
            let read = File::open(path).and_then(|file| file.take(32).read_to_end(&mut start));
            let is_placeholder = matches!(read, Ok(0))
                && image::ImageFormat::from_path(path).is_ok_and(|it| it == Png);
            is_placeholder
                || matches!(image::guess_format(&start), Ok(Png | Jpeg | Gif | WebP | Tiff))
        }
        Ok(_) => false,
        Err(error) => error.kind() == ErrorKind::NotFound && !path.is_symlink(),
    };
    if !may_replace {
        bail!(
            File,
            "{} is not an image, so it was left as it is; give another path, or none",
            one_line(&path.to_string_lossy())
        );
    }
    Ok(())
}
