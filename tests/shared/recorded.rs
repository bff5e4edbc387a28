//! Trees recorded on real Macs, and trees of third-party web components. The expectations are
//! model-labelled.

use crate::expected::{Expected, NOTHING};

pub const CAPTURES: &[Expected] = &[
    Expected {
        capture: "trees/recorded/axbridge-rn-save-password",
        header: Some("[warden-example] 4 elements · alert"),
        elements: &["StaticText Save Password?", "Button Not Now", "Button Save"],
        steps: &[
            ("tap Add todo", "covered"),
            ("alert dismiss", r#"\"Not Now\" (Button) was tapped"#),
        ],
        ..NOTHING
    },
    Expected {
        capture: "trees/recorded/axbridge-safari-dialog-under-tip",
        header: Some("[Safari] 6 elements · alert"),
        elements: &["Button Cancel", "Button Open", "Heading View Bookmarks", "Button Close"],
        absent: &["Address"],
        hits: r#"{"in_front": ["Cancel", "Open", "SFDialogViewMessageText"], "see_through": ["PopoverDismissRegion"]}"#,
        steps: &[("alert accept", r#"\"Open\" (Button) was tapped"#)],
        ..NOTHING
    },
    Expected {
        capture: "trees/recorded/axbridge-ios27-stacked-sheets-excerpt",
        header: Some("[Shortcuts] 5 elements · alert"),
        elements: &[
            "StaticText Configure This Shortcut",
            "Button Add Shortcut",
            "Button Skip Setup",
        ],
        absent: &["Set Up Shortcut"],
        hits: r#"{"see_through": ["Toolbar"]}"#,
        steps: &[("assert Nothing like it --gone", r#""ok":true"#)],
        ..NOTHING
    },
    Expected {
        capture: "trees/recorded/host-ipad-upside-down-system-alert",
        header: Some("[SpringBoard] 5 elements · alert"),
        elements: &[
            "StaticText Allow “Maps”",
            "Button Allow Once (516,707)",
            "Button Don’t Allow (516,819)",
        ],
        steps: &[("assert Allow Once", "is on screen")],
        ..NOTHING
    },
    Expected {
        capture: "trees/recorded/host-ipad-split-settings-landscape",
        header: Some("[设置] 31 elements"),
        elements: &["Button 通用 [selected]", "Heading 关于本机", "Button 证书信任设置"],
        hits: r#"{"in_front": ["边栏"], "see_through": ["Group"]}"#,
        ..NOTHING
    },
    Expected {
        capture: "trees/recorded/host-flutter-catalog-offscreen",
        header: Some("[Yarn Shop] 12 elements"),
        elements: &["Other Filters", "Button Irina Weaver", "StaticText Profile"],
        absent: &["1.0.0"],
        ..NOTHING
    },
    Expected {
        capture: "cases/web/alert-ionic.tree",
        header: Some("[ionic] 4 elements · alert"),
        elements: &["Heading Discard draft? (", "Button Cancel", "Button OK"],
        steps: &[("alert accept", r#"\"OK\" (Button) was tapped"#)],
        ..NOTHING
    },
    Expected {
        capture: "cases/web/tap-under-dialog.tree",
        header: Some("[f7] 4 elements · alert"),
        elements: &["StaticText Mail", "Button Cancel", "Button OK"],
        hits: r#"{"in_front": ["Mail", "Discard draft?", "Cancel", "OK", "Framework7 App"]}"#,
        takes_point_reads: true,
        steps: &[("tap Checkout", r#""code":"covered""#)],
        ..NOTHING
    },
    Expected {
        capture: "cases/web/assert-under-popup.tree",
        header: Some("[f7] 3 elements"),
        elements: &["StaticText Compose", "Link Close", "Button Send"],
        hits: r#"{"in_front": ["Compose", "Close", "Send", "Framework7 App"]}"#,
        takes_point_reads: true,
        steps: &[("assert Checkout", "assertion_failed")],
        ..NOTHING
    },
];
