//! What is under an alert, a sheet, a bar or the keyboard is not listed.

use super::{app, assert_lists, check, nodes, read};
use crate::common::prelude::*;

const PAGE: &str = "
Window 0,0,402,874
  Other 0,0,402,874
    NavigationBar 0,62,402,44 | id=Inbox
      StaticText 170,74,62,20 Inbox
    Button 16,200,370,44 Compose
    Button 205,463,140,48 Delete";

/// Ten letters, delete and space, from `top` down.
fn keys(kind: &str, top: u32, indent: &str) -> String {
    let key = |x, y, width, name: &str| format!("{indent}{kind} {x},{y},{width},54 {name}\n");
    let letters = ('a'..='j').zip((0..).step_by(40));
    letters.map(|(letter, x)| key(x, top, 40, &letter.to_string())).collect::<String>()
        + &key(350, top + 108, 50, "Löschen | id=delete")
        + &key(100, top + 108, 200, "Leer | id=space")
}

/// The ways in which readers give a keyboard whose top is at `top`.
fn keyboards(top: u32) -> [String; 5] {
    let bare = keys("Button", top, "");
    [
        format!("Keyboard 0,{top},402,284\n{}", keys("Key", top, " ")),
        format!(
            "Group 0,{top},402,233 | id=UIKeyboardLayoutStar Preview\n{}Button 8,{},68,60 Next keyboard",
            keys("Button", top, " "),
            top + 220
        ),
        bare.replace('\n', " | traits=KeyboardKey\n"),
        format!("{bare}GenericElement 0,{top},402,284"),
        bare,
    ]
}

#[test]
fn an_alert_hides_the_page_even_where_its_button_lies_over_one_of_the_same_name() {
    let content = "    StaticText 71,397,260,20 Sure?\n    Button 205,463,140,48 Delete";
    for kind in ["Alert", "Sheet"] {
        check(
            &format!("{PAGE}\n  {kind} 41,375,320,152 Sure?\n{content}"),
            "[App] 2 elements · alert\n0 StaticText Sure? (201,407)\n1 Button Delete (275,487)",
        );
    }
}

#[test]
fn a_sheet_hides_the_page() {
    let sheets = [
        "
  Other 0,0,402,874
    Other -402,-874,1206,2622 dismiss popup | id=PopoverDismissRegion
    Button 320,80,60,40 Done",
        "
  Other 0,0,402,874
    Other 0,0,402,874
    Other 0,62,402,812
      Button 320,80,60,40 Done",
        "
  Other 0,62,402,812
    NavigationBar 0,72,402,56 | id=Draft
      Button 320,80,60,40 Done",
    ];
    for sheet in sheets {
        check(&format!("{PAGE}{sheet}"), "[App] 1 elements · alert\n0 Button Done (350,100)");
    }
}

#[test]
fn a_toast_or_a_closed_sheet_is_not_modal() {
    let overlays = [
        "  Other 0,0,402,874\n    Other 0,0,402,874\n    Other 16,780,370,60\n      Button 300,790,60,40 Undo",
        "  Other 0,0,402,874\n    Other 0,0,402,874\n    Other 0,10520,402,354\n      Button 16,10540,60,40 Apply",
        "  Sheet 0,874,402,354\n    Button 16,900,60,40 Apply",
    ];
    for overlay in overlays {
        let screen = app(&format!("{PAGE}\n{overlay}")).screen;
        assert!(!screen.alert && screen.elements.iter().any(|it| it.says("Compose")), "{overlay}");
    }
}

#[test]
fn an_alert_alone_is_known_by_its_shape() {
    let prompt = "
        StaticText 71,240,260,40 Allow “Maps” to use your location?
        Button 60,310,96,28 Precise: On
        Button 57,480,288,48 Allow Once
        Button 57,536,288,48 Don’t Allow";
    assert!(app(prompt).screen.alert);
    assert!(!app("StaticText 71,400,260,20 Welcome\nButton 16,460,370,48 Start").screen.alert);
}

#[test]
fn a_documents_modal_is_an_alert() {
    let elements = nodes("Application 0,0,402,874 App\n Button 10,100,100,40 Allow");
    let tree = json!({"elements": elements, "modal": {"kind": "system", "label": "Allow?"}});
    assert_lists(&read(&tree), "[App] 1 elements · alert\n0 Button Allow (60,120)");
}

#[test]
fn a_keyboard_is_a_flag_and_hides_what_is_under_it() {
    let page =
        "TextField 16,100,370,40 Name\nButton 16,570,370,60 Half\nButton 16,700,370,44 Under";
    for keyboard in keyboards(590) {
        check(
            &format!("{page}\n{keyboard}"),
            "[App] 2 elements · keyboard up
            0 TextField Name (201,120)
            1 Button Half (201,580)
            off-screen: 1 down (swipe to reveal)",
        );
    }
}

#[test]
fn a_dismissed_keyboard_that_stays_in_the_tree_is_ignored() {
    for keyboard in keyboards(874) {
        check(
            &format!("Heading 16,64,100,40 Chat\nGenericElement 16,830,100,40 Send\n{keyboard}"),
            "[App] 2 elements\n0 Heading Chat (66,84)\n1 Other Send (66,850)",
        );
    }
}

#[test]
fn an_apps_own_keypad_is_not_a_keyboard() {
    let digits = (0..10).map(|digit| format!("Button {},600,40,54 {digit}\n", digit * 40));
    let screen =
        app(&format!("{}Button 0,660,40,54 Delete | id=delete", digits.collect::<String>())).screen;
    assert_eq!((screen.keyboard, screen.elements.len()), (false, 11));
}

#[test]
fn rows_under_bars_are_off_screen_or_touched_where_they_show() {
    check(
        "
        NavigationBar 0,62,402,44 | id=List
          StaticText 170,74,62,20 List
        Table 0,0,402,874
          Cell 0,42,402,44 Above
          Cell 0,86,402,44 Top
          Cell 0,761,402,44 Bottom
          Cell 0,805,402,44 Below
        TabBar 0,791,402,83
          Button 0,795,100,50 Home | traits=Selected",
        "[App] 4 elements
        0 Heading List (201,84)
        1 Cell Top (201,118)
        2 Cell Bottom (201,776)
        3 Tab Home [selected] (50,820)
        off-screen: 1 up, 1 down (swipe to reveal)",
    );
}

#[test]
fn a_floating_toolbar_hides_only_the_strip_of_its_items() {
    let page = "Heading 16,64,100,40 List\nCell 16,744,370,52 Clear\nCell 16,831,370,52 Under";
    for toolbar in ["Toolbar 0,0,402,874", "Group 0,0,402,874 Symbolleiste | id=Toolbar"] {
        check(
            &format!("{page}\n{toolbar}\n SearchField 33,803,336,38 Search"),
            "[App] 3 elements
            0 Heading List (66,84)
            1 Cell Clear (201,770)
            2 SearchField Search (201,822)
            off-screen: 1 down (swipe to reveal)",
        );
    }
}

#[test]
fn a_scroll_view_clips_its_content() {
    check(
        "
        ScrollView 50,100,300,100
          Button -60,100,100,100 Before
          Button 300,100,200,100 Edge
          Button 500,100,100,100 After",
        "[App] 1 elements
        0 Button Edge (325,150)
        off-screen: 1 left, 1 right (swipe to reveal)",
    );
}

#[test]
fn a_panel_hides_only_what_it_lies_over() {
    check(
        "Button 10,100,100,40 Open\nButton 10,700,100,40 Behind\nGroup 0,520,402,354\n Button 10,600,100,40 Apply",
        "[App] 2 elements
        0 Button Open (60,120)
        1 Button Apply (60,620)",
    );
}

#[test]
fn a_tabs_empty_background_that_follows_it_hides_nothing() {
    check(
        "
        Heading 16,64,100,40 Todos
        Group 0,791,402,83
          Button 0,791,201,49 Todos | traits=Selected
          Group 0,791,402,83
          Button 201,791,201,49 Settings",
        "[App] 3 elements
        0 Heading Todos (66,84)
        1 Button Todos [selected] (101,816)
        2 Button Settings (302,816)",
    );
}

#[test]
fn a_menu_in_a_second_window_hides_the_page_on_the_host_side_too() {
    let menu = "
Window 0,0,402,874
  Group 140,200,250,104
    Button 140,200,250,52 Name
      Image 150,216,20,20 checkmark
    Button 140,252,250,52 Date";
    check(
        &format!("{PAGE}{menu}"),
        "[App] 2 elements · alert\n0 Button Name [selected] (265,226)\n1 Button Date (265,278)",
    );
}

#[test]
fn a_sidebar_without_its_rows_is_said_to_be_incomplete() {
    let ipad = "
        Application 0,0,1376,1032 Settings
          TextField 26,87,288,44 Search
          Group 10,32,320,990 Sidebar
          Heading 824,44,68,21 About";
    assert_lists(
        &read(&nodes(ipad)),
        "[Settings] 2 elements
        0 TextField Search (170,109)
        1 Heading About (858,55)
        incomplete: the sidebar lists nothing (`shot` shows it)",
    );
}
