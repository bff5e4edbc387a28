//! What most verbs need, so that a verb's file has one import for it.

pub use strum::{Display, EnumString, VariantArray};

pub use super::verb::{CallerFile, ClientOptions, Secret, Undo, Verb, accepted};
pub use super::{files, gesture, media_files};
pub(crate) use crate::common::prelude::*;
pub use crate::device::Input;
pub use crate::engine::touch::aim::{self, Aim};
pub use crate::engine::touch::finger;
pub use crate::engine::typing::{self, Placement, Text};
pub(crate) use crate::engine::{
    Driver, Effect, FileRole, Look, Observation, OutputFile, Part, Patience, RETRY, effect,
};
pub use crate::screen::{
    Direction, Element, Kind, Point, Position, Rect, Screen, Selector, Snapshot, Target,
};
pub use crate::verbs::grammar::line::Line;
pub use crate::verbs::grammar::operands::{Operands, choice, joined, refuse_index};
pub use crate::verbs::grammar::spec::{CONTAINS, DURATION, Field, McpTool, Spec, Takes};
