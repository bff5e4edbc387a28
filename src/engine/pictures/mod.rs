//! Screenshots: marked, covered where a secret shows, and compared.

pub mod evidence;
pub mod thumbnail;
pub mod covered;
pub mod shot;
pub mod drawing;
pub mod difference;
