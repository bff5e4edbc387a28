//! Draws views as a screenshot.

use std::io;

use image::{ImageFormat, RgbImage, imageops};

use super::painter::drawn;
use super::view::View;
use crate::screen::{Rect, canvas};
use crate::virtual_device::apps::{Orientation, PORTRAIT, Point, SCALE, Scene};

/// Returns a full-size PNG, or with `max_height` a JPEG at the largest whole scale that fits.
/// Drawing at that scale costs far less than shrinking a full-size image.
///
/// `window` is a larger display, with the app's origin and scale on it.
pub fn take(
    scene: &Scene,
    root: Option<&View>,
    max_height: Option<u32>,
    window: Option<(Rect, Point, f64)>,
) -> io::Result<Vec<u8>> {
    let (scale, format) = match max_height {
        Some(max) => ((max / PORTRAIT.height as u32).clamp(1, SCALE as u32), ImageFormat::Jpeg),
        None => (SCALE as u32, ImageFormat::Png),
    };
    let (screen, mut picture) = (scene.orientation.screen(), drawn(scene, root, scale.into()));
    if let Some((display, (x, y), zoom)) = window {
        let (display, [width, height]) = (
            scene.orientation.turned(display),
            [screen.width, screen.height].map(|it| (it * zoom) as u32),
        );
        let app = imageops::thumbnail(&picture, width, height);
        picture = RgbImage::new(display.width as u32, display.height as u32);
        imageops::replace(&mut picture, &app, x as i64, y as i64);
    }
    canvas::encoded(&as_mounted(scene, picture), format).map_err(io::Error::other)
}

/// The framebuffer stays in portrait however the interface is rotated.
pub fn as_mounted(scene: &Scene, picture: RgbImage) -> RgbImage {
    match scene.orientation {
        Orientation::Portrait => picture,
        Orientation::UpsideDown => imageops::rotate180(&picture),
        Orientation::LandscapeLeft => imageops::rotate270(&picture),
        Orientation::LandscapeRight => imageops::rotate90(&picture),
    }
}

/// A PNG that is turned with the interface.
pub fn upright(scene: &Scene, root: Option<&View>, scale: f64) -> io::Result<Vec<u8>> {
    canvas::encoded(&drawn(scene, root, scale), ImageFormat::Png).map_err(io::Error::other)
}
