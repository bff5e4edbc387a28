//! Covers and boxes on a screenshot.

use image::ImageResult;

use crate::common::prelude::*;
use crate::screen::canvas::{self, Canvas, Colour, Lettering};
use crate::screen::{Rect, Screen};

pub const CANNOT_EDIT: &str = "cannot edit the screenshot";
const COVER: Colour = [96, 96, 104];
const MARK: Colour = [220, 0, 110];
const NUMBER: Lettering = Lettering { size: 12.0, is_bold: true, colour: [255; 3] };

pub fn canvas_of(picture: &[u8], scale_to: Option<Rect>, screen: Rect) -> ImageResult<Canvas> {
    let mut image = canvas::decoded(picture)?;
    if let Some(size) = scale_to {
        image = image.thumbnail_exact(size.width.round() as u32, size.height.round() as u32);
    }
    let scale = (f64::from(image.width()) / screen.width).max(1.0);
    Ok(Canvas::new(image.into_rgb8(), scale))
}

pub fn cover(canvas: &mut Canvas, frames: &[Rect], screen: Rect) {
    frames.iter().for_each(|frame| canvas.fill(frame.intersection(screen), 0.0, COVER));
}

pub fn mark(canvas: &mut Canvas, screen: &Screen, indexes: Vec<usize>) {
    let boxes = indexes.into_iter().map(|index| (index, screen.elements[index].frame));
    draw_boxes(canvas, &boxes.collect_vec(), screen.bounds);
}

/// Each box has a number.
pub fn draw_boxes(canvas: &mut Canvas, boxes: &[(usize, Rect)], screen: Rect) {
    let boxes = boxes.iter().filter(|it| it.1.overlaps(screen));
    let boxes = boxes.map(|(number, frame)| (number.to_string(), frame.intersection(screen)));
    boxes.clone().for_each(|(_, frame)| canvas.outline(frame, MARK));
    for (number, frame) in boxes {
        let width = NUMBER.width_of(&number) + 4.0;
        // Outside the box where there is room, so that it hides none of the label.
        let tag = Rect::new((frame.x - width).max(0.0), frame.y, width, 14.0);
        canvas.fill(tag, 0.0, MARK);
        canvas.write(&number, tag.x + 2.0, tag.y + 7.0, NUMBER);
    }
}
