//! Pictures for watchers: from the companion if one is running, and else from simctl.

use std::io::Cursor;
use std::sync::Weak;

use image::ImageReader;

use crate::common::prelude::*;
use crate::device::Camera;
use crate::device::Orientation::{self, LandscapeLeft, LandscapeRight, Portrait, UpsideDown};
use crate::platform::ios::backend::companion::interface_orientation;
use crate::platform::ios::idb::ScreenshotRequest;
use crate::platform::ios::idb::screenshot_request::{Fit, Format, Scale};
use crate::platform::ios::machine::{CompanionProcess, Target};
use crate::platform::ios::simctl::run::simctl_call;
use crate::screen::{Rect, canvas};

const WIDEST_PHONE: f64 = 500.0;
const DEADLINE: Duration = Duration::from_secs(5);

pub struct IosCamera {
    /// Weak, as a companion ends when it is dropped.
    pub companion: Option<Weak<dyn CompanionProcess>>,
    pub target: Arc<Target>,
    /// The screen as it was last read, and the mapping that point reads needed then.
    pub bounds: Rect,
    pub mapping: Orientation,
}

#[async_trait]
impl Camera for IosCamera {
    async fn take(&self, longest_side: Option<u32>) -> Result<Vec<u8>> {
        let companion = self.companion.as_ref().and_then(Weak::upgrade);
        let picture = match &companion {
            Some(companion) => ask_companion(&**companion, longest_side).await?,
            None => ask_simctl(&self.target).await?,
        };
        if is_turned_already(&picture)? {
            return Ok(picture);
        }
        let mut orientation = Some(self.mapping).filter(|it| *it != Portrait);
        let may_be_rotated = orientation.is_none() && turns_with_device(self.bounds);
        if let Some(companion) = companion.filter(|_| may_be_rotated) {
            let answer = timeout(DEADLINE, companion.get_orientation()).await;
            orientation = answer.ok().and_then(|it| interface_orientation(it.ok()?));
        }
        turned_upright(picture, orientation, self.bounds).await
    }
}

async fn ask_simctl(target: &Target) -> Result<Vec<u8>> {
    let folder = tempfile::tempdir().context(Code::File, "no screenshot file")?;
    let path = folder.path().join("shot.png");
    let call = simctl_call(&["io", &target.udid, "screenshot", &path.to_string_lossy()]);
    target.xcrun(call, DEADLINE).await?;
    std::fs::read(&path).context(Code::Device, "no screenshot file")
}

async fn ask_companion(companion: &dyn CompanionProcess, max_side: Option<u32>) -> Result<Vec<u8>> {
    let request = max_side.map_or_else(ScreenshotRequest::default, |side| ScreenshotRequest {
        format: Format::Jpeg.into(),
        scale: Some(Scale::Fit(Fit { max_width: side, max_height: side })),
    });
    let failed = "the companion gave no screenshot";
    let answer = timeout(DEADLINE, companion.screenshot(request)).await;
    let answer = answer.context(Code::Timeout, failed)?;
    answer.map_err(|status| status.message().to_owned()).context(Code::Device, failed)
}

/// Some tools always give a portrait picture, and some rotate it with the interface.
pub fn is_turned_already(picture: &[u8]) -> Result<bool> {
    let reader = ImageReader::new(Cursor::new(picture)).with_guessed_format();
    let size = reader.map_err(Into::into).and_then(ImageReader::into_dimensions);
    size.map(|(width, height)| width > height)
        .context(Code::Device, "the screenshot is not a picture")
}

/// A phone can be upside down while its interface stays as it was.
pub fn turns_with_device(bounds: Rect) -> bool {
    bounds.width >= WIDEST_PHONE
}

/// `picture` is in portrait, whatever the interface shows. One that has to be turned becomes a PNG.
pub async fn turned_upright(
    picture: Vec<u8>,
    orientation: Option<Orientation>,
    bounds: Rect,
) -> Result<Vec<u8>> {
    let turn = match (orientation, bounds.is_landscape()) {
        (Some(LandscapeLeft), true) => image::DynamicImage::rotate90,
        (Some(LandscapeRight), true) => image::DynamicImage::rotate270,
        (_, true) => {
            let why = "the screen is rotated, and nothing shows which way";
            bail!(Unsupported, ["{why}; run ", step("rotate portrait")])
        }
        (Some(UpsideDown), false) => image::DynamicImage::rotate180,
        (_, false) => return Ok(picture),
    };
    let turned = move || canvas::png(&turn(&canvas::decoded(&picture)?).into_rgb8());
    off_thread(Code::Device, "cannot turn the screenshot", turned).await
}
