//! The made-up trees, each in the shape of a fault that users of other tools reported.

use crate::expected::{Expected, NOTHING};

pub const CAPTURES: &[Expected] = &[
    Expected {
        capture: "cases/tabs-over-navigation-bar",
        header: Some("[Case] 4 elements"),
        elements: &["Tab Inbox [selected] (471,58)", "Tab Archive (561,58)"],
        hits: r#"{"in_front": ["Archive"]}"#,
        steps: &[("tap Archive", "at (561,58)")],
        ..NOTHING
    },
    Expected {
        capture: "cases/touchable-with-only-an-id",
        header: Some("[Case] 3 elements"),
        elements: &["Other #add-note (372,84)"],
        steps: &[("tap #add-note", "at (372,84)"), ("assert #add-note --gone", "assertion_failed")],
        ..NOTHING
    },
    Expected {
        capture: "cases/icon-only-touchables",
        header: Some("[Case] 5 elements"),
        elements: &["Other  (30,84)", "Other  (372,84)", "Other Groceries (", "Other  (350,768)"],
        ..NOTHING
    },
    Expected {
        capture: "cases/back-in-js-header",
        header: Some("[Case] 3 elements"),
        // A capture never changes.
        steps: &[("back", r#"\"Inbox, back\" (Button) was tapped"#)],
        ..NOTHING
    },
    Expected {
        capture: "cases/code-in-hidden-input",
        header: Some("[Case] 2 elements"),
        elements: &["Other #code-input"],
        ..NOTHING
    },
    Expected {
        capture: "cases/childless-tab-bar",
        header: Some("[Case] 2 elements"),
        gaps: &["tab bar"],
        steps: &[("tap Albums", "may be an item of the tab bar")],
        ..NOTHING
    },
    Expected {
        capture: "cases/childless-tab-bar",
        header: Some("[Case] 4 elements"),
        elements: &["Tab Feed (150,822)", "Tab Albums (250,822)"],
        hits: r#"{"unlisted": [
            {"type": "Button", "AXLabel": "Feed", "frame": {"x": 100, "y": 795, "width": 100, "height": 54}},
            {"type": "Button", "AXLabel": "Albums", "frame": {"x": 200, "y": 795, "width": 100, "height": 54}}]}"#,
        takes_point_reads: true,
        steps: &[("tap Albums", "(Tab) at (250,822)")],
        ..NOTHING
    },
    Expected {
        capture: "cases/collapsed-bottom-sheet",
        header: Some("[Case] 2 elements"),
        absent: &["Picker", "Button"],
        gaps: &["sheet"],
        steps: &[("assert Directions --gone", "assertion_failed")],
        ..NOTHING
    },
    Expected {
        capture: "cases/rows-clipped-by-table",
        header: Some("[Case] 7 elements"),
        elements: &["Button Size 4", "Button Add to bag"],
        below: 4,
        steps: &[("assert Size 6", "is off screen (down)")],
        ..NOTHING
    },
    Expected {
        capture: "cases/home-indicator-sliver",
        header: Some("[Case] 16 elements"),
        below: 14,
        ..NOTHING
    },
    Expected {
        capture: "cases/rtl-switch-row",
        header: Some("[Case] 1 elements"),
        elements: &["Switch الإشعارات =off (47,226)"],
        ..NOTHING
    },
    Expected {
        capture: "cases/remote-sheet",
        header: Some("[Demo] 1 elements"),
        elements: &["Button Fill Strong Password (201,737)"],
        ..NOTHING
    },
];
