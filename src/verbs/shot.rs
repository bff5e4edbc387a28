//! `shot`, as a step.

use std::error::Error;
use std::fs;

use super::shared::prelude::*;
use crate::device::Setting;
use crate::engine::{CoveredPicture, Difference, ShotOptions, shot};
use crate::screen::canvas;

pub const SPEC: Spec = Spec {
    about: "Save a screenshot",
    details: "It saves PNG or JPEG, as the path says. `--points` scales it to one pixel a point. \
        `--compare` fails if the screen differs from a baseline.",
    usage: "[PATH] [--points] [--compare BASELINE [--tolerance PERCENT]]",
    examples: &["simfast shot dark.png"],
    mcp_usage: "shot PATH [--compare FILE]",
    flags: &[("points", Takes::Nothing), ("compare", Takes::Word), ("tolerance", Takes::Word)],
    ..Spec::CHECK
};

const MAX_BASELINE_BYTES: u64 = 64 << 20;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shot {
    /// With a comparison, it can be empty.
    pub path: PathBuf,
    pub points: bool,
    pub comparison: Option<Comparison>,
}

/// What `shot --compare` is to match.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Comparison {
    /// One picture, or a folder with one for each model and appearance.
    pub baseline: CallerFile,
    pub tolerance_percent: f64,
    /// The client sets these two.
    pub is_missing: bool,
    pub updates: bool,
}

pub fn parse(operands: &Operands) -> Result<Shot> {
    let (path, given) = (operands.phrase(), operands.value("tolerance"));
    let tolerance = given.map_or(Ok(0.0), |text| text.trim_end_matches('%').parse());
    let Some(tolerance_percent) = tolerance.ok().filter(|it| (0.0..100.0).contains(it)) else {
        let given = quoted(given.unwrap_or_default());
        bail!(Usage, "--tolerance takes a percentage from 0 to under 100, as in 0.5, not {given}")
    };
    let baseline = operands.value("compare").filter(|it| !is_blank(it)).map(CallerFile::at);
    if baseline.is_none() && (given.is_some() || path.is_empty()) {
        bail!(
            Usage,
            "shot needs a file's path or --compare BASELINE, and --tolerance needs --compare"
        );
    }
    let compare =
        |baseline| Comparison { baseline, tolerance_percent, is_missing: false, updates: false };
    Ok(Shot {
        path: path.into(),
        points: operands.has("points"),
        comparison: baseline.map(compare),
    })
}

#[async_trait]
impl Verb for Shot {
    fn print(&self, line: &mut Line) {
        let comparison = self.comparison.as_ref();
        line.words(self.asked_path().map(Path::display)).flag("--points", self.points);
        line.value("--compare", comparison.map(|it| it.baseline.path.display()));
        line.unless_usual("--tolerance", comparison.map_or(0.0, |it| it.tolerance_percent), 0.0);
    }

    fn secret(&mut self) -> Secret<'_> {
        Secret::MaskKnown
    }

    fn acts(&self) -> bool {
        false
    }

    fn resolve_in_client(&mut self, client: &ClientOptions) -> Result<()> {
        if let Some(path) = self.asked_path() {
            self.path = media_files::image_destination(path)?;
        }
        let Some(comparison) = &mut self.comparison else { return Ok(()) };
        comparison.updates = client.updates_shots;
        find_baseline(comparison)
    }

    fn files_mut(&mut self) -> &mut [CallerFile] {
        let comparison = self.comparison.as_mut().filter(|it| !it.is_missing);
        comparison.map_or(&mut [], |it| std::slice::from_mut(&mut it.baseline))
    }

    fn save(&self, file: &OutputFile) -> Result<PathBuf> {
        let baseline = self.comparison.as_ref().filter(|it| it.updates).map(|it| &it.baseline.path);
        let path = match (file.role, self.asked_path(), baseline) {
            (FileRole::Asked, ..) => self.path.clone(),
            (FileRole::Difference, None, _) => media_files::temporary_image()?,
            (FileRole::Difference, Some(path), _) => path.with_extension("diff.png"),
            (FileRole::Baseline, _, None) => return Err(files::not_asked_for()),
            (FileRole::Baseline, _, Some(picture)) if picture.is_file() => picture.clone(),
            (FileRole::Baseline, _, Some(folder)) => {
                fs::create_dir_all(folder).context(Code::File, files::cannot_write(folder))?;
                folder.join(file.path.file_name().unwrap_or_default()).with_extension("png")
            }
        };
        match file.role {
            FileRole::Baseline => media_files::check_baseline(&path)?,
            FileRole::Asked | FileRole::Difference => _ = media_files::image_destination(&path)?,
        }
        let png = fs::read(&file.stored).context(Code::File, "cannot read the screenshot")?;
        media_files::save_image(&png, &path).map(|()| path)
    }

    async fn run(&self, driver: &mut Driver) -> Result<Effect> {
        if let Some(comparison) = &self.comparison {
            return self.compare(driver, comparison).await;
        }
        let (shot, _) =
            shot::take(driver, ShotOptions { points: self.points, marks: false }).await?;
        files::add_output_file(driver, FileRole::Asked, &self.path, |file| {
            fs::write(file, &shot.png)
        })?;
        if let Some(seen) = driver.latest().filter(|_| driver.options().lists_each_step) {
            let covered = CoveredPicture::of(driver, shot.png, seen, false, |_| Vec::new()).await;
            // A crash that this read found is the step's. A tree that cannot be read only costs the report its picture.
            match covered {
                Err(death) if death.code == Code::AppCrashed => return Err(death),
                covered => driver.exhibits().picture = covered.ok().map(|it| it.0),
            }
        }
        Ok(effect!["saved ", shown_path(&self.path)])
    }
}

impl Shot {
    fn asked_path(&self) -> Option<&Path> {
        Some(&*self.path).filter(|path| !path.as_os_str().is_empty())
    }

    /// Secrets are covered, as a baseline gets committed and a difference goes into a report.
    async fn compare(&self, driver: &mut Driver, comparison: &Comparison) -> Result<Effect> {
        let (picture, seen) = CoveredPicture::take(driver, self.points, |_| Vec::new()).await?;
        let png = picture.png.clone();
        driver.exhibits().picture = driver.options().lists_each_step.then_some(picture);
        if let Some(path) = self.asked_path() {
            files::add_output_file(driver, FileRole::Asked, path, |file| fs::write(file, &png))?;
        }
        let (given, name) = (&comparison.baseline, variant_name(driver).await?);
        let within = |folder: &Path| {
            if given.on_this_machine().is_file() { folder.to_owned() } else { folder.join(&name) }
        };
        let (file, baseline) = (within(given.on_this_machine()), shown_path(&within(&given.path)));
        let is_missing = comparison.is_missing || !file.exists();
        // The status bar's clock always differs.
        let (screen, top, new) = (seen.tree().bounds, seen.tree().insets.top, png.clone());
        let area = Rect { y: top, height: screen.height - top, ..screen };
        let compare = move || compared(&file, &new, area, screen);
        let compared =
            off_thread(Code::File, &format!("cannot compare the screen with {baseline}"), compare)
                .await;
        match compared {
            Ok(Likeness::Differs(percent, _))
                if !is_missing && percent <= comparison.tolerance_percent =>
            {
                Ok(effect!["the screen matches {baseline}: {percent:.2}% of it differs"]
                    .with_value(&baseline))
            }
            _ if comparison.updates && !matches!(compared, Ok(Likeness::LfsPointer)) => {
                files::add_output_file(driver, FileRole::Baseline, name.as_ref(), |file| {
                    fs::write(file, &png)
                })?;
                Ok(effect!["saved the screen as the baseline {baseline}"].with_value(&baseline))
            }
            _ if is_missing => bail!(
                File,
                "there is no baseline {baseline}; run the same command with --update-shots to save this screen as it"
            ),
            Err(error) => Err(error.followed_by("; --update-shots replaces it")),
            Ok(Likeness::OtherSize([old, new])) => {
                let sizes =
                    format!("{} x {} pixels, and the screen {} x {}", old.0, old.1, new.0, new.1);
                bail!(
                    AssertionFailed,
                    "{baseline} differs in size: it has {sizes}; if that is as it should be, run with --update-shots"
                )
            }
            Ok(Likeness::LfsPointer) => bail!(
                File,
                "{baseline} is a Git LFS pointer, and not the picture; run `git lfs pull`"
            ),
            Ok(Likeness::Differs(percent, picture)) => {
                files::add_output_file(driver, FileRole::Difference, &self.path, |file| {
                    fs::write(file, picture.unwrap_or_default())
                })?;
                bail!(
                    AssertionFailed,
                    "{:.2}% of the screen differs from {baseline}, and {}% may; if that is as it should be, run with --update-shots",
                    percent.max(0.01),
                    comparison.tolerance_percent
                )
            }
        }
    }
}

enum Likeness {
    /// By this percentage, which may be zero, and as this picture shows.
    Differs(f64, Option<Vec<u8>>),
    OtherSize([(u32, u32); 2]),
    LfsPointer,
}

/// The sizes are compared first, as a tiny file can hold a huge picture.
fn compared(
    baseline: &Path,
    new: &[u8],
    area: Rect,
    screen: Rect,
) -> Result<Likeness, Box<dyn Error + Send + Sync>> {
    if !fs::metadata(baseline).is_ok_and(|it| it.is_file() && it.len() <= MAX_BASELINE_BYTES) {
        return Err("it is no file, or is over the limit of 64 MiB".into());
    }
    let old = fs::read(baseline)?;
    if old.starts_with(media_files::LFS_POINTER) {
        return Ok(Likeness::LfsPointer);
    }
    let sizes = [canvas::size_of(&old)?, canvas::size_of(new)?];
    if sizes[0] != sizes[1] {
        return Ok(Likeness::OtherSize(sizes));
    }
    let difference = Difference::between(&old, new, area, screen)?;
    let percent = difference.percent();
    Ok(Likeness::Differs(
        percent,
        (percent > 0.0).then(|| canvas::png(&difference.picture())).transpose()?,
    ))
}

/// As in `iPhone-17-Pro-dark.png`.
async fn variant_name(driver: &mut Driver) -> Result<String> {
    let appearance = driver.state().read(Setting::Appearance).await?.unwrap_or("unknown".into());
    let name = format!("{} {appearance}", driver.journal.lock().model);
    Ok(name.replace(|c: char| !c.is_alphanumeric(), "-") + ".png")
}

/// `home.png` is one picture if it exists, and otherwise the folder `home`.
fn find_baseline(Comparison { baseline, is_missing, updates, .. }: &mut Comparison) -> Result<()> {
    let path = &mut baseline.path;
    if *updates && path.is_symlink() && path.is_file() {
        media_files::check_baseline(path)?;
    }
    if !path.exists() && files::has_extension(path, &["png"]) {
        path.set_extension("");
    }
    *is_missing = !path.exists();
    let absolute = path.canonicalize().or_else(|_| std::path::absolute(&*path));
    *path = absolute.context(Code::Usage, "bad path")?;
    // Without this check, a mistyped path could send a whole project to another machine.
    if path.read_dir().into_iter().flatten().flatten().any(|entry| entry.path().is_dir()) {
        bail!(File, "{} has folders in it; give each baseline a name of its own", shown_path(path));
    }
    Ok(())
}
