//! What verbs are written with.

pub mod scroll_search;
pub mod scrolling;
pub mod movement;
pub mod dialogs;
pub mod banner;
pub mod absence;
pub mod presence;
pub mod typed;
pub mod setting;
pub mod apps;
pub mod prelude;
pub mod verb;
pub mod gesture;
pub mod files;
pub mod media_files;
