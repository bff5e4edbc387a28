//! Compares two reads: what counts as a change, and when an index still means the same element.

use super::{app, touched};
use crate::common::prelude::*;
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
fn by_index(shown: &str, index: usize, now: &str) -> Result<i32, Code> {
    touched(&app(now), &Target::new(Selector::Index(index)), Some(&app(shown)))
}

fn near(label: &str, anchor: &str) -> Target {
    Target { near: Some(anchor.into()), ..Target::text(label) }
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
        let (before, now) = (app(PAGE), app(&PAGE.replace(old, new)));
        assert_eq!(Diff::between(&before, &now).is_none(), is_same, "{new}");
    }
}

#[test]
fn an_index_follows_its_element_on_the_same_page() {
    assert_eq!(by_index(PAGE, 4, PAGE), Ok(235));
    let pushed_down = PAGE.replace("Button 0,220", "Button 0,220,400,30 Reply\nButton 0,300");
    assert_eq!(by_index(PAGE, 4, &pushed_down), Ok(315));
    let clock = |time| format!("StaticText 0,100,400,30 {time}\nButton 0,200,400,30 Stop");
    assert_eq!(by_index(&clock("0:09"), 1, &clock("0:10")), Err(Code::StaleIndex));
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
        assert_eq!(by_index(PAGE, 4, &now), Err(Code::StaleIndex), "{now}");
    }
    assert_eq!(by_index(PAGE, 5, PAGE), Err(Code::NotFound));
}

#[test]
fn one_of_several_equal_buttons_holds_only_while_its_rows_do() {
    let row = |y, name| format!("StaticText 0,{y},200,30 {name}\nButton 300,{y},80,30 Delete\n");
    let rows = |first, second| row(100, first) + &row(200, second);
    assert_eq!(by_index(&rows("Ada", "Grace"), 3, &rows("Ada", "Grace")), Ok(215));
    assert_eq!(by_index(&rows("Ada", "Grace"), 3, &rows("Alan", "Ada")), Err(Code::StaleIndex));
}

#[test]
fn displacement_is_how_far_the_rows_moved() {
    let list = |top: i32| {
        let rows = (0..5).map(|row| format!("Button 0,{},400,44 Row {row}\n", top + 44 * row));
        app(&format!("Heading 0,60,400,30 List\n{}", rows.collect::<String>()))
    };
    let area = Rect::new(0.0, 100.0, 402.0, 740.0);
    let shift = |from, to| list(to).shift_from(&list(from), area, Direction::Down);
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
    assert_eq!(by_index(&shown, 3, &rows(["Rent", "Eggs", "Milk"])), Ok(175));
    for now in [["Rent", "Eggs", "Milk"], ["Tea", "Eggs", "Rent"]] {
        assert_eq!(by_index(&shown, 1, &rows(now)), Err(Code::StaleIndex));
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
    let found = |label, anchor| touched(&menu, &near(label, anchor), None);
    assert_eq!(found("Add", "Tea"), Ok(225));
    assert_eq!(found("Add", "Coffee"), Err(Code::NotFound));
    assert_eq!(found("Sold out", "Tea"), Err(Code::NotFound));
}

#[test]
fn near_stays_in_a_cell_that_is_named_after_its_only_text() {
    let row = |y: u32, name, button: &str| {
        format!(
            "  Cell 0,{y},402,52\n    StaticText 16,{},90,20 {name}\n{}",
            y + 15,
            button.replace('@', &(y + 10).to_string())
        )
    };
    let delete = "    Button 320,@,70,30 Delete\n";
    let table = app(&format!(
        "Table 0,100,402,700\n{}{}{}",
        row(110, "Milk", delete),
        row(162, "Eggs", ""),
        row(214, "Tea", delete)
    ));
    assert_eq!(touched(&table, &near("Delete", "Tea"), None), Ok(239));
    assert_eq!(touched(&table, &near("Delete", "Eggs"), None), Err(Code::NotFound));
}

#[test]
fn near_finds_a_fields_message_and_a_columns_number_and_not_their_neighbours() {
    let page = app("
        StaticText 16,120,100,20 Followers
        StaticText 16,145,100,20 12
        StaticText 150,120,100,20 Following
        StaticText 150,145,100,20 34
        TextField 16,445,370,40 Email
        SecureTextField 16,545,370,40 Password
        StaticText 16,590,100,20 Required");
    let is_found = |(label, anchor)| touched(&page, &near(label, anchor), None).is_ok();
    assert_eq!(
        [("12", "Followers"), ("34", "Following"), ("Required", "Password")].map(is_found),
        [true; 3]
    );
    assert_eq!(
        [("12", "Following"), ("34", "Followers"), ("Required", "Email")].map(is_found),
        [false; 3]
    );
}

#[test]
fn near_stays_in_its_card_when_only_one_card_has_the_element() {
    let plans = "
        StaticText 16,120,150,20 Basic
        StaticText 16,150,150,20 $5 a month
        StaticText 16,260,150,20 Pro
        StaticText 16,290,150,20 $9 a month
        Button 16,330,80,36 Choose";
    let even = cards(&[
        ("Alice", "StaticText @ {}\nStaticText @ Friend"),
        ("Bob", "StaticText @ {}\nStaticText @ Owes\nButton @ Pay"),
    ]);
    let accounts = "
        StaticText 16,120,370,20 Checking | value=$5
        StaticText 16,150,370,20 Savings | value=$100";
    let grid = "
        StaticText 16,280,150,20 Mug
        StaticText 16,304,150,20 $8
        StaticText 16,340,150,20 Sold out
        StaticText 210,280,150,20 Cap
        StaticText 210,304,150,20 $12
        Button 210,335,80,36 Add";
    for (page, label, own, others) in [
        (plans, "Choose", "Pro", ["Basic", "$5 a month"]),
        (plans, "$9 a month", "Pro", ["Basic", "$5 a month"]),
        (&even, "Pay", "Bob", ["Alice", "Friend"]),
        (accounts, "$100", "Savings", ["Checking", "$5"]),
        (grid, "Add", "Cap", ["Mug", "Sold out"]),
    ] {
        let found = |anchor| touched(&app(page), &near(label, anchor), None).map(drop);
        assert_eq!(found(own), Ok(()), "{label}");
        assert_eq!(others.map(found), [Err(Code::NotFound); 2], "{label}");
    }
}

#[test]
fn a_badge_belongs_to_the_title_under_it() {
    let names = ["Ann", "Bob", "Cy"];
    for badges in (1..8).map(|bits| [1, 2, 4].map(|bit| bits & bit != 0)) {
        let card = |at: usize| {
            let y = 100 + 150 * at;
            let badge = if badges[at] {
                format!("StaticText 16,{y},80,20 Sold out\n")
            } else {
                String::new()
            };
            let (name, button) = (y + 26, y + 85);
            format!(
                "{badge}StaticText 16,{name},150,20 {}\nStaticText 16,{},150,20 Yoga\nButton 16,{button},80,44 Book\n",
                names[at],
                name + 26
            )
        };
        let page = app(&(0..3).map(card).join(""));
        assert_eq!(names.map(|it| touched(&page, &near("Sold out", it), None).is_ok()), badges);
    }
}

#[test]
fn what_may_be_the_target_is_not_gone() {
    let page = app("
        StaticText 16,200,150,20 Invoice 1
        StaticText 16,270,150,20 Invoice 2
        StaticText 16,340,150,20 Invoice 3
        StaticText 16,292,150,20 Overdue
        StaticText 16,500,300,20 NetworkError on iPhone");
    let is_in_doubt = |target: Target| page.doubtful_match(&target).is_some();
    let rows = ["Invoice 1", "Invoice 2", "Invoice 3"].map(|it| near("Overdue", it));
    assert_eq!(rows.map(is_in_doubt), [false, true, false]);
    assert_eq!(["Error", "Phone", "work"].map(Target::text).map(is_in_doubt), [true, false, false]);
}

#[test]
fn a_countdown_loses_no_words() {
    let alert = |text| app(&format!("StaticText 70,400,260,20 {text}\nButton 70,440,260,44 OK"));
    let loses_words = |old, new| Diff::between(&alert(old), &alert(new)).has_lost_words();
    assert!(!loses_words("Closing in 10", "Closing in 9"));
    assert!(loses_words("Use the camera?", "Use the microphone?"));
}

/// Cards that have no nodes of their own. Each is a name and its elements, with `@` for a frame
/// and `{}` for the name.
fn cards(cards: &[(&str, &str)]) -> String {
    let all: String = cards.iter().map(|(name, card)| card.replace("{}", name) + "\n").collect();
    let lines = all.lines().zip((100..).step_by(40));
    lines.map(|(line, y)| line.replace('@', &format!("16,{y},200,20")) + "\n").collect()
}

#[test]
fn cards_without_nodes_are_told_apart_by_how_they_repeat() {
    let linked = "Link @ {}\nStaticText @ Fresh\nButton @ Buy";
    let button_first = "Button @ Buy\nStaticText @ {}";
    for (usual, eggs, wanted) in [
        (linked, linked, Ok(310)),
        (button_first, button_first, Ok(190)),
        ("Heading @ {}\nButton @ Buy", "Heading @ {}\nStaticText @ Sold out", Err(Code::NotFound)),
        ("StaticText @ {}\nButton @ Buy", "StaticText @ {}", Err(Code::NotFound)),
    ] {
        let page = cards(&[("Milk", usual), ("Eggs", eggs), ("Bread", usual)]);
        assert_eq!(touched(&app(&page), &near("Buy", "Eggs"), None), wanted, "{page}");
    }
    let [milk, eggs, bread] = ["Milk", "Eggs", "Bread"].map(|name| (name, button_first));
    let shown = cards(&[milk, eggs, bread]);
    assert_eq!(by_index(&shown, 2, &cards(&[milk, bread])), Err(Code::StaleIndex));
    assert_eq!(by_index(&shown, 2, &cards(&[milk, bread, eggs])), Ok(270));
}

#[test]
fn the_last_row_of_a_list_is_not_the_card_of_a_button_below_it() {
    let page = |names: [&str; 2]| {
        let row =
            |(name, y)| format!("StaticText 16,{y},200,44 {name}\nButton 300,{y},80,44 Delete\n");
        names.into_iter().zip([100, 152]).map(row).join("") + "Button 16,204,370,44 Check out"
    };
    assert_eq!(by_index(&page(["Milk", "Rent"]), 4, &page(["Rent", "Milk"])), Ok(226));
    let near_rent = near("Check out", "Rent");
    assert_eq!(touched(&app(&page(["Milk", "Rent"])), &near_rent, None), Err(Code::NotFound));
}

#[test]
fn two_pairs_on_one_line_are_two_rows() {
    let line = |parts: &[(&str, u32, u32, &str)]| {
        let node = |(kind, x, width, label): &_| format!("{kind} {x},200,{width},30 {label}\n");
        app(&parts.iter().map(node).join(""))
    };
    let text = |x, width, label| ("StaticText", x, width, label);
    let x_of = |page: &Snapshot, it, anchor| {
        page.resolve(&near(it, anchor), None).ok().map(|it| it.frame.x)
    };
    let score =
        line(&[text(16, 60, "Home"), text(80, 20, "2"), text(200, 60, "Away"), text(264, 20, "3")]);
    let found = [("2", "Home"), ("3", "Home"), ("2", "Away"), ("3", "Away")]
        .map(|(it, by)| x_of(&score, it, by));
    assert_eq!(found, [Some(80.0), None, None, Some(264.0)]);

    let table = line(&[
        text(0, 100, "Ada"),
        text(100, 100, "36"),
        text(200, 100, "London"),
        text(300, 100, "1815"),
    ]);
    assert_eq!(x_of(&table, "1815", "Ada"), Some(300.0));

    let button = |x, label| ("Button", x, 30, label);
    let (adults, children) = (text(0, 60, "Adults"), text(160, 80, "Children"));
    let guests = line(&[
        adults,
        button(80, "Remove"),
        button(125, "Add"),
        children,
        button(260, "Remove"),
        button(305, "Add"),
    ]);
    assert_eq!(
        ["Adults", "Children"].map(|it| x_of(&guests, "Add", it)),
        [Some(125.0), Some(305.0)]
    );
    let full =
        line(&[adults, button(80, "Remove"), children, button(260, "Remove"), button(305, "Add")]);
    assert_eq!(x_of(&full, "Add", "Adults"), None);
}

#[test]
fn the_last_line_of_a_flat_card_is_not_gone_from_it() {
    let orders = app("
        StaticText 20,120,200,20 Order 1001
        StaticText 20,144,200,20 $30
        StaticText 20,168,200,20 Payment failed
        StaticText 20,260,200,20 Order 1002
        StaticText 20,284,200,20 $12");
    let may_be_in = |order| {
        let target = near("Payment failed", order);
        orders.resolve(&target, None).is_ok() || orders.doubtful_match(&target).is_some()
    };
    assert_eq!(["Order 1001", "Order 1002"].map(may_be_in), [true, false]);
}

#[test]
fn near_stays_in_its_column_when_the_tree_goes_line_by_line() {
    let trip = app("
        StaticText 20,140,150,20 Departure
        StaticText 220,140,150,20 Return
        Button 20,165,150,44 Mar 9
        Button 220,165,150,44 Mar 3");
    let is_found = |(label, anchor)| touched(&trip, &near(label, anchor), None).is_ok();
    assert_eq!([("Mar 9", "Departure"), ("Mar 3", "Return")].map(is_found), [true; 2]);
    assert_eq!([("Mar 3", "Departure"), ("Mar 9", "Return")].map(is_found), [false; 2]);
}

#[test]
fn a_figure_on_the_anchors_line_is_its_own_whatever_stands_below() {
    let bill = |total| {
        app(&format!(
            "StaticText 20,200,100,20 Total\nStaticText 300,200,80,20 {total}\nButton 20,240,360,44 Pay, $45.00"
        ))
    };
    let target = near("$45.00", "Total");
    assert_eq!(touched(&bill("$45.00"), &target, None), Ok(210));
    assert_eq!(touched(&bill("$1,054.00"), &target, None), Err(Code::NotFound));
}

#[test]
fn words_in_pairs_and_figures_under_headings_belong_to_their_own_names() {
    let trip = app("
        StaticText 16,120,40,20 From
        StaticText 62,120,44,20 Rome
        StaticText 210,120,20,20 To
        StaticText 236,120,40,20 Paris
        StaticText 16,220,70,20 Departs
        StaticText 210,220,60,20 Arrives
        StaticText 16,245,50,20 09:00
        StaticText 210,245,50,20 11:00");
    let is_found = |(label, anchor)| touched(&trip, &near(label, anchor), None).is_ok();
    assert_eq!(
        [("Rome", "From"), ("Paris", "To"), ("09:00", "Departs"), ("11:00", "Arrives")]
            .map(is_found),
        [true; 4]
    );
    assert_eq!(
        [("Paris", "From"), ("Rome", "To"), ("11:00", "Departs"), ("09:00", "Arrives")]
            .map(is_found),
        [false; 4]
    );
}

#[test]
fn a_figure_over_its_caption_belongs_to_it() {
    let profile = app("
        StaticText 16,120,90,24 12
        StaticText 150,120,90,24 40
        StaticText 16,148,90,20 Posts
        StaticText 150,148,90,20 Followers");
    let is_found = |(label, anchor)| touched(&profile, &near(label, anchor), None).is_ok();
    assert_eq!(
        [("12", "Posts"), ("40", "Followers"), ("12", "Followers"), ("40", "Posts")].map(is_found),
        [true, true, false, false]
    );
}
