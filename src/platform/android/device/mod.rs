//! The [`Device`] for one emulator or phone. It reads and acts through the helper, or else through
//! `uiautomator` and `input`.

mod backends;
mod held_tap;
mod sending;
mod actions;
mod keys;
mod helper;
mod uiautomator;

use futures_util::future::BoxFuture;

use self::backends::Backends;
use self::held_tap::{Finger, Standby};
use super::conventions::CONVENTIONS;
use super::guest::Guest;
use super::tree::{masked_xml, parse_read};
use crate::common::heavy_work;
use crate::common::prelude::*;
use crate::device::{
    Abilities, AppControl, Camera, ConnectionId, Conventions, Detail, Device, HeldTap, Input, Mask,
    Orientation, ReportHealth, StateControl,
};
use crate::screen::{Rect, Tree};

/// The first frame can come this long after a boot.
const FIRST_FRAME: Duration = Duration::from_secs(60);
const EMPTY_SCREEN: Duration = Duration::from_secs(5);
/// If the shell is slower than this, a tap that it holds could become a long press.
const QUICK_SHELL: Duration = Duration::from_millis(80);

pub struct AndroidDevice {
    guest: Arc<Guest>,
    backends: Backends,
    booted: Option<Instant>,
    /// How many remedies have been tried since the screen was last read.
    remedies: u8,
    /// The package that was in front at the last read.
    front: Option<String>,
    pixels_per_point: f64,
    is_shell_quick: bool,
    finger: Option<Finger>,
    /// Input was begun, and its end was not seen.
    may_have_finger_down: bool,
    /// It is good only for as long as that connection lasts.
    standby: Option<(ConnectionId, Standby)>,
    last_raw_read: Option<Arc<str>>,
}

impl AndroidDevice {
    pub fn new(guest: Arc<Guest>, booted: Option<Instant>, report: ReportHealth) -> AndroidDevice {
        AndroidDevice {
            backends: Backends::new(guest.clone(), report),
            guest,
            booted,
            remedies: 0,
            front: None,
            pixels_per_point: 0.0,
            is_shell_quick: false,
            finger: None,
            may_have_finger_down: false,
            standby: None,
            last_raw_read: None,
        }
    }

    /// Gives the pixels in a point, which a read may have brought up to date.
    async fn prepare_input(&mut self, read_connection: Option<ConnectionId>) -> Result<f64> {
        let density = self.backends.connect().await?.pixels_per_point;
        if read_connection.is_some_and(|it| it != self.connection()) {
            bail!(
                Device,
                [
                    "the helper was replaced after the screen was read, so nothing was sent; ",
                    Advice::See,
                    " shows it"
                ]
            );
        }
        self.withdraw_stray_finger().await?;
        Ok(if self.front.is_some() { self.pixels_per_point } else { density })
    }

    /// The next touch could be taken for a move of that finger, or be dropped.
    async fn withdraw_stray_finger(&mut self) -> Result<()> {
        if self.may_have_finger_down && self.backends.connect().await?.api_level >= 31 {
            // It may well fail if no finger is down, so its status is not looked at.
            let withdrawn =
                self.guest.output_of(&["input", "motionevent", "CANCEL", "0", "0"]).await;
            withdrawn.context(
                Code::Device,
                "an earlier touch could not be ended, so nothing was sent",
            )?;
        }
        self.may_have_finger_down = false;
        Ok(())
    }
}

#[async_trait]
impl Device for AndroidDevice {
    fn conventions(&self) -> &'static Conventions {
        &CONVENTIONS
    }

    async fn connect(&mut self) -> Result<Abilities> {
        let facts = self.backends.connect().await?;
        let [width, height] = [facts.size.0, facts.size.1].map(|it| it / facts.pixels_per_point);
        Ok(Abilities {
            backend: self.backends.name(),
            display: Some(Rect::sized(width.min(height), width.max(height))),
            has_actions: self.backends.helper().is_some(),
            has_thorough_read: false,
            longest_gesture: Duration::from_secs(2),
        })
    }

    fn connection(&self) -> ConnectionId {
        self.backends.connection()
    }

    /// No reader gives the app's process, and only that shows an app which crashed and was started again.
    async fn read(&mut self, _: Detail) -> Result<Option<Tree>> {
        self.last_raw_read = None;
        let (guest, expected) = (self.guest.clone(), self.front.take());
        let ask_pid = async {
            let began = Instant::now();
            Some((guest.pid_of(expected.as_ref()?).await.ok()?, began.elapsed()))
        };
        let (read, asked) = tokio::join!(self.backends.read(), ask_pid);
        let Some((xml, display)) = read? else { return Ok(None) };
        heavy_work::expect_bytes(xml.len()).await;
        let xml = self.last_raw_read.insert(xml.into()).clone();
        // At times the readers give only the system's bars.
        let Some(mut tree) = parse_read(&xml, &display)?.filter(|it| it.app.is_some()) else {
            return Ok(None);
        };
        tree.pid = match (asked, &tree.app) {
            (Some((pid, took)), app) if *app == expected => {
                self.is_shell_quick = took < QUICK_SHELL;
                pid
            }
            (_, app) => {
                let (began, pid) =
                    (Instant::now(), guest.pid_of(app.as_deref().unwrap_or_default()).await?);
                self.is_shell_quick = began.elapsed() < QUICK_SHELL;
                pid
            }
        };
        (self.front, self.remedies) = (tree.app.clone(), 0);
        self.pixels_per_point = display.pixels_per_point.unwrap_or(1.0);
        Ok(Some(tree))
    }

    async fn read_raw(&mut self, mask: &dyn Mask) -> Result<String> {
        let xml = self.backends.read().await?.map(|it| it.0);
        masked_xml(xml.as_deref().unwrap_or("<hierarchy/>"), mask)
    }

    fn last_raw_read(&self) -> Option<Arc<str>> {
        self.last_raw_read.clone()
    }

    async fn send(&mut self, input: &Input, read_connection: Option<ConnectionId>) -> Result<()> {
        if let Input::Rotate(to) = input {
            return self.guest.rotate(*to).await;
        }
        let scale = self.prepare_input(read_connection).await?;
        let (facts, has_helper) =
            (self.backends.connect().await?, self.backends.helper().is_some());
        let means =
            actions::Means { scale, has_helper, has_key_combinations: facts.api_level >= 33 };
        let sent = sending::send(&self.guest, self.backends.helper(), means.actions(input)?).await;
        if sent.as_ref().is_err_and(|it| it.code == Code::OutcomeUnknown) {
            self.may_have_finger_down = true;
            self.backends.lose_helper();
        }
        sent
    }

    async fn begin_tap(
        &mut self,
        tap: HeldTap,
        read_connection: Option<ConnectionId>,
    ) -> Result<bool> {
        let scale = self.prepare_input(read_connection).await?;
        // Android 12 made `input` quick, and gave it a way to cancel a touch.
        if self.backends.connect().await?.api_level < 31 || !self.is_shell_quick {
            return Ok(false);
        }
        let standby = self.standby.take().filter(|it| it.0 == self.connection());
        let standby = standby.map_or_else(|| Standby::start(self.guest.clone()), |it| it.1);
        self.may_have_finger_down = true;
        self.finger = Some(Finger::put_down(standby, tap, scale).await?);
        Ok(true)
    }

    async fn end_tap(&mut self, cancels: bool) -> Result<()> {
        let Some(finger) = self.finger.take() else { return Ok(()) };
        finger.lift(cancels).await?;
        self.may_have_finger_down = false;
        // Only the helper's end tells that the device's connection has been lost meanwhile.
        let has_helper = self.backends.helper().is_some();
        self.standby = has_helper.then(|| (self.connection(), Standby::start(self.guest.clone())));
        Ok(())
    }

    async fn recover(&mut self) -> Result<Duration> {
        if let Some(left) = self.booted.take().and_then(|at| FIRST_FRAME.checked_sub(at.elapsed()))
        {
            return Ok(left);
        }
        self.remedies += 1;
        match self.remedies {
            1 => self.backends.lose_helper(),
            _ => {
                self.remedies = 0;
                let causes = "its display may be off, or the app may hang or hide its views";
                bail!(
                    Unreadable,
                    [
                        "the screen shows nothing: {causes}. ",
                        Advice::Shot,
                        " shows it, and ",
                        step("button lock"),
                        " wakes it"
                    ]
                );
            }
        }
        Ok(EMPTY_SCREEN)
    }

    async fn rehearse_fallbacks(&mut self) -> Result<String> {
        self.backends.stop_helper().await;
        let facts = self.backends.facts().await?;
        let read = uiautomator::read(&self.guest, facts.pixels_per_point).await?;
        let tree = read.map(|(xml, display)| parse_read(&xml, &display)).transpose()?.flatten();
        match tree.iter().flat_map(|it| &it.nodes).filter(|it| it.kind.is_control()).count() {
            0 => bail!(NotVerified, "`uiautomator dump` gave no control"),
            count => Ok(format!("`uiautomator dump` gave {}", counted(count, "control"))),
        }
    }

    async fn orientation(&mut self) -> Option<Orientation> {
        self.guest.orientation().await.ok()
    }

    async fn screenshot(&mut self) -> Result<Vec<u8>> {
        self.guest.take(None).await
    }

    fn camera(&self) -> Arc<dyn Camera> {
        self.guest.clone()
    }

    fn apps(&self) -> Arc<dyn AppControl> {
        self.guest.clone()
    }

    fn state(&self) -> Arc<dyn StateControl> {
        self.guest.clone()
    }

    async fn begin_request(&mut self, fallback_only: bool) {
        self.backends.begin_request(fallback_only).await;
    }

    fn needs_healing(&self) -> BoxFuture<'static, ()> {
        self.backends.when_idle()
    }

    async fn heal(&mut self) {
        self.backends.stop_helper_if_idle().await;
    }

    async fn release(&mut self) {
        self.backends.release().await;
        (self.last_raw_read, self.standby) = (None, None);
        self.guest.end_launch_settings().await.unwrap_or_else(|why| warn!("{why}"));
    }
}

#[async_trait]
impl Camera for Guest {
    async fn take(&self, _: Option<u32>) -> Result<Vec<u8>> {
        let output = self.try_asking(&["screencap", "-p"]).await?;
        // A device with several displays prints a warning before the picture.
        let Some(start) = output.stdout.windows(4).position(|it| it == b"\x89PNG") else {
            bail!(
                Device,
                "screencap gave no picture; the app may forbid screenshots of this screen"
            );
        };
        Ok(output.stdout[start..].into())
    }
}
