//! The secrets of a step file.

use super::action::Action;
use super::file::Flow;
use crate::engine::is_name_of_secret;
use crate::verbs::shared::verb::ClientOptions;

impl Flow {
    /// What is a secret by its name, or by how it is passed.
    pub fn secrets(&self, client: &ClientOptions) -> Vec<String> {
        let mut secrets = self.named_secrets();
        for mut step in self.known_steps().map(|it| it.0.clone()) {
            // A step that fails here is refused before the run.
            _ = step.resolve_in_client(client);
            if let Action::Launch(launch) = &step.action {
                secrets.extend(launch.secrets().map(String::from));
            }
            let from_variable = step.action.text_mut().filter(|it| it.variable.is_some());
            secrets.extend(from_variable.map(|it| it.content.clone()));
        }
        secrets
    }

    /// By the name of a variable, a field or a parameter.
    pub fn named_secrets(&self) -> Vec<String> {
        let mut secrets = self.secret_values.clone();
        for mut action in self.known_steps().map(|it| it.0.action.clone()) {
            let field = action.target().and_then(|it| it.selector.as_label());
            let text = action.text_mut().filter(|_| field.iter().any(|it| is_name_of_secret(it)));
            secrets.extend(text.map(|it| it.content.clone()));
            secrets.extend(action.named_secrets());
        }
        secrets.sort();
        secrets.dedup();
        secrets
    }
}
