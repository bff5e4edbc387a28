//! A screen's contents, without the tree that they came from.

use serde::{Deserialize, Serialize};

use super::element::Element;
use super::geometry::{Direction, Rect};

/// What an agent is shown: the elements that can be reached, in the app's own order.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Screen {
    pub app: String,
    pub bounds: Rect,
    pub elements: Vec<Element>,
    pub off_screen: OffScreen,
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

/// A container whose contents the reader left out.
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
