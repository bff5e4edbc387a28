//! How a screenshot differs from its baseline.

use image::{Rgb, RgbImage, imageops};

/// Of 255. Antialiasing and blur differ by less than this from one Mac to the next.
const NOISE: u8 = 16;
const GAP: u32 = 24;

pub struct Difference {
    pub percent: f64,
    old: RgbImage,
    new: RgbImage,
    /// The rows of the status bar, whose clock always differs.
    ignored_rows: u32,
}

impl Difference {
    /// `status_bar` is a share of the picture's height. Pictures of two sizes differ wholly.
    pub fn between(old: RgbImage, new: RgbImage, status_bar: f64) -> Difference {
        let ignored_rows = (status_bar * f64::from(new.height())).ceil() as u32;
        let mut difference = Difference { percent: 100.0, old, new, ignored_rows };
        let Difference { old, new, .. } = &difference;
        if old.dimensions() == new.dimensions() {
            let differing =
                new.enumerate_pixels().filter(|&(x, y, _)| difference.differs_at(x, y)).count();
            difference.percent =
                differing as f64 * 100.0 / f64::from(new.width() * (new.height() - ignored_rows));
        }
        difference
    }

    /// The baseline, the screen, and the screen faded with its differences in red.
    pub fn picture(&self) -> RgbImage {
        let (old, new) = (&self.old, &self.new);
        let marked =
            RgbImage::from_fn(new.width(), new.height(), |x, y| match self.differs_at(x, y) {
                true => Rgb([230, 0, 40]),
                false => Rgb(new[(x, y)].0.map(|it| 200 + it / 5)),
            });
        let (width, height) =
            (old.width() + 2 * (GAP + new.width()), old.height().max(new.height()));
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
        y >= self.ignored_rows && self.old.get_pixel_checked(x, y).is_none_or(is_unlike)
    }
}
