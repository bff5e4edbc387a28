//! The simulators that simfast creates for `claim --fresh`.

pub mod fresh;
pub mod record;
