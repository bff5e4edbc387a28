//! Keeps the calls for one simulator in the order in which they came. Each has its own connection
//! to the supervisor, so they would otherwise race.

use tokio::sync::OnceCell;
use tokio_util::sync::{CancellationToken, DropGuard};

use crate::common::prelude::*;
use crate::frontend::caller::Caller;
use crate::supervisor::Command;

#[derive(Default)]
pub struct CallOrder(Mutex<Vec<Arc<CallInFlight>>>);

struct CallInFlight {
    caller: Caller,
    /// Its host and UDID, which are asked for only if another call names a simulator in another way.
    simulator: OnceCell<Option<(Option<String>, String)>>,
    ended: CancellationToken,
}

impl CallOrder {
    /// The future waits for the earlier calls. Later ones wait until its guard is dropped.
    pub fn join(&self, caller: &Caller) -> impl Future<Output = DropGuard> + use<> {
        // Finding out which simulator a call means is not that call's progress.
        let (caller, ended) = (caller.with_progress(|_| {}), CancellationToken::new());
        let guard = ended.clone().drop_guard();
        let call = Arc::new(CallInFlight { caller, simulator: OnceCell::new(), ended });
        let mut calls = lock(&self.0);
        calls.retain(|it| !it.ended.is_cancelled());
        let earlier_calls = calls.clone();
        calls.push(call.clone());
        async move {
            for earlier in earlier_calls {
                let is_same = call.shares_simulator_with(&earlier);
                if earlier.ended.run_until_cancelled(is_same).await == Some(true) {
                    earlier.ended.cancelled().await;
                }
            }
            guard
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
                let own = self.simulator().await;
                own.is_some() && own == other.simulator().await
            }
        }
    }

    async fn simulator(&self) -> &Option<(Option<String>, String)> {
        let ask = async || {
            let reply = self.caller.ask(Command::Status).await;
            Some((reply.host, reply.simulator?.udid))
        };
        self.simulator.get_or_init(ask).await
    }
}
