use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::test_runner::{Config, RngSeed};

use super::parse_dump;
use crate::common::prelude::*;
use crate::screen::{Screen, Snapshot, Target};

/// `attributes` are written `name=value|flag`, and the bounds are in pixels of a display of 1080 x 2400.
fn view(
    class: &str,
    [left, top, right, bottom]: [i32; 4],
    attributes: &str,
    inside: &[String],
) -> String {
    let attributes =
        attributes.split_terminator('|').map(|it| it.split_once('=').unwrap_or((it, "true")));
    let attributes = attributes.map(|(name, value)| format!("{name}=\"{value}\"")).join(" ");
    let bounds = format!("[{left},{top}][{right},{bottom}]");
    format!(
        "<node class=\"android.widget.{class}\" bounds=\"{bounds}\" {attributes}>{}</node>",
        inside.concat()
    )
}

fn text(words: &str, top: i32) -> String {
    view("TextView", [60, top, 700, top + 60], &format!("text={words}"), &[])
}

fn app(inside: &[String]) -> String {
    view("FrameLayout", [0, 0, 1080, 2400], "package=dev.shop", inside)
}

fn dump(windows: &[String]) -> String {
    format!("<?xml version='1.0' ?>\r\n<hierarchy rotation=\"0\">{}</hierarchy>", windows.concat())
}

fn snapshot(windows: &[String]) -> Snapshot {
    Snapshot::of(parse_dump(&dump(windows)).unwrap().unwrap())
}

fn lines(screen: &Screen) -> Vec<String> {
    let parts = screen
        .elements
        .iter()
        .map(|it| [Some(it.kind.to_string()), it.label.clone(), it.value.clone()]);
    parts.map(|it| it.into_iter().flatten().join(" | ")).collect()
}

#[test]
fn a_row_is_named_by_its_title_and_takes_the_state_of_its_switch() {
    let row = |top, inside: &[String]| {
        view("LinearLayout", [0, top, 1080, top + 200], "clickable", inside)
    };
    let switch = view("Switch", [900, 740, 1040, 860], "checkable|checked|text=ON", &[]);
    let rows = [
        row(300, &[text("Display", 320), text("Dark theme", 390)]),
        row(500, &[text("Accessibility", 520), text("Display, audio", 590)]),
        row(700, &[text("Wi-Fi &amp; data", 720), text("Not connected", 790), switch]),
    ];
    let seen = snapshot(&[app(&[view("RecyclerView", [0, 300, 1080, 2300], "scrollable", &rows)])]);
    assert_eq!(
        lines(&seen.screen),
        [
            "Cell | Display | Dark theme",
            "Cell | Accessibility | Display, audio",
            "Switch | Wi-Fi & data | on",
            "StaticText | Not connected"
        ]
    );
    let display = seen.resolve(&Target::text("Display"), None).unwrap();
    assert_eq!((display.point.x, display.point.y), (206, 152));
}

#[test]
fn a_password_is_only_ever_bullets_and_a_hint_is_a_placeholder() {
    for (attributes, value, placeholder) in [
        ("password|text=••••x", "•••••", None),
        ("password|text=x", "•", None),
        ("password|text=secret|hint=PIN", "••••••", Some("PIN")),
        ("password|text=secret|hint-showing=false", "••••••", None),
        ("password|text=Your password", "Your password", Some("Your password")),
        ("password|text=open sesame", "", None),
        ("password|text=password123", "", None),
        ("text=Email|hint=Email", "Email", Some("Email")),
        ("text=Email|hint=Email|hint-showing=false", "Email", Some("Email")),
        ("text=ada|hint=Email", "ada", Some("Email")),
    ] {
        let seen = snapshot(&[app(&[view("EditText", [60, 300, 1020, 440], attributes, &[])])]);
        let field = &seen.screen.elements[0];
        assert_eq!(
            (field.value.as_deref().unwrap_or_default(), field.placeholder.as_deref()),
            (value, placeholder),
            "{attributes}"
        );
    }
}

#[test]
fn a_compose_control_has_the_type_of_its_role_and_the_first_text_beside_it() {
    let role = view("CheckBox", [900, 620, 1020, 740], "", &[]);
    let page = [
        text("Dark mode", 300),
        text("Follows the system", 360),
        view("View", [900, 300, 1040, 420], "clickable|checkable", &[]),
        view(
            "View",
            [0, 600, 1080, 760],
            "clickable|checkable|checked",
            &[text("Agree", 650), role],
        ),
    ];
    let expected =
        ["Switch | Dark mode | off", "StaticText | Follows the system", "CheckBox | Agree | on"];
    assert_eq!(lines(&snapshot(&[app(&page)]).screen), expected);
}

#[test]
fn a_page_that_takes_a_touch_keeps_its_texts_and_icons_and_invisible_views_are_left_out() {
    let hidden =
        view("Button", [60, 900, 700, 1000], "clickable|text=Old|visible-to-user=false", &[]);
    let spacer = view("View", [60, 1100, 700, 1200], "resource-id=dev.shop:id/spacer", &[]);
    let page =
        [text("Welcome", 300), text("&#983117;", 400), text("Sign in first", 500), hidden, spacer];
    let seen = snapshot(&[app(&[view("View", [0, 0, 1080, 2400], "clickable", &page)])]);
    assert_eq!(lines(&seen.screen), ["StaticText | Welcome", "StaticText | Sign in first"]);
}

#[test]
fn windows_cover_what_is_under_them_in_whatever_order_they_come() {
    let page = app(&[text("Top", 300), text("Middle", 1100), text("Bottom", 2000)]);
    let window = |bounds: [i32; 4], attributes, words| {
        view("FrameLayout", bounds, attributes, &[text(words, bounds[1] + 30)])
    };
    let keyboard = window([0, 1600, 1080, 2400], "window-type=2", "q");
    let bar = window([0, 0, 1080, 130], "package=com.android.systemui", "9:41");
    let dialog = window([40, 900, 1040, 1400], "package=dev.shop", "Delete?");
    let tooltip = window([40, 1000, 1040, 1300], "window-active=false", "Tip");
    for (other, listed, is_alert, has_keyboard) in [
        (keyboard, "Top Middle", false, true),
        (bar, "Top Middle Bottom", false, false),
        (dialog, "Delete?", true, false),
        (tooltip, "Top Bottom Tip", false, false),
    ] {
        for windows in [[page.clone(), other.clone()], [other.clone(), page.clone()]] {
            let screen = snapshot(&windows).screen;
            assert_eq!(screen.elements.iter().filter_map(|it| it.label.as_ref()).join(" "), listed);
            assert_eq!(
                (&*screen.app, screen.alert, screen.keyboard),
                ("dev.shop", is_alert, has_keyboard),
                "{listed}"
            );
        }
    }
}

#[test]
fn a_faulty_dump_is_refused_with_its_cause() {
    let whole = dump(&[app(&[text("Hello", 300)])]);
    let deep = (0..201).fold(text("Deep", 0), |inner, _| app(&[inner]));
    for (text, cause) in [
        (whole.replace("</hierarchy>", ""), "cut short"),
        (whole.replace("[60,300]", "[60]"), "not four numbers"),
        (whole.replace("bounds=", "frame="), "has no bounds"),
        ("<html></html>".into(), "<hierarchy>"),
        (dump(&[deep]), "200 levels"),
    ] {
        let why = parse_dump(&text).unwrap_err().to_string();
        assert!(why.contains(cause), "{why}");
    }
    assert!(parse_dump("<hierarchy rotation=\"0\"/>").unwrap().is_none());
    assert!(parse_dump(&format!("{whole}UI hierchary dumped to: /dev/tty\n")).unwrap().is_some());
}

fn any_view() -> impl Strategy<Value = String> {
    let classes = vec!["View", "TextView", "Button", "CheckBox", "SeekBar", "EditText", "ListView"];
    let states = vec![
        "clickable",
        "checkable",
        "password",
        "text=A",
        "content-desc=B",
        "visible-to-user=false",
    ];
    let own = (select(classes), prop::array::uniform4(-50..1200), subsequence(states, 0..4));
    let leaf =
        own.clone().prop_map(|(class, bounds, states)| view(class, bounds, &states.join("|"), &[]));
    leaf.prop_recursive(4, 30, 5, move |inner| {
        (own.clone(), prop::collection::vec(inner, 0..5)).prop_map(
            |((class, bounds, states), inside)| view(class, bounds, &states.join("|"), &inside),
        )
    })
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_dump_gives_a_sound_tree_and_points_on_the_screen(windows in prop::collection::vec(any_view(), 1..3)) {
        let Some(tree) = parse_dump(&dump(&windows)).unwrap() else { return Ok(()) };
        for (index, node) in tree.nodes.iter().enumerate() {
            prop_assert!(index < node.end && node.parent.is_none_or(|it| it < index && node.end <= tree[it].end));
        }
        let screen = Snapshot::of(tree).screen;
        prop_assert!(screen.elements.iter().all(|it| screen.bounds.contains(it.point)));
    }
}

#[test]
fn the_selected_tab_is_a_button_and_a_filled_field_keeps_its_hint_as_its_name() {
    let title = view("TextView", [60, 2260, 300, 2320], "text=Home|selected", &[]);
    let page = [
        view("EditText", [60, 300, 1020, 440], "text=ada|hint=Email", &[]),
        view("FrameLayout", [0, 2200, 360, 2340], "content-desc=Home|selected", &[title]),
    ];
    let screen = snapshot(&[app(&page)]).screen;
    assert_eq!(lines(&screen), ["TextField | Email | ada", "Button | Home"]);
    assert!(screen.elements[1].selected);
}

#[test]
fn react_natives_disabled_button_is_one_and_its_flattened_overlay_covers_text() {
    let pay = [text("Pay", 520)];
    let pay = view("ViewGroup", [40, 500, 1040, 600], "content-desc=Pay|enabled=false", &pay);
    assert_eq!(lines(&snapshot(&[app(&[pay])]).screen), ["Button | Pay"]);

    let line = |words: &str, order: u8| {
        let top = i32::from(order) * 200;
        let attributes = format!("text={words}|drawing-order={order}");
        view("TextView", [60, top, 700, top + 60], &attributes, &[])
    };
    let cover = view("ViewGroup", [0, 100, 1080, 2400], "clickable|drawing-order=2", &[]);
    let seen = snapshot(&[app(&[line("Order placed", 1), cover, line("Went wrong", 3)])]);
    assert!(!lines(&seen.screen).contains(&"StaticText | Order placed".into()));
    assert!(lines(&seen.screen).contains(&"StaticText | Went wrong".into()));
}
