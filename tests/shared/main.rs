//! Trees captured on real simulators, and step files stored with each release.
//!
//! They are other people's data, or are kept apart from the code, in ../shared. Without that folder
//! each test is reported as ignored, or fails if `CI` is set.

#[path = "../support/mod.rs"]
mod support;

mod expected;
mod listings;

use std::path::{Path, PathBuf};

use libtest_mimic::{Arguments, Completion, Trial};

use support::{Rig, assert_has};

const IN_SIMULATOR_APPS: [(&str, &str); 9] = [
    ("alert", "FixtureSwiftUI"),
    ("bluesky-sheet", "Bluesky"),
    ("bluesky-typeahead", "Bluesky"),
    ("context-menu", "Placeholder"),
    ("edit-menu", "FixtureSwiftUI"),
    ("floating-toolbar", "Placeholder"),
    ("search-sheet", "Placeholder"),
    ("signin-hidden-fields", "RnSmoke"),
    ("sticky-feed", "Placeholder"),
];

fn main() -> std::process::ExitCode {
    let mut trials = vec![
        trial("every_capture_has_an_expectation", listings::every_capture_has_an_expectation),
        trial("the_released_step_file_of_format_1_runs", the_released_step_file_of_format_1_runs),
    ];
    for expected in expected::CAPTURES {
        trials.push(trial(expected.capture, |shared| listings::check(shared, expected)));
    }
    for (name, app) in IN_SIMULATOR_APPS {
        let capture = format!("trees/in-simulator/{name}");
        trials.push(trial(&format!("{capture} names its app"), move |shared| {
            listings::check_app(shared, &capture, app)
        }));
    }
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

fn the_released_step_file_of_format_1_runs(shared: &Path) {
    let rig = Rig::one().with_env("PASSWORD", "hunter22");
    let printed =
        rig.ok(&["do", "--file", shared.join("released/format-1.steps").to_str().unwrap()]);
    assert_has(&printed, "\n13. waited 10 ms\n");
}
