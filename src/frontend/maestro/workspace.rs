//! A folder of flows and its `config.yaml`: which flows are tests, and in what order.

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use walkdir::WalkDir;

use super::options::{Options, refuse_near_misses, texts};
use super::yaml::{self, Node};
use crate::common::prelude::*;
use crate::frontend::caller::is_maestro_flow;

const CONFIG_NAMES: [&str; 2] = ["config.yaml", "config.yml"];

#[derive(Default)]
pub struct Workspace {
    config: Option<PathBuf>,
    /// The files to take and those to leave out. Without them, the folder's top level is taken.
    globs: Option<[GlobSet; 2]>,
    pub include_tags: Vec<String>,
    pub exclude_tags: Vec<String>,
    /// The names of the flows that run first, in turn.
    pub order: Vec<String>,
    pub stops_at_failure: bool,
    pub output_folder: Option<PathBuf>,
}

impl Workspace {
    /// Without `given`, the first of the folders that has a configuration gives it.
    pub fn read(given: Option<&Path>, paths: &[PathBuf]) -> Result<Workspace> {
        let mut usual = paths.iter().flat_map(|folder| CONFIG_NAMES.map(|it| folder.join(it)));
        let Some(path) = given.map(PathBuf::from).or_else(|| usual.find(|it| it.is_file())) else {
            return Ok(Workspace::default());
        };
        let (config, documents) = (path.canonicalize().ok(), yaml::documents(&path, "")?);
        let Some(node) = documents.first() else {
            return Ok(Workspace { config, ..Workspace::default() });
        };
        refuse_near_misses(node, "flows includeTags excludeTags executionOrder testOutputDir")?;
        let list = |of: &Node, key| {
            Result::<Vec<_>>::Ok(texts(of.get(key), key)?.into_iter().map(String::from).collect())
        };
        let order = node.get("executionOrder").cloned().unwrap_or(node.null());
        let in_order =
            Options::of(&order, "executionOrder", "flowsOrder continueOnFailure", false)?;
        Ok(Workspace {
            config,
            globs: node.get("flows").map(globs).transpose()?,
            include_tags: list(node, "includeTags")?,
            exclude_tags: list(node, "excludeTags")?,
            order: list(&order, "flowsOrder")?,
            stops_at_failure: in_order.flag("continueOnFailure")? == Some(false),
            output_folder: node.get("testOutputDir").and_then(Node::text).map(PathBuf::from),
        })
    }

    pub fn flows_in(&self, folder: &Path) -> Result<Vec<PathBuf>> {
        let (mut flows, depth) = (Vec::new(), if self.globs.is_some() { usize::MAX } else { 1 });
        for entry in WalkDir::new(folder).follow_links(true).max_depth(depth).sort_by_file_name() {
            let entry =
                entry.context(Code::File, format_args!("cannot read {}", shown_path(folder)))?;
            let (path, name) = (entry.path(), entry.file_name().to_string_lossy());
            let relative = path.strip_prefix(folder).unwrap_or(path);
            let is_wanted =
                |[taken, left]: &[GlobSet; 2]| taken.is_match(relative) && !left.is_match(relative);
            // macOS leaves a `._NAME` beside each file on some disks.
            let is_flow =
                is_maestro_flow(path) && !CONFIG_NAMES.contains(&&*name) && !name.starts_with("._");
            if entry.file_type().is_file()
                && is_flow
                && self.globs.as_ref().is_none_or(is_wanted)
                && path.canonicalize().ok() != self.config
            {
                flows.push(entry.into_path());
            }
        }
        Ok(flows)
    }
}

fn globs(list: &Node) -> Result<[GlobSet; 2]> {
    let mut sets = [GlobSetBuilder::new(), GlobSetBuilder::new()];
    for text in texts(Some(list), "flows")? {
        let pattern = text.trim_start_matches('!').trim_start_matches("./");
        // In Java `**` crosses folders wherever it stands.
        let pattern = if pattern.starts_with("**") && !pattern.starts_with("**/") && pattern != "**"
        {
            format!("**/{}", &pattern[1..])
        } else {
            pattern.into()
        };
        let glob = GlobBuilder::new(&pattern).literal_separator(true).build();
        sets[usize::from(text.starts_with('!'))]
            .add(glob.map_err(|why| list.refuse(why.to_string()))?);
    }
    let [taken, left] = sets.map(|it| it.build().map_err(|why| list.refuse(why.to_string())));
    Ok([taken?, left?])
}
