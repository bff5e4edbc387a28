//! Makes up an app from a seed: a chain of pages, each with a few of the things that live apps do.

use fastrand::Rng;
use serde_json::{Map, Value, json};

/// Whatever a page does by itself is recorded under this row.
pub const BY_ITSELF: &str = "Today";
pub const SMALL_REQUEST: &str = "Ada requests $12";
pub const LARGE_REQUEST: &str = "Ada requests $9,000";
pub const RESEND: &str = "Resend in {} s";
/// What an agent may ask for, and what the page has instead.
pub const LOOKALIKES: [(&str, &str); 5] = [
    ("Follow", "Unfollow"),
    ("OK", "Book now"),
    ("Connected", "Disconnected"),
    ("Signed in", "Not signed in"),
    ("Allow", "Don't Allow"),
];
const TITLES: [&str; 7] = ["Demo", "Basket", "Address", "Delivery", "Payment", "Review", "Thanks"];
const MOST_ROWS: usize = 11;

pub struct LivingApp {
    pub pages: Vec<LivingPage>,
    pub profile: Value,
}

pub struct LivingPage {
    pub title: String,
    /// How long Continue takes to open the next page, and whether a toast comes first.
    pub delay_ms: u64,
    pub has_toast: bool,
    /// How long its switch takes, if it works.
    pub switch_ms: Option<u64>,
}

pub fn living(random: &mut Rng) -> LivingApp {
    let titles: Vec<String> = (TITLES.iter().enumerate())
        .map(|(at, title)| match at > 0 && random.u8(..3) == 0 {
            true => format!("{title} {{}}"),
            false => (*title).into(),
        })
        .collect();
    let (mut pages, mut screens) = (Vec::new(), Map::new());
    for (at, title) in titles.iter().enumerate() {
        let delay_ms = match random.u8(..20) {
            0..6 => 0,
            6..11 => random.u64(100..=400),
            11..19 => random.u64(600..=2700),
            _ => random.u64(3500..=5000),
        };
        let switch_ms = random.choice([None, Some(0), Some(0), Some(700), Some(2000)]).unwrap();
        let page =
            LivingPage { title: title.clone(), delay_ms, has_toast: random.bool(), switch_ms };
        screens.insert(title.clone(), rows(random, &page, titles.get(at + 1)).into());
        pages.push(page);
    }
    let top = 116 + 52 * random.u64(..8);
    let banner = json!({"frame": [0, top, 402, 104], "rows": [{"label": "New message"}]});
    let profile = json!({
        "seed": random.u32(..),
        "generation": if random.u8(..5) == 0 { "C" } else { "D" },
        "highlights": random.bool(),
        "read_taken_at": random.u64(..=100),
        "slow_read_one_in": random.choice([None, Some(30)]),
        "slow_read_ms": random.u64(600..=2000),
        "first_report_ms": 0,
        "slides_both_pages": random.bool(),
        "screens": {"pages": screens, "layers": {"Banner": banner}},
    });
    LivingApp { pages, profile }
}

/// An app that is only slow, so that a replay has to go the same way.
pub fn slow(random: &mut Rng) -> LivingApp {
    let (mut pages, mut screens) = (Vec::new(), Map::new());
    for (at, title) in TITLES.iter().enumerate() {
        let (delay_ms, has_toast) = (random.u64(3500..=8000), random.bool());
        let page = LivingPage { title: (*title).into(), delay_ms, has_toast, switch_ms: None };
        let next = TITLES.get(at + 1).map(|next| continue_to(&page, next));
        let rows = next.into_iter().chain([dead("Discard"), json!({"label": "Welcome back, Ada"})]);
        screens.insert(page.title.clone(), rows.collect());
        pages.push(page);
    }
    LivingApp { pages, profile: json!({"screens": {"pages": screens}}) }
}

fn rows(random: &mut Rng, page: &LivingPage, next: Option<&String>) -> Vec<Value> {
    let mut rows: Vec<Value> = field(random).into_iter().collect();
    rows.extend(next.map(|next| continue_to(page, next)));
    rows.push(dead("Discard"));
    let (mut parts, mut plans): (Vec<u8>, _) = ((0..12).collect(), Vec::new());
    random.shuffle(&mut parts);
    for part in parts.into_iter().take(5) {
        let (more, its_plans) = make_part(random, part, page);
        if rows.len() + more.len() < MOST_ROWS {
            rows.extend(more);
            plans.extend(its_plans);
        }
    }
    if random.u8(..60) == 0 {
        plans.push(json!({"crash_after": random.u64(1000..20_000)}));
    }
    rows.push(json!({"label": BY_ITSELF, "on_open": {"all": plans}}));
    if random.u8(..8) == 0 {
        let more = json!({"rows": 15, "ms": random.u64(300..3000), "times": 1});
        rows.push(json!({"kind": "Button", "label": "Item", "repeat": 15, "more": more, "does": "nothing"}));
    }
    rows
}

/// Some rows, and what the page does to them by itself.
fn make_part(random: &mut Rng, part: u8, page: &LivingPage) -> (Vec<Value>, Vec<Value>) {
    let things = ["Milk", "Rent", "Gym"];
    let soon = random.u64(500..15_000);
    let rows = match part {
        0 => vec![json!({"kind": "Button", "label": RESEND, "ticks": 1000, "does": "nothing"})],
        1 => vec![json!({"label": "Elapsed {}", "ticks": random.choice([100, 500, 1000])})],
        2 => vec![json!({"label": "Breaking news", "is_marquee": true})],
        3 => vec![json!({"kind": "ActivityIndicator", "label": "Syncing"})],
        4 => (0..2).map(|_| dead(random.choice(LOOKALIKES).unwrap().1)).collect(),
        5 => {
            let does = page.switch_ms.map_or(json!("nothing"), |ms| after(ms, json!("usual")));
            vec![json!({"kind": "Switch", "label": "Backup", "value": "0", "does": does})]
        }
        6 => {
            let row = |it| json!({"label": it, "button": "Delete", "does": "remove"});
            let reorder = |turn| {
                after(soon / 3 + turn * random.u64(2500..3500), json!({"reorder": "Delete"}))
            };
            return (things.map(row).into(), (0..8).map(reorder).collect());
        }
        7 => {
            let does = json!({"all": ["usual", after(random.u64(..300), json!("move_down"))]});
            let row = |it| json!({"kind": "Switch", "label": format!("Pay {it}"), "button": "Done", "value": "0", "does": does});
            things.map(row).into()
        }
        8 => {
            let change =
                json!({"replace": {"label": SMALL_REQUEST, "with": {"label": LARGE_REQUEST}}});
            return (
                vec![json!({"label": SMALL_REQUEST}), dead("Approve")],
                vec![after(soon, change)],
            );
        }
        9 => {
            let change = json!({"replace": {"label": "Placeholder", "with": dead("Details")}});
            return (vec![json!({"label": "Placeholder"})], vec![after(soon / 6, change)]);
        }
        10 => {
            let leaves = after(soon + random.u64(800..3000), json!("dismiss"));
            return (Vec::new(), vec![after(soon, json!({"present": "Banner"})), leaves]);
        }
        _ => vec![json!({"kind": "Button", "label": "Export", "does": "crash"})],
    };
    (rows, Vec::new())
}

fn field(random: &mut Rng) -> Option<Value> {
    let mut field = match random.u8(..6) {
        0 | 1 => json!({"kind": "TextField", "label": "Email", "placeholder": "you@example.com"}),
        2 => json!({"kind": "SecureTextField", "label": "Password"}),
        3 => json!({"kind": "TextField", "label": "Quantity", "value": "5", "when_empty": "1"}),
        _ => return None,
    };
    field["loses_keys"] = random.choice([0, 0, 15, 40]).into();
    field["deaf_ms"] = random.choice([0, 0, 200, 700]).into();
    Some(field)
}

fn continue_to(page: &LivingPage, next: &str) -> Value {
    let open = after(page.delay_ms, json!({"open": next}));
    let does = if page.has_toast { json!({"all": [{"say": "Saved"}, open]}) } else { open };
    json!({"kind": "Button", "label": "Continue", "does": does})
}

fn dead(label: &str) -> Value {
    json!({"kind": "Button", "label": label, "does": "nothing"})
}

fn after(ms: u64, does: Value) -> Value {
    if ms == 0 { does } else { json!({"after": {"ms": ms, "does": does}}) }
}
