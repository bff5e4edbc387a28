//! Takes a screenshot into a file of the caller's.

use super::requests::Caller;
use crate::common::prelude::*;
use crate::frontend::output::ReplyContext;
use crate::supervisor::{Body, Command, Reply};
use crate::transport::Progress;
use crate::verbs::files;

impl Caller {
    /// Asks for a screenshot, and saves it at `path` or else in a new temporary file.
    pub async fn shot(
        &self,
        command: Command,
        path: Option<&Path>,
        progress: Progress<'_>,
    ) -> Result<(Reply, ReplyContext)> {
        let path = path.map(files::image_destination).transpose()?;
        let reply = self.ask(command, progress).await;
        let Ok(Body::Shot(shot)) = &reply.body else { return Ok((reply, ReplyContext::Plain)) };
        let path = path.map_or_else(files::temporary_image, Ok)?;
        files::save_image(&shot.png, &path)?;
        Ok((reply, ReplyContext::ShotSavedAt(path)))
    }
}
