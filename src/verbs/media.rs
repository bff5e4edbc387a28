//! `media`.

use super::shared::prelude::*;

pub const SPEC: Spec = Spec {
    about: "Add photos or videos to the photo library",
    usage: "FILE...",
    examples: &["simfast media cat.jpg clip.mov"],
    mcp_usage: "media FILE",
    ..Spec::DEVICE
};

const PHOTOS: [&str; 9] = ["png", "jpg", "jpeg", "heic", "heif", "gif", "tif", "tiff", "webp"];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Media(pub Vec<CallerFile>);

pub fn parse(operands: &Operands) -> Result<Media> {
    if operands.phrase().is_empty() {
        bail!(Usage, "media needs a file's path");
    }
    Ok(Media(operands.words.iter().map(|it| CallerFile::at(&it.text)).collect()))
}

#[async_trait]
impl Verb for Media {
    fn print(&self, line: &mut Line) {
        line.words(self.0.iter().map(|it| it.path.display()));
    }

    fn secret(&mut self) -> Secret<'_> {
        Secret::MaskKnown
    }

    fn resolve_in_client(&mut self, _: &ClientOptions) -> Result<()> {
        self.0
            .iter_mut()
            .try_for_each(|file| photo_or_video(&file.path).map(|path| file.path = path))
    }

    fn files_mut(&mut self) -> &mut [CallerFile] {
        &mut self.0
    }

    async fn run(&self, driver: &mut Driver) -> Result<Effect> {
        let (state, paths) =
            (driver.state(), Vec::from_iter(self.0.iter().map(CallerFile::on_this_machine)));
        driver.change_apps(Duration::ZERO, state.add_media(&paths)).await?;
        Ok(accepted(driver, counted(paths.len(), "file") + " for the photo library"))
    }
}

fn photo_or_video(path: &Path) -> Result<PathBuf> {
    let path = files::existing(path)?;
    let has_content = path.metadata().is_ok_and(|it| it.is_file() && it.len() > 0);
    if !(files::has_extension(&path, &PHOTOS) || files::is_video(&path)) || !has_content {
        let (path, photos) = (shown_path(&path), PHOTOS.join(", "));
        bail!(File, "{path} is no photo or video; give a file of type {photos}, mp4 or mov");
    }
    Ok(path)
}
