//! The formats in which readers give a tree, and the limits on its size.

use super::{app_of, assert_lists, check, node, nodes, parse, read};
use crate::common::prelude::*;
use crate::platform::ios::{MAX_TREE_BYTES, parse_node};
use crate::screen::Rect;

const ONE_BUTTON: &str = "[App] 1 elements\n0 Button OK (60,120)";
const PHONE: Rect = Rect::sized(402.0, 874.0);

fn document(sketch: &str) -> Value {
    json!({"elements": nodes(sketch), "screen": {"width": 402, "height": 874}, "modal": null})
}

fn nested(levels: usize) -> String {
    let root = r#"[{"type":"Application","AXLabel":"App","frame":{"x":0,"y":0,"width":402,"height":874},"children":["#;
    let groups = r#"{"type":"Group","children":["#.repeat(levels - 2);
    format!("{root}{groups}{}{}]", node("Button 10,100,100,40 OK"), "]}".repeat(levels - 1))
}

#[test]
fn every_format_lists_alike() {
    let frame = |x, y, width, height| json!({"x": x, "y": y, "width": width, "height": height});
    let (screen, button) = (frame(0, 0, 402, 874), frame(10, 100, 100, 40));
    let trees = [
        nodes("Application 0,0,402,874 App\nButton 10,100,100,40 OK"),
        nodes("Application 0,0,402,874 App\n Button 10,100,100,40 OK"),
        json!({"elements": [{"type": "Application", "label": "App", "frame": screen,
            "children": [null, {"type": "Button", "label": "OK", "identifier": null, "frame": button}]}]}),
        json!([{"role": "AXApplication", "AXLabel": "App", "frame": screen, "novel": {"a": [1]},
            "children": [{"role": "AXButton", "type": null, "title": "OK", "AXValue": [], "frame": button}]}]),
    ];
    for tree in trees {
        assert_lists(&read(&tree), ONE_BUTTON);
    }
}

#[test]
fn a_root_in_pixels_is_not_the_screen() {
    let sketch =
        "Application 0,0,1206,2622 App\n Button 10,100,100,40 OK\n Button 10,900,100,40 Far";
    let with_window = nodes(&format!("{sketch}\n Window 0,0,402,874"));
    let cases = [(document(sketch), None), (nodes(sketch), Some(PHONE)), (with_window, None)];
    for (tree, display) in cases {
        let snapshot = parse(&tree.to_string(), display).unwrap().unwrap();
        assert_lists(&snapshot, &format!("{ONE_BUTTON}\noff-screen: 1 down (swipe to reveal)"));
    }
}

#[test]
fn a_landscape_root_in_pixels_turns_the_display() {
    let tree = nodes("Application 0,0,2622,1206 App\n Button 700,100,100,40 OK").to_string();
    let snapshot = parse(&tree, Some(PHONE)).unwrap().unwrap();
    assert_eq!(snapshot.screen.bounds, Rect::sized(874.0, 402.0));
}

#[test]
fn roots_may_be_wrapped_several_unlabelled_or_frameless() {
    let wrapped = "Other null\n Application null App\n  Button 10,100,100,40 OK";
    assert_lists(&read(&document(wrapped)), ONE_BUTTON);
    let several = "Application 0,0,402,874\n Button 10,100,100,40 OK\nOther 0,0,402,874\n Link 10,200,100,40 Help";
    assert_lists(
        &read(&document(several)),
        "[?] 2 elements\n0 Button OK (60,120)\n1 Link Help (60,220)",
    );
}

#[test]
fn a_starting_or_stuck_app_shows_nothing() {
    let trees = [
        json!([]),
        json!(null),
        document(""),
        nodes("Application 0,0,0,0"),
        json!([{"type": null, "role": null}]),
    ];
    for tree in trees {
        assert!(parse(&tree.to_string(), Some(PHONE)).unwrap().is_none(), "{tree}");
    }
}

#[test]
fn a_frame_that_is_not_finite_is_no_frame() {
    let mut lost = node("Button 10,200,100,40 Lost");
    lost["frame"]["x"] = Value::Null;
    let huge = node("Button 1e308,200,1e308,40 Huge");
    assert_lists(&app_of(json!([node("Button 10,100,100,40 OK"), lost, huge])), ONE_BUTTON);
}

#[test]
fn a_decoration_view_or_a_controls_second_parent_adds_no_line() {
    let view = "_UICollectionViewListLayoutSectionBackgroundColorDecorationView -16,-1580,434,1856";
    check(&format!("{view}\nButton 10,100,100,40 OK"), ONE_BUTTON);
    let parent = "Other 0,90,402,60\n Button 10,100,100,40 OK\n  StaticText 20,110,30,20 OK\n";
    check(&parent.repeat(2), ONE_BUTTON);
}

#[test]
fn web_content_takes_its_type_from_traits_and_iframes_are_moved() {
    check(
        "
        WebView 0,100,402,700
          WebAccessibilityObjectWrapper 10,120,200,40 Name | traits=WebContent,TextEntry
          WebAccessibilityObjectWrapper 10,180,200,40 Send | traits=WebContent,Button,NotEnabled
          WebAccessibilityObjectWrapper 50,400,300,200 | traits=WebContent
            WebAccessibilityObjectWrapper 0,0,300,200 | traits=WebContent
              WebAccessibilityObjectWrapper 10,10,100,40 Pay | traits=WebContent,Button",
        "[App] 3 elements
        0 TextField Name (110,140)
        1 Button Send [disabled] (110,200)
        2 Button Pay (110,430)",
    );
}

#[test]
fn frames_in_another_processes_sheet_are_moved_only_when_it_fills_its_host() {
    let sheet =
        "Other 0,476,402,398\n 83 0,0,402,398\n  Other 0,0,402,398\n   Button 10,100,100,40 OK";
    check(sheet, "[App] 1 elements\n0 Button OK (60,596)");
    check(&sheet.replace("83", "RemoteElement"), "[App] 1 elements\n0 Button OK (60,596)");
    check(&sheet.replace("83 0,0,402,398", "83 0,0,402,874"), ONE_BUTTON);
}

#[test]
fn a_label_with_a_row_local_frame_stays_with_its_off_screen_row() {
    check(
        "
        Table 0,0,402,874
          Cell 0,100,402,44
            StaticText 16,112,100,20 Near
          Cell 0,1200,402,90
            StaticText 16,60,100,20 Far",
        "[App] 1 elements
        0 Cell Near (201,122)
        off-screen: 1 down (swipe to reveal)",
    );
}

#[test]
fn a_truncated_tree_says_so() {
    let mut tree = document("Application 0,0,402,874 App\n Button 10,100,100,40 OK");
    tree["truncated"] = true.into();
    assert_lists(
        &read(&tree),
        "[App] 1 elements · truncated
        0 Button OK (60,120)
        incomplete: the tree was cut short after 1 element (`shot` shows it)",
    );
}

#[test]
fn an_empty_bar_or_web_view_says_so() {
    let cases = [
        ("TabBar 0,791,402,83", "tab bar"),
        ("Group 0,791,402,83 Barre d’onglets", "tab bar"),
        ("Group 0,798,402,76 Toolbar", "toolbar"),
        ("Group 0,50,402,44 | id=Inbox", "navigation bar"),
        ("WebView 0,200,402,500", "web view or scroll area"),
    ];
    for (empty, name) in cases {
        let note = format!("incomplete: the {name} lists nothing (`shot` shows it)");
        check(&format!("Button 10,100,100,40 OK\n{empty}"), &format!("{ONE_BUTTON}\n{note}"));
    }
    check("", "[App] 0 elements\nincomplete: the app names nothing on screen (`shot` shows it)");
}

#[test]
fn deep_trees_are_read_up_to_the_limit() {
    for levels in [150, 200] {
        assert_lists(&parse(&nested(levels), None).unwrap().unwrap(), ONE_BUTTON);
    }
    for levels in [201, 100_000] {
        let failure = parse_node(&nested(levels)).unwrap_err();
        assert_eq!(failure.code, Code::Limit);
        assert!(failure.message.contains("200 levels"), "{failure}");
    }
}

#[test]
fn deep_nesting_in_a_value_costs_no_stack() {
    let deep = format!("{}{}", "[".repeat(100_000), "]".repeat(100_000));
    let frame = r#""frame":{"x":0,"y":0,"width":9,"height":9}"#;
    let node = parse_node(&format!(r#"{{"AXValue":{deep},"novel":{deep},{frame}}}"#)).unwrap();
    assert_eq!(node.unwrap().value, None);
}

#[test]
fn a_tree_over_32_mib_is_refused() {
    let failure = parse_node(&format!("[]{}", " ".repeat(MAX_TREE_BYTES - 1))).unwrap_err();
    assert_eq!(failure.code, Code::Limit);
    assert!(failure.message.contains("32 MiB"), "{failure}");
}

#[test]
fn what_is_no_tree_is_unreadable() {
    for json in ["", "error: no device", "[{\"type\":", "7", "[[[]]]", "[] []"] {
        assert_eq!(parse_node(json).unwrap_err().code, Code::Unreadable, "{json}");
    }
}

#[test]
fn the_app_and_its_alert_are_found_by_either_set_of_names() {
    for (app, window, alert, label) in [
        ("Other", "Application", "Group", Some("Sure?")),
        ("Other", "Application", "Drawer", Some("Sure?")),
        ("Other", "Application", "Group", None),
        ("Other", "Application", "UIView", Some("Sure?")),
        ("Application", "Window", "Alert", Some("Sure?")),
    ] {
        let mut tree = document(&format!(
            "{app} 0,0,402,874 Mail\n {window} 0,0,402,874\n  Button 16,200,370,44 Compose\n {window} 0,0,402,874\n  {alert} 41,375,320,152 Sure?\n   Button 57,463,288,48 OK"
        ));
        tree["elements"][0]["pid"] = 77.into();
        tree["modal"] = json!({"kind": "app", "label": label});
        let snapshot = read(&tree);
        assert_lists(&snapshot, "[Mail] 1 elements · alert\n0 Button OK (201,487)");
        assert_eq!(snapshot.tree.pid, Some(77));
    }
}

#[test]
fn under_the_wrong_names_a_sheet_is_a_group_and_a_trait_marks_an_alert() {
    let page = "Other 0,0,402,874 Mail\n Application 0,0,402,874\n  Button 16,200,370,44 Compose";
    let alert_and_count = |inner: &str| {
        let tree = document(&format!("{page}\n  {inner}\n   Button 57,463,200,48 OK"));
        let screen = read(&tree).screen;
        (screen.alert, screen.elements.len())
    };
    assert_eq!(alert_and_count("Sheet 41,375,320,152"), (false, 2));
    assert_eq!(alert_and_count("Group 41,375,320,152 | traits=Alert"), (true, 1));
}

#[test]
fn springboard_is_known_by_its_blank_name_under_the_wrong_names_too() {
    let mut tree = document("Other 0,0,402,874\n Application 0,0,402,874\n  Icon 28,88,68,90 Maps");
    tree["elements"][0]["AXLabel"] = " ".into();
    let snapshot = read(&tree);
    assert_eq!((snapshot.screen.app.as_str(), snapshot.tree.is_system), ("SpringBoard", true));
}
