//! `test --check`: reads every file, and touches no device.

use std::cell::Cell;

use super::options::SuiteOptions;
use super::plan::{self, PlannedFlow};
use crate::common::inert_json;
use crate::common::prelude::*;
use crate::device::System;
use crate::frontend::caller::Caller;
use crate::frontend::output::{Format, Output, json};

/// Without `--platform`, a file that branches is checked for both.
pub fn run(options: &SuiteOptions, caller: &Caller, format: Format) -> Result<Output> {
    let has_branched = Cell::new(false);
    let mut plan = plan::read(options, caller, &|| {
        has_branched.set(true);
        caller.route.platform.unwrap_or(System::Ios)
    })?;
    if has_branched.get() && caller.route.platform.is_none() {
        plan.faults.extend(plan::read(options, caller, &|| System::Android)?.faults);
    }
    plan.faults = plan.faults.into_iter().unique_by(|it| it.0.clone()).collect();
    plan.flows.retain(|flow| plan.faults.iter().all(|it| it.0 != flow.path));
    let failure = plan.refuse_faults().err();
    let entry = |PlannedFlow { path, name, tags }: &PlannedFlow| json!({"path": shown_path(path), "name": name, "tags": tags, "error": null});
    let faulty = |(path, why): &(PathBuf, Failure)| json!({"path": shown_path(path), "name": null, "tags": [], "error": json::error(why)});
    let text = match (format, &failure) {
        (Format::Json, _) => {
            let flows =
                plan.flows.iter().map(entry).chain(plan.faults.iter().map(faulty)).collect_vec();
            let error = failure.as_ref().map(json::error);
            inert_json(&json!({"ok": failure.is_none(), "udid": null, "host": null, "error": error, "flows": flows}).to_string())
        }
        (_, None) => format!("{}, with no fault", counted(plan.flows.len(), "flow")),
        (_, Some(_)) => format!(
            "{} with a fault, and {} without",
            counted(plan.faults.len(), "flow"),
            plan.flows.len()
        ),
    };
    Ok(Output { text, failure })
}
