//! Draws views as a plain phone would, in light or dark.

use image::{Rgb, RgbImage};

use super::layout;
use super::view::{Control, View};
use crate::common::prelude::*;
use crate::screen::Rect;
use crate::screen::canvas::{Canvas, Colour, Lettering};
use crate::virtual_device::apps::{Behaviour, Scene, ViewKind};

const LIGHT: Palette = Palette {
    page: [242, 242, 247],
    card: WHITE,
    ink: [0; 3],
    soft: [104, 104, 110],
    faint: [209, 209, 214],
    tint: [0, 98, 214],
};
const DARK: Palette = Palette {
    page: [0; 3],
    card: [28, 28, 30],
    ink: WHITE,
    soft: [160, 160, 168],
    faint: [62, 62, 66],
    tint: [100, 172, 255],
};
const WHITE: Colour = [255; 3];
const GREEN: Colour = [52, 199, 89];
const LAND: Colour = [196, 224, 180];
const WALLPAPER: Colour = [36, 62, 112];
const ICONS: [Colour; 4] = [[0, 112, 230], [200, 80, 20], [24, 136, 72], [134, 76, 200]];
const INSET: f64 = 16.0;

#[derive(Clone, Copy)]
struct Palette {
    page: Colour,
    card: Colour,
    ink: Colour,
    soft: Colour,
    faint: Colour,
    tint: Colour,
}

struct Painter<'a> {
    canvas: Canvas,
    colours: Palette,
    scene: &'a Scene,
}

/// Where in its room a text stands, from 0 at the left to 1 at the right.
const LEFT: f64 = 0.0;
const CENTRE: f64 = 0.5;
const RIGHT: f64 = 1.0;

pub fn drawn(scene: &Scene, root: Option<&View>, scale: f64) -> RgbImage {
    let screen = scene.orientation.screen();
    let [width, height] = [screen.width, screen.height].map(|it| (it * scale).round() as u32);
    let colours = if scene.system.is_dark { DARK } else { LIGHT };
    let is_home = scene.app().is_none();
    let image =
        RgbImage::from_pixel(width, height, Rgb(if is_home { WALLPAPER } else { colours.page }));
    let mut painter = Painter { canvas: Canvas::new(image, scale), colours, scene };
    root.iter().for_each(|root| painter.draw(root));
    painter.draw_system(screen, if is_home { WHITE } else { colours.ink });
    painter.canvas.image
}

impl Painter<'_> {
    fn draw(&mut self, view: &View) {
        let (frame, Palette { page, card, faint, .. }, clip) =
            (view.frame, self.colours, self.canvas.clip);
        let is_panel = view.is_solid && view.control.is_none() && !view.children.is_empty();
        match view.kind {
            _ if view.is_element() => return self.draw_element(view),
            ViewKind::NavigationBar => self.canvas.fill(
                Rect::between(frame.x, 0.0, frame.right(), frame.bottom()),
                0.0,
                page,
            ),
            ViewKind::Keyboard | ViewKind::Toolbar => self.canvas.fill(frame, 0.0, faint),
            ViewKind::Dimming => self.canvas.dim(),
            ViewKind::Alert => {
                self.canvas.dim();
                self.canvas.fill(frame, 26.0, card);
            }
            ViewKind::CollectionView => {
                self.canvas.clip = clip.intersection(frame);
                self.draw_card(view);
            }
            ViewKind::Plain if is_panel => {
                self.canvas.fill(frame, 0.0, card);
                self.canvas.clip = clip.intersection(frame);
            }
            _ => {}
        }
        // A bar comes before the list that scrolls under it, so a page is drawn in reverse.
        if view.kind == ViewKind::Presentation && view.find(ViewKind::NavigationBar).is_some() {
            view.children.iter().rev().for_each(|child| self.draw(child));
        } else {
            view.children.iter().for_each(|child| self.draw(child));
        }
        self.canvas.clip = clip;
    }

    /// One card holds a list's rows, with a hairline between each two.
    fn draw_card(&mut self, list: &View) {
        let rows =
            list.children.iter().filter(|it| it.kind != ViewKind::Decoration).map(|it| it.frame);
        if let Some(all) = rows.clone().reduce(Rect::union) {
            self.canvas.fill(all, 14.0, self.colours.card);
            for row in rows.filter(|it| it.y > all.y) {
                self.canvas.fill(
                    Rect::between(all.x + INSET, row.y, all.right(), row.y + 0.7),
                    0.0,
                    self.colours.faint,
                );
            }
        }
    }

    fn draw_element(&mut self, view: &View) {
        let (frame, Palette { card, ink, soft, faint, tint, page }) = (view.frame, self.colours);
        let label = view.label.as_deref().unwrap_or_default();
        let plain = |colour| Lettering { size: 17.0, is_bold: false, colour };
        let middle = frame.y + frame.height / 2.0;
        match (&view.control, view.kind) {
            (Some(Control::AppIcon(_)), _) => {
                let (icon, colour) = (
                    Rect::new(frame.x + 2.0, frame.y, 64.0, 64.0),
                    ICONS[label.len() / 3 % ICONS.len()],
                );
                self.canvas.fill(icon, 15.0, colour);
                let initial = label.chars().take(1).collect::<String>();
                self.write(
                    &initial,
                    icon,
                    CENTRE,
                    Lettering { size: 30.0, is_bold: true, colour: WHITE },
                );
                self.write(
                    label,
                    Rect { y: icon.bottom(), height: 24.0, ..frame },
                    CENTRE,
                    Lettering { size: 12.0, ..plain(WHITE) },
                );
            }
            (Some(Control::Back), _) => {
                self.chevron(frame.x + 2.0, middle, -8.0, tint);
                self.write(label, inset(frame, 17.0, -8.0), LEFT, plain(tint));
            }
            (Some(Control::AlertButton), _) => {
                self.canvas.fill(frame, 22.0, if self.scene.system.is_dark { faint } else { page });
                self.write(
                    label,
                    inset(frame, INSET, INSET),
                    CENTRE,
                    Lettering { is_bold: true, ..plain(tint) },
                );
            }
            (_, ViewKind::Key) => {
                let key =
                    Rect::new(frame.x + 3.0, frame.y + 7.0, frame.width - 6.0, frame.height - 12.0);
                self.canvas.fill(key, 7.0, card);
                self.write(label, key, CENTRE, Lettering { size: 20.0, ..plain(ink) });
            }
            (_, ViewKind::Heading) if frame.height < 30.0 => {
                _ = self.write(label, frame, CENTRE, Lettering { is_bold: true, ..plain(ink) })
            }
            (_, ViewKind::StaticText) if self.scene.app().is_none() && self.scene.is_locked => {
                _ = self.write(label, frame, CENTRE, plain(WHITE))
            }
            (_, ViewKind::Segments) => {
                let segment = Rect::new(frame.x + 4.0, middle - 17.0, frame.width - 8.0, 34.0);
                self.canvas.fill(segment, 9.0, if view.is_selected { faint } else { card });
                self.write(
                    label,
                    segment,
                    CENTRE,
                    Lettering { size: 15.0, is_bold: view.is_selected, colour: ink },
                );
            }
            // A part of a control, such as a stepper's arrow or a day, has room only for its last word.
            _ if frame.width < 60.0 => {
                let word = match label.rsplit(' ').next().unwrap_or_default() {
                    "Increment" => "+",
                    "Decrement" => "−",
                    "Month" => {
                        if label.starts_with("Next") {
                            "›"
                        } else {
                            "‹"
                        }
                    }
                    "" => view.value.as_str().unwrap_or("_"),
                    word => word,
                };
                let colour = if view.is_disabled {
                    soft
                } else if view.is_selected {
                    tint
                } else {
                    ink
                };
                self.write(
                    word,
                    frame,
                    CENTRE,
                    Lettering { is_bold: view.is_selected, ..plain(colour) },
                );
            }
            _ => self.draw_row(view, label),
        }
    }

    fn draw_row(&mut self, view: &View, label: &str) {
        let (frame, Palette { ink, soft, faint, tint, .. }) = (view.frame, self.colours);
        if let Some(((_, map), app)) = view.row().filter(|(_, row)| row.zooms).zip(self.scene.app())
        {
            return self.draw_map(frame, app.value(map).parse().unwrap_or(1.0));
        }
        let (mut room, middle) = (inset(frame, INSET, INSET), frame.y + frame.height / 2.0);
        let mut trailing = |width: f64, height: f64| {
            room.width -= width + 8.0;
            Rect::new(room.right() + 8.0, middle - height / 2.0, width, height)
        };
        let is_button = view.kind == ViewKind::Button;
        let opens = is_button
            && frame.width > 200.0
            && view
                .any_row()
                .is_some_and(|it| matches!(it.does, Behaviour::Usual | Behaviour::Open(_)));
        let mut value = view.value.as_str().map(String::from);
        match (view.kind, view.value.as_f64()) {
            (ViewKind::Switch, _) => {
                let (track, is_on) =
                    (trailing(51.0, 31.0), value.take().is_some_and(|it| it == "1"));
                self.canvas.fill(track, 16.0, if is_on { GREEN } else { faint });
                self.canvas.fill(
                    Rect::new(track.x + if is_on { 22.0 } else { 2.0 }, track.y + 2.0, 27.0, 27.0),
                    14.0,
                    WHITE,
                );
            }
            (ViewKind::Slider, Some(share @ 0.0..=1.0)) => {
                let track = trailing(frame.width / 2.0, 4.0);
                self.canvas.fill(track, 2.0, faint);
                self.canvas.fill(Rect { width: track.width * share, ..track }, 2.0, tint);
                for (size, colour) in [(26.0, faint), (24.0, WHITE)] {
                    let x = track.x + 13.0 + (track.width - 26.0) * share;
                    self.canvas.fill(
                        Rect::new(x - size / 2.0, middle - size / 2.0, size, size),
                        size,
                        colour,
                    );
                }
            }
            (ViewKind::Radios, _) => value = view.is_selected.then(|| "✓".into()),
            (_, Some(number)) => value = Some(number.to_string()),
            _ if opens => self.chevron(trailing(7.0, 12.0).right(), middle, 6.0, soft),
            _ => {}
        }
        let colour = if view.is_disabled {
            soft
        } else if is_button && !opens {
            tint
        } else {
            ink
        };
        let size = 17.0 * self.scene.system.text_scale();
        let lettering = Lettering { size, is_bold: view.kind == ViewKind::Heading, colour };
        let used =
            self.write(label, room, if frame.width < 100.0 { RIGHT } else { LEFT }, lettering);
        let is_field = matches!(
            view.kind,
            ViewKind::TextField | ViewKind::SecureTextField | ViewKind::TextView
        );
        let room = inset(
            room,
            if is_field && used > 0.0 { (used + 12.0).max(96.0) } else { used + 8.0 },
            0.0,
        );
        let is_typed = is_field && view.last_character.is_some();
        // As on a phone, the last character of a password shows while it is typed.
        if let (ViewKind::SecureTextField, true, Some(text), Some(last)) =
            (view.kind, view.is_editing, &mut value, view.last_character)
        {
            text.pop();
            text.push(last);
        }
        let lettering =
            Lettering { is_bold: false, colour: if is_typed { ink } else { soft }, ..lettering };
        let used = self.write(
            &value.unwrap_or_default(),
            room,
            if is_field { LEFT } else { RIGHT },
            lettering,
        );
        if view.is_editing {
            let x = room.x + if is_typed { used + 1.0 } else { -3.0 };
            self.canvas.fill(Rect::new(x, middle - size * 0.65, 2.0, size * 1.3), 1.0, tint);
        }
    }

    /// A text that is too long shrinks a little, and is then cut short. Gives the width that it takes.
    fn write(&mut self, text: &str, room: Rect, place: f64, mut lettering: Lettering) -> f64 {
        let mut text: String = one_line(text).chars().take(80).collect();
        lettering.size = lettering.size.min(room.height * 0.8);
        lettering.size *= (room.width / lettering.width_of(&text)).clamp(0.6, 1.0);
        while lettering.width_of(&text) > room.width + 0.5 && text.chars().count() > 2 {
            text = text.chars().dropping_back(2).chain(['…']).collect();
        }
        let width = lettering.width_of(&text);
        self.canvas.write(
            &text,
            room.x + (room.width - width) * place,
            room.y + room.height / 2.0,
            lettering,
        );
        width
    }

    /// It points to the right if `reach` is positive.
    fn chevron(&mut self, tip: f64, middle: f64, reach: f64, colour: Colour) {
        for side in [-reach, reach] {
            self.canvas.line(
                (tip, middle),
                (tip - reach, middle + side),
                reach.abs() / 3.2,
                colour,
            );
        }
    }

    /// Draws streets around a pin. They are further apart at a higher zoom.
    fn draw_map(&mut self, frame: Rect, zoom: f64) {
        let (center, block) = (frame.center(), (48.0 * zoom).max(4.0));
        let (x, y) = (f64::from(center.x), f64::from(center.y));
        self.canvas.fill(frame, 0.0, LAND);
        for street in (-100..100).map(|number| (f64::from(number) + 0.5) * block) {
            let along = Rect { x: x + street, width: block / 8.0, ..frame };
            let across = Rect { y: y + street, height: block / 8.0, ..frame };
            self.canvas.fill(along.intersection(frame), 0.0, WHITE);
            self.canvas.fill(across.intersection(frame), 0.0, WHITE);
        }
        self.canvas.fill(Rect::new(x - 8.0, y - 8.0, 16.0, 16.0), 8.0, LIGHT.tint);
    }

    fn draw_system(&mut self, screen: Rect, colour: Colour) {
        let (system, Palette { ink, faint, .. }) = (&self.scene.system, self.colours);
        if !screen.is_landscape() {
            let (time, charge) =
                if system.has_clean_status_bar { ("9:41", 26.0) } else { ("10:08", 17.0) };
            self.canvas.write(time, 48.0, 31.0, Lettering { size: 17.0, is_bold: true, colour });
            self.canvas.fill(Rect::new(screen.width - 66.0, 24.0, 26.0, 13.0), 4.0, [150; 3]);
            self.canvas.fill(Rect::new(screen.width - 66.0, 24.0, charge, 13.0), 4.0, colour);
        }
        self.canvas.fill(
            Rect::new(screen.width / 2.0 - 67.0, screen.height - 13.0, 134.0, 5.0),
            3.0,
            colour,
        );
        if let Some(banner) = &system.banner {
            let frame = layout::banner(banner, screen).frame;
            self.canvas.fill(frame, 22.0, faint);
            self.write(
                &banner.label,
                inset(frame, INSET, INSET),
                LEFT,
                Lettering { size: 15.0, is_bold: false, colour: ink },
            );
        }
    }
}

fn inset(frame: Rect, left: f64, right: f64) -> Rect {
    Rect::between(frame.x + left, frame.y, frame.right() - right, frame.bottom())
}
