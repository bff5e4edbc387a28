//! Masks secrets in a reader's raw JSON, in the same places as in the tree that is made from it.

use serde_json::Map;

use super::read::parse_tree;
use crate::common::prelude::*;
use crate::device::Mask;
use crate::screen::{Node, Rect};

/// These members hold the reader's own terms, and never anything that the user typed.
const VOCABULARY: [&str; 5] = ["type", "role", "subrole", "role_description", "traits"];

/// The JSON is rewritten only if there are secrets.
pub fn masked_json(json: String, display: Option<Rect>, mask: &dyn Mask) -> Result<String> {
    // Parsing also rejects a tree that is too deep for `Value`.
    let tree = parse_tree(&json, display)?.unwrap_or_default();
    if mask.is_empty() {
        return Ok(json);
    }
    let mut masked = tree.clone();
    mask.mask_tree(&mut masked);
    let changed: Vec<(&Node, &Node)> = (tree.nodes.iter().zip(&masked.nodes))
        .filter(|(old, new)| (&old.label, &old.value) != (&new.label, &new.value))
        .collect();

    let mut reader = serde_json::Deserializer::from_str(&json);
    reader.disable_recursion_limit();
    let mut document = Value::deserialize(&mut reader).context(Code::Unreadable, "not JSON")?;
    let mut unvisited = vec![&mut document];
    while let Some(value) = unvisited.pop() {
        match value {
            Value::String(text) => mask.mask_text(text),
            Value::Array(items) => unvisited.extend(items),
            Value::Object(members) => {
                changed.iter().for_each(|(old, new)| copy_masking(members, old, new));
                let own_words =
                    members.iter_mut().filter(|(key, _)| !VOCABULARY.contains(&key.as_str()));
                unvisited.extend(own_words.map(|(_, value)| value));
            }
            _ => {}
        }
    }
    Ok(document.to_string())
}

fn copy_masking(members: &mut Map<String, Value>, old: &Node, new: &Node) {
    let frame = members.get("frame").and_then(|frame| Rect::deserialize(frame).ok());
    if frame.unwrap_or_default() != old.reported_frame {
        return;
    }
    for value in members.values_mut() {
        let text = value.as_str().map(String::from).or(value.as_u64().map(|it| it.to_string()));
        for (old, new) in [(&old.label, &new.label), (&old.value, &new.value)] {
            if text == *old && old != new {
                *value = new.clone().into();
            }
        }
    }
}
