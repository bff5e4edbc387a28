//! Keeps the calls for one simulator in the order in which they came. Each has its own connection
//! to the supervisor, so they would otherwise race.

use tokio::sync::OnceCell;
use tokio_util::sync::{CancellationToken, DropGuard};

use crate::common::prelude::*;
use crate::frontend::caller::Caller;
use crate::supervisor::Command;

#[derive(Default)]
pub struct CallOrder(Mutex<Vec<Arc<CallInFlight>>>);

/// Later calls for its simulator wait until it is dropped.
pub struct CallTurn {
    call: Arc<CallInFlight>,
    earlier: Vec<Arc<CallInFlight>>,
    _ends_call: DropGuard,
}

struct CallInFlight {
    caller: Caller,
    /// Its host and UDID, which are asked for only if another call names a simulator in another way.
    simulator: OnceCell<Option<(Option<String>, String)>>,
    ended: CancellationToken,
}

impl CallOrder {
    pub fn join(&self, caller: &Caller) -> CallTurn {
        let ended = CancellationToken::new();
        let call = Arc::new(CallInFlight {
            caller: caller.clone(),
            simulator: OnceCell::new(),
            ended: ended.clone(),
        });
        let mut calls = lock(&self.0);
        calls.retain(|it| !it.ended.is_cancelled());
        let earlier = calls.clone();
        calls.push(call.clone());
        CallTurn { call, earlier, _ends_call: ended.drop_guard() }
    }
}

impl CallTurn {
    pub async fn wait(&mut self) {
        for earlier in std::mem::take(&mut self.earlier) {
            let is_same =
                earlier.ended.run_until_cancelled(self.call.shares_simulator_with(&earlier));
            if is_same.await == Some(true) {
                earlier.ended.cancelled().await;
            }
        }
    }
}

impl CallInFlight {
    async fn shares_simulator_with(&self, other: &CallInFlight) -> bool {
        let (own, others) = (&self.caller.route, &other.caller.route);
        match (own.to_simulator(), others.to_simulator()) {
            _ if own.simulator == others.simulator => true,
            // A host that is down must not hold up the calls for another.
            (Ok((host, _)), Ok((other_host, _))) if host != other_host => false,
            _ => {
                self.simulator().await.is_some()
                    && self.simulator().await == other.simulator().await
            }
        }
    }

    async fn simulator(&self) -> &Option<(Option<String>, String)> {
        let ask = async || {
            let reply = self.caller.ask(Command::Status, &|_| {}).await;
            Some((reply.host, reply.simulator?.udid))
        };
        self.simulator.get_or_init(ask).await
    }
}
