//! A session's claims and recordings, which end with it.

use tokio::sync::Mutex;

use crate::common::prelude::*;
use crate::frontend::caller::{Caller, ClaimOptions, ExitReleaser, FollowUp};
use crate::frontend::output;
use crate::supervisor::{Body, Command, Reply, Work};
use crate::transport::Progress;
use crate::verbs::{Action, record::Record};

#[derive(Default)]
pub struct SessionHoldings(Mutex<Option<ExitReleaser>>);

impl SessionHoldings {
    /// Also gives the string to pass as `udid`. That is a holder's name of its own where it can
    /// be, as an agent whose claim has lapsed then reaches nobody else's simulator.
    pub async fn claim(
        &self,
        caller: &Caller,
        options: &ClaimOptions,
        progress: Progress<'_>,
    ) -> Result<(Reply, Option<String>)> {
        let holder =
            caller.sender.name.clone().unwrap_or(format!("mcp-{:06x}", fastrand::u32(..1 << 24)));
        let terms = options.terms(holder, caller.route.simulator.as_deref())?;
        let reply = caller.claim(terms.clone(), progress).await?;
        let (Ok(Body::Claimed { holder, name_clash }), Some(simulator)) =
            (&reply.body, &reply.simulator)
        else {
            return Ok((reply, None));
        };
        self.release_at_exit(FollowUp::to(&reply, caller, Command::EndClaim(terms.id)), caller)
            .await?;
        let host = reply.host.as_deref();
        let is_host_known =
            host.is_none_or(|host| caller.route.hosts.iter().any(|it| it.as_str() == host));
        let is_name_enough = caller.sender.name.is_none() && name_clash.is_none() && is_host_known;
        let pin = output::pin(host, if is_name_enough { holder } else { &simulator.udid });
        Ok((reply, Some(pin)))
    }

    /// Has a recording stopped and saved when the session ends, if the reply's steps began one.
    pub async fn note_recording(&self, reply: &Reply, caller: &Caller) -> Result<()> {
        if !matches!(&reply.body, Ok(Body::Report(report)) if report.is_recording) {
            return Ok(());
        }
        let stop = Work::Steps(vec![Action::Record(Record::Stop { only_own: true }).into()]);
        self.release_at_exit(FollowUp::to(reply, caller, Command::Work(stop)), caller).await
    }

    pub async fn end(&self) {
        if let Some(releaser) = self.0.lock().await.as_mut() {
            releaser.finish().await;
        }
    }

    async fn release_at_exit(&self, request: FollowUp, caller: &Caller) -> Result<()> {
        let mut slot = self.0.lock().await;
        let releaser = match &mut *slot {
            Some(releaser) => releaser,
            None => slot.insert(ExitReleaser::start(caller)?),
        };
        releaser.add(&request, caller).await
    }
}
