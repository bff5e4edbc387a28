//! The secrets that a step file shows by its names.

use super::action::Action;
use super::file::Flow;
use super::spec::Purpose;
use super::step::Step;
use crate::common::prelude::*;
use crate::engine::typing::Text;
use crate::engine::{Secrets, is_name_of_secret};
use crate::verbs::shared::verb::ClientOptions;

impl Flow {
    /// What is a secret by the name of its variable or its field, or by how it is passed.
    pub fn secrets(&self, client: &ClientOptions) -> Vec<String> {
        let mut secrets = self.secret_values.clone();
        for mut step in self.steps.iter().cloned() {
            let target = step.action.target().and_then(|it| it.selector.as_label());
            // A step that fails here is refused before the run.
            _ = step.resolve_in_client(client);
            if let Action::Launch(launch) = &step.action {
                secrets.extend(launch.secrets().map(String::from));
            }
            let is_secret = |it: &&mut Text| {
                it.variable.is_some() || target.iter().any(|it| is_name_of_secret(it))
            };
            secrets.extend(step.action.text_mut().filter(is_secret).map(|it| it.content.clone()));
        }
        secrets
    }

    /// Those of the texts that a step looks for. A simulator must not mask them, or none would be found.
    pub fn sought_among(&self, texts: &BTreeSet<String>) -> BTreeSet<String> {
        let sought = |step: &Step| match step.action.name().spec().purpose {
            Purpose::Check => Some(step.to_string()),
            _ => step.action.target().map(|it| it.in_shell_words()),
        };
        let all = folded(&self.steps.iter().filter_map(sought).join("\n"));
        texts.iter().filter(|it| all.contains(&folded(it))).cloned().collect()
    }

    /// Has each step tell the simulator of the secrets that it passes, except the `sought` ones.
    pub fn mark_secrets(&mut self, client: &ClientOptions, sought: &BTreeSet<String>) {
        let secrets: BTreeSet<_> = self.secrets(client).into_iter().collect();
        let lines = self.steps.iter().map(Step::to_string).collect_vec();
        for secret in (&secrets - sought).difference(&self.sought_among(&secrets)) {
            let mut only = Secrets::default();
            only.keep_text(secret);
            for (step, line) in self.steps.iter_mut().zip(&lines) {
                let is_typed = step.action.text_mut().is_some_and(|it| only.is_one(&it.content));
                if is_typed || only.is_or_holds_one(line) {
                    step.secrets.push(Text::literal(secret));
                }
            }
        }
    }
}
