//! Reads a step file with its includes, and runs it so that a failure says where it was.

use std::fs::File;
use std::io::{self, Read};

use super::requests::Caller;
use crate::common::prelude::*;
use crate::supervisor::{Body, Reply};
use crate::transport::Progress;
use crate::verbs::{Flow, MAX_STEP_BYTES, MAX_STEPS, Variables};

const MAX_FILE_BYTES: usize = MAX_STEPS * MAX_STEP_BYTES;

/// `-` is standard input.
pub fn read_flow(path: &Path, given: &Variables) -> Result<Flow> {
    let read = |path: &Path| {
        let true_path = path
            .canonicalize()
            .context(Code::File, format_args!("cannot read {}", shown_path(path)))?;
        // Only the first file may be a pipe, as an include is read again for each use.
        let bytes = if true_path.is_file() {
            read_file(&true_path, MAX_FILE_BYTES)?
        } else {
            bail!(File, "{} is not a file", shown_path(path))
        };
        Ok((true_path, bytes))
    };
    let name = Some(path).filter(|it| *it != Path::new("-"));
    let true_path = name.and_then(|it| it.canonicalize().ok());
    Flow::parse(name, (true_path, &read_file(path, MAX_FILE_BYTES)?), given, &read)
}

/// A misspelt name would leave the default in force.
pub fn refuse_undeclared(given: &Variables, declared: &BTreeSet<String>) -> Result<()> {
    match given.0.keys().find(|name| !declared.contains(*name)) {
        Some(stray) => {
            bail!(Usage, "-e gives {}, which no file declares with `var`", quoted(stray))
        }
        None => Ok(()),
    }
}

/// `-` is standard input.
pub fn read_file(file: &Path, most_bytes: usize) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut read =
        |source: &mut dyn Read| source.take(most_bytes as u64 + 1).read_to_end(&mut bytes);
    let length = if file == Path::new("-") {
        read(&mut io::stdin())
    } else {
        File::open(file).and_then(|mut file| read(&mut file))
    };
    if length.context(Code::File, format_args!("cannot read {}", shown_path(file)))? > most_bytes {
        bail!(Limit, "{} is over the limit of {} MiB", shown_path(file), most_bytes >> 20);
    }
    Ok(bytes)
}

impl Caller {
    /// Finds what would otherwise stop the flow only when it is run: a missing file or secret.
    pub fn check_flow(&self, flow: &Flow) -> Result<()> {
        let mut steps = flow.steps.iter().zip(&flow.places);
        steps.try_for_each(|(step, place)| {
            step.clone().complete(&self.options).map_err(|it| it.prefixed(place))
        })
    }

    pub async fn run_flow(&self, flow: &Flow, progress: Progress<'_>) -> Reply {
        let mut reply = self.run(flow.steps.clone(), progress).await;
        if let Ok(Body::Report(report)) = &mut reply.body
            && let Some((last, place)) = report.steps.iter_mut().zip(&flow.places).next_back()
        {
            last.failure
                .iter_mut()
                .chain(&mut report.failure)
                .for_each(|it| *it = it.clone().prefixed(place));
        }
        reply
    }
}
