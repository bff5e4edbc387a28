//! Saves the screenshots and videos that steps made.

use std::fs;

use crate::common::prelude::*;
use crate::engine::{FileRole, OutputFile, Report};
use crate::verbs::{Step, files};

/// Each file's `path` becomes where it now is. One that cannot be saved fails the request, and
/// stays where it was.
pub fn save_all(report: &mut Report, steps: &[Step]) {
    for file in std::mem::take(&mut report.files) {
        match steps
            .get(file.step)
            .ok_or_else(files::not_asked_for)
            .and_then(|it| it.action.save(&file))
        {
            Ok(path) => {
                _ = fs::remove_file(&file.stored);
                if file.role == FileRole::Difference {
                    report.warn(format!(
                        "the baseline, the screen and their difference are side by side in {}",
                        shown_path(&path)
                    ));
                }
                report.files.push(OutputFile { path, ..file });
            }
            Err(failure) => {
                let failure =
                    failure.followed_by(format!("; the file is at {}", shown_path(&file.stored)));
                if let Some(step) = report.steps.get_mut(file.step) {
                    (step.effect, step.failure) = (None, Some(failure.clone()));
                }
                report.failure.get_or_insert(failure);
            }
        }
    }
}
