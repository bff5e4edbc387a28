//! The comparison as two panels of bars.

use crate::report::{Figures, Report};

const WIDTH: f64 = 820.0;
const TOP: f64 = 72.0;
const ROW: f64 = 26.0;
const LONGEST_BAR: f64 = 220.0;
const OURS: &str = "#0969da";
const OTHERS: &str = "#8c959f";

struct Panel {
    title: &'static str,
    left: f64,
    digits: usize,
    figure: fn(&Figures) -> f64,
}

const TIME: Panel =
    Panel { title: "Tool seconds", left: 250.0, digits: 2, figure: |it| it.tool_seconds.median };
const TOKENS: Panel =
    Panel { title: "Observation tokens", left: 540.0, digits: 0, figure: |it| it.tokens.median };

pub fn svg(report: &Report) -> String {
    let bottom = top_of(report.measured().count());
    let device = if report.virtual_device.is_some() { "the virtual" } else { "a real" };
    let mut shapes = vec![
        format!(r#"<rect width="{WIDTH}" height="{}" fill="white"/>"#, bottom + ROW),
        text(12.0, 24.0, "bold", &format!("{}, on {device} simulator", report.flow)),
    ];
    for (row, (method, _)) in report.measured().enumerate() {
        shapes.push(text(12.0, top_of(row) + 14.0, "normal", method.name));
    }
    shapes.extend([TIME, TOKENS].iter().flat_map(|panel| panel.bars(report)));
    if let Some(floor) = report.floor_seconds {
        let x = TIME.left + TIME.length(floor, report);
        shapes.push(format!(r#"<path d="M{x:.1} {TOP}V{bottom}" stroke="black"/>"#));
        shapes.push(text(x - 4.0, bottom + 14.0, "normal", "the device's floor"));
    }
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 {WIDTH} {}\" font-family=\"sans-serif\" font-size=\"13\">\n{}\n</svg>\n",
        bottom + ROW,
        shapes.join("\n")
    )
}

impl Panel {
    fn bars(&self, report: &Report) -> Vec<String> {
        let Panel { left, digits, .. } = *self;
        let mut shapes = vec![text(left, TOP - 12.0, "bold", self.title)];
        for (row, (method, figures)) in report.measured().enumerate() {
            let (y, figure) = (top_of(row), (self.figure)(figures));
            let length = self.length(figure, report);
            let fill = if method.is_simfast { OURS } else { OTHERS };
            shapes.extend([
                format!(
                    r#"<rect x="{left}" y="{y}" width="{length:.1}" height="18" fill="{fill}"/>"#
                ),
                text(left + length + 6.0, y + 14.0, "normal", &format!("{figure:.digits$}")),
            ]);
        }
        shapes
    }

    fn length(&self, figure: f64, report: &Report) -> f64 {
        let most = report.measured().map(|(_, it)| (self.figure)(it)).fold(figure, f64::max);
        LONGEST_BAR * figure / most
    }
}

fn top_of(row: usize) -> f64 {
    TOP + ROW * row as f64
}

/// The words are all our own, and none needs escaping.
fn text(x: f64, y: f64, weight: &str, words: &str) -> String {
    format!(r#"<text x="{x:.1}" y="{y}" font-weight="{weight}">{words}</text>"#)
}
