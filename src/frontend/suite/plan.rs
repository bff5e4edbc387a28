//! Finds the flows that were asked for, and checks them all before any runs.

use walkdir::WalkDir;

use super::options::{Shard, SuiteOptions};
use crate::common::prelude::*;
use crate::engine::{Secrets, is_name_of_secret};
use crate::frontend::caller::{Caller, FlowFile, is_maestro_flow, refuse_undeclared};
use crate::frontend::maestro::{self, Header, Workspace};
use crate::verbs::{Action, Step, Variables, WhichPlatform};

const MOST_FAULTS_SHOWN: usize = 20;

#[derive(Default)]
pub struct Plan {
    /// Their steps are not kept, so that memory does not grow with the suite.
    pub flows: Vec<PlannedFlow>,
    /// The files that cannot run.
    pub faults: Vec<(PathBuf, Failure)>,
    pub secrets: Secrets,
    /// The variables of `-e` that any flow types or gives to the app, or that are secrets.
    pub private_variables: BTreeSet<String>,
    /// How many of the first flows must run in turn, on one simulator.
    pub in_order: usize,
    /// Whether a failure among those ends their turn.
    pub stops_at_failure: bool,
    pub output_folder: PathBuf,
}

pub struct PlannedFlow {
    pub path: PathBuf,
    /// A Maestro flow's own, or else its file's.
    pub name: String,
    pub tags: Vec<String>,
}

struct Planner<'a> {
    options: &'a SuiteOptions,
    caller: &'a Caller,
    platform: WhichPlatform<'a>,
    variables: Variables,
    workspace: Workspace,
    plan: Plan,
    /// `None` once there is a Maestro flow, which takes any variable.
    declared: Option<BTreeSet<String>>,
    /// Those of every flow, wanted or not.
    tags: BTreeSet<String>,
}

/// It fails for what is wrong with the suite as a whole. What is wrong with a file is among the faults.
pub fn read(options: &SuiteOptions, caller: &Caller, platform: WhichPlatform) -> Result<Plan> {
    let (variables, workspace) =
        (options.flow.variables()?, Workspace::read(options.config.as_deref(), &options.paths)?);
    let (plan, declared, tags) = (Plan::default(), Some(BTreeSet::new()), BTreeSet::new());
    let mut planner =
        Planner { options, caller, platform, variables, workspace, plan, declared, tags };
    let real = |path: &PathBuf| path.canonicalize().unwrap_or(path.clone());
    let hooks = options.setup.iter().chain(&options.teardown).collect_vec();
    let files: Vec<_> = options
        .paths
        .iter()
        .map(|it| files_under(it, &planner.workspace))
        .flatten_ok()
        .try_collect()?;
    let files = files
        .into_iter()
        .filter(|it| options.paths.contains(it) || hooks.iter().all(|hook| real(hook) != real(it)));
    let files = files.unique_by(real).collect_vec();
    if files.is_empty() {
        let paths = listed(options.paths.iter().map(|it| shown_path(it)));
        let rule = "a flow is a *.steps file whose name does not begin with _, or a Maestro flow at the folder's \
            top level or among the `flows` of its config.yaml";
        bail!(Usage, "there are no flows in {paths}: {rule}");
    }
    for (path, is_hook) in
        files.iter().map(|it| (it, false)).chain(hooks.iter().map(|it| (*it, true)))
    {
        let read = if is_maestro_flow(path) {
            planner.maestro_flow(path, is_hook)
        } else {
            planner.step_file(path, is_hook)
        };
        match read {
            Ok(flow) => planner.plan.flows.extend(flow.filter(|_| !is_hook)),
            Err(why) => planner.plan.faults.push((path.clone(), why)),
        }
    }
    if planner.plan.faults.is_empty() {
        planner.refuse_what_matches_nothing()?;
    }
    planner.arrange()
}

impl Plan {
    /// A subflow's fault is said once, however many flows run it.
    pub fn refuse_faults(&self) -> Result<()> {
        let Some((_, first)) = self.faults.first() else { return Ok(()) };
        let own_line = |it: &&Failure| {
            let (place, why) = it.message.split_once(": ").unwrap_or_default();
            (
                place.split(", ").next().map(|it| Path::new(it).file_name().map(PathBuf::from)),
                why.to_owned(),
            )
        };
        let all = self.faults.iter().map(|it| &it.1).unique_by(own_line).collect_vec();
        let more =
            all.len().checked_sub(MOST_FAULTS_SHOWN + 1).map(|it| format!("\nand {} more", it + 1));
        let others =
            all[1..].iter().take(MOST_FAULTS_SHOWN - 1).map(|it| format!("\n{it}")).join("");
        Err(first.clone().followed_by(others + &more.unwrap_or_default()))
    }
}

fn normalized(tag: &str) -> String {
    tag.trim().trim_start_matches('@').to_lowercase()
}

impl Planner<'_> {
    /// `None` if its tags leave it out.
    fn step_file(&mut self, path: &Path, is_hook: bool) -> Result<Option<PlannedFlow>> {
        let Planner { options, caller, variables, plan, .. } = self;
        let mut flow = FlowFile::read(path)?.parse(variables, self.platform)?;
        let has_any = |tags: &[String]| tags.iter().any(|it| flow.tags.contains(&normalized(it)));
        let is_wanted = is_hook
            || (options.tags.is_empty() || has_any(&options.tags))
                && !has_any(&options.excluded_tags);
        if is_wanted {
            caller.check_flow(&flow)?;
        }
        flow.secrets(&caller.options).iter().for_each(|it| plan.secrets.keep_text(it));
        let passed = |step: &mut Step| match &mut step.action {
            Action::Launch(launch) => launch.0.env.iter().map(|it| it.1.clone()).collect(),
            action => Vec::from_iter(action.text_mut().map(|it| it.content.clone())),
        };
        let typed = flow.steps.iter_mut().flat_map(passed).collect_vec();
        let is_typed = |value: &str| !value.is_empty() && typed.iter().any(|it| it.contains(value));
        let private =
            variables.0.iter().filter(|(_, it)| is_typed(it) || plan.secrets.is_or_holds_one(it));
        plan.private_variables.extend(private.map(|(name, _)| name.clone()));
        self.declared.iter_mut().for_each(|it| it.append(&mut flow.declared));
        self.tags.extend(flow.tags.iter().cloned());
        let name = path.file_stem().unwrap_or_default().to_string_lossy().into();
        Ok(is_wanted.then(|| PlannedFlow {
            path: path.into(),
            name,
            tags: flow.tags.into_iter().collect(),
        }))
    }

    /// Maestro's tags are case-sensitive, and do not apply to a file that is given alone.
    fn maestro_flow(&mut self, path: &Path, is_hook: bool) -> Result<Option<PlannedFlow>> {
        let Planner { options, workspace, variables, plan, .. } = self;
        self.declared = None;
        let Header { name, tags, app_id, .. } = maestro::Flow::read(path)?.header;
        // A script can take any variable anywhere, so only the app's identifier is known to be public.
        for (name, value) in &variables.0 {
            if is_name_of_secret(name) {
                plan.secrets.keep_text(value);
            }
            if !app_id.contains(&format!("${{{name}}}")) {
                plan.private_variables.insert(name.clone());
            }
        }
        let (included, excluded) = (
            [&options.tags, &workspace.include_tags],
            [&options.excluded_tags, &workspace.exclude_tags],
        );
        let has_any = |lists: [&Vec<String>; 2]| {
            lists.into_iter().flatten().any(|it| tags.iter().any(|tag| tag == it.trim()))
        };
        let is_tagged =
            (included.iter().all(|it| it.is_empty()) || has_any(included)) && !has_any(excluded);
        let is_alone = options.paths == [path];
        self.tags.extend(tags.iter().chain(options.tags.iter().filter(|_| is_alone)).cloned());
        Ok((is_hook || is_alone || is_tagged).then(|| PlannedFlow {
            path: path.into(),
            name,
            tags,
        }))
    }

    fn refuse_what_matches_nothing(&self) -> Result<()> {
        let is_known =
            |tag: &&String| self.tags.contains(tag.trim()) || self.tags.contains(&normalized(tag));
        let (missing, theirs) =
            (self.options.tags.iter().filter(|it| !is_known(it)).collect_vec(), listed(&self.tags));
        if !missing.is_empty() {
            bail!(
                Usage,
                "no flow has the tag {}; their tags are: {theirs}",
                listed(missing.iter().map(|it| normalized(it)))
            );
        } else if self.plan.flows.is_empty() {
            bail!(Usage, "the tags leave no flow to run; the flows' tags are: {theirs}");
        }
        self.declared.iter().try_for_each(|declared| refuse_undeclared(&self.variables, declared))
    }

    fn arrange(self) -> Result<Plan> {
        let Planner { options, workspace, mut plan, .. } = self;
        let turn = |flow: &PlannedFlow| {
            let is_it = |name: &String| {
                *name == flow.name || flow.path.file_stem().is_some_and(|it| it == &**name)
            };
            workspace.order.iter().position(is_it)
        };
        plan.flows.sort_by_key(|it| turn(it).unwrap_or(usize::MAX));
        plan.in_order = plan.flows.iter().filter_map(turn).count();
        if plan.in_order > 0 && (options.shard.is_some() || options.jobs > Some(1)) {
            bail!(
                Usage,
                "`executionOrder` runs flows in turn on one simulator, so leave out --shard and --jobs"
            );
        }
        if let Some(Shard { index, count }) = options.shard.filter(|_| plan.faults.is_empty()) {
            plan.flows = plan.flows.into_iter().skip(index).step_by(count).collect();
        }
        let output_folder =
            options.test_output_dir.clone().or(workspace.output_folder).unwrap_or_default();
        Ok(Plan { stops_at_failure: workspace.stops_at_failure, output_folder, ..plan })
    }
}

fn listed(names: impl IntoIterator<Item: std::fmt::Display>) -> String {
    Some(names.into_iter().join(", ")).filter(|it| !it.is_empty()).unwrap_or("none".into())
}

fn files_under(root: &Path, workspace: &Workspace) -> Result<Vec<PathBuf>> {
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
    if root.is_dir() {
        // Beside step files there may be YAML of any kind.
        let has_steps = !files.is_empty();
        let names_app = |path: &PathBuf| {
            std::fs::read(path).is_ok_and(|it| encoding_rs::UTF_8.decode(&it).0.contains("appId"))
        };
        files
            .extend(workspace.flows_in(root)?.into_iter().filter(|it| !has_steps || names_app(it)));
    }
    Ok(files)
}
