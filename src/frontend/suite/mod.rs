//! `simfast test`: many flows on many simulators, and the reports of how they went.

mod options;
mod plan;
mod check;
mod runner;
mod queue;
mod late_crash;
mod attempt;
mod worker;
mod interruption;
mod baselines;
mod results;
mod summary;
mod junit;
mod html;
mod spool;
mod temp_text;
mod progress;

pub use self::options::SuiteOptions;
pub use self::runner::run;
