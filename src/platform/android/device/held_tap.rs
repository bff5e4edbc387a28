//! A tap whose end is chosen while the finger is down. The helper cannot read during a gesture of
//! its own, so a script on the device holds the finger, and lifts it even if simfast is killed.

use tokio::sync::oneshot;
use tokio_util::task::AbortOnDropHandle;

use super::actions::pixel;
use super::sending::unknown;
use crate::common::prelude::*;
use crate::device::{HeldTap, LONGEST_HOLD};
use crate::platform::android::adb::Shell;
use crate::platform::android::guest::Guest;

const DEADLINE: Duration = Duration::from_secs(10);
/// Lets a touch still be cancelled if that is chosen at the last moment.
const CHOICE_GRACE: Duration = Duration::from_millis(30);
/// Android's shortest time for a long press.
const LONG_PRESS: Duration = Duration::from_millis(400);

pub struct Finger {
    cancels: oneshot::Sender<bool>,
    /// Gives whether the touch was cancelled.
    ending: tokio::task::JoinHandle<Result<bool>>,
}

/// The script, waiting for its point. It is started ahead of the tap, which saves a shell's start.
pub struct Standby(AbortOnDropHandle<Result<Shell>>);

impl Standby {
    pub fn start(guest: Arc<Guest>) -> Standby {
        let seconds = (LONGEST_HOLD + CHOICE_GRACE).as_secs_f64();
        let script = format!(
            "read x y || exit; trap '' HUP PIPE; input motionevent DOWN $x $y || exit; echo down; \
             end=$(timeout {seconds} head -n 1); input motionevent ${{end:-UP}} $x $y && echo ${{end:-UP}}"
        );
        Standby(AbortOnDropHandle::new(tokio::spawn(async move { guest.start(&script).await })))
    }
}

impl Finger {
    pub async fn put_down(standby: Standby, tap: HeldTap, scale: f64) -> Result<Finger> {
        let (x, y) = pixel(tap.at, scale);
        let start = async {
            let mut shell = standby.0.await.context(Code::Device, "the shell did not start")??;
            shell.write(format!("{x} {y}\n").as_bytes()).await?;
            match shell.await_words("down").await? {
                Some(output) => {
                    bail!(OutcomeUnknown, "`input` failed: {}", gist(&output.all_text()))
                }
                None => Ok(shell),
            }
        };
        let (began, started) = (Instant::now(), timeout(DEADLINE, start).await);
        let started = started.context(Code::OutcomeUnknown, "`input` gave no answer").flatten();
        let shell = started
            .map_err(|why| if why.code == Code::OutcomeUnknown { unknown(why) } else { why })?;
        let (cancels, choice) = oneshot::channel();
        Ok(Finger { cancels, ending: tokio::spawn(end(shell, began + tap.hold, choice)) })
    }

    pub async fn lift(self, cancels: bool) -> Result<()> {
        _ = self.cancels.send(cancels);
        let ended =
            self.ending.await.context(Code::OutcomeUnknown, "the touch was cut short").flatten();
        if ended.map_err(unknown)? != cancels {
            bail!(
                OutcomeUnknown,
                "the screen changed under the finger, which lifted before it could be withdrawn"
            );
        }
        Ok(())
    }
}

async fn end(mut shell: Shell, earliest: Instant, choice: oneshot::Receiver<bool>) -> Result<bool> {
    let down_at = Instant::now();
    let cancels = matches!(timeout(LONGEST_HOLD, choice).await, Ok(Ok(true)));
    if !cancels {
        tokio::time::sleep_until(earliest).await;
    }
    // This fails if the script has lifted the finger by itself, as its output then says.
    _ = shell.write(if cancels { b"CANCEL\n" } else { b"UP\n" }).await;
    let output = timeout(DEADLINE, shell.finish())
        .await
        .context(Code::OutcomeUnknown, "`input` gave no answer")??;
    if output.status != 0 {
        bail!(OutcomeUnknown, "`input` failed: {}", gist(&output.all_text()));
    } else if down_at.elapsed() >= LONG_PRESS {
        bail!(OutcomeUnknown, "the device was so slow that the tap may have been a long press");
    }
    Ok(output.text().contains("CANCEL"))
}
