//! Two reads compared: what counts as a change, and when an index still holds.

use super::app;
use crate::common::Code;
use crate::screen::{Diff, Direction, Rect, Selector, Shift, Snapshot, Stability, Target, Tree};

const PAGE: &str = "
Heading 0,60,400,30 Inbox
Switch 0,100,60,30 Unread | value=0
TextField 0,140,400,30 Search | value=a
StaticText 0,180,400,30 Ada
Button 0,220,400,30 Archive
StaticText 56,22,37,20 9:41
GenericElement 339,26,27,13 80% battery power
StatusBar 0,0,402,62
  Button 10,40,60,20 9:41";

/// Where element `index` of `shown` would be touched once the screen is `now`.
fn touched(shown: &str, index: usize, now: &str) -> Result<i32, Code> {
    let target = Target::new(Selector::Index(index));
    let now = app(now);
    now.resolve(&target, Some(&app(shown))).map(|it| it.point.y).map_err(|it| it.code)
}

#[test]
fn the_status_bar_is_no_change_and_any_state_is() {
    let cases = [
        ("9:41", "9:42", true),
        ("80%", "79%", true),
        ("0,220,", "0,220.00001,", true),
        ("value=0", "value=1", false),
        ("value=a", "value=ab", false),
        ("value=a", "value=a | traits=IsEditing", false),
        ("Archive", "Archive | traits=NotEnabled", false),
        ("Ada", "Grace", false),
        ("0,220,", "0,221,", false),
    ];
    for (old, new, is_same) in cases {
        assert_eq!(
            Diff::between(&app(PAGE), &app(&PAGE.replace(old, new))).is_none(),
            is_same,
            "{new}"
        );
    }
}

#[test]
fn an_index_follows_its_element_on_the_same_page() {
    assert_eq!(touched(PAGE, 4, PAGE), Ok(235));
    let pushed_down = PAGE.replace("Button 0,220", "Button 0,220,400,30 Reply\nButton 0,300");
    assert_eq!(touched(PAGE, 4, &pushed_down), Ok(315));
    let clock = |time| format!("StaticText 0,100,400,30 {time}\nButton 0,200,400,30 Stop");
    assert_eq!(touched(&clock("0:09"), 1, &clock("0:10")), Err(Code::StaleIndex));
    let mut ticked = Tree::clone(&app(&clock("0:10")).tree);
    for node in &mut ticked.nodes {
        node.stability = Stability::Ticking;
        node.ticking_numbers = crate::common::text::numbers("0:10").collect();
    }
    let shown = app(&clock("0:09"));
    assert!(Snapshot::of(ticked).find_same(&shown, &shown.screen.elements[1]).is_some());
}

#[test]
fn an_index_is_stale_once_the_app_has_moved_on() {
    let alert = format!("{PAGE}\nAlert 41,375,320,152\n Button 57,463,288,48 Archive");
    let twinned = format!("{PAGE}\nButton 0,300,400,30 Archive");
    for now in [PAGE.replace("Archive", "Delete"), PAGE.replace("Inbox", "Sent"), alert, twinned] {
        assert_eq!(touched(PAGE, 4, &now), Err(Code::StaleIndex), "{now}");
    }
    assert_eq!(touched(PAGE, 5, PAGE), Err(Code::NotFound));
}

#[test]
fn one_of_several_equal_buttons_holds_only_while_its_rows_do() {
    let rows = |first, second| {
        format!(
            "StaticText 0,100,200,30 {first}\nButton 300,100,80,30 Delete\nStaticText 0,200,200,30 {second}\nButton 300,200,80,30 Delete"
        )
    };
    assert_eq!(touched(&rows("Ada", "Grace"), 3, &rows("Ada", "Grace")), Ok(215));
    assert_eq!(touched(&rows("Ada", "Grace"), 3, &rows("Alan", "Ada")), Err(Code::StaleIndex));
}

#[test]
fn displacement_is_how_far_the_rows_moved() {
    let list = |top: i32| {
        let rows = (0..5).map(|row| format!("Button 0,{},400,44 Row {row}\n", top + 44 * row));
        app(&format!("Heading 0,60,400,30 List\n{}", rows.collect::<String>()))
    };
    let shift = |from, to| {
        list(to).shift_from(&list(from), Rect::new(0.0, 100.0, 402.0, 740.0), Direction::Down)
    };
    assert_eq!((shift(800, 200), shift(200, 200)), (Shift::By(600.0), Shift::Stayed));
}

#[test]
fn rows_that_differ_only_in_a_field_are_told_apart() {
    let rows = |titles: [&str; 3]| -> String {
        let row = |(at, title)| {
            let y = 100 + 60 * at;
            format!("TextField 0,{y},280,30 Title | value={title}\nButton 300,{y},80,30 Delete\n")
        };
        titles.iter().enumerate().map(row).collect()
    };
    let shown = rows(["Milk", "Eggs", "Rent"]);
    assert_eq!(touched(&shown, 3, &rows(["Rent", "Eggs", "Milk"])), Ok(175));
    for now in [["Rent", "Eggs", "Milk"], ["Tea", "Eggs", "Rent"]] {
        assert_eq!(touched(&shown, 1, &rows(now)), Err(Code::StaleIndex));
    }
}

#[test]
fn near_reaches_no_other_row() {
    let menu = app("
        StaticText 16,100,100,30 Milk
        Button 300,100,80,30 Add
        StaticText 16,150,120,30 Coffee
        StaticText 300,150,80,30 Sold out
        StaticText 16,210,90,30 Tea
        Button 300,210,80,30 Add");
    let found = |label, near: &str| {
        let target = Target { near: Some(near.into()), ..Target::text(label) };
        menu.resolve(&target, None).map(|it| it.point.y).map_err(|it| it.code)
    };
    assert_eq!(found("Add", "Tea"), Ok(225));
    assert_eq!(found("Add", "Coffee"), Err(Code::NotFound));
    assert_eq!(found("Sold out", "Tea"), Err(Code::NotFound));
}

#[test]
fn a_countdown_loses_no_words() {
    let alert =
        |text: &str| app(&format!("StaticText 70,400,260,20 {text}\nButton 70,440,260,44 OK"));
    assert!(!Diff::between(&alert("Closing in 10"), &alert("Closing in 9")).has_lost_words());
    assert!(
        Diff::between(&alert("Use the camera?"), &alert("Use the microphone?")).has_lost_words()
    );
}

/// Cards with no nodes of their own. Each line of `card` is one element, with `{}` for the card's name.
fn cards(names: &[&str], card: impl Fn(&str) -> &'static str) -> String {
    let lines =
        names.iter().flat_map(|name| card(name).lines().map(move |it| it.replace("{}", name)));
    let line = |(at, line): (usize, String)| {
        line.replace(" @ ", &format!(" 16,{},200,20 ", 100 + 40 * at))
    };
    lines.enumerate().map(line).collect::<Vec<_>>().join("\n")
}

#[test]
fn cards_without_nodes_are_told_apart_by_how_they_repeat() {
    type Card = fn(&str) -> &'static str;
    let layouts: [(Card, Result<i32, Code>); 4] = [
        (|_| "Link @ {}\nStaticText @ Fresh\nButton @ Buy", Ok(310)),
        (|_| "Button @ Buy\nStaticText @ {}", Ok(190)),
        (
            |name| {
                if name == "Eggs" {
                    "Heading @ {}\nStaticText @ Sold out"
                } else {
                    "Heading @ {}\nButton @ Buy"
                }
            },
            Err(Code::NotFound),
        ),
        (
            |name| if name == "Eggs" { "StaticText @ {}" } else { "StaticText @ {}\nButton @ Buy" },
            Err(Code::NotFound),
        ),
    ];
    let target = Target { near: Some("Eggs".into()), ..Target::text("Buy") };
    for (card, wanted) in layouts {
        let page = cards(&["Milk", "Eggs", "Bread"], card);
        let found = app(&page).resolve(&target, None).map(|it| it.point.y).map_err(|it| it.code);
        assert_eq!(found, wanted, "{page}");
    }
    let button_first = |names| cards(names, |_| "Button @ Buy\nStaticText @ {}");
    let shown = button_first(&["Milk", "Eggs", "Bread"]);
    assert_eq!(touched(&shown, 2, &button_first(&["Milk", "Bread"])), Err(Code::StaleIndex));
    assert_eq!(touched(&shown, 2, &button_first(&["Milk", "Bread", "Eggs"])), Ok(270));
}
