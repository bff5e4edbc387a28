//! Both ends of an answer: any number of progress notes, then one reply.

use std::io;

use tokio::sync::watch;

use super::frames::Connection;
use crate::common::prelude::*;
use crate::supervisor::Reply;

/// A peer that takes this long to speak or to listen is given up.
pub const STALL: Duration = Duration::from_secs(20);
/// The last note is repeated this often, as a dead link looks like a slow step otherwise.
const HEARTBEAT: Duration = Duration::from_secs(4);

/// Hears what a slow request is waiting for. An empty note means that it no longer is.
pub type Progress<'a> = &'a (dyn Fn(&str) + Sync);

#[derive(Serialize, Deserialize)]
enum Frame {
    Progress(String),
    Done(Box<Reply>),
}

impl Connection {
    /// Drops `work`, and so cancels it, if the client hangs up.
    pub async fn answer(
        &mut self,
        work: impl Future<Output = Reply>,
        mut notes: watch::Receiver<String>,
    ) -> io::Result<()> {
        let mut work = std::pin::pin!(work);
        loop {
            let frame = tokio::select! {
                reply = &mut work => Frame::Done(Box::new(reply)),
                Ok(()) = notes.changed() => Frame::Progress(notes.borrow_and_update().clone()),
                () = sleep(HEARTBEAT) => Frame::Progress(notes.borrow().clone()),
                () = self.readable() => return Ok(()),
            };
            timeout(STALL, self.send(&frame)).await??;
            if let Frame::Done(_) = frame {
                return Ok(());
            }
        }
    }

    pub async fn await_reply(&mut self, progress: Progress<'_>) -> io::Result<Reply> {
        loop {
            // Only silence is timed, since a screenshot can take long over a slow link.
            timeout(STALL, self.readable()).await.map_err(|_| {
                io::Error::other(format!("nothing was heard for {} s", STALL.as_secs()))
            })?;
            match self.receive().await? {
                Frame::Progress(note) => progress(&note),
                Frame::Done(reply) => return Ok(*reply),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::supervisor::Body;

    fn pair() -> (Connection, Connection) {
        let (near, far) = tokio::io::duplex(1024);
        (Connection::new(near), Connection::new(far))
    }

    #[tokio::test(start_paused = true)]
    async fn a_long_wait_is_not_taken_for_a_dead_link() {
        let ((mut client, mut server), (_notes, heard)) = (pair(), watch::channel(String::new()));
        let work = async {
            sleep(STALL * 30).await;
            Body::Raw("[]".into()).into()
        };
        let (reply, _) = tokio::join!(client.await_reply(&|_| {}), server.answer(work, heard));
        assert!(matches!(reply.unwrap().body, Ok(Body::Raw(_))));
    }

    #[tokio::test(start_paused = true)]
    async fn a_link_that_dies_without_closing_is_given_up() {
        let (mut client, _silent) = pair();
        let error = client.await_reply(&|_| {}).await.unwrap_err();
        assert_eq!(error.to_string(), "nothing was heard for 20 s");
    }
}
