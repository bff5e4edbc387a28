//! What the tools say of their own versions, for bug reports.

use futures_util::future::join_all;

use super::machine::{Machine, Tool, ToolCall, run_within};
use crate::common::prelude::*;

const DEADLINE: Duration = Duration::from_secs(10);
const QUESTIONS: [(&str, Tool, &str); 4] = [
    ("xcodebuild", Tool::Xcrun, "xcodebuild -version"),
    ("simctl", Tool::Xcrun, "simctl --version"),
    ("idb_companion", Tool::Companion, "--version"),
    ("axe", Tool::Axe, "--version"),
];

/// A tool that is missing or fails is left out.
pub async fn of_tools(machine: &dyn Machine) -> Vec<(String, String)> {
    let ask = |(name, tool, words): (&'static str, Tool, &'static str)| async move {
        let args = words.split(' ').map(Into::into).collect();
        let call = ToolCall { tool, args, env: Vec::new(), stdin: String::new() };
        let said = run_within(name, DEADLINE, machine.run(call)).await.ok()?;
        said.succeeded.then(|| (name.to_owned(), gist(&(said.stdout + &said.stderr))))
    };
    join_all(QUESTIONS.map(ask)).await.into_iter().flatten().collect()
}
