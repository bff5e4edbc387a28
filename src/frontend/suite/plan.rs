//! Finds the flows that were asked for, and checks them all before any runs.

use walkdir::WalkDir;

use crate::common::prelude::*;
use crate::frontend::caller::{Caller, ClaimOptions, read_flow, refuse_undeclared};
use crate::verbs::Variables;

pub struct SuiteOptions {
    pub paths: Vec<PathBuf>,
    pub tags: Vec<String>,
    pub variables: Variables,
    pub jobs: Option<usize>,
    pub retries: usize,
    pub claim: ClaimOptions,
    pub junit: Option<PathBuf>,
    pub out: Option<PathBuf>,
    pub video: bool,
    /// The flags that a rerun needs too, in the shell's words.
    pub rerun_flags: Vec<String>,
}

/// Only the paths are kept, so that memory does not grow with the suite.
pub fn flows(options: &SuiteOptions, caller: &Caller) -> Result<Vec<PathBuf>> {
    let (mut chosen, mut seen) = (Vec::new(), BTreeSet::new());
    let (mut declared, mut tags) = (BTreeSet::new(), BTreeSet::new());
    let wanted: BTreeSet<String> = options
        .tags
        .iter()
        .flat_map(|it| it.split(','))
        .map(|it| it.trim().trim_start_matches('@').to_lowercase())
        .collect();
    for root in &options.paths {
        for path in files_under(root)?
            .into_iter()
            .filter(|it| seen.insert(it.canonicalize().unwrap_or(it.clone())))
        {
            let flow = read_flow(&path, &options.variables)?;
            if wanted.is_empty() || !wanted.is_disjoint(&flow.tags) {
                caller.check_flow(&flow)?;
                chosen.push(path);
            }
            declared.extend(flow.declared);
            tags.extend(flow.tags);
        }
    }
    let listed = |set: BTreeSet<String>| {
        if set.is_empty() { "none".into() } else { Vec::from_iter(set).join(", ") }
    };
    if seen.is_empty() {
        let paths = listed(options.paths.iter().map(|it| shown_path(it)).collect());
        bail!(
            Usage,
            "there are no flows in {paths}: a flow is a *.steps file whose name does not begin with _"
        );
    }
    if !wanted.is_subset(&tags) {
        bail!(
            Usage,
            "no flow has the tag {}; their tags are: {}",
            listed(&wanted - &tags),
            listed(tags)
        );
    }
    refuse_undeclared(&options.variables, &declared).map(|()| chosen)
}

fn files_under(root: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in WalkDir::new(root).follow_links(true).sort_by_file_name() {
        let entry = entry.context(Code::File, format_args!("cannot read {}", shown_path(root)))?;
        let name = entry.file_name().to_string_lossy().to_lowercase();
        // macOS leaves a `._NAME` beside each file on some disks.
        let is_flow = name.ends_with(".steps") && !name.starts_with('_') && !name.starts_with("._");
        if entry.file_type().is_file() && (is_flow || entry.depth() == 0) {
            files.push(entry.into_path());
        }
    }
    Ok(files)
}
