//! The contrast of texts, measured in a screenshot as WCAG defines it.

use image::RgbImage;

use super::finding::Severity::{Error, Warning};
use super::finding::{Finding, Rule};
use crate::common::prelude::*;
use crate::screen::canvas::{Canvas, Colour};
use crate::screen::model::{Element, Kind, Rect};
use crate::screen::snapshot::Snapshot;

/// WCAG asks 4.5 of small text and 3 of large, so less than 3 is too little for any.
const FOR_ANY_TEXT: f64 = 3.0;
const FOR_SMALL_TEXT: f64 = 4.5;
/// The height of a line of a 24 pt font, from the top of an "l" to the bottom of a "g".
const LARGE_LETTERS: f64 = 22.0;
/// Less of one colour than this is a photo or a gradient.
const PLAIN_BACKGROUND: f64 = 0.4;

/// Also gives how many texts could not be measured.
pub fn of_picture(seen: &Snapshot, picture: &Canvas) -> (Vec<Finding>, usize) {
    let (mut found, mut unmeasured) = (Vec::new(), 0);
    // WCAG excepts what is disabled. A field's text may be its placeholder, which the system dims.
    let has_text = |it: &&Element| {
        it.label.is_some()
            && !it.disabled
            && (it.kind.is_text()
                || matches!(
                    it.kind,
                    Kind::Button | Kind::Link | Kind::Cell | Kind::Tab | Kind::Other
                ))
    };
    for element in seen.screen.elements.iter().filter(has_text) {
        let inside = seen.tree.descendants(element.node).iter().filter(|it| it.kind.is_text());
        let mut frames =
            inside.map(|it| it.frame).filter(|it| element.visible.encloses(*it)).collect_vec();
        frames.extend(frames.is_empty().then_some(element.visible));
        let measured = frames.into_iter().filter_map(|it| measure(picture, it)).collect_vec();
        unmeasured += usize::from(measured.is_empty());
        let is_too_faint = |&(ratio, height): &(f64, f64)| {
            ratio < if height >= LARGE_LETTERS { FOR_ANY_TEXT } else { FOR_SMALL_TEXT }
        };
        let Some(ratio) = measured.into_iter().filter(is_too_faint).map(|it| it.0).reduce(f64::min)
        else {
            continue;
        };
        let (severity, needed) = if ratio < FOR_ANY_TEXT {
            (Error, "any text needs 3")
        } else {
            (Warning, "small text needs 4.5")
        };
        let problem =
            format!("a contrast of {:.1} to 1, where {needed}", (ratio * 10.0).floor() / 10.0);
        found.push(Finding::of(element, severity, Rule::Contrast, problem));
    }
    (found, unmeasured)
}

/// The contrast of the strongest ink in a frame, and the height in points of its tallest line.
fn measure(Canvas { image, scale, .. }: &Canvas, frame: Rect) -> Option<(f64, f64)> {
    let rows = pixels(image, frame, *scale);
    let colours = rows.iter().flatten().copied().counts().into_iter();
    let (background, count) = colours.max_by_key(|(colour, count)| (*count, *colour))?;
    if (count as f64) < PLAIN_BACKGROUND * (rows.len() * rows[0].len()) as f64 {
        return None;
    }
    // Only what the background encloses is ink, which leaves out borders and the page behind round corners.
    let ink = |row: &Vec<Colour>| {
        let (first, last) = (
            row.iter().position(|it| *it == background)?,
            row.iter().rposition(|it| *it == background)?,
        );
        let strokes = row[first..last].chunk_by(|a, b| (*a == background) == (*b == background));
        let strokes = strokes.filter(|it| it[0] != background && it.len() * 2 < row.len().max(40));
        strokes.flatten().map(|it| contrast(*it, background)).reduce(f64::max)
    };
    let by_row = rows.iter().map(ink).collect_vec();
    let lines = by_row.chunk_by(|a, b| a.is_some() == b.is_some()).filter(|it| it[0].is_some());
    let height = lines.map(<[_]>::len).max()? as f64 / scale;
    // A letter's edges are blended with the background, so only its strongest pixels have its colour.
    let strongest = by_row.into_iter().flatten().fold(1.0, f64::max);
    (height >= 4.0).then_some((strongest, height))
}

fn pixels(image: &RgbImage, frame: Rect, scale: f64) -> Vec<Vec<Colour>> {
    let span =
        |from: f64, to: f64, most: u32| (from * scale).ceil() as u32..most.min((to * scale) as u32);
    let row =
        |y| span(frame.x, frame.right(), image.width()).map(|x| image.get_pixel(x, y).0).collect();
    span(frame.y, frame.bottom(), image.height()).map(row).collect()
}

fn contrast(a: Colour, b: Colour) -> f64 {
    let linear = |it: u8| match f64::from(it) / 255.0 {
        low @ ..=0.04045 => low / 12.92,
        high => ((high + 0.055) / 1.055).powf(2.4),
    };
    let [a, b] =
        [a, b].map(|[r, g, b]| 0.2126 * linear(r) + 0.7152 * linear(g) + 0.0722 * linear(b) + 0.05);
    a.max(b) / a.min(b)
}
