//! A view, and hit testing.

use crate::common::prelude::*;
use crate::screen::Rect;
use crate::virtual_device::apps::{PageRow, Point, RowRef, ViewKind, is_inside};

#[derive(Clone, Debug, Default)]
pub struct View {
    pub kind: ViewKind,
    pub label: Option<String>,
    pub id: Option<String>,
    pub value: Value,
    pub placeholder: Option<String>,
    /// Android shows this much of a password while it is typed.
    pub last_character: Option<char>,
    pub frame: Rect,
    pub is_disabled: bool,
    pub is_editing: bool,
    pub is_selected: bool,
    pub control: Option<Control>,
    pub children: Vec<View>,
    pub scroller: Option<Scroller>,
    /// Whether the view takes the touches that none of its children takes.
    pub is_solid: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scroller {
    pub key: String,
    pub is_sideways: bool,
    pub max_offset: f64,
}

/// What a tap on a view activates.
#[derive(Clone, Debug, PartialEq)]
pub enum Control {
    AppIcon(String),
    Back,
    Row(usize, Box<PageRow>),
    LayerRow(Box<PageRow>),
    /// The area around a menu or a sheet.
    Backdrop,
    AlertButton,
    Banner,
    HideKeyboard,
    Key(u64),
}

impl View {
    pub fn new(kind: ViewKind, frame: Rect) -> View {
        View { kind, frame, ..View::default() }
    }

    pub fn labelled(kind: ViewKind, label: &str, frame: Rect) -> View {
        View { label: Some(label.into()), ..View::new(kind, frame) }
    }

    pub fn button(label: &str, frame: Rect, control: Control) -> View {
        View { control: Some(control), ..View::labelled(ViewKind::Button, label, frame) }
    }

    pub fn key(label: &str, frame: Rect, control: Control) -> View {
        View { kind: ViewKind::Key, ..View::button(label, frame, control) }
    }

    pub fn with_id(self, id: Option<&str>) -> View {
        View { id: id.map(String::from), ..self }
    }

    pub fn containing(mut self, children: impl IntoIterator<Item = View>) -> View {
        self.children.extend(children);
        self
    }

    pub fn solid(self) -> View {
        View { is_solid: true, ..self }
    }

    /// The row of the page that this view controls.
    pub fn row(&self) -> Option<RowRef<'_>> {
        let Some(Control::Row(index, row)) = &self.control else { return None };
        Some((*index, row))
    }

    /// The same, or the row of the layer.
    pub fn any_row(&self) -> Option<&PageRow> {
        let Some(Control::Row(_, row) | Control::LayerRow(row)) = &self.control else {
            return None;
        };
        Some(row)
    }

    /// Whether a screen reader would stop at this view, rather than look inside it.
    pub fn is_element(&self) -> bool {
        self.control.is_some() && !self.is_solid || self.kind.is_static()
    }

    /// The elements that a screen reader would visit. If there is an alert, it visits only that.
    pub fn elements(&self) -> Vec<&View> {
        match self.find(ViewKind::Alert).unwrap_or(self) {
            view if view.is_element() => vec![view],
            view => view.children.iter().flat_map(View::elements).collect(),
        }
    }

    pub fn find(&self, kind: ViewKind) -> Option<&View> {
        let find_inside = || self.children.iter().find_map(|child| child.find(kind));
        if self.kind == kind { Some(self) } else { find_inside() }
    }

    pub fn hit_test(&self, at: Point) -> Option<&View> {
        self.hit_path(at, false).first().copied()
    }

    /// The scroll view that a drag from this point would move.
    pub fn scroller_at(&self, at: Point, is_sideways: bool) -> Option<&Scroller> {
        let path = self.hit_path(at, true).into_iter();
        path.filter_map(|it| it.scroller.as_ref()).find(|it| it.is_sideways == is_sideways)
    }

    pub fn count(&self) -> usize {
        1 + self.children.iter().map(View::count).sum::<usize>()
    }

    /// Drops the views below so many levels, or past the number that is left. Says whether it did.
    pub fn cut(&mut self, levels: usize, left: &mut usize) -> bool {
        let mut is_cut = false;
        self.children.retain_mut(|child| {
            let is_kept = levels > 0 && *left > 0;
            *left -= usize::from(is_kept);
            is_cut |= !is_kept || child.cut(levels - 1, left);
            is_kept
        });
        is_cut
    }

    /// Changes this view and all the views inside it.
    pub fn change_all(&mut self, change: &impl Fn(&mut View)) {
        change(self);
        self.children.iter_mut().for_each(|child| child.change_all(change));
    }

    /// The view on top at a point, followed by its ancestors. Later siblings are on top of earlier
    /// ones, except that a navigation bar is on top of the list that follows it.
    fn hit_path(&self, at: Point, is_dragging: bool) -> Vec<&View> {
        if !is_inside(at, self.frame) {
            return Vec::new();
        }
        let is_bar = |view: &&View| view.kind == ViewKind::NavigationBar;
        let children = self.children.iter().filter(|_| !self.is_element());
        let on_top = children.clone().filter(is_bar).chain(children.rev());
        let inner = on_top.map(|it| it.hit_path(at, is_dragging)).find(|path| !path.is_empty());
        let takes_it = self.is_element() || self.is_solid || is_dragging && self.scroller.is_some();
        inner.or(takes_it.then(Vec::new)).map_or(Vec::new(), |path| [path, vec![self]].concat())
    }
}
