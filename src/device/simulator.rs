//! One booted simulator's screen and input. Points are upright, and trees are normalised.

use futures_util::future::BoxFuture;
use tokio::sync::watch;

use super::apps::AppControl;
use super::conventions::{Conventions, unsupported};
use super::input::{Input, Orientation};
use super::state::StateControl;
use crate::common::prelude::*;
use crate::screen::{Node, Point, Rect, Tree};

/// A finger that is down for this long is still far from a long press.
pub const LONGEST_HOLD: Duration = Duration::from_millis(250);

/// Every call has a deadline. Reads may be repeated inside a call; input never is.
#[async_trait]
pub trait Device: Send {
    fn conventions(&self) -> &'static Conventions;

    /// Makes the device ready for use, and says what it can do.
    async fn connect(&mut self) -> Result<Abilities>;

    /// The back end that is serving now.
    fn connection(&self) -> ConnectionId;

    /// `None` while the screen shows nothing, as when an app is starting.
    async fn read(&mut self, detail: Detail) -> Result<Option<Tree>>;

    /// What is on top at a point of the screen that was read last.
    async fn read_point(&mut self, _at: Point) -> Result<Option<Node>> {
        Ok(None)
    }

    /// The placeholder of the field at a point, if any of the device's readers gives it.
    async fn read_placeholder(&mut self, _at: Point) -> Result<Option<String>> {
        Ok(None)
    }

    /// The screen in the reader's own format.
    async fn read_raw(&mut self, _mask: &dyn Mask) -> Result<String> {
        unsupported("a raw read")
    }

    /// The last read of the whole screen as it came, even if it made no sense. Nothing in it is masked.
    fn last_raw_read(&self) -> Option<Arc<str>> {
        None
    }

    /// Success means only that the device took the input. Any failure but `OutcomeUnknown` means
    /// that nothing was sent, as when the back end is no longer `read_connection`.
    async fn send(&mut self, input: &Input, read_connection: Option<ConnectionId>) -> Result<()>;

    /// Puts a finger down, and returns so that the screen can be read meanwhile.
    /// It lifts by itself after [`LONGEST_HOLD`]. False if this device cannot, and nothing was sent.
    async fn begin_tap(
        &mut self,
        _tap: HeldTap,
        _checked_on: Option<ConnectionId>,
    ) -> Result<bool> {
        Ok(false)
    }

    /// Lifts that finger, after moving it to its escape if it slides away. Fails as `send` does.
    async fn end_tap(&mut self, _slides_away: bool) -> Result<()> {
        Ok(())
    }

    /// Whether the front app is busy. The value is `None` whenever the device cannot tell. Watchers
    /// are also woken when a busy app may just have finished.
    fn activity(&self) -> watch::Receiver<Option<Activity>> {
        watch::channel(None).1
    }

    /// Tries the next remedy for a screen that stays empty, and says how long it may take.
    async fn recover(&mut self) -> Result<Duration> {
        bail!(Unreadable, "the screen shows nothing")
    }

    /// Says, once, that a remedy has been applied which helps only apps that start after it.
    fn take_need_to_relaunch(&mut self) -> bool {
        false
    }

    /// For `doctor`: tries what the device falls back on when it has a fault, and says what worked.
    async fn rehearse_fallbacks(&mut self) -> Result<String> {
        unsupported("trying the fallbacks")
    }

    /// How the device is turned, if it can tell.
    async fn orientation(&mut self) -> Option<Orientation> {
        None
    }

    /// An upright PNG.
    async fn screenshot(&mut self) -> Result<Vec<u8>>;

    /// It holds for as long as the back end and the screen's rotation do.
    fn camera(&self) -> Arc<dyn Camera>;

    fn apps(&self) -> Arc<dyn AppControl>;

    fn state(&self) -> Arc<dyn StateControl>;

    /// Chooses the back end for the next request.
    async fn begin_request(&mut self, _fallback_only: bool) {}

    /// Completes when [`Device::heal`] has something to do.
    fn needs_healing(&self) -> BoxFuture<'static, ()> {
        Box::pin(std::future::pending())
    }

    /// Replaces a back end that has died, so that the next request finds it warm.
    async fn heal(&mut self) {}

    /// Ends the back end. The next use starts another.
    async fn release(&mut self) {}
}

/// Takes pictures beside a simulator's other work. It reads no tree and starts no back end.
#[async_trait]
pub trait Camera: Send + Sync {
    /// An upright PNG. With `longest_side`, in pixels, it is a JPEG of that size where the tool can
    /// make one.
    async fn take(&self, longest_side: Option<u32>) -> Result<Vec<u8>>;
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Abilities {
    /// The back end's name, as answers give it.
    pub backend: &'static str,
    /// The screen in points, in portrait.
    pub display: Option<Rect>,
    /// Whether it takes [`Input::Press`] and [`Input::SetValue`].
    pub has_actions: bool,
    /// Whether [`Detail::Thorough`] sees more than the usual read.
    pub has_thorough_read: bool,
    /// A gesture cannot be cancelled, and each costs a call, so long input is split at this.
    pub longest_gesture: Duration,
}

/// A tap whose ending is chosen while the finger is down.
#[derive(Clone, Copy)]
pub struct HeldTap {
    pub at: Point,
    /// The least time for which the finger stays down.
    pub hold: Duration,
    /// Where the finger goes to cancel the tap.
    pub escape: Point,
}

/// Differs whenever the back end has been replaced.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ConnectionId(pub u64);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Detail {
    Usual,
    Thorough,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Activity {
    pub quiet: bool,
    pub since: Instant,
}

/// Hides secrets.
pub trait Mask: Sync {
    fn is_empty(&self) -> bool;
    fn mask_tree(&self, tree: &mut Tree);
    /// For text whose place on screen is not known.
    fn mask_text(&self, text: &mut String);
}
