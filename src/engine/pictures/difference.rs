//! The one comparison of two pictures.

use std::ops::Range;

use image::{ImageResult, Rgb, RgbImage, imageops};

use crate::common::prelude::*;
use crate::screen::{Rect, canvas};

/// Out of 255. Antialiasing and blur differ by less than this from one machine to the next.
const NOISE: u8 = 16;
const GAP: u32 = 24;

pub struct Difference {
    old: RgbImage,
    new: RgbImage,
    /// The pixels that are compared.
    columns: Range<u32>,
    rows: Range<u32>,
}

impl Difference {
    /// Compares two pictures of the whole `screen` within `area`.
    pub fn between(old: &[u8], new: &[u8], area: Rect, screen: Rect) -> ImageResult<Difference> {
        let (old, new) = (canvas::decoded(old)?, canvas::decoded(new)?);
        let pixels = |from: f64, to: f64, points: f64, pixels: u32| {
            let pixel = |at: f64| pixels.min((at / points * f64::from(pixels)).ceil() as u32);
            pixel(from)..pixel(to)
        };
        Ok(Difference {
            columns: pixels(area.x, area.right(), screen.width, new.width()),
            rows: pixels(area.y, area.bottom(), screen.height, new.height()),
            old: old.into_rgb8(),
            new: new.into_rgb8(),
        })
    }

    /// Does the same on another thread, and gives only the percentage that differs.
    pub async fn percent_in(old: Vec<u8>, new: Vec<u8>, area: Rect, screen: Rect) -> Result<f64> {
        let compare = move || Difference::between(&old, &new, area, screen).map(|it| it.percent());
        off_thread(Code::Device, "cannot compare the pictures", compare).await
    }

    /// Pictures of two sizes differ wholly.
    pub fn percent(&self) -> f64 {
        if self.old.dimensions() != self.new.dimensions() {
            return 100.0;
        }
        let differing = self.new.enumerate_pixels().filter(|&(x, y, _)| self.differs_at(x, y));
        differing.count() as f64 * 100.0 / (self.columns.len() * self.rows.len()) as f64
    }

    /// The old picture, the new one, and the new one faded with its differences in red.
    pub fn picture(&self) -> RgbImage {
        let (old, new) = (&self.old, &self.new);
        let (width, height) = new.dimensions();
        let marked = RgbImage::from_fn(width, height, |x, y| match self.differs_at(x, y) {
            true => Rgb([230, 0, 40]),
            false => Rgb(new[(x, y)].0.map(|it| 200 + it / 5)),
        });
        let (width, height) = (old.width() + 2 * (GAP + width), old.height().max(height));
        let (mut all, mut left) = (RgbImage::from_pixel(width, height, Rgb([128; 3])), 0);
        for panel in [old, new, &marked] {
            imageops::replace(&mut all, panel, left.into(), 0);
            left += panel.width() + GAP;
        }
        all
    }

    fn differs_at(&self, x: u32, y: u32) -> bool {
        let is_unlike = |old: &Rgb<u8>| {
            old.0.iter().zip(self.new[(x, y)].0).any(|(old, new)| old.abs_diff(new) > NOISE)
        };
        self.columns.contains(&x)
            && self.rows.contains(&y)
            && self.old.get_pixel_checked(x, y).is_none_or(is_unlike)
    }
}
