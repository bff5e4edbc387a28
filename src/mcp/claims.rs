//! A session's claims, which end with it.

use tokio::sync::Mutex;

use crate::caller::{Caller, ClaimOptions, ExitReleaser, HeldClaim};
use crate::failure::Result;
use crate::present;
use crate::wire::{Body, Progress, Reply};

#[derive(Default)]
pub struct SessionClaims(Mutex<Option<ExitReleaser>>);

impl SessionClaims {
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
        self.release_at_exit(HeldClaim::new(&terms, &reply), caller).await?;
        let host = reply.host.as_deref();
        let is_host_known =
            host.is_none_or(|host| caller.route.hosts.iter().any(|it| it.as_str() == host));
        let is_name_enough = caller.sender.name.is_none() && name_clash.is_none() && is_host_known;
        let pin = present::pin(host, if is_name_enough { holder } else { &simulator.udid });
        Ok((reply, Some(pin)))
    }

    pub async fn end(&self) {
        if let Some(releaser) = self.0.lock().await.as_mut() {
            releaser.finish().await;
        }
    }

    async fn release_at_exit(&self, claim: HeldClaim, caller: &Caller) -> Result<()> {
        let mut slot = self.0.lock().await;
        let releaser = match &mut *slot {
            Some(releaser) => releaser,
            None => slot.insert(ExitReleaser::start(caller)?),
        };
        releaser.add(&claim, caller).await
    }
}
