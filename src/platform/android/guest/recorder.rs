//! `screenrecord`, which writes a video on the device. It ends that properly when it is hung up on.

use std::fs::File;
use std::io::Write;

use tokio_util::task::AbortOnDropHandle;

use super::commands::{DEADLINE, Guest, quote};
use crate::common::prelude::*;
use crate::device::Recorder;
use crate::platform::android::adb::{Output, Packet};

const ON_DEVICE: &str = "/data/local/tmp/simfast.mp4";
/// Before Android 14 it records for this many seconds at most.
const OLD_LIMIT: u64 = 180;
const COPY_DEADLINE: Duration = Duration::from_secs(300);

pub struct ScreenRecorder {
    guest: Guest,
    running: AbortOnDropHandle<Result<Output>>,
    video: PathBuf,
}

impl ScreenRecorder {
    pub async fn start(guest: Guest, longest: Duration, video: PathBuf) -> Result<ScreenRecorder> {
        let limit = if guest.api_level().await? < 34 { OLD_LIMIT } else { u64::MAX };
        let seconds = longest.as_secs().min(limit).to_string();
        guest.run(&["rm", "-f", ON_DEVICE]).await?;
        let shell =
            guest.start(&quote(&["screenrecord", "--time-limit", &seconds, ON_DEVICE])).await?;
        let (running, deadline) =
            (AbortOnDropHandle::new(tokio::spawn(shell.finish())), Instant::now() + DEADLINE);
        // It prints nothing, and makes its file once the encoder runs.
        while guest.try_asking(&["ls", ON_DEVICE]).await?.status != 0 {
            if running.is_finished() {
                let said = running.await.context(Code::Device, "the recorder failed")??.all_text();
                bail!(Device, "the recording did not start: {}", gist(&said));
            } else if Instant::now() > deadline {
                bail!(Timeout, "screenrecord did not start in {} s", DEADLINE.as_secs());
            }
            sleep(Duration::from_millis(50)).await;
        }
        Ok(ScreenRecorder { guest, running, video })
    }
}

#[async_trait]
impl Recorder for ScreenRecorder {
    fn has_ended(&self) -> bool {
        self.running.is_finished()
    }

    async fn finish(self: Box<Self>) -> Result<()> {
        let ScreenRecorder { guest, running, video } = *self;
        guest.try_asking(&["pkill", "-INT", "-f", &format!("^screenrecord .*{ON_DEVICE}")]).await?;
        let failed = "the recorder failed, so the video is not whole";
        let ended = timeout(DEADLINE, running).await.context(Code::Timeout, failed)?;
        let output = ended.context(Code::Device, failed)?.context(Code::Device, failed)?;
        if output.status != 0 {
            bail!(Device, "{failed}: {}", gist(&output.all_text()));
        }
        let copied = timeout(COPY_DEADLINE, copy(&guest, &video))
            .await
            .context(Code::Timeout, failed)
            .flatten();
        copied.inspect_err(|_| _ = std::fs::remove_file(&video))?;
        guest.run(&["rm", "-f", ON_DEVICE]).await.map(drop)
    }
}

async fn copy(guest: &Guest, to: &Path) -> Result<()> {
    let mut file = File::create(to).context(Code::RuntimeDir, "cannot write the video")?;
    let mut shell = guest.start(&quote(&["cat", ON_DEVICE])).await?;
    loop {
        match shell.next().await? {
            Packet::Stdout(bytes) => {
                file.write_all(&bytes).context(Code::RuntimeDir, "cannot write the video")?
            }
            Packet::Stderr(_) => {}
            Packet::Exit(0) => return Ok(()),
            Packet::Exit(_) => bail!(Device, "the device has no video to give"),
        }
    }
}
