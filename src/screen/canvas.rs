//! Boxes and text on an image.

use std::convert::Infallible;
use std::io::Cursor;

use embedded_graphics::mono_font::{MonoFont, MonoTextStyle};
use embedded_graphics::pixelcolor::Rgb888;
use embedded_graphics::prelude::*;
use embedded_graphics::primitives::{PrimitiveStyle, Rectangle, RoundedRectangle};
use embedded_graphics::text::{Baseline, Text};
use image::{DynamicImage, ImageFormat, ImageReader, ImageResult, Limits, Rgb, RgbImage};

use super::model::Rect;

/// In pixels. The largest iPad has 2,752.
const LONGEST_SIDE: u32 = 8192;

pub type Colour = [u8; 3];

/// Coordinates are in points, each of which is `scale` pixels.
pub struct Canvas {
    pub image: RgbImage,
    pub scale: f64,
}

impl Canvas {
    pub fn fill(&mut self, frame: Rect, radius: u32, colour: Colour) {
        let shape = RoundedRectangle::with_equal_corners(rectangle(frame), Size::new_equal(radius));
        let Ok(()) = shape.into_styled(PrimitiveStyle::with_fill(rgb(colour))).draw(self);
    }

    pub fn outline(&mut self, frame: Rect, colour: Colour) {
        let Ok(()) =
            rectangle(frame).into_styled(PrimitiveStyle::with_stroke(rgb(colour), 1)).draw(self);
    }

    pub fn write(&mut self, text: &str, left: f64, top: f64, font: &MonoFont, colour: Colour) {
        let (corner, style) =
            (Point::new(left as i32, top as i32), MonoTextStyle::new(font, rgb(colour)));
        let Ok(_) = Text::with_baseline(text, corner, style, Baseline::Top).draw(self);
    }
}

pub fn size_of(picture: &[u8]) -> ImageResult<(u32, u32)> {
    ImageReader::new(Cursor::new(picture)).with_guessed_format()?.into_dimensions()
}

/// A picture that is too large is refused before its pixels are read.
pub fn decoded(picture: &[u8]) -> ImageResult<DynamicImage> {
    let (mut reader, mut limits) =
        (ImageReader::new(Cursor::new(picture)).with_guessed_format()?, Limits::default());
    (limits.max_image_width, limits.max_image_height) = (Some(LONGEST_SIDE), Some(LONGEST_SIDE));
    reader.limits(limits);
    reader.decode()
}

pub fn png(image: &RgbImage) -> ImageResult<Vec<u8>> {
    encoded(image, ImageFormat::Png)
}

pub fn encoded(image: &RgbImage, format: ImageFormat) -> ImageResult<Vec<u8>> {
    let mut bytes = Cursor::new(Vec::new());
    image.write_to(&mut bytes, format)?;
    Ok(bytes.into_inner())
}

impl OriginDimensions for Canvas {
    fn size(&self) -> Size {
        let points = |pixels: u32| (f64::from(pixels) / self.scale).round() as u32;
        Size::new(points(self.image.width()), points(self.image.height()))
    }
}

impl DrawTarget for Canvas {
    type Color = Rgb888;
    type Error = Infallible;

    fn draw_iter<I: IntoIterator<Item = Pixel<Rgb888>>>(
        &mut self,
        dots: I,
    ) -> Result<(), Infallible> {
        let (bounds, scale) = (self.bounding_box(), self.scale);
        // The scale need not be whole, so neighbouring points can cover different numbers of pixels.
        let pixels = |point: i32, limit: u32| {
            let edge = |point: i32| limit.min((f64::from(point) * scale).round() as u32);
            edge(point)..edge(point + 1)
        };
        for Pixel(at, colour) in dots.into_iter().filter(|dot| bounds.contains(dot.0)) {
            for y in pixels(at.y, self.image.height()) {
                for x in pixels(at.x, self.image.width()) {
                    self.image.put_pixel(x, y, Rgb([colour.r(), colour.g(), colour.b()]));
                }
            }
        }
        Ok(())
    }
}

fn rectangle(frame: Rect) -> Rectangle {
    Rectangle::new(
        Point::new(frame.x as i32, frame.y as i32),
        Size::new(frame.width as u32, frame.height as u32),
    )
}

fn rgb([red, green, blue]: Colour) -> Rgb888 {
    Rgb888::new(red, green, blue)
}
