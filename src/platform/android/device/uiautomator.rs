//! Reads the screen with `uiautomator dump`. That gives only the active window, so the keyboard, the
//! system's bars and the display's size come from the window manager.

use std::sync::LazyLock;

use regex::Regex;

use crate::common::prelude::*;
use crate::platform::android::guest::Guest;
use crate::platform::android::tree::KnownDisplay;
use crate::screen::Rect;

static SIZE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\bcur=(\d+)x(\d+)").expect("the pattern is well formed"));
static INSET: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?i)InsetsSource .*type=(?:itype_)?(ime|status_?bars?|navigation_?bars?) frame=\[(\d+),(\d+)\]\[(\d+),(\d+)\].* visible=(true|false)";
    Regex::new(pattern).expect("the pattern is well formed")
});

/// `None` if no window is active.
pub async fn read(guest: &Guest, pixels_per_point: f64) -> Result<Option<(String, KnownDisplay)>> {
    // It exits with 0 when it fails, so an old file must not be there to be read.
    let file = format!("/data/local/tmp/simfast-{:08x}.xml", fastrand::u32(..));
    let dumped = guest.try_asking(&["uiautomator", "dump", &file]).await?;
    let cat = ["cat", &file];
    let (xml, windows) = tokio::join!(guest.ask(&cat), guest.ask(&["dumpsys", "window"]));
    _ = guest.try_asking(&["rm", "-f", &file]).await;
    match dumped.all_text() {
        said if said.contains("null root node") => Ok(None),
        said if said.contains("idle state") => bail!(
            Unreadable,
            [
                "`uiautomator dump` cannot read a screen that never stops changing; the helper can, and ",
                Advice::Status,
                " says why it is not in use"
            ]
        ),
        said if dumped.status != 0 || said.contains("ERROR") => {
            let cause = "another tool, such as Appium or a running test, may be using the device";
            bail!(
                Unreadable,
                "`uiautomator dump` failed with status {}; {cause}. {}",
                dumped.status,
                gist(&said)
            )
        }
        _ => Ok(Some((xml?, display(&windows?, pixels_per_point)))),
    }
}

fn display(windows: &str, pixels_per_point: f64) -> KnownDisplay {
    let size =
        SIZE.captures(windows).and_then(|it| Some((it[1].parse().ok()?, it[2].parse().ok()?)));
    let mut display =
        KnownDisplay { pixels_per_point: Some(pixels_per_point), size, ..KnownDisplay::default() };
    // Later lines of a type are copies, which can be out of date.
    let insets = INSET.captures_iter(windows).map(|it| it.extract::<6>().1).unique_by(|it| it[0]);
    for [kind, edges @ .., _] in insets.filter(|it| it[5] == "true") {
        let [left, top, right, bottom] = edges.map(|it| it.parse().unwrap_or_default());
        let frame = Some(Rect::between(left, top, right, bottom)).filter(|it| !it.is_empty());
        match kind.eq_ignore_ascii_case("ime") {
            true => display.keyboard = frame,
            false => display.bars.extend(frame),
        }
    }
    display
}
