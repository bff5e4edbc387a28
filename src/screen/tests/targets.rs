//! Finding the element that a target means, and judging point reads.

use super::{app, point_read, touched};
use crate::common::prelude::*;
use crate::screen::{Hit, Kind, Point, Selector, Snapshot, Target};

const FORM: &str = "
Heading 0,60,400,30 Sign In
Button 0,100,400,30 Sign In
Button 0,130,400,30 Sign In with Apple
Button 0,160,400,30 save
Button 0,190,400,30 Keep | id=save
Button 0,220,400,30 Don’t\u{a0}Allow
Button 0,250,400,30 Cafe\u{301}
SearchField 0,280,400,30 Find | value=red apples
Button 0,310,400,30 Delete
Link 0,340,400,30 Delete
Button 0,370,400,30 Row 12
Button 0,400,400,30 #general
Button 0,430,400,30 Privacy Policy
Button 0,900,400,30 Privacy
Button 0,-90,400,30 Profile
Button 500,430,100,30 Next Page";

fn index_of(snapshot: &Snapshot, target: &Target) -> usize {
    let found = snapshot.resolve(target, None).unwrap();
    snapshot.screen.elements.iter().position(|it| std::ptr::eq(it, found)).unwrap()
}

fn typed(text: &str, kind: Kind) -> Target {
    Target { kind: Some(kind), ..Target::text(text) }
}

/// What a point read that finds the node in `line` says about the first element.
fn judged(snapshot: &Snapshot, line: &str) -> Hit {
    snapshot.judge(&snapshot.screen.elements[0], point_read(line).as_ref())
}

#[test]
fn the_best_tier_wins_and_in_it_a_control() {
    let cases = [
        (Target::text("save"), 4),
        (Target::text("SAVE"), 3),
        (Target::text("sign in"), 1),
        (Target::text("sign in w"), 2),
        (Target::text("with apple"), 2),
        (Target::text("red app"), 7),
        (Target::text("don't allow"), 5),
        (Target::text("CAFÉ"), 6),
        (typed("Sign In", Kind::Heading), 0),
        (typed("Find", Kind::TextField), 7),
        (typed("Delete", Kind::Link), 9),
        (Target { nth: Some(2), ..Target::text("Delete") }, 9),
        (Target::new(Selector::Id("save".into())), 4),
        (Target::new(Selector::Id("general".into())), 11),
        (Target::at(Point { x: 9, y: 140 }), 2),
    ];
    let form = app(FORM);
    for (target, index) in cases {
        assert_eq!(index_of(&form, &target), index, "{target}");
    }
}

#[test]
fn a_refusal_says_what_to_do_instead() {
    let both = "\n  8 Button Delete (200,325)\n  9 Link Delete (200,355)";
    let cases = [
        (Target::text("Delete"), Code::Ambiguous, both),
        (Target { nth: Some(3), ..Target::text("Delete") }, Code::NotFound, "past the 2 on screen"),
        (Target::text("Kepe"), Code::NotFound, "did you mean \"Keep\" (Button)?"),
        (Target::text("Row 1"), Code::NotFound, "did you mean \"Row 12\" (Button)?"),
        (typed("Keep", Kind::Switch), Code::NotFound, "\"Keep\" (Button)"),
        (Target::text("Privacy"), Code::OffScreen, "off screen (down)"),
        (Target::text("Profile"), Code::OffScreen, "off screen (up)"),
        (Target::text("Next"), Code::OffScreen, "off screen (right)"),
        (Target::new(Selector::Index(0)), Code::StaleIndex, "no listing has been shown"),
    ];
    let form = app(FORM);
    for (target, code, words) in cases {
        let failure = form.resolve(&target, None).unwrap_err();
        assert_eq!(failure.code, code, "{failure}");
        assert!(failure.message.contains(words), "{failure}");
    }
}

#[test]
fn a_part_of_a_label_starts_at_a_word_and_follows_no_negation() {
    for (label, text, is_match) in [
        ("Unfollow", "follow", false),
        ("Déconnecté", "connecté", false),
        ("Отписаться", "писаться", false),
        ("Not signed in", "signed in", false),
        ("Don’t Allow", "Allow", false),
        ("No longer available", "available", false),
        ("Non-refundable", "refundable", false),
        ("Nicht verbunden", "verbunden", false),
        ("未连接", "连接", false),
        ("Pay $1,500.25", "Pay $1", false),
        ("Total 1,500.25", "500", false),
        ("Balance -50", "50", false),
        ("Pages 10-50", "50", true),
        ("Tip $5.00", "Tip $5", true),
        ("Following", "follow", true),
        ("Tie the knot today", "today", true),
        ("No, thanks", "thanks", true),
        ("Not now. Signed in", "signed in", true),
        ("ada@example.com", "example", true),
        ("Ouvrir l’application", "application", true),
        ("打开蓝牙设置", "蓝牙", true),
        ("プライバシーポリシー", "ポリシー", true),
    ] {
        let snapshot = app(&format!("Button 0,100,400,30 {label}"));
        assert_eq!(snapshot.resolve(&Target::text(text), None).is_ok(), is_match, "{label}");
    }
}

#[test]
fn a_miss_with_nothing_near_suggests_nothing() {
    let failure = app(FORM).resolve(&Target::text("Bluetooth"), None).unwrap_err();
    assert_eq!(&*failure.message, "no element matches \"Bluetooth\"");
}

#[test]
fn an_element_under_an_alert_is_covered() {
    let snapshot = app("Button 0,100,400,30 Send\nAlert 41,375,320,152\n Button 57,463,288,48 OK");
    assert_eq!(touched(&snapshot, &Target::text("Send"), None), Err(Code::Covered));
}

#[test]
fn a_name_copied_with_its_ellipsis_matches() {
    let label = "word ".repeat(30);
    let snapshot = app(&format!("Button 0,100,400,30 Other\nButton 0,200,400,30 {label}"));
    assert_eq!(index_of(&snapshot, &Target::text(&crate::common::text::clipped(&label))), 1);
}

#[test]
fn a_stable_target_finds_its_element_again() {
    let form = app(FORM);
    for (index, element) in form.screen.elements.iter().enumerate() {
        assert_eq!(index_of(&form, &form.stable_target(element)), index, "{element}");
    }
}

#[test]
fn a_point_read_is_judged_against_the_target() {
    let snapshot = app("
        Other 0,90,402,300 | id=list
          Cell 0,100,402,60 Song
            Image 10,110,40,40 Cover
            Button 330,110,60,40 Buy
          Cell 0,160,402,60 Album");
    for (hit, verdict) in [
        ("Cell 0,100.4,402,60 Song", Hit::Target { disabled: false }),
        ("Cell 0,100,402,60 Song | traits=NotEnabled", Hit::Target { disabled: true }),
        ("Image 10,110,40,40 Cover", Hit::Target { disabled: false }),
        ("StaticText 60,120,200,20 Song", Hit::Target { disabled: false }),
        ("Application 0,0,0,0", Hit::Nothing),
    ] {
        assert_eq!(judged(&snapshot, hit), verdict, "{hit}");
    }
    for (hit, name) in [
        ("Other 0,90,402,300 | id=list", "something that the reader does not name"),
        ("Button 330,110,60,40 Buy", "\"Buy\" (Button)"),
        ("Cell 0,100,402,60 Album", "\"Album\" (Cell)"),
        ("Button 100,110,200,40 Allow", "\"Allow\" (Button)"),
        ("Other 0,0,402,874", "an unnamed view of 402 x 874"),
    ] {
        assert!(matches!(judged(&snapshot, hit), Hit::Other(it) if it.name == name), "{hit}");
    }
}

#[test]
fn a_point_read_in_a_remote_sheet_may_repeat_the_local_frame() {
    let snapshot = app("Other 0,476,402,398\n 83 0,0,402,398\n  Button 10,100,100,40 OK");
    assert_eq!(judged(&snapshot, "Button 10,100,100,40 OK"), Hit::Target { disabled: false });
}

#[test]
fn a_point_read_that_finds_a_dimming_view_is_no_hit() {
    let page = "UIView 0,0,402,874\n UIView 0,100,402,400\n  Button 16,200,370,44 Compose";
    for (later, hit) in [
        ("", "UIView 0,0,402,874"),
        ("", "UIDimmingView -402,-874,1206,2622"),
        ("UIView 0,100,402,400", "UIView 0,100,402,400"),
    ] {
        let verdict = judged(&app(&format!("{page}\n{later}")), hit);
        assert!(matches!(verdict, Hit::Other(_)), "{hit}: {verdict:?}");
    }
}
