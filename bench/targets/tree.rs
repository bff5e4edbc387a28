//! How long a large tree takes to become a listing, and how that grows.

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};

use crate::kit::Rig;
use crate::kit::measure::{Summary, judge, timed};

const BYTES: usize = 600_000;
const CALLS_A_RUN: u32 = 20;
const ROW_HEIGHT: f64 = 52.0;

pub fn measure(runs: u32) {
    let [(small, bare), (large, _)] =
        [BYTES, BYTES * 10].map(|bytes| parse_and_list(bytes, runs * CALLS_A_RUN));
    judge("parsing and listing a 600 KB tree", small / bare, 2.0, " x a validating pass");
    judge("the same at 6 MB", large / small, 12.0, " x that");
}

/// The program times itself, in a new process each time, from having the bytes to the listing.
/// The second figure is that of a bare validating pass.
fn parse_and_list(bytes: usize, calls: u32) -> (f64, f64) {
    let rig = Rig::new(0, json!({}));
    let row_count = bytes.div_ceil(row(bytes / 2000).to_string().len());
    let tree = list_of(row_count).to_string();
    rig.write("tree.json", &tree);
    let (mut inside, mut whole) = (Vec::new(), Vec::new());
    for _ in 0..calls {
        let mut reply = Value::Null;
        whole.push(timed(|| reply = rig.json(&["see", "--from", "tree.json"])));
        let (shown, off_screen) = (&reply["screen"]["elements"], &reply["screen"]["off_screen"]);
        let found = shown.as_array().unwrap().len() + off_screen["down"].as_u64().unwrap() as usize;
        assert_eq!(found, row_count * 2, "each row is a cell and its button");
        inside.push(reply["timing_ms"]["total"].as_f64().unwrap());
    }
    let (inside, whole) = (Summary::of(inside), Summary::in_milliseconds(whole));
    let kilobytes = tree.len() / 1000;
    let validate = |_| timed(|| serde_json::from_str::<IgnoredAny>(&tree).unwrap());
    let bare = Summary::in_milliseconds((0..calls).map(validate)).median;
    let decode = |_| timed(|| serde_json::from_str::<Decoded>(&tree).unwrap());
    let decoded = Summary::in_milliseconds((0..calls).map(decode)).median;
    println!("{kilobytes} KB, {row_count} rows: {inside:.2} ms, in a process of {whole:.1} ms");
    println!("That is {:.1} x a bare validating pass, of {bare:.2} ms", inside.median / bare);
    println!("Only decoding the nodes, in a warm process, takes {:.1} x that pass", decoded / bare);
    (inside.median, bare)
}

/// The least that a listing needs of each node. No text is copied.
#[derive(Deserialize)]
#[expect(dead_code, reason = "only the time to fill it counts")]
struct Decoded<'a> {
    r#type: Option<&'a str>,
    label: Option<&'a str>,
    frame: Option<Frame>,
    #[serde(default, alias = "elements")]
    children: Vec<Decoded<'a>>,
}

#[derive(Deserialize)]
#[expect(dead_code, reason = "only the time to fill it counts")]
struct Frame {
    x: f64,
    y: f64,
    width: f64,
    height: f64,
}

/// As a current companion gives it: compact, with only the keys that we ask for. That is the most
/// nodes that the size can hold.
fn list_of(row_count: usize) -> Value {
    let screen = [0.0, 0.0, 402.0, 874.0];
    let table = node("Table", "", "None", screen, (0..row_count).map(row).collect());
    let window = node("Window", "", "None", screen, vec![table]);
    json!({"elements": [node("Application", "Mail", "None", screen, vec![window])]})
}

fn row(number: usize) -> Value {
    let top = 116.0 + ROW_HEIGHT * number as f64;
    let (sender, subject) = (format!("Sender {number}"), format!("Re: order {number} has shipped"));
    let parts = vec![
        node("Image", "", "Image", [16.0, top + 12.0, 28.0, 28.0], vec![]),
        node("StaticText", &sender, "StaticText", [56.0, top + 4.0, 280.0, 61.0 / 3.0], vec![]),
        node("StaticText", &subject, "StaticText", [56.0, top + 26.0, 280.0, 18.0], vec![]),
        node("Button", "Archive", "Button", [346.0, top + 4.0, 44.0, 44.0], vec![]),
    ];
    node("Cell", &format!("{sender}, {subject}"), "None", [0.0, top, 402.0, ROW_HEIGHT], parts)
}

fn node(kind: &str, label: &str, one_trait: &str, frame: [f64; 4], children: Vec<Value>) -> Value {
    let [x, y, width, height] = frame;
    json!({
        "type": kind,
        "label": Some(label).filter(|label| !label.is_empty()),
        "value": null,
        "identifier": null,
        "frame": {"x": x, "y": y, "width": width, "height": height},
        "traits": [one_trait],
        "pid": 4242,
        "children": children,
    })
}
