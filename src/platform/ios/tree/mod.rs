//! Reads idb's and AXe's accessibility JSON. A read passes through the first modules in order.

mod read;
mod json;
mod outline;
mod upright;
mod normalize;
mod keyboard;
mod modal;
mod bars;

mod masking;
mod vocabulary;

pub use self::json::MAX_TREE_BYTES;
pub use self::masking::masked_json;
pub use self::read::{is_childless, parse_node, parse_tree};
