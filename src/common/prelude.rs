//! The names that nearly every file uses.

pub use std::collections::{BTreeMap, BTreeSet, VecDeque};
pub use std::path::{Path, PathBuf};
pub use std::sync::{Arc, Mutex};
pub use std::time::{Duration, SystemTime};

pub use async_trait::async_trait;
pub use itertools::Itertools;
pub use serde::{Deserialize, Serialize};
pub use serde_json::{Value, json};
pub use tokio::time::{Instant, sleep, timeout};
pub use tracing::{debug, info, warn};

pub(crate) use super::failure::{Code, Context, Failure, Result, bail};
pub use super::heavy_work::off_thread;
pub(crate) use super::message::{Advice, Message, flag, message, shell, step};
pub use super::state::{lock, push_bounded};
pub use super::text::{clipped, counted, folded, gist, is_blank, one_line, quoted, shown_path};
