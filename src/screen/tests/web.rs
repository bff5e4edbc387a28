//! Web content, whose backdrops and clips have no nodes, so that only point reads can find them.

use super::{app, assert_lists, point_read, touched};
use crate::common::prelude::*;
use crate::screen::{Direction, Findings, Hit, Kind, Point, Snapshot, Target};

const ROOT: &str = "Wrapper 0,0,402,874 Shop | traits=WebContent";

/// The page after all its point reads. A read finds the last element at its point for which `shows`
/// is true, and otherwise the page's root.
fn surveyed(page: &str, shows: impl Fn(&str, Point) -> bool) -> Snapshot {
    let lines: Vec<String> =
        page.trim().lines().map(|it| it.trim().replace("traits=", "traits=WebContent,")).collect();
    let mut snapshot = app(&format!("WebView 0,0,402,874\n {ROOT}\n  {}", lines.join("\n  ")));
    let mut findings = Findings::default();
    while let Some(question) = snapshot.question {
        let at = question.at();
        let is_hit = |it: &&String| point_read(it).unwrap().frame.contains(at) && shows(it, at);
        let hit = point_read(lines.iter().rfind(is_hit).map_or(ROOT, String::as_str));
        snapshot.record_point_read(question, hit, &mut findings);
        snapshot = snapshot.revised(&findings);
    }
    snapshot
}

const PAGE: &str = "
    Wrapper 159,90,83,20 Basket | traits=StaticText
    Wrapper 16,173,370,34 Empty | traits=Button
    Wrapper 16,639,370,34 Checkout | traits=Button";

#[test]
fn a_dialog_with_no_node_of_its_own_hides_the_page_and_is_an_alert() {
    let dialog = "
        Wrapper 90,415,98,16 Sure? | traits=StaticText
        Wrapper 80,458,117,48 OK | traits=Button";
    let snapshot = surveyed(&format!("{PAGE}{dialog}"), |line, _| dialog.contains(&line[..20]));
    let expected = "[App] 2 elements · alert\n0 StaticText Sure? (139,423)\n1 Button OK (139,482)";
    assert_lists(&snapshot, expected);
    assert_eq!(touched(&snapshot, &Target::text("Checkout"), None), Err(Code::Covered));
}

#[test]
fn a_collapsed_section_is_not_listed() {
    let page = format!("{PAGE}\nWrapper 32,690,200,20 Free returns | traits=StaticText");
    let snapshot = surveyed(&page, |line, _| !line.contains("returns"));
    assert_eq!(snapshot.screen.elements.len(), 3);
    assert!(snapshot.resolve(&Target::text("Free returns"), None).is_err());
}

#[test]
fn rows_past_a_sheets_edge_are_off_screen_and_a_stroke_stays_inside_the_sheet() {
    let row = |number: i32| {
        format!("\nWrapper 16,{},370,52 Contact {number} | traits=Link", 52 * number + 148)
    };
    let page = format!("{PAGE}{}", (1..=20).map(row).collect::<String>());
    let snapshot = surveyed(&page, |line, at| line.contains("Contact") && at.y > 614);
    assert_eq!(touched(&snapshot, &Target::text("Contact 3"), None), Err(Code::OffScreen));
    assert_eq!(touched(&snapshot, &Target::text("Checkout"), None), Err(Code::Covered));
    assert!(snapshot.viewports(Direction::Down)[0].area.y >= 614.0);
}

#[test]
fn traits_give_a_radio_a_slider_and_a_spinner_their_types() {
    let page = "
        Wrapper 16,200,370,43 Post | value=1 | traits=RadioButton,Toggle
        Wrapper 78,300,52,52 Volume | value=20 | traits=Adjustable
        Wrapper 187,400,28,28 | traits=UpdatesFrequently
        Wrapper 187,500,28,28 | value=busy | traits=None";
    let elements = surveyed(page, |_, _| true).screen.elements;
    let kinds: Vec<_> = elements.iter().map(|it| it.kind).collect();
    let spinner = Kind::ActivityIndicator;
    assert_eq!(kinds, [Kind::RadioButton, Kind::Slider, spinner, spinner]);
}

#[test]
fn a_label_is_not_covered_by_its_own_control() {
    let page = "
        Wrapper 16,300,370,56 Phone number | traits=TextEntry
        Wrapper 32,320,46,19 Phone | traits=StaticText";
    let snapshot = surveyed(page, |line, _| line.contains("TextEntry"));
    assert_eq!(snapshot.screen.elements.len(), 2);
}

#[test]
fn a_read_that_finds_only_the_web_view_is_a_miss_once_others_have_found_their_elements() {
    let page = surveyed(PAGE, |_, _| true);
    let web_view = point_read("WebView 0,0,402,874");
    let judged = |on: &Snapshot| on.judge(&on.screen.elements[2], web_view.as_ref());
    assert!(matches!(judged(&page), Hit::Other(_)));
    assert_eq!(judged(&page.without_point_reads()), Hit::Unverified);
}

#[test]
fn text_is_not_covered_by_a_link_that_takes_touches_all_over_its_card() {
    let card = "
        Wrapper 21,212,103,17 Story | traits=StaticText
        Wrapper 21,246,38,17 Read | traits=Link";
    let page = surveyed(card, |_, _| true);
    let [story, read] = &page.screen.elements[..] else { panic!() };
    assert_eq!(page.judge(story, Some(&page.tree[read.node])), Hit::Target { disabled: false });
}

#[test]
fn a_checkbox_that_is_shrunk_to_a_dot_is_listed() {
    let page = surveyed("Wrapper 11,153,1,1 Newsletter | value=0 | traits=Toggle", |_, _| true);
    assert_eq!(
        page.without_point_reads().screen.elements[0].to_string(),
        "\"Newsletter\" (Switch)"
    );
}

#[test]
fn a_carousel_is_stroked_through_its_cards() {
    let page = surveyed("Wrapper 841,159,48,17 Card 7 | traits=StaticText", |_, _| true);
    assert_eq!(page.viewport_around(&page.hidden[0].element, Direction::Right), None);
}
