//! Takes a screenshot into a file of the caller's.

use std::path::Path;

use super::outputs;
use super::requests::Caller;
use crate::engine::ShotOptions;
use crate::failure::{Code, Context, Result};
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
        let path = path.map(outputs::image_destination).transpose()?;
        let reply = self.ask(Command::Work(Work::Shot(options)), progress).await;
        let Ok(Body::Shot(shot)) = &reply.body else { return Ok((reply, ReplyContext::Plain)) };
        let temporary =
            || Ok(tempfile::Builder::new().prefix("simfast-").suffix(".png").tempfile()?.keep()?.1);
        let path = path
            .map_or_else(temporary, std::io::Result::Ok)
            .context(Code::File, "cannot make a file for the screenshot")?;
        outputs::save_image(&shot.png, &path)?;
        Ok((reply, ReplyContext::ShotSavedAt(path)))
    }
}
