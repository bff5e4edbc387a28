//! The secrets of a step file.

use super::action::Action;
use super::file::Flow;
use crate::engine::is_name_of_secret;
use crate::engine::typing::Text;
use crate::verbs::shared::verb::ClientOptions;

impl Flow {
    /// What is a secret by its name, or by how it is passed.
    pub fn secrets(&self, client: &ClientOptions) -> Vec<String> {
        let mut secrets = self.named_secrets();
        for mut step in self.steps.iter().cloned() {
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

    /// Has the first step tell the simulator of the secrets that only the file's names show.
    pub fn pass_on_secrets(&mut self) {
        let secrets = self.named_secrets().into_iter().map(Text::literal).collect();
        if let Some(first) = self.steps.first_mut() {
            first.secrets = secrets;
        }
    }

    /// By the name of a variable, a field or a parameter.
    fn named_secrets(&self) -> Vec<String> {
        let mut secrets = self.secret_values.clone();
        for mut action in self.steps.iter().map(|it| it.action.clone()) {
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
