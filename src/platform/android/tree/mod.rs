//! Reads the XML of `uiautomator dump` and of the readers that extend it.

mod masking;
mod read;
mod drawing;
mod windows;
mod names;
mod roles;
mod xml;

#[cfg(test)]
mod tests;

pub use self::masking::masked_xml;
pub use self::read::{parse_dump, parse_read};
pub use self::windows::KnownDisplay;
pub use self::xml::is_dump;
