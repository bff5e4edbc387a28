//! The captures in which one thing lies over another. The expectations are model-labelled.

use crate::expected::{Expected, NOTHING};

pub const CAPTURES: &[Expected] = &[
    Expected {
        capture: "trees/in-simulator/alert",
        header: Some("[FixtureSwiftUI] 3 elements · alert"),
        elements: &[
            "StaticText In-app alert",
            "StaticText This alert is presented",
            "Button OK (201,487)",
        ],
        ..NOTHING
    },
    Expected {
        capture: "trees/in-simulator/bluesky-sheet",
        header: Some("[Bluesky] 2 elements · alert"),
        elements: &["Other Automatic", "Button Done"],
        ..NOTHING
    },
    Expected {
        capture: "trees/in-simulator/search-sheet",
        header: Some("[Placeholder] 14 elements"),
        elements: &[
            "Button Placeholder weather",
            "Button Placeholder modes",
            "Button Placeholder tracking",
            "SearchField Placeholder search",
            "Button Placeholder place",
        ],
        below: 1,
        hits: r#"{"see_through": ["UIDimmingView", "UITransitionView", "UIView"], "in_front":
            ["Placeholder grabber", "Placeholder dictate", "Placeholder search", "Placeholder profile"]}"#,
        steps: &[("tap Placeholder weather", "tapped")],
        ..NOTHING
    },
    Expected {
        capture: "trees/in-simulator/search-sheet",
        header: Some("[Placeholder] 10 elements · alert"),
        absent: &["weather"],
        below: 1,
        hits: r#"{"in_front":
            ["Placeholder grabber", "Placeholder dictate", "Placeholder search", "Placeholder profile"]}"#,
        takes_point_reads: true,
        steps: &[("tap Placeholder weather", "covered")],
        ..NOTHING
    },
    Expected {
        capture: "trees/in-simulator/bluesky-typeahead",
        header: Some("[Bluesky] 9 elements · keyboard up"),
        elements: &[
            "Button Cancel search",
            "TextField =nobel",
            "Other Search for “nobel”",
            "Link Placeholder Account 1",
            "Link Placeholder Account 4",
        ],
        steps: &[("tap Notifications", "is covered by the keyboard\"")],
        ..NOTHING
    },
    Expected {
        capture: "trees/in-simulator/edit-menu",
        header: Some("[FixtureSwiftUI] 8 elements · keyboard up"),
        elements: &[
            "SecureTextField =Password #login-password (364,145)",
            "Cell Paste",
            "Cell Select (",
            "Cell Select All",
            "Cell AutoFill",
        ],
        absent: &["Back", "Forward"],
        steps: &[("tap #login-password", "at (364,145)")],
        ..NOTHING
    },
    Expected {
        capture: "trees/in-simulator/context-menu",
        header: Some("[Placeholder] 2 elements · alert"),
        elements: &["Button Placeholder share", "Button Placeholder clear"],
        ..NOTHING
    },
    Expected {
        capture: "trees/in-simulator/signin-hidden-fields",
        header: Some("[RnSmoke] 5 elements"),
        elements: &["Other Email", "Other Password"],
        steps: &[("fill Email a@example.com", "typed, not verified")],
        ..NOTHING
    },
    Expected {
        capture: "trees/in-simulator/floating-toolbar",
        header: Some("[Placeholder] 13 elements"),
        elements: &[
            "Button Placeholder row 1",
            "Button Placeholder row 9",
            "SearchField Placeholder search",
        ],
        absent: &["row 10"],
        below: 1,
        steps: &[("tap Placeholder row 10", "under the toolbar; `scroll down")],
        ..NOTHING
    },
    Expected {
        capture: "trees/in-simulator/sticky-feed",
        header: Some("[Placeholder] 14 elements"),
        elements: &["Heading placeholder-heading-1", "Button placeholder-button-4 (201,140)"],
        absent: &["placeholder-button-3"],
        above: 13,
        hits: r#"{"in_front": ["placeholder-button-1", "placeholder-heading-1", "placeholder-button-2"]}"#,
        ..NOTHING
    },
    Expected {
        capture: "trees/layered/swiftui-full-screen-cover",
        header: Some("[EdgeLab] 2 elements"),
        elements: &["StaticText Full screen", "Button Close"],
        steps: &[
            ("assert Show alert", "is covered by the view that shows"),
            ("wait --for Show alert --timeout 100", "timeout"),
        ],
        ..NOTHING
    },
    Expected {
        capture: "trees/layered/rn-page-over-mounted-stack",
        header: Some("[OffsiderPlaygroundRN] 6 elements"),
        elements: &[
            "Button Back",
            "Heading Full Page",
            "Button Close Later",
            "StaticText Full Page Depth: 1",
            "Button Open Flags",
            "Button Buy",
        ],
        hits: r#"{"in_front": ["Back", "Full Page", "Close Later", "Full Page Depth: 1",
            "Open Flags", "Buy", "stack-test-full-page-1"]}"#,
        takes_point_reads: true,
        steps: &[
            ("assert #stack-test-full-page-1", "is on screen"),
            ("assert #stack-test-full-page-1 --gone", "assertion_failed"),
            ("assert Page 1", "assertion_failed"),
        ],
        ..NOTHING
    },
    Expected {
        capture: "trees/layered/rn-banner-over-button",
        header: Some("[AveriLabRN] 4 elements"),
        elements: &["Other Saved (201,126)", "Other #lab.rn-banner.T (201,163)"],
        hits: r#"{"in_front": ["Saved"]}"#,
        steps: &[("tap #lab.rn-banner.T", "at (201,163)")],
        ..NOTHING
    },
    Expected {
        capture: "trees/layered/floating-button-over-tab-bar",
        header: Some("[Probe82] 14 elements"),
        elements: &["Button Floating Add (349,838)"],
        below: 2,
        gaps: &["tab bar"],
        hits: r#"{"in_front": ["Floating Add"]}"#,
        steps: &[("tap Floating Add", "at (349,838)")],
        ..NOTHING
    },
    Expected {
        capture: "trees/layered/swiftui-keyboard-ios27",
        header: Some("[Demo] 6 elements · keyboard up"),
        elements: &["TextField =Email", "Button Sign In"],
        absent: &["Items"],
        steps: &[("tap Items", "is covered by the keyboard\"")],
        ..NOTHING
    },
    Expected {
        capture: "trees/layered/safari-web-page",
        header: Some("[Safari] 5 elements"),
        gaps: &["main area"],
        steps: &[("assert Example Domain --gone", "cannot show that")],
        ..NOTHING
    },
    Expected {
        capture: "trees/layered/iphone-turned-system-alert",
        header: Some("[SpringBoard] 5 elements · alert"),
        elements: &["Button Allow Once (437,221)", "Button Don’t Allow (437,333)"],
        ..NOTHING
    },
    Expected {
        capture: "trees/layered/files-german-scrolled",
        header: Some("[Dateien] 12 elements"),
        elements: &["Button Zuletzt gelöscht (201,183)", "Button Wichtig"],
        above: 3,
        gaps: &["navigation bar", "tab bar"],
        ..NOTHING
    },
    Expected {
        capture: "trees/layered/safari-landscape-start-page",
        header: Some("[Safari] 16 elements"),
        elements: &["Button Address", "Button Customize Start Page", "Button Google"],
        ..NOTHING
    },
    Expected {
        capture: "trees/layered/system-contacts-picker",
        header: Some("[SpringBoard] 0 elements"),
        gaps: &["web view or scroll area"],
        ..NOTHING
    },
];
