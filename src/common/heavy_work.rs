//! Keeps work on a huge tree off the runtime's threads, where it would hold up every simulator.
//!
//! Parsing is only the start: listing, comparing and aiming all grow with the tree. So it is the
//! whole job that moves, for as long as the last thing read was large.

use std::fmt::Display;
use std::future::poll_fn;
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use tokio::runtime::{Handle, RuntimeFlavor};

use super::failure::{Code, Context, Result};

/// Less than this is parsed and listed in a few milliseconds.
const LARGE_BYTES: usize = 256 << 10;

tokio::task_local! {
    static WORKLOAD: Workload;
}

/// Whether one simulator's jobs are heavy at present.
#[derive(Clone, Default)]
pub struct Workload(Arc<AtomicBool>);

impl Workload {
    pub async fn run<T>(&self, job: impl Future<Output = T>) -> T {
        let has_other_threads = Handle::current().runtime_flavor() == RuntimeFlavor::MultiThread;
        let mut job = pin!(WORKLOAD.scope(self.clone(), job));
        poll_fn(|context| match has_other_threads && self.0.load(Relaxed) {
            true => tokio::task::block_in_place(|| job.as_mut().poll(context)),
            false => job.as_mut().poll(context),
        })
        .await
    }
}

/// Says how much the present job is about to parse.
pub async fn expect_bytes(bytes: usize) {
    let is_large = bytes > LARGE_BYTES;
    if WORKLOAD.try_with(|it| it.0.swap(is_large, Relaxed)) == Ok(false) && is_large {
        // The job moves when it is next polled.
        tokio::task::yield_now().await;
    }
}

/// Runs slow, blocking work on another thread. `attempt` begins the message if it fails.
pub async fn off_thread<T: Send + 'static, E: Display + Send + 'static>(
    code: Code,
    attempt: &str,
    work: impl FnOnce() -> Result<T, E> + Send + 'static,
) -> Result<T> {
    tokio::task::spawn_blocking(work)
        .await
        .context(Code::Supervisor, attempt)?
        .context(code, attempt)
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;
    use std::time::Duration;

    use super::*;

    #[tokio::test(flavor = "multi_thread", worker_threads = 1)]
    async fn other_tasks_run_while_a_heavy_job_computes() {
        let job = async {
            expect_bytes(LARGE_BYTES + 1).await;
            let (answer, answered) = mpsc::channel();
            tokio::spawn(async move { answer.send(()) });
            answered.recv_timeout(Duration::from_secs(60))
        };
        let heard = tokio::spawn(async { Workload::default().run(job).await });
        assert_eq!(heard.await.unwrap(), Ok(()));
    }
}
