//! agent-device's helper: an instrumentation that keeps UiAutomation connected, and answers one
//! request at a time on a socket in the device.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio_util::task::AbortOnDropHandle;

use crate::common::prelude::*;
use crate::platform::android::adb;
use crate::platform::android::guest::{Guest, quote};
use crate::platform::android::tree::KnownDisplay;
use crate::platform::tools::command::MAX_OUTPUT_BYTES;

const PACKAGE: &str = "com.callstack.agentdevice.snapshothelper";
const VERSION_CODE: u64 = 21036;
const START_DEADLINE: Duration = Duration::from_secs(30);
/// The helper gives up on an app after 8 s.
const DEADLINE: Duration = Duration::from_secs(10);
const STOP_DEADLINE: Duration = Duration::from_secs(2);

/// Dropping it hangs up on `am`, which frees UiAutomation.
pub struct Helper {
    guest: Arc<Guest>,
    /// As adb names it.
    socket: String,
    session: AbortOnDropHandle<()>,
}

struct Answer {
    headers: BTreeMap<String, String>,
    body: String,
}

impl Helper {
    pub async fn start(
        guest: Arc<Guest>,
        progress: &(dyn Fn(String) + Send + Sync),
    ) -> Result<Helper> {
        let is_later = install(&guest, progress).await? > VERSION_CODE;
        progress("starting the helper".into());
        let port = fastrand::u16(20_000..32_000).to_string();
        let options = [
            ("sessionPort", &*port),
            ("emitChunks", "false"),
            ("maxDepth", "128"),
            ("maxNodes", "5000"),
        ];
        let (mut words, runner) =
            (vec!["am", "instrument", "-w"], format!("{PACKAGE}/.SnapshotInstrumentation"));
        words
            .extend(options.iter().flat_map(|(name, value)| ["-e", name, value]).chain([&*runner]));
        let start = async {
            // A hang-up reaches only the process that adbd started, so no shell may stay in between.
            let mut shell = guest.start(&format!("exec {}", quote(&words))).await?;
            match shell.await_words("INSTRUMENTATION_STATUS_CODE: 2").await? {
                Some(output) => {
                    bail!(Device, "it ended as it started: {}", gist(&output.all_text()))
                }
                None => {
                    Ok(AbortOnDropHandle::new(tokio::spawn(async { _ = shell.finish().await })))
                }
            }
        };
        let session =
            timeout(START_DEADLINE, start).await.context(Code::Timeout, "it did not start")??;
        let mut helper = Helper { guest, socket: format!("tcp:{port}"), session };
        // A user's own agent-device may have installed a later one, which can listen elsewhere.
        let mut first = helper.read(1.0).await;
        if first.is_err() && is_later {
            helper.socket = format!("localabstract:agentdevice-snapshot-helper-{port}");
            first = helper.read(1.0).await;
        }
        first.map(|_| helper)
    }

    pub fn has_ended(&self) -> bool {
        self.session.is_finished()
    }

    /// `None` if the app has no window yet.
    pub async fn read(&self, usual_scale: f64) -> Result<Option<(String, KnownDisplay)>> {
        let answer = self.exchange("snapshot-immediate", None, DEADLINE).await.map_err(|why| {
            match why.code {
                Code::OutcomeUnknown => Code::Device.with(why.message),
                _ => why,
            }
        })?;
        match answer.refusal() {
            Some(why) if why.contains("remained incomplete") => return Ok(None),
            Some(why) if why.contains("UiAutomation") => {
                bail!(
                    Device,
                    "another tool, such as Appium or a running test, may be using the device: {why}"
                )
            }
            Some(why) => bail!(Unreadable, "the helper cannot read the screen: {why}"),
            None => {}
        }
        let number =
            |name: &str| answer.headers.get(name)?.parse::<f64>().ok().filter(|it| *it > 0.0);
        if number("byteLength").unwrap_or_default() != answer.body.len() as f64 {
            bail!(Device, "the helper's answer was cut short");
        }
        let display = KnownDisplay {
            pixels_per_point: Some(number("pixelDensity").unwrap_or(usual_scale)),
            size: number("displayWidth").zip(number("displayHeight")),
            is_cut_short: answer.has("truncated", "true"),
            ..KnownDisplay::default()
        };
        Ok(Some((answer.body, display)))
    }

    /// `verb` is `input` or `gesture`. Any failure but `OutcomeUnknown` means that nothing was sent.
    pub async fn send(&self, verb: &str, payload: &Value, takes: Duration) -> Result<()> {
        let answer = self.exchange(verb, Some(payload), DEADLINE + takes).await?;
        let code =
            if answer.has("injected", "false") { Code::Device } else { Code::OutcomeUnknown };
        answer
            .refusal()
            .map_or(Ok(()), |why| Err(code.with(format!("the helper refused the input: {why}"))))
    }

    pub async fn stop(&mut self) {
        _ = self.exchange("quit", None, STOP_DEADLINE).await;
        if timeout(STOP_DEADLINE, &mut self.session).await.is_err() {
            _ = timeout(STOP_DEADLINE, self.guest.run(&["am", "force-stop", PACKAGE])).await;
        }
    }

    async fn exchange(
        &self,
        verb: &str,
        payload: Option<&Value>,
        deadline: Duration,
    ) -> Result<Answer> {
        let (Guest { machine, serial, .. }, began) = (&*self.guest, Instant::now());
        let opened = timeout(DEADLINE, adb::open(&**machine, serial, &self.socket)).await;
        let unreachable = "cannot reach the helper";
        let mut pipe =
            opened.context(Code::Device, unreachable)?.context(Code::Device, unreachable)?;
        let id = format!("simfast-{:x}", fastrand::u32(..));
        let payload = payload.map(|it| format!(" {}", BASE64_STANDARD.encode(it.to_string())));
        let mut bytes = Vec::new();
        let talk = async {
            pipe.write_all(format!("{verb} {id}{}\n", payload.unwrap_or_default()).as_bytes())
                .await?;
            pipe.take(MAX_OUTPUT_BYTES as u64).read_to_end(&mut bytes).await
        };
        let talked = timeout(deadline, talk).await;
        debug!(call = verb, ms = began.elapsed().as_millis(), "device call");
        talked.context(Code::OutcomeUnknown, "the helper gave no answer")?.map_err(adb::lost)?;
        let text = String::from_utf8_lossy(&bytes);
        let (head, body) = text.split_once("\n\n").unwrap_or_default();
        let headers = head.lines().filter_map(|it| it.split_once('='));
        let answer = Answer {
            headers: headers.map(|(key, value)| (key.into(), value.into())).collect(),
            body: body.into(),
        };
        if !answer.has("requestId", &id) {
            bail!(OutcomeUnknown, "the connection to the helper was lost before it answered");
        }
        Ok(answer)
    }
}

impl Answer {
    fn has(&self, header: &str, value: &str) -> bool {
        self.headers.get(header).is_some_and(|it| it == value)
    }

    fn refusal(&self) -> Option<String> {
        (!self.has("ok", "true"))
            .then(|| gist(self.headers.get("message").map_or("", String::as_str)))
    }
}

/// Gives the version that the device has. A later one than ours is left in place.
async fn install(guest: &Guest, progress: &(dyn Fn(String) + Send + Sync)) -> Result<u64> {
    let listed =
        guest.ask(&["cmd", "package", "list", "packages", "--show-versioncode", PACKAGE]).await?;
    let versions = listed
        .lines()
        .filter_map(|it| it.trim().strip_prefix(&format!("package:{PACKAGE} versionCode:")));
    if let Some(version @ VERSION_CODE..) = versions.flat_map(str::parse).max() {
        return Ok(version);
    }
    let apk = guest.machine.helper_apk(progress).await?;
    progress("installing the helper".into());
    guest.install_apk(&apk[..], apk.len() as u64).await.map(|()| VERSION_CODE)
}
