//! Each control is one line, in one vocabulary, with the point that operates it.

use super::check;

/// Asserts that the sketch lists exactly one element.
#[track_caller]
fn check_line(sketch: &str, line: &str) {
    check(sketch, &format!("[App] 1 elements\n0 {line}"));
}

#[test]
fn both_readers_give_the_same_types_and_states() {
    // In each pair, the first is as the host-side reader gives it, and `@` stands for the frame.
    for (sketch, line) in [
        ("CheckBox @ A | subrole=AXSwitch | value=1", "Switch A =on"),
        ("Switch @ A | value=1", "Switch A =on"),
        ("TextField @ A | subrole=AXSearchField", "SearchField A"),
        ("SearchField @ A", "SearchField A"),
        ("TextField @ A | subrole=AXSecureTextField", "SecureTextField A"),
        ("SecureTextField @ A", "SecureTextField A"),
        ("RadioButton @ A | subrole=AXTabButton | value=1", "Tab A [selected]"),
        ("Button @ A | traits=TabButton,Selected", "Tab A [selected]"),
        ("Heading @ A", "Heading A"),
        ("StaticText @ A | traits=Header", "Heading A"),
        ("TextArea @ A | traits=IsEditing", "TextView A [focused]"),
        ("TextView @ A | traits=IsEditing", "TextView A [focused]"),
        ("Slider @ | value=page 1 of 3", "PageIndicator =page 1 of 3"),
        ("PageIndicator @ | value=page 1 of 3", "PageIndicator =page 1 of 3"),
        ("Slider @ A | value=0.25", "Slider A =25%"),
        ("Slider @ A | value=25%", "Slider A =25%"),
        ("Slider @ A | value=nan", "Slider A"),
        ("Slider @ A", "Slider A"),
    ] {
        check_line(&sketch.replace('@', "0,100,60,30"), &format!("{line} (30,115)"));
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
fn a_control_with_its_parts_and_caption_is_one_line() {
    // A row-wide switch whose toggle is not in the tree is touched at its trailing edge.
    check_line("Switch 16,100,370,52 Wi-Fi | value=1", "Switch Wi-Fi =on (355,126)");
    // A row-wide menu is touched at its current choice.
    let menu = "PopUpButton 16,100,370,40 Size, Large\n StaticText 300,110,60,20 Large";
    check_line(menu, "Picker Size, Large (330,120)");
    let nested_tab = "Button 10,100,80,40 Home\n Button 12,100,80,40 Home | traits=Selected";
    check_line(nested_tab, "Button Home [selected] (50,120)");
    let floating_label = "TextField 0,322,402,56\nStaticText 16,342,46,19 Phone";
    check_line(floating_label, "TextField Phone (201,350)");
    let container_with_same_id =
        "Other 0,90,402,60 | id=email\n TextField 10,100,300,40 | id=email";
    check_line(container_with_same_id, "TextField #email (160,120)");
}

#[test]
fn unlabelled_controls_stay() {
    check_line("Button 10,100,40,40 | id=close", "Button #close (30,120)");
    check_line("Button 10,100,40,40", "Button  (30,120)");
    check_line("Button 10,100,40,40\n Image 15,105,30,30 Share", "Button Share (30,120)");
    check_line("StaticText 20,100,80,18 City\nTextField 20,124,360,34", "TextField City (200,141)");
}

#[test]
fn a_row_is_touched_clear_of_a_button_at_its_centre() {
    check(
        "Cell 0,100,402,60 Song\n Button 150,100,252,60 Buy",
        "[App] 2 elements\n0 Cell Song (75,130)\n1 Button Buy (276,130)",
    );
}
