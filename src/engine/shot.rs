//! Screenshots, in the listing's own coordinates.

use std::io::Cursor;
use std::sync::Arc;

use embedded_graphics::mono_font::ascii::FONT_7X13_BOLD;
use image::{ImageFormat, ImageReader, ImageResult};
use serde::{Deserialize, Serialize};

use super::sight::Sight;
use super::{Crash, Engine, Listing};
use crate::canvas::{self, Canvas, Colour};
use crate::device::Device;
use crate::failure::{Code, Context, Result, bail};
use crate::screen::{Rect, Screen};
use crate::step::Orientation;

const MARK: Colour = [220, 0, 110];

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct ShotOptions {
    pub points: bool,
    pub marks: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Shot {
    pub png: Vec<u8>,
    pub width: u32,
    pub height: u32,
    /// What the marks' numbers mean.
    pub listing: Option<Listing>,
    pub crash: Option<Crash>,
}

impl<D: Device> Engine<D> {
    pub async fn shot(&mut self, options: ShotOptions) -> Result<Shot> {
        // A picture is wanted most when the tree cannot be read, so only marks insist on one.
        _ = self.settle().await;
        let sight = if options.marks {
            Some(self.look().await?)
        } else {
            self.glance().await.ok().flatten()
        };
        let png = self.device.screenshot().await?;
        let size = ImageReader::with_format(Cursor::new(&png), ImageFormat::Png).into_dimensions();
        let (width, height) = size.context(Code::Device, "the screenshot is not a PNG")?;
        let turn = self.turn_needed(sight.as_deref(), width > height).await?;
        let bounds = match &sight {
            Some(sight) => Some(sight.screen().bounds),
            None if width > height => None,
            None => self.device.connect().await?.display,
        };
        let scale_to = match bounds {
            None if options.points => bail!(
                Unreadable,
                "the screen's size in points is unknown while its tree cannot be read; leave out --points"
            ),
            bounds => bounds.filter(|_| options.points),
        };
        let listing = if options.marks { Some(self.listing().await?.in_full()) } else { None };
        self.notice_crash().await;
        let crash = self.request.crash.take();
        if turn == Orientation::Portrait && !options.points && !options.marks {
            return Ok(Shot { png, width, height, listing, crash });
        }
        let marked = sight.filter(|_| options.marks);
        let edited = tokio::task::spawn_blocking(move || edit(&png, turn, scale_to, marked)).await;
        let shot = edited.context(Code::Supervisor, "editing the screenshot stopped")?;
        Ok(Shot { listing, crash, ..shot.context(Code::Device, "cannot edit the screenshot")? })
    }

    /// Some tools give the display as it is mounted, and some turn it with the interface.
    async fn turn_needed(
        &mut self,
        sight: Option<&Sight>,
        is_landscape_image: bool,
    ) -> Result<Orientation> {
        let Some(sight) = sight.filter(|_| !is_landscape_image) else {
            return Ok(Orientation::Portrait);
        };
        let is_landscape = sight.screen().bounds.is_landscape();
        let found = self
            .find_read_mapping(sight)
            .await?
            .filter(|mapping| *mapping != Orientation::Portrait);
        // A phone can be upside down while its interface stays as it was.
        let is_phone = sight.screen().bounds.width < 500.0;
        let orientation = match found {
            None if is_landscape || !is_phone => self.device.orientation().await,
            found => found,
        };
        match orientation {
            Some(turn @ (Orientation::LandscapeLeft | Orientation::LandscapeRight))
                if is_landscape =>
            {
                Ok(turn)
            }
            _ if is_landscape => bail!(
                Unsupported,
                "the screen is rotated, and nothing shows which way; run `rotate portrait`"
            ),
            Some(Orientation::UpsideDown) => Ok(Orientation::UpsideDown),
            _ => Ok(Orientation::Portrait),
        }
    }
}

fn edit(
    png: &[u8],
    turn: Orientation,
    scale_to: Option<Rect>,
    marked: Option<Arc<Sight>>,
) -> ImageResult<Shot> {
    let image = image::load_from_memory_with_format(png, ImageFormat::Png)?;
    let mut image = match turn {
        Orientation::Portrait => image,
        Orientation::LandscapeLeft => image.rotate90(),
        Orientation::LandscapeRight => image.rotate270(),
        Orientation::UpsideDown => image.rotate180(),
    };
    if let Some(size) = scale_to {
        image = image.thumbnail_exact(size.width as u32, size.height as u32);
    }
    let mut canvas = Canvas { image: image.into_rgb8(), scale: 1 };
    if let Some(sight) = marked {
        canvas.scale =
            (f64::from(canvas.image.width()) / sight.screen().bounds.width).round().max(1.0) as u32;
        mark(&mut canvas, sight.screen());
    }
    let (width, height) = canvas.image.dimensions();
    Ok(Shot { png: canvas::png(&canvas.image)?, width, height, listing: None, crash: None })
}

fn mark(canvas: &mut Canvas, screen: &Screen) {
    let boxes = || screen.elements.iter().map(|element| element.frame.intersection(screen.bounds));
    boxes().for_each(|frame| canvas.outline(frame, MARK));
    for (index, frame) in boxes().enumerate() {
        let number = index.to_string();
        let width = 7.0 * number.len() as f64 + 4.0;
        // Outside the box where there is room, so that it hides none of the label.
        let tag = Rect::new((frame.x - width).max(0.0), frame.y, width, 14.0);
        canvas.fill(tag, 0, MARK);
        canvas.write(&number, tag.x + 2.0, tag.y + 1.0, &FONT_7X13_BOLD, [255; 3]);
    }
}
