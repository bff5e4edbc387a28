//! Screenshots.

use std::path::Path;
use std::{fs, io};

use embedded_graphics::mono_font::iso_8859_1::FONT_9X18;
use image::{ImageResult, Rgb, RgbImage, imageops};

use super::catalogue::ViewKind;
use super::orientation::{SCALE, Turn};
use super::phone::Phone;
use super::view::View;
use crate::canvas::{self, Canvas, Colour};
use crate::screen::Rect;

const BACKGROUND: Colour = [242, 242, 247];
const WHITE: Colour = [255, 255, 255];
const BLACK: Colour = [0, 0, 0];
const GREY: Colour = [199, 199, 204];
const BLUE: Colour = [0, 122, 255];
const GREEN: Colour = [52, 199, 89];

pub fn save(phone: &Phone, now: u64, path: &Path) -> io::Result<()> {
    fs::write(path, screenshot(phone, now).map_err(io::Error::other)?)
}

/// The framebuffer, which stays in portrait however the interface is turned.
pub fn screenshot(phone: &Phone, now: u64) -> ImageResult<Vec<u8>> {
    let (scene, root) = phone.shown(now);
    let screen = scene.orientation.screen();
    let (width, height) = (screen.width as u32, screen.height as u32);
    let scale = SCALE as u32;
    let image = RgbImage::from_pixel(width * scale, height * scale, Rgb(BACKGROUND));
    let mut canvas = Canvas { image, scale };
    root.iter().for_each(|root| draw(&mut canvas, root));
    canvas::png(&match scene.orientation {
        Turn::Portrait => canvas.image,
        Turn::UpsideDown => imageops::rotate180(&canvas.image),
        Turn::LandscapeLeft => imageops::rotate270(&canvas.image),
        Turn::LandscapeRight => imageops::rotate90(&canvas.image),
    })
}

fn draw(canvas: &mut Canvas, view: &View) {
    let frame = view.frame;
    match view.kind {
        _ if view.is_element() => return draw_element(canvas, view),
        ViewKind::NavigationBar => {
            canvas.fill(Rect::new(frame.x, 0.0, frame.width, frame.bottom()), 0, WHITE)
        }
        ViewKind::Keyboard | ViewKind::Alert => canvas.fill(frame, 12, GREY),
        ViewKind::Plain if view.is_solid && view.control.is_none() && !view.children.is_empty() => {
            canvas.fill(frame, 0, WHITE)
        }
        _ => {}
    }
    // A bar comes before the list that scrolls under it.
    match view.kind {
        ViewKind::Presentation if view.find(ViewKind::NavigationBar).is_some() => {
            view.children.iter().rev().for_each(|child| draw(canvas, child))
        }
        _ => view.children.iter().for_each(|child| draw(canvas, child)),
    }
}

fn draw_element(canvas: &mut Canvas, view: &View) {
    let frame = view.frame;
    let middle = frame.y + frame.height / 2.0;
    if view.control.is_some() {
        canvas.outline(frame, GREY);
    }
    let ink = match view.kind {
        _ if view.traits.contains(&"NotEnabled") => GREY,
        ViewKind::Button => BLUE,
        _ => BLACK,
    };
    let label = view.label.as_deref().unwrap_or_default();
    canvas.write(label, frame.x + 8.0, middle - 9.0, &FONT_9X18, ink);
    let trailing = |width, height: f64| {
        Rect::new(frame.right() - 12.0 - width, middle - height / 2.0, width, height)
    };
    match (view.kind, view.value.as_str(), view.value.as_f64()) {
        (ViewKind::Switch, value, _) => {
            canvas.fill(trailing(51.0, 30.0), 15, if value == Some("1") { GREEN } else { GREY });
        }
        (_, Some(text), _) => {
            let left = trailing(9.0 * text.chars().count() as f64, 18.0).x.max(frame.x + 100.0);
            canvas.write(&text.replace('•', "*"), left, middle - 9.0, &FONT_9X18, BLACK);
        }
        (_, _, Some(fraction)) => {
            let track = trailing(200.0, 6.0);
            canvas.fill(track, 3, GREY);
            canvas.fill(Rect { width: track.width * fraction, ..track }, 3, BLUE);
        }
        _ => {}
    }
}
