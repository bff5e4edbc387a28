//! How a simulator's back end is doing.

/// How a device tells whoever shows its status.
pub type ReportHealth = Box<dyn Fn(Health) + Send + Sync>;

#[derive(Clone, Debug, Default)]
pub struct Health {
    pub phase: Phase,
    pub backend: Option<&'static str>,
    pub backend_pid: Option<u32>,
    /// What it is doing, why it failed, or why this is not the fastest path.
    pub note: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Phase {
    #[default]
    Cold,
    Warming,
    Ready,
    Restarting,
    Failed,
}
