//! Decides what is on top: which elements are covered, and which part of each is left to touch.

mod findings;
mod spatial_index;
pub mod overlaps;
pub mod occlusion;
pub mod columns;

pub use self::columns::Column;
pub use self::findings::{BarRead, DepthRead, Findings, Hit, Obstacle, Question, UNNAMED};
pub use self::occlusion::{Cover, FreeArea, FreeAreaFinder};
pub use self::spatial_index::SpatialIndex;
