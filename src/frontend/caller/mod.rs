//! What belongs to the caller and not to the supervisor: its settings, variables and files.

mod flow_run;
mod requests;
mod route;
mod steps;
mod videos;
mod claims;
mod at_exit;
mod watcher;

pub use self::at_exit::ExitCleanup;
pub use self::claims::ClaimOptions;
pub use self::flow_run::{FlowRun, MAX_STEPS_RUN, StepRunner, run_step_file};
pub use self::requests::{Caller, runtime_dir, wrong_answer};
pub use self::steps::{
    FlowFile, FlowOptions, is_maestro_flow, read_file, read_flow, refuse_undeclared,
};
pub use self::watcher::Watcher;
