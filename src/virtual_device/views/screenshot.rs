//! Draws views as a screenshot.

use std::io;

use embedded_graphics::mono_font::iso_8859_1::FONT_9X18;
use image::{ImageFormat, Rgb, RgbImage, imageops};

use super::layout;
use super::view::View;
use crate::screen::Rect;
use crate::screen::canvas::{self, Canvas, Colour};
use crate::virtual_device::apps::{Orientation, PORTRAIT, Point, SCALE, Scene, ViewKind};

const LIGHT: Palette =
    Palette { page: [242, 242, 247], panel: [255; 3], ink: [0; 3], faint: [199, 199, 204] };
const DARK: Palette =
    Palette { page: [0; 3], panel: [28, 28, 30], ink: [255; 3], faint: [72, 72, 74] };
/// A video with no frames.
pub const EMPTY_MP4: &[u8] = b"\0\0\0\x14ftypisom\0\0\0\0isom\0\0\0\x08mdat";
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
    // The framebuffer stays in portrait however the interface is rotated.
    let framebuffer = match scene.orientation {
        Orientation::Portrait => picture,
        Orientation::UpsideDown => imageops::rotate180(&picture),
        Orientation::LandscapeLeft => imageops::rotate270(&picture),
        Orientation::LandscapeRight => imageops::rotate90(&picture),
    };
    canvas::encoded(&framebuffer, format).map_err(io::Error::other)
}

/// A PNG that is turned with the interface.
pub fn upright(scene: &Scene, root: Option<&View>, scale: f64) -> io::Result<Vec<u8>> {
    canvas::encoded(&drawn(scene, root, scale), ImageFormat::Png).map_err(io::Error::other)
}

fn drawn(scene: &Scene, root: Option<&View>, scale: f64) -> RgbImage {
    let screen = scene.orientation.screen();
    let [width, height] = [screen.width, screen.height].map(|it| (it * scale).round() as u32);
    let colours = if scene.system.is_dark { DARK } else { LIGHT };
    let image = RgbImage::from_pixel(width, height, Rgb(colours.page));
    let mut painter = Painter { canvas: Canvas { image, scale }, colours, scene };
    root.iter().for_each(|root| painter.draw(root));
    painter.draw_system(screen);
    painter.canvas.image
}

impl Painter<'_> {
    fn draw(&mut self, view: &View) {
        let (frame, Palette { panel, faint, .. }) = (view.frame, self.colours);
        let is_panel = view.is_solid && view.control.is_none() && !view.children.is_empty();
        match view.kind {
            _ if view.is_element() => return self.draw_element(view),
            ViewKind::NavigationBar => {
                self.canvas.fill(Rect::new(frame.x, 0.0, frame.width, frame.bottom()), 0, panel)
            }
            ViewKind::Keyboard | ViewKind::Alert => self.canvas.fill(frame, 12, faint),
            ViewKind::Plain if is_panel => self.canvas.fill(frame, 0, panel),
            _ => {}
        }
        // A bar comes before the list that scrolls under it, so a page is drawn in reverse.
        if view.kind == ViewKind::Presentation && view.find(ViewKind::NavigationBar).is_some() {
            view.children.iter().rev().for_each(|child| self.draw(child));
        } else {
            view.children.iter().for_each(|child| self.draw(child));
        }
    }

    fn draw_element(&mut self, view: &View) {
        let (frame, Palette { ink, faint, .. }) = (view.frame, self.colours);
        if let Some(((_, map), app)) = view.row().filter(|(_, row)| row.zooms).zip(self.scene.app())
        {
            return self.draw_map(frame, app.value(map).parse().unwrap_or(1.0));
        }
        if view.control.is_some() {
            self.canvas.outline(frame, faint);
        }
        let colour = match view.kind {
            _ if view.is_disabled => faint,
            ViewKind::Button => BLUE,
            _ => ink,
        };
        // The font has only one size, so it is doubled for the largest rows.
        let size =
            if self.scene.system.text_scale() >= 1.5 && frame.height > 70.0 { 2.0 } else { 1.0 };
        let (middle, character_width) = (frame.y + frame.height / 2.0, 9.0 * size);
        let write = |canvas: &mut Canvas, text: &str, left: f64, colour| {
            let (left, top) = (left / size, middle / size - 9.0);
            canvas.scale *= size;
            canvas.write(text, left, top, &FONT_9X18, colour);
            canvas.scale /= size;
        };
        write(&mut self.canvas, view.label.as_deref().unwrap_or_default(), frame.x + 8.0, colour);
        let trailing = |width, height: f64| {
            Rect::new(frame.right() - 12.0 - width, middle - height / 2.0, width, height)
        };
        if view.kind == ViewKind::Switch {
            let colour = if view.value == "1" { GREEN } else { faint };
            self.canvas.fill(trailing(51.0, 30.0), 15, colour);
        } else if let Some(text) = view.value.as_str() {
            let width = character_width * text.chars().count() as f64;
            let left = trailing(width, 18.0).x.max(frame.x + 100.0);
            // A field clips its text.
            let room = ((frame.right() - left) / character_width) as usize;
            let shown: String = text.replace('•', "*").chars().take(room).collect();
            write(&mut self.canvas, &shown, left, ink);
        } else if let Some(fraction) = view.value.as_f64() {
            let track = trailing(200.0, 6.0);
            self.canvas.fill(track, 3, faint);
            self.canvas.fill(Rect { width: track.width * fraction, ..track }, 3, BLUE);
        }
    }

    /// Draws streets around a pin. They are further apart at a higher zoom.
    fn draw_map(&mut self, frame: Rect, zoom: f64) {
        let (center, block) = (frame.center(), (48.0 * zoom).max(4.0));
        let (x, y) = (f64::from(center.x), f64::from(center.y));
        self.canvas.fill(frame, 0, LAND);
        for street in (-100..100).map(|number| (f64::from(number) + 0.5) * block) {
            let along = Rect { x: x + street, width: block / 8.0, ..frame };
            let across = Rect { y: y + street, height: block / 8.0, ..frame };
            self.canvas.fill(along.intersection(frame), 0, LIGHT.panel);
            self.canvas.fill(across.intersection(frame), 0, LIGHT.panel);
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
            let frame = layout::banner(banner, screen).frame;
            self.canvas.fill(frame, 20, faint);
            self.canvas.write(&banner.label, frame.x + 16.0, frame.y + 27.0, &FONT_9X18, ink);
        }
    }
}
