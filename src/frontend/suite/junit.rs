//! `--junit`: the flows as JUnit XML.

use std::{fs, io};

use quick_junit::{NonSuccessKind, Property, TestCase, TestCaseStatus, TestRerun, TestSuite};

use super::results::{AttemptEnd, FlowResult, FlowStatus, MaestroNames};
use crate::common::output_file;
use crate::common::prelude::*;
use crate::verbs::files;

const SIGNATURE: &str = r#"<testsuites name="simfast""#;

pub struct JunitReport {
    path: PathBuf,
    suite: TestSuite,
}

impl JunitReport {
    pub fn check(path: &Path) -> Result<()> {
        // Scripts name the report with `mktemp`, which makes an empty file with no useful extension.
        let is_ours = |it: &Path| {
            files::read_start(it, 200).is_ok_and(|start| {
                start.is_empty() || String::from_utf8_lossy(&start).contains(SIGNATURE)
            })
        };
        output_file::check(path, "a JUnit report", &[], is_ours)
    }

    pub fn new(path: &Path) -> Result<JunitReport> {
        let shown = shown_path(path);
        let created = path.parent().map_or(Ok(()), fs::create_dir_all);
        created.context(Code::File, format_args!("cannot write {shown}"))?;
        // A run that is killed must not leave the result of the run before it.
        JunitReport::write_error(path, "the run has not finished, or was killed")?;
        Ok(JunitReport { path: path.into(), suite: TestSuite::new("simfast") })
    }

    /// Nor must a run that could not begin. Any other file is left alone.
    pub fn replace_earlier(path: &Path) {
        if path.is_file() && JunitReport::check(path).is_ok() {
            _ = JunitReport::write_error(path, "the run could not begin; its output says why");
        }
    }

    fn write_error(path: &Path, why: &str) -> Result<()> {
        let mut status = TestCaseStatus::non_success(NonSuccessKind::Error);
        status.set_message(why);
        let mut report = JunitReport { path: path.into(), suite: TestSuite::new("simfast") };
        report.suite.add_test_case(TestCase::new("simfast test", status));
        if output_file::is_stream(path) { Ok(()) } else { report.write(Duration::ZERO) }
    }

    /// A flow that did not run is an error, so that CI can tell it from a failure of the app.
    pub fn add(&mut self, flow: &FlowResult) {
        let mut status = match flow.status {
            FlowStatus::Passed | FlowStatus::Flaky => TestCaseStatus::success(),
            FlowStatus::Failed => TestCaseStatus::non_success(NonSuccessKind::Failure),
            FlowStatus::NotRun => TestCaseStatus::non_success(NonSuccessKind::Error),
        };
        let failed = flow.attempts.iter().filter(|it| it.result == AttemptEnd::Failed);
        let mut failures = failed.filter_map(|it| it.error.as_ref()).collect_vec();
        if let (Some(error), FlowStatus::Failed | FlowStatus::NotRun) = (&flow.error, flow.status) {
            failures.pop();
            status.set_message(&*error.message);
            status.set_type(json!(error.code).as_str().unwrap_or_default());
            let steps = flow.attempts.last().into_iter().flat_map(|it| &it.steps);
            let steps: String = steps.map(|it| format!("{}: {}\n", it.place, it.message)).collect();
            status.set_description(format!("{error}\n\n{steps}\nrerun: {}", flow.rerun));
        }
        for earlier in failures {
            let mut rerun = TestRerun::new(NonSuccessKind::Failure);
            rerun.set_message(&*earlier.message);
            status.add_rerun(rerun);
        }
        let folder = Path::new(&flow.path).parent().map(shown_path).filter(|it| !it.is_empty());
        let mut case = TestCase::new(&*flow.path, status);
        case.set_classname(folder.unwrap_or("simfast".into()))
            .set_time(Duration::from_secs_f64(flow.duration_ms / 1000.0));
        let steps = flow.attempts.last().into_iter().flat_map(|it| &it.steps);
        let skipped =
            steps.filter(|it| it.skipped).map(|it| format!("{}: {}", it.place, it.message));
        let notes = flow.warnings().iter().cloned().chain(skipped).join("\n");
        if !notes.is_empty() {
            case.set_system_out(notes);
        }
        if let Some(names) = &flow.maestro {
            self.suite.name = "Test Suite".into();
            self.suite
                .extra
                .extend(flow.attempts.last().map(|it| ("device".into(), (&*it.simulator).into())));
            name_as_maestro_does(&mut case, names, flow.status);
        }
        case.extra.insert("file".into(), (&*flow.path).into());
        self.suite.add_test_case(case);
    }

    pub fn write(mut self, took: Duration) -> Result<()> {
        let mut report = quick_junit::Report::new("simfast");
        self.suite.set_time(took);
        report.set_time(took).add_test_suite(self.suite);
        output_file::replace(&self.path, |file| report.serialize(file).map_err(io::Error::other))
    }
}

/// A team's CI then keeps each flow's history.
fn name_as_maestro_does(case: &mut TestCase, names: &MaestroNames, status: FlowStatus) {
    let MaestroNames { name, tags, properties } = names;
    let given = |key: &str| properties.iter().find(|it| it.0 == key).map_or(name, |it| &it.1);
    case.name = name.into();
    case.set_classname(given("junitClassname"));
    let has_passed = matches!(status, FlowStatus::Passed | FlowStatus::Flaky);
    case.extra.insert("id".into(), given("junitId").into());
    case.extra.insert("status".into(), if has_passed { "SUCCESS" } else { "ERROR" }.into());
    let others = properties.iter().filter(|it| !["junitId", "junitClassname"].contains(&&*it.0));
    let tags = (!tags.is_empty()).then(|| ("tags".to_owned(), tags.join(", ")));
    case.add_properties(
        others.cloned().chain(tags).map(|(name, value)| Property::new(name, value)),
    );
}
