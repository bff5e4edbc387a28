//! Screenshots, in the listing's own coordinates.

use embedded_graphics::mono_font::ascii::FONT_7X13_BOLD;
use image::ImageResult;

use crate::common::prelude::*;
use crate::engine::driver::{Driver, Look, Observation};
use crate::engine::report::{Crash, Listing, PeekAge};
use crate::engine::secrets::masking::maskable;
use crate::screen::canvas::{self, Canvas, Colour};
use crate::screen::{Rect, Screen};

pub const CANNOT_EDIT: &str = "cannot edit the screenshot";
const COVER: Colour = [96, 96, 104];
const MARK: Colour = [220, 0, 110];

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct ShotOptions {
    pub points: bool,
    pub marks: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Shot {
    pub png: Vec<u8>,
    pub width: u32,
    pub height: u32,
    /// What the marks' numbers mean.
    pub listing: Option<Listing>,
    pub crash: Option<Crash>,
    pub peeked: Option<PeekAge>,
}

/// Also gives the screen that is marked on it, if one is.
pub async fn take(
    driver: &mut Driver,
    options: ShotOptions,
) -> Result<(Shot, Option<Arc<Observation>>)> {
    // A picture is wanted most when the tree cannot be read, so only marks require a tree.
    let seen = match options.marks {
        true => Some(driver.observe(Look::Fresh).await?),
        false => driver.observe_if_readable().await?,
    };
    let png = driver.screenshot().await?;
    let display = driver.abilities().await?.display;
    let shot = edited(png, options, seen.as_ref().map(|it| it.screen().clone()), display).await?;
    Ok((shot, seen.filter(|_| options.marks)))
}

/// Scales and marks a screenshot as asked. `display` serves for a screen that was not read.
pub async fn edited(
    png: Vec<u8>,
    options: ShotOptions,
    screen: Option<Screen>,
    display: Option<Rect>,
) -> Result<Shot> {
    let size = canvas::size_of(&png);
    let (width, height) = size.context(Code::Device, "the screenshot is not a PNG")?;
    if !options.points && !options.marks {
        return Ok(Shot { png, width, height, ..Shot::default() });
    }
    let bounds = screen.as_ref().map(|it| it.bounds).or(display.filter(|_| width <= height));
    if options.points && bounds.is_none() {
        let why = "the screen's size in points is unknown while its tree cannot be read";
        bail!(Unreadable, ["{why}; leave out ", flag("points")]);
    }
    let (scale_to, marked) = (bounds.filter(|_| options.points), screen.filter(|_| options.marks));
    let size = marked.as_ref().map(|it| it.bounds).or(scale_to).unwrap_or_default();
    let edit = move || {
        let mut canvas = canvas_of(&png, scale_to, size)?;
        if let Some(marked) = marked {
            mark(&mut canvas, &marked, (0..marked.elements.len()).collect());
        }
        let (width, height) = canvas.image.dimensions();
        canvas::png(&canvas.image).map(|png| Shot { png, width, height, ..Shot::default() })
    };
    off_thread(Code::Device, CANNOT_EDIT, edit).await
}

pub fn canvas_of(picture: &[u8], scale_to: Option<Rect>, screen: Rect) -> ImageResult<Canvas> {
    let mut image = canvas::decoded(picture)?;
    if let Some(size) = scale_to {
        image = image.thumbnail_exact(size.width.round() as u32, size.height.round() as u32);
    }
    let scale = (f64::from(image.width()) / screen.width).max(1.0);
    Ok(Canvas { image: image.into_rgb8(), scale })
}

pub fn cover(canvas: &mut Canvas, frames: &[Rect], screen: Rect) {
    frames.iter().for_each(|frame| canvas.fill(frame.intersection(screen), 0, COVER));
}

pub fn mark(canvas: &mut Canvas, screen: &Screen, indexes: Vec<usize>) {
    let frame_of = |index: usize| screen.elements[index].frame.intersection(screen.bounds);
    indexes.iter().for_each(|&index| canvas.outline(frame_of(index), MARK));
    for index in indexes {
        let (number, frame) = (index.to_string(), frame_of(index));
        let width = 7.0 * number.len() as f64 + 4.0;
        // Outside the box where there is room, so that it hides none of the label.
        let tag = Rect::new((frame.x - width).max(0.0), frame.y, width, 14.0);
        canvas.fill(tag, 0, MARK);
        canvas.write(&number, tag.x + 2.0, tag.y + 1.0, &FONT_7X13_BOLD, [255; 3]);
    }
}

// The picture goes only to the caller who asked for it.
maskable!(Shot { listing crash peeked; png width height });
