//! Properties that must hold for any tree, checked on random ones.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

use super::{node, parse};
use crate::common::prelude::*;
use crate::common::text;
use crate::screen::Snapshot;
use crate::screen::render::Print;

const TYPES: &str = "Application Window Other Group GenericElement Button Button Cell Switch \
    Switch StaticText Heading Image TextField Slider PopUpButton Stepper ScrollView WebView \
    NavigationBar TabBar Toolbar StatusBar Alert Keyboard Key 83 UIView";
const NAMES: &str = "A|A|B|A, B| |0|1|50%|nan|delete|space|Toolbar|PopoverDismissRegion|\
    checkbox, checked|UIKeyboardLayoutStar";
const TRAITS: &str = "None Button Toggle KeyboardKey WebContent Selected TextEntry";

fn one_of(choices: &'static str, separator: char) -> impl Strategy<Value = &'static str> {
    select(choices.split(separator).collect::<Vec<_>>())
}

fn name() -> impl Strategy<Value = Value> {
    let any_text = prop::collection::vec(any::<char>(), 0..8).prop_map(String::from_iter);
    prop_oneof![
        3 => Just(Value::Null),
        4 => one_of(NAMES, '|').prop_map(Value::from),
        2 => any_text.prop_map(Value::from),
        1 => any::<f64>().prop_map(Value::from),
    ]
}

/// Frames near the thresholds of the layout rules, and wild ones.
fn frame() -> impl Strategy<Value = Value> {
    let length = |usual: &'static [f64]| prop_oneof![12 => select(usual), 6 => -50.0..900.0, 2 => 0.0..8.0, 1 => any::<f64>()];
    let (x, y) = (length(&[0.0, 16.0, 400.4]), length(&[0.0, 62.0, 100.0, 520.0, 791.0, 872.4]));
    let size = (length(&[402.0, 370.0, 60.0, 2.0]), length(&[874.0, 354.0, 83.0, 44.0, 2.0]));
    (x, y, size).prop_map(
        |(x, y, (width, height))| json!({"x": x, "y": y, "width": width, "height": height}),
    )
}

fn tree() -> impl Strategy<Value = Value> {
    let leaf = (one_of(TYPES, ' '), frame(), name(), name(), name(), one_of(TRAITS, ' '))
        .prop_map(|(kind, frame, label, value, id, traits)| {
            json!({"type": kind, "frame": frame, "label": label, "value": value,
                "identifier": id, "traits": [traits]})
        })
        .boxed();
    let subtree = leaf.clone().prop_recursive(4, 24, 4, move |inner| {
        (leaf.clone(), prop::collection::vec(inner, 0..4)).prop_map(|(mut parent, children)| {
            parent["children"] = children.into();
            parent
        })
    });
    (prop::collection::vec(subtree, 0..8), 0..4).prop_map(|(mut nodes, format)| {
        let mut root = node("Application 0,0,402,874 App");
        match format {
            0 => return json!({"elements": nodes, "screen": {"width": 402, "height": 874}}),
            1 => {
                root["children"] = std::mem::take(&mut nodes).into();
                nodes.push(root);
            }
            2 => nodes.insert(0, root),
            _ => {}
        }
        nodes.into()
    })
}

proptest! {
    #![proptest_config(Config {
        cases: 250,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn every_listed_point_is_on_screen_and_inside_its_element(tree in tree()) {
        if let Some(Snapshot { screen, .. }) = parse(&tree.to_string(), None).unwrap() {
            for element in &screen.elements {
                prop_assert!(screen.bounds.contains(element.point), "{element:?}");
                prop_assert!(element.frame.contains(element.point), "{element:?}");
            }
        }
    }

    #[test]
    fn every_tree_lists_one_line_an_element_and_can_be_aimed_at(tree in tree()) {
        let json = tree.to_string();
        if let Some(snapshot) = parse(&json, None).unwrap() {
            let screen = &snapshot.screen;
            let listing = Print::whole(screen).text();
            let rows = listing.lines().filter(|line| line.split('\t').count() == 4);
            prop_assert_eq!(rows.count(), screen.elements.len());
            prop_assert!(!listing.replace(['\n', '\t'], "").contains(text::is_special));
            prop_assert!(crate::screen::Diff::between(&snapshot, &snapshot).is_none());
            let viewport = snapshot.main_viewport().area;
            prop_assert!(viewport.is_empty() || screen.bounds.encloses(viewport));
            for element in &screen.elements {
                prop_assert_eq!(snapshot.find_same(&snapshot, element).map(|it| it.node), Some(element.node));
                prop_assert!(snapshot.resolve(&snapshot.stable_target(element), None).is_ok());
            }
        }
    }

    #[test]
    fn a_tree_cut_short_is_an_error(tree in tree(), share in 0.0..1.0) {
        let json: Vec<char> = tree.to_string().chars().collect();
        let start = String::from_iter(&json[..(json.len() as f64 * share) as usize]);
        prop_assert!(parse(&start, None).is_err());
    }
}
