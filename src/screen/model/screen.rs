//! A screen's contents, without the tree that they came from.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;

use super::element::Element;
use super::geometry::{Direction, Rect};
use super::kind::Kind;
use crate::common::prelude::*;

/// What an agent is shown: the elements that can be reached, in the app's own order.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Screen {
    pub app: String,
    pub bounds: Rect,
    pub elements: Vec<Element>,
    pub off_screen: OffScreen,
    /// The labels that scrolling would bring first, the nearest first on each side.
    pub next_labels: Vec<(Direction, String)>,
    pub alert: bool,
    pub keyboard: bool,
    pub truncated: bool,
    pub gaps: Vec<Gap>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct OffScreen {
    pub up: usize,
    pub down: usize,
    pub left: usize,
    pub right: usize,
}

/// What a search of a screen found.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Found {
    /// In the whole listing.
    pub indexes: Vec<usize>,
    /// Each with the way to scroll to it, unless it is covered.
    pub out_of_reach: Vec<(Element, Option<Direction>)>,
}

/// A part of the screen whose contents the reader left out.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, strum::Display)]
pub enum Gap {
    #[strum(to_string = "tab bar")]
    TabBar,
    #[strum(to_string = "toolbar")]
    Toolbar,
    #[strum(to_string = "navigation bar")]
    NavigationBar,
    #[strum(to_string = "segmented control")]
    SegmentedControl,
    #[strum(to_string = "web view or scroll area")]
    WebView,
    #[strum(to_string = "sheet")]
    Sheet,
    /// Most of the screen has no node at all.
    #[strum(to_string = "main area")]
    MainArea,
    #[strum(to_string = "sidebar")]
    Sidebar,
}

impl Screen {
    /// The page's title: an alert's first text, or the first heading.
    pub fn title(&self) -> Option<&str> {
        self.title_element()?.label.as_deref()
    }

    pub fn title_element(&self) -> Option<&Element> {
        self.elements.iter().find(|it| it.kind == Kind::Heading || self.alert && it.kind.is_text())
    }

    /// A hash that is equal for screens that list the same types, labels and identifiers.
    pub fn wording(&self) -> u64 {
        FixedState::default().hash_one(self.elements.iter().map(Element::name).collect::<Vec<_>>())
    }

    /// Whether it shows at most pictures and spinners, as an app does while it starts.
    pub fn is_splash(&self) -> bool {
        let is_decoration = |it: &Element| match it.kind {
            Kind::Other => it.label.is_none() && it.id.is_none(),
            kind => kind.is_plain() && !kind.is_text(),
        };
        self.elements.len() <= 2 && self.elements.iter().all(is_decoration)
    }
}

impl Gap {
    pub fn is_bar(self) -> bool {
        !matches!(self, Gap::WebView | Gap::Sheet | Gap::MainArea | Gap::Sidebar)
    }
}

impl OffScreen {
    pub fn towards(&self, side: Direction) -> usize {
        match side {
            Direction::Up => self.up,
            Direction::Down => self.down,
            Direction::Left => self.left,
            Direction::Right => self.right,
        }
    }
}
