//! Pictures that are taken beside a simulator's other work.

use async_trait::async_trait;

use crate::common::Result;

/// It reads no tree and starts no back end, so it disturbs nobody.
#[async_trait]
pub trait Camera: Send + Sync {
    /// An upright PNG. With `longest_side`, in pixels, it is a JPEG of that size where the tool can
    /// make one.
    async fn take(&self, longest_side: Option<u32>) -> Result<Vec<u8>>;
}
