//! Builds the JSON of a virtual device's profile: its pages, their rows, and what the rows do.

use crate::common::prelude::*;

pub trait With {
    /// Sets a member. A path such as `screens/pages/Next` names a nested one.
    fn with(self, path: &str, value: impl Serialize) -> Value;
}

impl With for Value {
    fn with(mut self, path: &str, value: impl Serialize) -> Value {
        *path.split('/').fold(&mut self, |parent, key| &mut parent[key]) = json!(value);
        self
    }
}

/// A profile in which the demo app's first page has these rows.
pub fn demo(rows: impl Serialize) -> Value {
    json!({"screens": {"pages": {"Demo": rows}}})
}

/// The same, with a layer that `{"present": "layer"}` lays over the page.
pub fn demo_with_layer(rows: impl Serialize, layer: Value) -> Value {
    demo(rows).with("screens/layers/layer", layer)
}

pub fn layer(style: &str, frame: [u32; 4], rows: impl Serialize) -> Value {
    json!({"style": style, "frame": frame, "rows": rows})
}

pub fn text(label: &str) -> Value {
    json!({"label": label})
}

pub fn field(label: &str) -> Value {
    json!({"kind": "TextField", "label": label})
}

pub fn password() -> Value {
    json!({"kind": "SecureTextField", "label": "Password"})
}

pub fn switch(label: &str) -> Value {
    json!({"kind": "Switch", "label": label, "value": "0"})
}

/// It opens the page of its name.
pub fn link(label: &str) -> Value {
    json!({"kind": "Button", "label": label})
}

pub fn button(label: &str, does: impl Serialize) -> Value {
    link(label).with("does", does)
}

pub fn dead_button(label: &str) -> Value {
    button(label, "nothing")
}

/// A text with a Delete button, which removes the row.
pub fn deletable(label: &str) -> Value {
    json!({"label": label, "button": "Delete", "does": "remove"})
}

/// A text that makes the page do something by itself, this long after it opens.
pub fn timer(label: &str, ms: u64, does: impl Serialize) -> Value {
    text(label).with("on_open", after(ms, does))
}

pub fn after(ms: u64, does: impl Serialize) -> Value {
    json!({"after": {"ms": ms, "does": does}})
}

pub fn replace(label: &str, row: Value) -> Value {
    json!({"replace": {"label": label, "with": row}})
}
