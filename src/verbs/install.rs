//! `install`.

use super::shared::apps::installed;
use super::shared::prelude::*;

pub const SPEC: Spec = Spec {
    about: "Install an .app that was built for the simulator, or an .apk",
    usage: "PATH",
    examples: &["simfast install build/Demo.app"],
    mcp_usage: "install PATH",
    ..Spec::APPS
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Install(pub CallerFile);

pub fn parse(operands: &Operands) -> Result<Install> {
    match operands.phrase() {
        path if path.is_empty() => {
            bail!(Usage, "install needs the path of an .app built for the simulator, or of an .apk")
        }
        path => Ok(Install(CallerFile::at(path))),
    }
}

#[async_trait]
impl Verb for Install {
    fn print(&self, line: &mut Line) {
        line.word(self.0.path.display());
    }

    fn secret(&mut self) -> Secret<'_> {
        Secret::MaskKnown
    }

    fn resolve_in_client(&mut self, client: &ClientOptions) -> Result<()> {
        self.0.path = files::existing(&self.0.path)?;
        (client.check_app)(&self.0.path)
    }

    fn files_mut(&mut self) -> &mut [CallerFile] {
        std::slice::from_mut(&mut self.0)
    }

    async fn run(&self, driver: &mut Driver) -> Result<Effect> {
        let apps = driver.apps();
        let app_id =
            driver.change_apps(Duration::ZERO, apps.install(self.0.on_this_machine())).await?;
        driver.note_expected_exit(&app_id).await;
        if installed(&*apps, &app_id).await?.is_none() {
            bail!(NotVerified, "the simulator took {app_id}, but does not list it as installed");
        }
        Ok(effect!["installed ", one_line(&app_id)])
    }
}
