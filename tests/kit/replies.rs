//! Picks the parts that tests often need out of a JSON reply.

use serde_json::Value;

/// The message of a reply that must have failed with `code`.
#[track_caller]
pub fn error_message<'a>(reply: &'a Value, code: &str) -> &'a str {
    assert_eq!(reply["error"]["code"], code, "{reply}");
    reply["error"]["message"].as_str().unwrap()
}

/// The elements of the screen that a reply lists.
#[track_caller]
pub fn elements(reply: &Value) -> &[Value] {
    let Some(elements) = reply["screen"]["elements"].as_array() else {
        panic!("no screen is listed: {reply}")
    };
    elements
}

/// The first listed element with this label.
#[track_caller]
pub fn element<'a>(reply: &'a Value, label: &str) -> &'a Value {
    let Some(element) = elements(reply).iter().find(|it| it["label"] == label) else {
        panic!("{label:?} is not listed: {reply}")
    };
    element
}
