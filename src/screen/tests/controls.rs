//! Each control is one line, in one vocabulary, with the point that operates it.

use super::check;

/// Asserts that the sketch lists exactly one element.
#[track_caller]
fn check_line(sketch: &str, line: &str) {
    check(sketch, &format!("[App] 1 elements\n0 {line}"));
}

#[test]
fn both_readers_give_the_same_types_and_states() {
    let cases = [
        (
            "CheckBox 0,100,60,30 A | subrole=AXSwitch | value=1",
            "Switch 0,100,60,30 A | value=1",
            "Switch A =on",
        ),
        (
            "TextField 0,100,60,30 A | subrole=AXSearchField",
            "SearchField 0,100,60,30 A",
            "SearchField A",
        ),
        (
            "TextField 0,100,60,30 A | subrole=AXSecureTextField",
            "SecureTextField 0,100,60,30 A",
            "SecureTextField A",
        ),
        (
            "RadioButton 0,100,60,30 A | subrole=AXTabButton | value=1",
            "Button 0,100,60,30 A | traits=TabButton,Selected",
            "Tab A [selected]",
        ),
        ("Heading 0,100,60,30 A", "StaticText 0,100,60,30 A | traits=Header", "Heading A"),
        (
            "TextArea 0,100,60,30 A | traits=IsEditing",
            "TextView 0,100,60,30 A | traits=IsEditing",
            "TextView A [focused]",
        ),
        (
            "Slider 0,100,60,30 | value=page 1 of 3",
            "PageIndicator 0,100,60,30 | value=page 1 of 3",
            "PageIndicator =page 1 of 3",
        ),
        ("Slider 0,100,60,30 A | value=0.25", "Slider 0,100,60,30 A | value=25%", "Slider A =25%"),
        ("Slider 0,100,60,30 A | value=nan", "Slider 0,100,60,30 A", "Slider A"),
    ];
    for (host_side, bridge, line) in cases {
        check_line(host_side, &format!("{line} (30,115)"));
        check_line(bridge, &format!("{line} (30,115)"));
    }
}

#[test]
fn a_switch_row_is_one_line_at_its_toggle() {
    let rows = [
        "Switch 16,100,370,52 Wi-Fi | value=0\n StaticText 32,116,60,20 Wi-Fi\n Switch 310,112,60,28 | value=0",
        "Switch 16,100,370,52 Wi-Fi | value=0\nSwitch 310,112,60,28 | value=0\n Image 312,114,20,20 knob",
        "Cell 16,100,370,52 Wi-Fi\n StaticText 32,116,60,20 Wi-Fi\n Switch 310,112,60,28 Wi-Fi | value=0",
        "Cell 16,100,370,52\n StaticText 32,116,60,20 Wi-Fi\n Switch 310,112,60,28 Wi-Fi | value=0",
        "StaticText 32,116,60,20 Wi-Fi\nSwitch 310,112,60,28 | value=0",
    ];
    for row in rows {
        check_line(row, "Switch Wi-Fi =off (340,126)");
    }
}

#[test]
fn a_row_wide_switch_without_its_toggle_is_touched_at_the_trailing_edge() {
    check_line("Switch 16,100,370,52 Wi-Fi | value=1", "Switch Wi-Fi =on (355,126)");
}

#[test]
fn a_row_wide_menu_is_touched_at_its_choice() {
    check_line(
        "PopUpButton 16,100,370,40 Size, Large\n StaticText 300,110,60,20 Large",
        "Picker Size, Large (330,120)",
    );
}

#[test]
fn unlabelled_controls_stay() {
    check_line("Button 10,100,40,40 | id=close", "Button #close (30,120)");
    check_line("Button 10,100,40,40", "Button  (30,120)");
    check_line("Button 10,100,40,40\n Image 15,105,30,30 Share", "Button Share (30,120)");
    check_line("StaticText 20,100,80,18 City\nTextField 20,124,360,34", "TextField City (200,141)");
}

#[test]
fn a_tab_inside_itself_is_one_line() {
    check_line(
        "Button 10,100,80,40 Home\n Button 12,100,80,40 Home | traits=Selected",
        "Button Home [selected] (50,120)",
    );
}

#[test]
fn a_row_is_touched_clear_of_a_button_at_its_centre() {
    check(
        "Cell 0,100,402,60 Song\n Button 150,100,252,60 Buy",
        "[App] 2 elements\n0 Cell Song (75,130)\n1 Button Buy (276,130)",
    );
}
