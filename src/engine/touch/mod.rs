//! Touches the right element: checks the aim before a touch, and again while the finger is down.

pub mod finger;
pub mod aim;
pub mod risk;
