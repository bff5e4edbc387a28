//! Takes upright pictures of the app: from the companion if that works, and else from simctl.

use std::io::Cursor;

use image::{ImageReader, RgbImage, imageops};

use super::window::Placement;
use crate::common::prelude::*;
use crate::device::Camera;
use crate::device::Orientation::{self, LandscapeLeft, LandscapeRight, Portrait, UpsideDown};
use crate::platform::ios::backend::companion::interface_orientation;
use crate::platform::ios::idb::ScreenshotRequest;
use crate::platform::ios::idb::screenshot_request::{Fit, Format, Scale};
use crate::platform::ios::machine::{CompanionProcess, Target};
use crate::platform::ios::simctl::run::{USUAL_DEADLINE, simctl_call};
use crate::screen::{Rect, canvas};

const WIDEST_PHONE: f64 = 500.0;
const DEADLINE: Duration = Duration::from_secs(5);

pub struct IosCamera {
    pub target: Arc<Target>,
    /// The screen as it was last read, and the mapping that point reads needed then.
    pub bounds: Rect,
    pub mapping: Orientation,
    /// Where the app is, if it does not fill the screen.
    pub window: Option<Placement>,
    /// For a runtime that cannot say how it is turned.
    pub last_rotation: Option<Orientation>,
}

#[async_trait]
impl Camera for IosCamera {
    async fn take(&self, longest_side: Option<u32>) -> Result<Vec<u8>> {
        let picture = match self.target.running_companion() {
            Some(companion) => ask_companion(&*companion, longest_side).await.ok(),
            None => None,
        };
        self.finish(picture).await
    }
}

impl IosCamera {
    /// Turns a back end's picture upright, and cuts the app out of it. Without one, it asks simctl.
    pub async fn finish(&self, picture: Option<Vec<u8>>) -> Result<Vec<u8>> {
        let mut picture = match picture.filter(|it| is_turned_already(it).is_ok()) {
            Some(picture) => picture,
            None => ask_simctl(&self.target).await?,
        };
        if !is_turned_already(&picture)? {
            let orientation = self.orientation().await;
            let is_landscape = match self.window {
                Some(_) => orientation.is_some_and(Orientation::is_landscape),
                None => self.bounds.is_landscape(),
            };
            picture = turned_upright(picture, orientation, is_landscape).await?;
        }
        let Some(window) = self.window else { return Ok(picture) };
        let (area, side) = (window.on_screen(self.bounds), window.screen.shorter_side());
        let cut = move || {
            let whole = canvas::decoded(&picture)?;
            let scale = f64::from(whole.width().min(whole.height())) / side;
            let [x, y, width, height] =
                [area.x, area.y, area.width, area.height].map(|it| (it * scale).round());
            let mut app = RgbImage::new(width as u32, height as u32);
            imageops::replace(&mut app, &whole.into_rgb8(), -x as i64, -y as i64);
            canvas::png(&app)
        };
        off_thread(Code::Device, "cannot cut the app out of the screenshot", cut).await
    }

    async fn orientation(&self) -> Option<Orientation> {
        let mapping = self.window.map_or(self.mapping, |it| it.mapping);
        // A phone can be upside down while its interface stays as it was.
        if mapping != Portrait || self.window.is_none() && self.bounds.width < WIDEST_PHONE {
            return Some(mapping);
        }
        let companion = self.target.running_companion()?;
        let answer = timeout(DEADLINE, companion.get_orientation()).await;
        answer.ok().and_then(|it| interface_orientation(it.ok()?)).or(self.last_rotation)
    }
}

pub async fn ask_simctl(target: &Target) -> Result<Vec<u8>> {
    let folder = tempfile::tempdir().context(Code::File, "no screenshot file")?;
    let path = folder.path().join("shot.png");
    let call = simctl_call(&["io", &target.udid, "screenshot", &path.to_string_lossy()]);
    target.xcrun(call, USUAL_DEADLINE).await?;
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
fn is_turned_already(picture: &[u8]) -> Result<bool> {
    let reader = ImageReader::new(Cursor::new(picture)).with_guessed_format();
    let size = reader.map_err(Into::into).and_then(ImageReader::into_dimensions);
    size.map(|(width, height)| width > height)
        .context(Code::Device, "the screenshot is not a picture")
}

/// `picture` is in portrait, whatever the interface shows. One that has to be turned becomes a PNG.
async fn turned_upright(
    picture: Vec<u8>,
    orientation: Option<Orientation>,
    is_landscape: bool,
) -> Result<Vec<u8>> {
    let turn = match (orientation, is_landscape) {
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
