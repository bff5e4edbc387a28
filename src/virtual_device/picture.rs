//! Screenshots.

use std::path::Path;
use std::{fs, io};

use embedded_graphics::mono_font::iso_8859_1::FONT_9X18;
use image::{ImageFormat, ImageResult, Rgb, RgbImage, imageops};

use super::catalogue::ViewKind;
use super::orientation::{PORTRAIT, SCALE, Turn};
use super::phone::Phone;
use super::scene::Scene;
use super::view::{Control, View};
use crate::screen::Rect;
use crate::screen::canvas::{self, Canvas, Colour};

const LIGHT: Palette =
    Palette { page: [242, 242, 247], panel: [255; 3], ink: [0; 3], faint: [199, 199, 204] };
const DARK: Palette =
    Palette { page: [0; 3], panel: [28, 28, 30], ink: [255; 3], faint: [72, 72, 74] };
const LAND: Colour = [196, 224, 180];
const BLUE: Colour = [0, 122, 255];
const GREEN: Colour = [52, 199, 89];

#[derive(Clone, Copy)]
struct Palette {
    page: Colour,
    panel: Colour,
    ink: Colour,
    faint: Colour,
}

struct Painter<'a> {
    canvas: Canvas,
    colours: Palette,
    scene: &'a Scene,
}

pub fn save(phone: &Phone, now: u64, path: &Path) -> io::Result<()> {
    fs::write(path, screenshot(phone, now).map_err(io::Error::other)?)
}

pub fn screenshot(phone: &Phone, now: u64) -> ImageResult<Vec<u8>> {
    canvas::png(&framebuffer(phone, now, SCALE as u32))
}

/// At the most whole pixels to a point that fit, as drawing it so costs far less than shrinking it.
pub fn small_jpeg(phone: &Phone, now: u64, most_height: u32) -> ImageResult<Vec<u8>> {
    let scale = (most_height / PORTRAIT.height as u32).clamp(1, SCALE as u32);
    canvas::encoded(&framebuffer(phone, now, scale), ImageFormat::Jpeg)
}

/// It stays in portrait however the interface is turned.
fn framebuffer(phone: &Phone, now: u64, scale: u32) -> RgbImage {
    let (scene, root) = phone.shown(now);
    let screen = scene.orientation.screen();
    let (width, height) = (screen.width as u32, screen.height as u32);
    let colours = if scene.system.is_dark { DARK } else { LIGHT };
    let image = RgbImage::from_pixel(width * scale, height * scale, Rgb(colours.page));
    let mut painter =
        Painter { canvas: Canvas { image, scale: scale.into() }, colours, scene: &scene };
    root.iter().for_each(|root| painter.draw(root));
    painter.draw_system(screen);
    let canvas = painter.canvas;
    match scene.orientation {
        Turn::Portrait => canvas.image,
        Turn::UpsideDown => imageops::rotate180(&canvas.image),
        Turn::LandscapeLeft => imageops::rotate270(&canvas.image),
        Turn::LandscapeRight => imageops::rotate90(&canvas.image),
    }
}

impl Painter<'_> {
    fn draw(&mut self, view: &View) {
        let (frame, Palette { panel, faint, .. }) = (view.frame, self.colours);
        match view.kind {
            _ if view.is_element() => return self.draw_element(view),
            ViewKind::NavigationBar => {
                self.canvas.fill(Rect::new(frame.x, 0.0, frame.width, frame.bottom()), 0, panel)
            }
            ViewKind::Keyboard | ViewKind::Alert => self.canvas.fill(frame, 12, faint),
            ViewKind::Plain
                if view.is_solid && view.control.is_none() && !view.children.is_empty() =>
            {
                self.canvas.fill(frame, 0, panel)
            }
            _ => {}
        }
        // A bar comes before the list that scrolls under it.
        match view.kind {
            ViewKind::Presentation if view.find(ViewKind::NavigationBar).is_some() => {
                view.children.iter().rev().for_each(|child| self.draw(child))
            }
            _ => view.children.iter().for_each(|child| self.draw(child)),
        }
    }

    fn draw_element(&mut self, view: &View) {
        let (frame, Palette { ink, faint, .. }) = (view.frame, self.colours);
        let middle = frame.y + frame.height / 2.0;
        match (&view.control, self.scene.app()) {
            (Some(Control::Row(_, row)), Some(app)) if row.zooms => {
                return self.draw_map(frame, app.value(row).parse().unwrap_or(1.0));
            }
            (Some(_), _) => self.canvas.outline(frame, faint),
            (None, _) => {}
        }
        let colour = match view.kind {
            _ if view.traits.contains(&"NotEnabled") => faint,
            ViewKind::Button => BLUE,
            _ => ink,
        };
        // The font has one size, so the largest rows get it doubled.
        let size = if self.scene.system.text_scale() >= 1.5 && frame.height > 70.0 { 2 } else { 1 };
        let write = |canvas: &mut Canvas, text: &str, left: f64, colour| {
            canvas.scale *= f64::from(size);
            canvas.write(
                text,
                left / f64::from(size),
                middle / f64::from(size) - 9.0,
                &FONT_9X18,
                colour,
            );
            canvas.scale /= f64::from(size);
        };
        write(&mut self.canvas, view.label.as_deref().unwrap_or_default(), frame.x + 8.0, colour);
        let trailing = |width, height: f64| {
            Rect::new(frame.right() - 12.0 - width, middle - height / 2.0, width, height)
        };
        match (view.kind, view.value.as_str(), view.value.as_f64()) {
            (ViewKind::Switch, value, _) => {
                self.canvas.fill(
                    trailing(51.0, 30.0),
                    15,
                    if value == Some("1") { GREEN } else { faint },
                );
            }
            (_, Some(text), _) => {
                let left = trailing(f64::from(9 * size) * text.chars().count() as f64, 18.0)
                    .x
                    .max(frame.x + 100.0);
                // A field clips its text.
                let room = ((frame.right() - left) / f64::from(9 * size)) as usize;
                let shown: String = text.replace('•', "*").chars().take(room).collect();
                write(&mut self.canvas, &shown, left, ink);
            }
            (_, _, Some(fraction)) => {
                let track = trailing(200.0, 6.0);
                self.canvas.fill(track, 3, faint);
                self.canvas.fill(Rect { width: track.width * fraction, ..track }, 3, BLUE);
            }
            _ => {}
        }
    }

    /// Streets around a pin, further apart as it zooms in.
    fn draw_map(&mut self, frame: Rect, zoom: f64) {
        let (center, block) = (frame.center(), (48.0 * zoom).max(4.0));
        let (x, y) = (f64::from(center.x), f64::from(center.y));
        self.canvas.fill(frame, 0, LAND);
        for street in (-100..100).map(|number| (f64::from(number) + 0.5) * block) {
            let along = Rect { x: x + street, width: block / 8.0, ..frame };
            let across = Rect { y: y + street, height: block / 8.0, ..frame };
            [along, across]
                .into_iter()
                .for_each(|it| self.canvas.fill(it.intersection(frame), 0, LIGHT.panel));
        }
        self.canvas.fill(Rect::new(x - 8.0, y - 8.0, 16.0, 16.0), 8, BLUE);
    }

    fn draw_system(&mut self, screen: Rect) {
        let (system, Palette { ink, faint, .. }) = (&self.scene.system, self.colours);
        if system.has_clean_status_bar && !screen.is_landscape() {
            self.canvas.write("9:41", 48.0, 22.0, &FONT_9X18, ink);
            self.canvas.fill(Rect::new(screen.width - 62.0, 24.0, 26.0, 13.0), 4, ink);
        }
        if let Some(banner) = &system.banner {
            let frame = banner.view(screen).frame;
            self.canvas.fill(frame, 20, faint);
            self.canvas.write(&banner.label, frame.x + 16.0, frame.y + 27.0, &FONT_9X18, ink);
        }
    }
}
