//! A tap whose end is chosen while the finger is down. It is one stream, since a companion lifts
//! the finger when a stream ends.

use tokio::sync::oneshot;
use tokio::time::timeout_at;
use tokio_util::task::AbortOnDropHandle;
use tonic::Status;

use super::hid::Gesture;
use crate::common::prelude::*;
use crate::device::{HeldTap, Input, LONGEST_LOOK};
use crate::platform::ios::machine::CompanionProcess;

/// So that an ending chosen at the last moment is still in time.
const GRACE: Duration = Duration::from_millis(30);

pub struct TapStream {
    slides_away: oneshot::Sender<bool>,
    call: AbortOnDropHandle<Result<(), Status>>,
}

impl TapStream {
    /// Unless an ending is chosen in time, the finger lifts where it is.
    pub fn begin(
        process: Arc<dyn CompanionProcess>,
        HeldTap { at, hold, escape }: HeldTap,
    ) -> TapStream {
        let (slides_away, choice) = oneshot::channel();
        let deadline = Instant::now() + LONGEST_LOOK + GRACE;
        let (more, events) = Gesture::down(at, hold).into_stream();
        let ending = async move {
            let gesture = match timeout_at(deadline, choice).await {
                Ok(Ok(true)) => Gesture::of(&Input::Drag { from: at, to: escape }),
                _ => Gesture::lift(at),
            };
            gesture.events.into_iter().for_each(|event| _ = more.send(event));
        };
        let call = tokio::spawn(async move { tokio::join!(process.hid(events), ending).0 });
        TapStream { slides_away, call: AbortOnDropHandle::new(call) }
    }

    pub async fn end(self, slides_away: bool) -> Result<(), Status> {
        _ = self.slides_away.send(slides_away);
        match self.call.await.map_err(|ending| ending.try_into_panic()) {
            Ok(reply) => reply,
            Err(Ok(panic)) => std::panic::resume_unwind(panic),
            Err(Err(_)) => Err(Status::cancelled("the gesture was cut short")),
        }
    }
}
