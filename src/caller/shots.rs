//! Takes a screenshot into a file of the caller's.

use std::path::Path;

use super::requests::Caller;
use crate::engine::ShotOptions;
use crate::failure::{Code, Context, Result, bail};
use crate::present::ReplyContext;
use crate::wire::{Body, Command, Progress, Reply, Work};

impl Caller {
    /// Takes a screenshot, and saves it at `path` or else in a new temporary file.
    pub async fn shot(
        &self,
        options: ShotOptions,
        path: Option<&Path>,
        progress: Progress<'_>,
    ) -> Result<(Reply, ReplyContext)> {
        let path = path.map(std::path::absolute).transpose().context(Code::Usage, "bad path")?;
        if let Some(path) =
            path.as_ref().filter(|path| path.is_dir() || !path.parent().is_some_and(Path::is_dir))
        {
            bail!(
                File,
                "cannot write {}: give a file's name in a folder that exists",
                path.display()
            );
        }
        let reply = self.ask(Command::Work(Work::Shot(options)), progress).await;
        let Ok(Body::Shot(shot)) = &reply.body else { return Ok((reply, ReplyContext::Plain)) };
        let temporary =
            || Ok(tempfile::Builder::new().prefix("simfast-").suffix(".png").tempfile()?.keep()?.1);
        let path = path
            .map_or_else(temporary, std::io::Result::Ok)
            .context(Code::File, "cannot make a file for the screenshot")?;
        std::fs::write(&path, &shot.png)
            .context(Code::File, format_args!("cannot write {}", path.display()))?;
        Ok((reply, ReplyContext::ShotSavedAt(path)))
    }
}
