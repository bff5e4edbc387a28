//! Boxes and text on an image.

use std::io::Cursor;

use ab_glyph::{Font, FontRef, ScaleFont, VariableFont};
use image::{DynamicImage, ImageFormat, ImageReader, ImageResult, Limits, RgbImage};

use super::model::Rect;

/// In pixels. The largest iPad has 2,752.
const LONGEST_SIDE: u32 = 8192;

pub type Colour = [u8; 3];

/// Coordinates are in points, each of which is `scale` pixels.
pub struct Canvas {
    pub image: RgbImage,
    pub scale: f64,
    /// Nothing is drawn outside it.
    pub clip: Rect,
}

#[derive(Clone, Copy)]
pub struct Lettering {
    /// In points.
    pub size: f64,
    pub is_bold: bool,
    pub colour: Colour,
}

impl Canvas {
    pub fn new(image: RgbImage, scale: f64) -> Canvas {
        let clip = Rect::sized(f64::from(image.width()) / scale, f64::from(image.height()) / scale);
        Canvas { image, scale, clip }
    }

    pub fn fill(&mut self, frame: Rect, radius: f64, colour: Colour) {
        let radius = radius.min(frame.shorter_side() / 2.0);
        self.shade(frame, colour, |x, y| {
            let across = (frame.x + radius - x).max(x - frame.right() + radius);
            let down = (frame.y + radius - y).max(y - frame.bottom() + radius);
            // Straight edges stay sharp, so that a cover leaves nothing showing through.
            if across <= 0.0 || down <= 0.0 || radius == 0.0 {
                f64::MIN
            } else {
                across.hypot(down) - radius
            }
        });
    }

    /// Darkens everything, as the backdrop of an alert does.
    pub fn dim(&mut self) {
        self.image.iter_mut().for_each(|it| *it -= *it / 3);
    }

    pub fn line(&mut self, (x1, y1): (f64, f64), (x2, y2): (f64, f64), width: f64, colour: Colour) {
        let around = Rect::between(
            x1.min(x2) - width,
            y1.min(y2) - width,
            x1.max(x2) + width,
            y1.max(y2) + width,
        );
        let (dx, dy) = (x2 - x1, y2 - y1);
        self.shade(around, colour, |x, y| {
            let along = (((x - x1) * dx + (y - y1) * dy) / (dx * dx + dy * dy)).clamp(0.0, 1.0);
            (x - x1 - along * dx).hypot(y - y1 - along * dy) - width / 2.0
        });
    }

    pub fn outline(&mut self, frame: Rect, colour: Colour) {
        for (x, y) in [(frame.x, frame.y), (frame.right() - 2.0, frame.bottom() - 2.0)] {
            self.fill(Rect { x, width: 2.0, ..frame }, 0.0, colour);
            self.fill(Rect { y, height: 2.0, ..frame }, 0.0, colour);
        }
    }

    /// One line, whose capitals are centred on `middle`.
    pub fn write(&mut self, text: &str, left: f64, middle: f64, lettering: Lettering) {
        let (font, scale) = (lettering.font(), self.scale);
        let font = font.as_scaled(lettering.height_in(&font) * scale as f32);
        let (mut x, y) =
            ((left * scale) as f32, ((middle + lettering.size * 0.36) * scale).round() as f32);
        let [columns, rows] = self.pixels_of(self.clip);
        for id in text.chars().map(|it| font.glyph_id(it)) {
            if let Some(glyph) =
                font.outline_glyph(id.with_scale_and_position(font.scale(), (x, y)))
            {
                let corner = glyph.px_bounds().min;
                glyph.draw(|x, y, cover| {
                    let [x, y] = [(x, corner.x), (y, corner.y)]
                        .map(|(at, by)| at.wrapping_add_signed(by as i32));
                    if columns.contains(&x) && rows.contains(&y) {
                        self.blend(x, y, lettering.colour, cover.into());
                    }
                });
            }
            x += font.h_advance(id);
        }
    }

    /// `distance` is how far a point lies outside the shape.
    fn shade(&mut self, around: Rect, colour: Colour, distance: impl Fn(f64, f64) -> f64) {
        let ([columns, rows], scale) = (self.pixels_of(around.intersection(self.clip)), self.scale);
        for y in rows {
            for x in columns.clone() {
                let outside = distance((f64::from(x) + 0.5) / scale, (f64::from(y) + 0.5) / scale);
                self.blend(x, y, colour, 0.5 - outside.max(-1.0) * scale);
            }
        }
    }

    fn pixels_of(&self, frame: Rect) -> [std::ops::Range<u32>; 2] {
        let pixel = |point: f64, most: u32| most.min((point * self.scale).round() as u32);
        let (width, height) = self.image.dimensions();
        [
            pixel(frame.x, width)..pixel(frame.right(), width),
            pixel(frame.y, height)..pixel(frame.bottom(), height),
        ]
    }

    fn blend(&mut self, x: u32, y: u32, colour: Colour, share: f64) {
        let (pixel, share) = (&mut self.image.get_pixel_mut(x, y).0, share.clamp(0.0, 1.0));
        let mixed = |at: usize| {
            (f64::from(pixel[at]) * (1.0 - share) + f64::from(colour[at]) * share).round() as u8
        };
        *pixel = if share == 1.0 { colour } else { [mixed(0), mixed(1), mixed(2)] };
    }
}

impl Lettering {
    pub fn width_of(self, text: &str) -> f64 {
        let font = self.font();
        let font = font.as_scaled(self.height_in(&font));
        text.chars().map(|it| f64::from(font.h_advance(font.glyph_id(it)))).sum()
    }

    fn font(self) -> FontRef<'static> {
        let mut font = FontRef::try_from_slice(damascene_fonts_inter::INTER_VARIABLE)
            .expect("the font is well formed");
        font.set_variation(b"wght", if self.is_bold { 600.0 } else { 400.0 });
        font
    }

    /// The library scales a font by the height of its line, and not by its size.
    fn height_in(self, font: &FontRef) -> f32 {
        self.size as f32 * font.height_unscaled() / font.units_per_em().unwrap_or(2048.0)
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
