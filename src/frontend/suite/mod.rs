//! `simfast test`: many flows on many simulators, and the reports of how they went.

mod plan;
mod runner;
mod queue;
mod late_crash;
mod worker;
mod baselines;
mod results;
mod summary;
mod junit;
mod html;
mod spool;
mod temp_text;
mod progress;

pub use self::plan::SuiteOptions;
pub use self::runner::run;
