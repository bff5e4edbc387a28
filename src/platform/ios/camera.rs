//! Pictures for watchers: from the companion if one is running, and else from simctl.

use std::io::Cursor;
use std::sync::Weak;

use image::ImageReader;

use super::companion::interface_orientation;
use super::idb::ScreenshotRequest;
use super::idb::screenshot_request::{Fit, Format, Scale};
use super::machine::CompanionProcess;
use super::simctl::apps::Apps;
use crate::common::prelude::*;
use crate::device::Camera;
use crate::device::Orientation::{self, LandscapeLeft, LandscapeRight, Portrait, UpsideDown};
use crate::screen::{Rect, canvas};

const WIDEST_PHONE: f64 = 500.0;
const DEADLINE: Duration = Duration::from_secs(5);

pub struct IosCamera {
    /// Weak, as a companion ends when it is dropped.
    pub companion: Option<Weak<dyn CompanionProcess>>,
    pub apps: Arc<Apps>,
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
            None => self.ask_simctl().await?,
        };
        if is_turned_already(&picture)? {
            return Ok(picture);
        }
        let mut orientation = Some(self.mapping).filter(|it| *it != Portrait);
        if let Some(companion) =
            companion.filter(|_| orientation.is_none() && turns_with_device(self.bounds))
        {
            let answer = timeout(DEADLINE, companion.get_orientation()).await;
            orientation = answer.ok().and_then(|it| interface_orientation(it.ok()?));
        }
        turned_upright(picture, orientation, self.bounds).await
    }
}

impl IosCamera {
    async fn ask_simctl(&self) -> Result<Vec<u8>> {
        let folder = tempfile::tempdir().context(Code::File, "no screenshot file")?;
        let path = folder.path().join("shot.png");
        let words = ["io", &self.apps.udid, "screenshot", &path.to_string_lossy()];
        self.apps.simctl.run(words, &[], DEADLINE).await?;
        std::fs::read(&path).context(Code::Device, "no screenshot file")
    }
}

async fn ask_companion(
    companion: &dyn CompanionProcess,
    longest_side: Option<u32>,
) -> Result<Vec<u8>> {
    let request = longest_side.map_or_else(ScreenshotRequest::default, |side| ScreenshotRequest {
        format: Format::Jpeg.into(),
        scale: Some(Scale::Fit(Fit { max_width: side, max_height: side })),
    });
    let answer = timeout(DEADLINE, companion.screenshot(request)).await;
    let answer = answer.context(Code::Timeout, "the companion gave no screenshot")?;
    answer
        .map_err(|status| status.message().to_owned())
        .context(Code::Device, "the companion gave no screenshot")
}

/// Some tools give the display as it is mounted, and some turn it with the interface.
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

/// `picture` is of the display as it is mounted. One that has to be turned becomes a PNG.
pub async fn turned_upright(
    picture: Vec<u8>,
    orientation: Option<Orientation>,
    bounds: Rect,
) -> Result<Vec<u8>> {
    let turn = match (orientation, bounds.is_landscape()) {
        (Some(LandscapeLeft), true) => image::DynamicImage::rotate90,
        (Some(LandscapeRight), true) => image::DynamicImage::rotate270,
        (_, true) => bail!(
            Unsupported,
            ["the screen is rotated, and nothing shows which way; run ", step("rotate portrait")]
        ),
        (Some(UpsideDown), false) => image::DynamicImage::rotate180,
        (_, false) => return Ok(picture),
    };
    let turned = move || canvas::png(&turn(&image::load_from_memory(&picture)?).into_rgb8());
    off_thread(Code::Device, "cannot turn the screenshot", turned).await
}
