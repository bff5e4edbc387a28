//! What an audit finds in a tree and in a picture, and what it leaves alone.

use image::{Rgb, RgbImage};

use super::app;
use crate::common::prelude::*;
use crate::screen::audit::{self, Finding};
use crate::screen::canvas::Canvas;
use crate::screen::{Rect, Snapshot};

fn said(findings: &[Finding]) -> String {
    findings
        .iter()
        .map(|it| format!("{} {} {}", it.severity, it.rule, it.elements.len()))
        .join(", ")
}

#[test]
fn each_fault_of_a_tree_is_found_and_its_lookalike_is_not() {
    for (sketch, expected) in [
        ("Button 20,200,44,44 | id=close", "error no_label 1"),
        ("Button 0,200,402,320 | id=banner", "error no_label 1"),
        ("Switch 300,200,51,31 | value=1", "error no_label 1"),
        ("TextField 20,200,300,44", "error no_label 1"),
        ("TextField 20,200,300,44 | value=Email", ""),
        ("Image 20,200,200,200", "warning no_label 1"),
        ("Image 20,200,20,20", ""),
        ("Button 20,200,44,44 chevron.right", "error code_name 1"),
        ("Button 16,200,370,52 chevron.right", "error code_name 1"),
        ("Button 20,200,44,44 \u{200B}", "error no_label 1"),
        ("Button 20,200,44,44 ic_close", "error code_name 1"),
        ("Button 20,200,44,44 submitButton", "error code_name 1"),
        ("Button 20,200,44,44 CloseButton", "error code_name 1"),
        ("Button 20,200,44,44 login.title", "error code_name 1"),
        ("Button 20,200,44,44 com.app:id/ok", "error code_name 1"),
        ("Image 0,200,402,200 IMG_0042.png", "warning code_name 1"),
        ("Button 20,200,300,4 Close", "error small_target 1"),
        ("Button 20,200,44,44 xmark", "error code_name 1"),
        ("Image 20,200,44,44 hero_image_2x", "warning code_name 1"),
        ("Button 20,200,44,44 ›", "warning code_name 1"),
        (
            "Button 20,200,99,44 iCloud\nButton 20,300,99,44 example.com\nButton 20,400,99,44 ada_l",
            "",
        ),
        ("Button 0,200,402,44 IMG_0042.png", ""),
        ("Button 20,200,99,44 Delete\nButton 20,300,99,44 Delete", "warning twins 2"),
        ("Button 20,200,22,44 Close", "error small_target 1"),
        ("Button 20,200,24,43 Close", "warning small_target 1"),
        ("Button 20,2000,20,20 Close", "error small_target 1"),
        ("Link 20,200,60,18 terms", ""),
        ("Button 20,200,84,20 Skip Setup", "warning small_target 1"),
        ("Button 20,200,84,20 Skip\nButton 20,221,84,20 Next", "error small_target 2"),
        ("Button 20,200,99,44 Delete\nButton 20,300,99,44 delete", "warning twins 2"),
        ("Button 20,200,44,44 logo@2x.png", "error code_name 1"),
    ] {
        let seen = app(&format!("StaticText 20,100,200,20 Title\n{sketch}"));
        assert_eq!(said(&audit::of_tree(&seen)), expected, "{sketch}");
    }
}

#[test]
fn an_empty_or_incomplete_tree_does_not_pass() {
    let whole = app("Button 0,100,402,700 Pay").screen;
    assert!(audit::verdict(&whole, &[], "").is_ok());
    let cut_short = crate::screen::Screen { truncated: true, ..whole };
    for screen in [app("Image 0,100,10,10").screen, app("WebView 0,0,402,874").screen, cut_short] {
        assert!(audit::verdict(&screen, &[], "").unwrap_err().message.contains("incomplete"));
    }
}

#[test]
fn contrast_is_that_of_the_text_with_its_own_background() {
    let seen = app("Button 20,200,120,44 Pay");
    for (page, button, ink, letters, expected) in [
        (255, 255, 118, 12.0, ""),
        (255, 255, 119, 12.0, "warning contrast 1"),
        (255, 255, 119, 24.0, ""),
        (255, 255, 150, 24.0, "error contrast 1"),
        // The black page shows behind the round corners, and is no ink.
        (0, 220, 255, 12.0, "error contrast 1"),
    ] {
        let mut canvas = Canvas::new(RgbImage::from_pixel(804, 1748, Rgb([page; 3])), 2.0);
        canvas.fill(Rect::new(20.0, 200.0, 120.0, 44.0), 12.0, [button; 3]);
        (0..8).for_each(|at| {
            canvas.fill(Rect::new(40.0 + f64::from(at) * 8.0, 210.0, 2.0, letters), 0.0, [ink; 3])
        });
        let (found, unmeasured) = audit::of_picture(&seen, &canvas);
        assert_eq!((&*said(&found), unmeasured), (expected, 0), "{ink} on {button}");
    }
}

#[test]
fn the_largest_text_size_shows_what_stays_small_and_what_is_lost() {
    let page = |rows: &str, footer: &str| -> Snapshot {
        app(&format!("Window 0,0,402,874\n ScrollView 0,100,402,600\n{rows}\n{footer}"))
    };
    let usual = page(
        "  StaticText 0,100,402,20 A\n  StaticText 0,140,402,20 B\n  StaticText 0,180,402,20 C\n  StaticText 0,220,402,20 D",
        " Button 0,720,402,44 Pay",
    );
    let compared =
        |rows, footer| said(&audit::grouped(audit::of_largest_text(&usual, &page(rows, footer))));
    let grown = "  StaticText 0,100,402,300 A\n  StaticText 0,400,402,300 B";
    assert_eq!(compared(grown, " Button 0,720,402,90 Pay"), "");
    assert_eq!(compared(grown, " Button 0,900,402,90 Pay"), "error lost_text 1");
    let faulty = "  StaticText 0,100,402,20 A\n  StaticText 0,400,402,300 C";
    assert_eq!(
        compared(faulty, " Button 0,720,402,90 Pay"),
        "error lost_text 1, warning fixed_text 1"
    );
    assert!(audit::of_largest_text(&usual, &usual).iter().any(Finding::is_error));
    let [before, after] = [(20, 83), (60, 85)].map(|(height, time)| {
        app(&format!("Heading 121,73,160,22 Clock\nStaticText 0,200,402,{height} Time {time}"))
    });
    assert_eq!(said(&audit::of_largest_text(&before, &after)), "");
}
