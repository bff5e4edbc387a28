//! Finds the flows that were asked for, and checks them all before any runs.

use walkdir::WalkDir;

use crate::common::prelude::*;
use crate::engine::Secrets;
use crate::frontend::caller::{Caller, ClaimOptions, FlowFile, FlowOptions, refuse_undeclared};
use crate::verbs::{Action, Step, WhichPlatform};

#[derive(clap::Args)]
pub struct SuiteOptions {
    /// Step files, or folders with *.steps files in them
    #[arg(value_name = "PATH", required = true)]
    pub paths: Vec<PathBuf>,
    /// The most simulators to use [default: all that are booted and free]
    #[arg(long, short, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=64))]
    pub jobs: Option<u8>,
    /// How often a flow that fails runs again
    #[arg(long, value_name = "N", default_value_t = 0, value_parser = clap::value_parser!(u8).range(..=10))]
    pub retries: u8,
    /// Only flows that have one of these in a `# tags:` line
    #[arg(long = "tag", value_name = "TAG")]
    pub tags: Vec<String>,
    /// Write JUnit XML
    #[arg(long, value_name = "FILE")]
    pub junit: Option<PathBuf>,
    /// Write an HTML report, as index.html
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// Put a video of each failure in the report. Any part that shows a secret is left out
    #[arg(long, requires = "out")]
    pub video: bool,
    /// Shorten animations, as with --fast on every launch [env: SIMFAST_FAST]
    #[arg(long)]
    pub fast: bool,
    #[command(flatten)]
    pub flow: FlowOptions,
    #[command(flatten)]
    pub claim: ClaimOptions,
    /// The flags that a rerun needs too, in the shell's words.
    #[arg(skip)]
    pub rerun_flags: Vec<String>,
}

#[derive(Default)]
pub struct Plan {
    /// Only the paths are kept, so that memory does not grow with the suite.
    pub flows: Vec<PathBuf>,
    pub secrets: Secrets,
    /// The variables of `-e` that any flow types or gives to the app, or that are secrets.
    pub private_variables: BTreeSet<String>,
}

pub fn read(options: &SuiteOptions, caller: &Caller, platform: WhichPlatform) -> Result<Plan> {
    let (mut plan, mut seen) = (Plan::default(), BTreeSet::new());
    let (mut declared, mut tags) = (BTreeSet::new(), BTreeSet::new());
    let variables = options.flow.variables()?;
    let normalize = |tag: &str| tag.trim().trim_start_matches('@').to_lowercase();
    let wanted: BTreeSet<_> =
        options.tags.iter().flat_map(|it| it.split(',')).map(normalize).collect();
    for root in &options.paths {
        let is_new = |path: &PathBuf| seen.insert(path.canonicalize().unwrap_or(path.clone()));
        for path in files_under(root)?.into_iter().filter(is_new) {
            let mut flow = FlowFile::read(&path)?.parse(&variables, platform)?;
            if wanted.is_empty() || !wanted.is_disjoint(&flow.tags) {
                caller.check_flow(&flow)?;
                plan.flows.push(path);
            }
            flow.secrets(&caller.options).iter().for_each(|it| plan.secrets.keep_text(it));
            let passed = |step: &mut Step| match &mut step.action {
                Action::Launch(launch) => launch.0.env.iter().map(|it| it.1.clone()).collect(),
                action => Vec::from_iter(action.text_mut().map(|it| it.content.clone())),
            };
            let typed = flow.steps.iter_mut().flat_map(passed).collect_vec();
            let is_typed =
                |value: &str| !value.is_empty() && typed.iter().any(|it| it.contains(value));
            let private = variables
                .0
                .iter()
                .filter(|(_, it)| is_typed(it) || plan.secrets.is_or_holds_one(it));
            plan.private_variables.extend(private.map(|(name, _)| name.clone()));
            declared.extend(flow.declared);
            tags.extend(flow.tags);
        }
    }
    if seen.is_empty() {
        let paths = listed(options.paths.iter().map(|it| shown_path(it)).collect());
        let rule = "a flow is a *.steps file whose name does not begin with _";
        bail!(Usage, "there are no flows in {paths}: {rule}");
    }
    if !wanted.is_subset(&tags) {
        let missing = listed(&wanted - &tags);
        bail!(Usage, "no flow has the tag {missing}; their tags are: {}", listed(tags));
    }
    refuse_undeclared(&variables, &declared).map(|()| plan)
}

fn listed(names: BTreeSet<String>) -> String {
    if names.is_empty() { "none".into() } else { names.iter().join(", ") }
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
