//! A view, and finding the one under a finger.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::catalogue::{PageRow, ViewKind};
use super::orientation::{Spot, is_inside};
use crate::screen::Rect;

#[derive(Clone, Debug, Default)]
pub struct View {
    pub kind: ViewKind,
    pub label: Option<String>,
    pub id: Option<String>,
    pub value: Value,
    pub placeholder: Option<String>,
    pub frame: Rect,
    pub traits: Vec<&'static str>,
    pub control: Option<Control>,
    pub children: Vec<View>,
    pub scroller: Option<Scroller>,
    /// Whether it takes the touches that none of its children takes.
    pub is_solid: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scroller {
    pub key: String,
    pub is_sideways: bool,
    pub max_offset: f64,
}

#[derive(Clone, Debug)]
pub enum Control {
    Icon(String),
    Back,
    Row(usize, Box<PageRow>),
    LayerRow(Box<PageRow>),
    /// What surrounds a menu or a sheet.
    Dismiss,
    Answer,
    Banner,
    HideKeyboard,
    Key(u64),
}

impl View {
    pub fn new(kind: ViewKind, label: &str, frame: Rect) -> View {
        View { kind, label: Some(label.into()), frame, ..View::default() }
    }

    pub fn container(kind: ViewKind, frame: Rect, children: Vec<View>) -> View {
        View { kind, frame, children, ..View::default() }
    }

    pub fn button(label: &str, frame: Rect, control: Control) -> View {
        View { control: Some(control), ..View::new(ViewKind::Button, label, frame) }
    }

    /// Whether VoiceOver would stop here, rather than look inside.
    pub fn is_element(&self) -> bool {
        use ViewKind::{ActivityIndicator, Heading, Image, StaticText};
        self.control.is_some() && !self.is_solid
            || matches!(self.kind, Heading | StaticText | Image | ActivityIndicator)
    }

    /// The elements that VoiceOver would visit, which an alert has to itself.
    pub fn elements(&self) -> Vec<&View> {
        match self.find(ViewKind::Alert).unwrap_or(self) {
            view if view.is_element() => vec![view],
            view => view.children.iter().flat_map(View::elements).collect(),
        }
    }

    pub fn find(&self, kind: ViewKind) -> Option<&View> {
        if self.kind == kind {
            return Some(self);
        }
        self.children.iter().find_map(|child| child.find(kind))
    }

    pub fn solid(self) -> View {
        View { is_solid: true, ..self }
    }

    pub fn hit(&self, at: Spot) -> Option<&View> {
        self.path_through(at, false).first().copied()
    }

    /// The scroll view that a finger going down at a spot would drag.
    pub fn scroller_at(&self, at: Spot, is_sideways: bool) -> Option<&Scroller> {
        let mut scrollers =
            self.path_through(at, true).into_iter().filter_map(|it| it.scroller.as_ref());
        scrollers.find(|it| it.is_sideways == is_sideways)
    }

    pub fn count(&self) -> usize {
        1 + self.children.iter().map(View::count).sum::<usize>()
    }

    /// Changes its frame, and those of all the views inside it.
    pub fn move_by(&mut self, change: &impl Fn(Rect) -> Rect) {
        self.change_each(&|view| view.frame = change(view.frame));
    }

    pub fn change_each(&mut self, change: &impl Fn(&mut View)) {
        change(self);
        self.children.iter_mut().for_each(|child| child.change_each(change));
    }

    /// The view on top at a spot, then those around it. A bar is over the list that follows it.
    fn path_through(&self, at: Spot, is_dragging: bool) -> Vec<&View> {
        if !is_inside(at, self.frame) {
            return Vec::new();
        }
        let is_bar = |view: &&View| view.kind == ViewKind::NavigationBar;
        let children = self.children.iter().filter(|_| !self.is_element());
        let on_top = children.clone().filter(is_bar).chain(children.rev());
        let inner = on_top.map(|it| it.path_through(at, is_dragging)).find(|path| !path.is_empty());
        let takes_it = self.is_element() || self.is_solid || is_dragging && self.scroller.is_some();
        inner.or(takes_it.then(Vec::new)).map_or(Vec::new(), |path| [path, vec![self]].concat())
    }
}
