//! One folder for each platform: its tools, protocols, vocabulary and advice. Each implements the
//! traits of [`crate::device`], and knows nothing of steps or listings.

pub mod android;
pub mod ios;
mod tools;
