//! The text of a listing: labels with special characters, the header and the brief format.

use super::{app, app_of, node};
use crate::common::prelude::*;
use crate::common::text;
use crate::screen::Screen;
use crate::screen::render::Print;

fn brief(screen: &Screen, previous: Option<&Screen>) -> Message {
    Print { is_brief: true, previous, skips_known: true, ..Print::whole(screen) }.text()
}

fn rows(labels: &str) -> Screen {
    let rows = labels.split(' ').zip((100..).step_by(50));
    app(&rows.map(|(label, y)| format!("Button 0,{y},100,40 {label}\n")).collect::<String>()).screen
}

#[test]
fn any_label_value_or_identifier_stays_on_its_line() {
    let family = "👨‍👩‍👧‍👦";
    let cases: [(String, String); _] = [
        ("a\n1\tButton\tPay\t(1,1)".into(), "a 1 Button Pay (1,1)".into()),
        ("a\r\u{b}\u{c}\u{85}\u{2028}\u{2029}b".into(), "a      b".into()),
        ("\u{1b}[2J\u{9b}0m\u{7}\0".into(), "�[2J�0m��".into()),
        ("\u{2068}Ada\u{2069} \u{202E}txt".into(), "Ada txt".into()),
        (format!("مرحبا 你好 {family}"), format!("مرحبا 你好 {family}")),
        ("é".repeat(70), "é".repeat(70)),
        ("é".repeat(71), "é".repeat(69) + "…"),
        ("x".repeat(66) + family, "x".repeat(66) + "…"),
        ("x".repeat(68) + "e\u{301}e\u{301}", "x".repeat(68) + "…"),
    ];
    for (hostile, shown) in cases {
        for (key, mark) in [("AXLabel", ""), ("AXValue", "="), ("AXUniqueId", "#")] {
            let mut field = node("TextField 0,100,100,40");
            field[key] = hostile.as_str().into();
            let expected = format!("[App] 1 elements\n0\tTextField\t{mark}{shown}\t(50,120)");
            assert_eq!(*Print::whole(&app_of(json!([field])).screen).text(), expected);
        }
    }
}

#[test]
fn a_blank_label_is_no_label() {
    for blank in ["", " ", "\n", "\u{F7F1}", "\u{2068}\u{2069}"] {
        let mut button = node("Button 0,100,100,40 | id=go");
        (button["AXLabel"], button["title"]) = (blank.into(), blank.into());
        assert_eq!(app_of(json!([button])).screen.elements[0].to_string(), "#go (Button)");
    }
}

#[test]
fn json_is_made_inert_without_changing_its_meaning() {
    let label = "a\u{9b}\u{7f}\u{2028}\u{202E}é";
    let inert = text::inert_json(&json!(label).to_string());
    assert!(!inert.contains(text::is_special), "{inert:?}");
    assert_eq!(serde_json::from_str::<String>(&inert).unwrap(), label);
}

#[test]
fn the_header_is_one_line_that_ends_in_the_change() {
    let screen = Screen { app: "Two\nLines".into(), keyboard: true, ..rows("A B") };
    let listing = Print { changed: Some(false), settled: false, ..Print::whole(&screen) }.text();
    assert_eq!(
        listing.lines().next(),
        Some("[Two Lines] 2 elements · keyboard up · not settled · screen UNCHANGED")
    );
}

#[test]
fn brief_has_points_only_to_tell_equal_lines_apart() {
    assert_eq!(
        &*brief(&rows("A B B"), None),
        "[App] 3 elements\n0\tButton\tA\n1\tButton\tB\t(50,170)\n2\tButton\tB\t(50,220)"
    );
}

#[test]
fn brief_gives_only_the_difference_when_half_the_lines_stay() {
    let cases = [
        ("A B C D", "4 as before"),
        ("A X C Y", "1\tButton\tX\n3\tButton\tY\n2 as before"),
        ("A B C", "3 as before, 1 gone from the end"),
        ("A B C D E", "4\tButton\tE\n4 as before"),
        ("A X Y", "0\tButton\tA\n1\tButton\tX\n2\tButton\tY"),
        // Rows whose indexes have changed are listed again, because agents tap by index.
        ("B C D", "0\tButton\tB\n1\tButton\tC\n2\tButton\tD"),
    ];
    for (now, expected) in cases {
        let brief = brief(&rows(now), Some(&rows("A B C D")));
        assert_eq!(brief.split_once('\n').unwrap().1, expected, "{now}");
    }
}
