//! The phone's views as Android's widgets. Settings is built of classic views, and other apps as
//! Compose and React Native build them.

use crate::common::prelude::*;
use crate::screen::Rect;
use crate::virtual_device::apps::ViewKind;
use crate::virtual_device::views::{Control, View};

#[derive(Default)]
pub struct Widget {
    pub class: &'static str,
    pub frame: Rect,
    pub attributes: BTreeMap<&'static str, String>,
    pub children: Vec<Widget>,
}

impl Widget {
    pub fn new(class: &'static str, frame: Rect) -> Widget {
        Widget { class, frame, ..Widget::default() }
    }

    pub fn with(mut self, name: &'static str, value: Option<impl ToString>) -> Widget {
        self.attributes.extend(value.map(|it| (name, it.to_string())));
        self
    }

    pub fn is(self, name: &'static str, holds: bool) -> Widget {
        self.with(name, holds.then_some(true))
    }

    pub fn text(words: &str, frame: Rect) -> Widget {
        Widget::new("widget.TextView", frame).with("text", Some(words))
    }

    pub fn containing(mut self, children: impl IntoIterator<Item = Widget>) -> Widget {
        self.children.extend(children);
        self
    }

    /// `None` for a view that Android has no counterpart of.
    pub fn of(view: &View, is_classic: bool) -> Option<Widget> {
        let View { label, frame, .. } = view;
        let value = view.value.as_str().filter(|it| !it.is_empty());
        let new = |class| Widget::new(class, *frame);
        let children = || view.children.iter().filter_map(|it| Widget::of(it, is_classic));
        let has_caption = view.children.first().is_some_and(|it| !it.frame.is_empty());
        let widget = match view.kind {
            ViewKind::Decoration => return None,
            ViewKind::NavigationBar => {
                return Some(
                    new("view.ViewGroup")
                        .with("resource-id", Some("android:id/toolbar"))
                        .containing(children()),
                );
            }
            _ if view.control == Some(Control::Back) => {
                return Some(
                    new("widget.ImageButton")
                        .with("content-desc", Some("Navigate up"))
                        .is("clickable", true),
                );
            }
            ViewKind::Presentation if view.find(ViewKind::NavigationBar).is_some() => {
                // The list begins under the toolbar, and does not slide beneath it.
                let mut page = new("widget.LinearLayout").containing(children());
                let top = page.children[0].frame.bottom();
                page.children[1].frame = Rect { y: top, height: frame.height - top, ..*frame };
                page
            }
            ViewKind::CollectionView => {
                let class = if is_classic {
                    "x.recyclerview.widget.RecyclerView"
                } else {
                    "widget.ScrollView"
                };
                new(class)
                    .is("scrollable", view.scroller.as_ref().is_some_and(|it| it.max_offset > 0.0))
                    .containing(children())
            }
            ViewKind::Switch if is_classic && has_caption => {
                let knob = Rect { x: frame.right() - 60.0, width: 52.0, ..*frame };
                new("widget.LinearLayout").containing(children()).containing([Widget::new(
                    "widget.Switch",
                    knob,
                )
                .with("checked", Some(value == Some("1")))])
            }
            ViewKind::Switch if has_caption => {
                new("view.View").with("checked", Some(value == Some("1"))).containing(children())
            }
            ViewKind::Switch => new("widget.Switch")
                .with("checked", Some(value == Some("1")))
                .with("content-desc", label.as_ref()),
            ViewKind::Button if has_caption => {
                let summary = value.map(|it| {
                    Widget::text(it, Rect { x: frame.right() - 90.0, width: 90.0, ..*frame })
                });
                new("widget.LinearLayout").containing(children()).containing(summary)
            }
            ViewKind::Radios | ViewKind::Segments => new("widget.RadioButton")
                .with("text", label.as_ref())
                .with("checked", Some(view.is_selected)),
            kind if kind.is_field() => {
                field(view, value.filter(|it| view.placeholder.as_deref() != Some(it)))
            }
            // The helper gives no slider's value.
            ViewKind::Slider => new("widget.SeekBar").with("content-desc", label.as_ref()),
            ViewKind::Wheel => new("widget.NumberPicker").with("text", value),
            ViewKind::Image => new("widget.ImageView").with("content-desc", label.as_ref()),
            ViewKind::ActivityIndicator => {
                Widget::new("widget.ProgressBar", Rect { width: frame.height, ..*frame })
                    .with("content-desc", label.as_ref())
            }
            ViewKind::Touchable if value.is_none() => {
                new("view.ViewGroup").with("content-desc", label.as_ref())
            }
            kind if view.is_element() || kind == ViewKind::Button => {
                let class = if view.kind.is_static() { "widget.TextView" } else { "widget.Button" };
                new(class).with("text", label.as_ref()).with("content-desc", value)
            }
            _ => new("widget.FrameLayout").containing(children()),
        };
        let takes_touches = view.control.is_some() || view.is_solid;
        let widget = widget
            .is("clickable", takes_touches)
            .is("selected", view.is_selected && view.kind == ViewKind::Button);
        Some(widget.with("resource-id", view.id.as_ref()).with("enabled", Some(!view.is_disabled)))
    }
}

/// An empty field has its hint as its text.
fn field(view: &View, held: Option<&str>) -> Widget {
    let is_password = view.kind == ViewKind::SecureTextField;
    let hint = view.placeholder.as_deref();
    let text =
        held.map(|text| match view.last_character.filter(|_| is_password && view.is_editing) {
            Some(in_clear) => format!("{}{in_clear}", "•".repeat(text.chars().count() - 1)),
            None => text.into(),
        });
    let field =
        Widget::new("widget.EditText", view.frame).with("content-desc", view.label.as_ref());
    let field = field
        .with("text", text.as_deref().or(hint))
        .with("hint", hint)
        .with("hint-showing", Some(held.is_none()));
    field.is("editable", true).is("password", is_password).is("focused", view.is_editing)
}
