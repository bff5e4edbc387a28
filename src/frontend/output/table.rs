//! The one table renderer.

use console::{Alignment, measure_text_width, pad_str, truncate_str};

/// The width of each column's widest cell.
pub fn widths<const N: usize>(rows: &[[String; N]]) -> [usize; N] {
    std::array::from_fn(|column| {
        rows.iter().map(|row| measure_text_width(&row[column])).max().unwrap_or(0)
    })
}

/// Pads or cuts each cell to its width, and puts two spaces after it.
pub fn line(cells: &[String], widths: &[usize]) -> String {
    let cell = |(cell, &width): (&String, &usize)| {
        format!("{}  ", pad_str(&cut(cell, width), width, Alignment::Left, None))
    };
    cells.iter().zip(widths).map(cell).collect()
}

pub fn cut(text: &str, width: usize) -> String {
    if measure_text_width(text) <= width {
        text.into()
    } else {
        truncate_str(text, width, "…").into()
    }
}
