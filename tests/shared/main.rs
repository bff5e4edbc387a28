//! Trees captured on real simulators and Android devices, and step files stored with each release.
//!
//! They are other people's data, or are kept apart from the code, in ../shared. Without that folder
//! each test is reported as ignored, or fails if `CI` is set.

#[path = "../kit/mod.rs"]
mod kit;

mod android;
mod audits;
mod cases;
mod expected;
mod gestures;
mod layered;
mod listings;
mod maestro;
mod recorded;

use std::path::{Path, PathBuf};

use libtest_mimic::{Arguments, Completion, Trial};

use kit::{Rig, assert_has};

fn main() -> std::process::ExitCode {
    let all: Vec<_> = [expected::CAPTURES, layered::CAPTURES, cases::CAPTURES, recorded::CAPTURES]
        .into_iter()
        .flatten()
        .collect();
    let mut trials = vec![
        trial(
            "the_released_step_file_of_format_1_gives_its_new_form",
            the_released_step_file_of_format_1_gives_its_new_form,
        ),
        trial("every_public_maestro_flow_loads", maestro::every_flow_loads),
        trial("apples_screens_have_no_audit_error", audits::apples_screens_have_no_error),
        trial(
            "the_released_suite_runs_and_its_baseline_opens",
            the_released_suite_runs_and_its_baseline_opens,
        ),
        trial("a_menu_is_scrolled_inside_itself", gestures::a_menu_is_scrolled_inside_itself),
        trial(
            "a_sliver_is_brought_clear",
            gestures::a_sliver_is_brought_clear_of_the_home_indicator,
        ),
        trial("a_code_is_read_back_from_its_label", gestures::a_code_is_read_back_from_its_label),
    ];
    for &expected in &all {
        let way = if expected.takes_point_reads { " by point reads" } else { "" };
        let name = format!("{}{way}", expected.capture);
        trials.push(trial(&name, |shared| listings::check(shared, expected)));
    }
    trials.push(trial("every_capture_has_an_expectation", move |shared| {
        listings::every_capture_has_an_expectation(shared, &all)
    }));
    for dump in android::DUMPS {
        trials
            .push(trial(&format!("android/{}", dump.name), |shared| android::check(shared, dump)));
    }
    trials.push(trial("every_dump_has_an_expectation", android::every_dump_has_an_expectation));
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn trial(name: &str, test: impl FnOnce(&Path) + Send + 'static) -> Trial {
    let shared = PathBuf::from(concat!(env!("CARGO_MANIFEST_DIR"), "/../shared"));
    Trial::ignorable_test(name, move || match shared.is_dir() {
        true => {
            test(&shared);
            Ok(Completion::Completed)
        }
        false if std::env::var_os("CI").is_some() => Err("CI needs ../shared".into()),
        false => Ok(Completion::ignored_with("../shared is not there")),
    })
}

fn the_released_step_file_of_format_1_gives_its_new_form(shared: &Path) {
    let (rig, path) =
        (Rig::one().with_env("PASSWORD", "hunter22"), shared.join("released/format-1.steps"));
    let refusal = rig.fails("usage", &["do", "--file", path.to_str().unwrap()]);
    for advice in [
        "format-1.steps:4: the variable",
        "format-1.steps:5: the variable",
        "write $${USER}",
        "whole text in quotes",
    ] {
        assert_has(&refusal, advice);
    }
    let text = std::fs::read_to_string(path).unwrap().replace("${", "$${");
    rig.write(
        "new.steps",
        text.replace("fill Name ", "fill Name \"").replace("--near x\n", "--near x\"\n"),
    );
    assert_has(&rig.ok(&["do", "--file", "new.steps"]), "\n13. waited 10 ms\n");
    let printed = rig.run(&["test", "new.steps"]).stdout;
    assert_has(&printed, "new.steps:10: no element matches \"Sign\" in full: \"Sign In\"");
    assert_has(&printed, "--contains");
}

fn the_released_suite_runs_and_its_baseline_opens(shared: &Path) {
    let suite = shared.join("released/6f9e8a5/suite");
    let printed = Rig::new(2, serde_json::json!({})).run(&["test", suite.to_str().unwrap()]).stdout;
    // Its baseline is of the virtual simulator as that was drawn then.
    assert_has(&printed, "4 flows: 1 failed, 3 passed");
    assert_has(&printed, "dark-mode.steps:4: ");
    assert_has(&printed, "% of the screen differs from ");
}
