//! Screenshots, in the listing's own coordinates.

use super::covered::CoveredPicture;
use super::drawing::{CANNOT_EDIT, canvas_of, cover, mark};
use crate::common::prelude::*;
use crate::engine::driver::{Driver, Look, Observation};
use crate::engine::report::{Crash, Listing, PeekAge};
use crate::engine::secrets::masking::maskable;
use crate::screen::{Node, Rect, Screen, canvas};

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct ShotOptions {
    pub points: bool,
    pub marks: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Shot {
    pub png: Vec<u8>,
    pub width: u32,
    pub height: u32,
    /// What the marks' numbers mean.
    pub listing: Option<Listing>,
    pub crash: Option<Crash>,
    pub peeked: Option<PeekAge>,
}

/// Also gives the screen that is marked on it, if one is.
pub async fn take(
    driver: &mut Driver,
    options: ShotOptions,
) -> Result<(Shot, Option<Arc<Observation>>)> {
    // A picture is wanted most when the tree cannot be read, so only marks require a tree.
    let seen = match options.marks {
        true => Some(driver.observe(Look::Fresh).await?),
        false => driver.observe_if_readable().await?,
    };
    let png = driver.screenshot().await?;
    let display = driver.abilities().await?.display;
    let shot = edited(png, options, seen.as_ref().map(|it| it.screen().clone()), display).await?;
    Ok((shot, seen.filter(|_| options.marks)))
}

/// Scales and marks a screenshot as asked. `display` serves for a screen that was not read.
pub async fn edited(
    png: Vec<u8>,
    options: ShotOptions,
    screen: Option<Screen>,
    display: Option<Rect>,
) -> Result<Shot> {
    let size = canvas::size_of(&png);
    let (width, height) = size.context(Code::Device, "the screenshot is not a PNG")?;
    if !options.points && !options.marks {
        return Ok(Shot { png, width, height, ..Shot::default() });
    }
    let bounds = screen.as_ref().map(|it| it.bounds).or(display.filter(|_| width <= height));
    if options.points && bounds.is_none() {
        let why = "the screen's size in points is unknown while its tree cannot be read";
        bail!(Unreadable, ["{why}; leave out ", flag("points")]);
    }
    let (scale_to, marked) = (bounds.filter(|_| options.points), screen.filter(|_| options.marks));
    let size = marked.as_ref().map(|it| it.bounds).or(scale_to).unwrap_or_default();
    let edit = move || {
        let mut canvas = canvas_of(&png, scale_to, size)?;
        if let Some(marked) = marked {
            mark(&mut canvas, &marked, (0..marked.elements.len()).collect());
        }
        let (width, height) = canvas.image.dimensions();
        canvas::png(&canvas.image).map(|png| Shot { png, width, height, ..Shot::default() })
    };
    off_thread(Code::Device, CANNOT_EDIT, edit).await
}

impl CoveredPicture {
    /// The elements that `choose` gives are marked with their indexes. It needs a readable tree, to
    /// know what to cover.
    pub async fn take(
        driver: &mut Driver,
        points: bool,
        choose: impl FnOnce(&Observation) -> Vec<usize>,
    ) -> Result<(CoveredPicture, Arc<Observation>)> {
        let seen = driver.observe(Look::Fresh).await?;
        let png = driver.screenshot().await?;
        CoveredPicture::of(driver, png, seen, points, choose).await
    }

    /// For a screenshot that has just been taken, after the read `seen`.
    pub async fn of(
        driver: &mut Driver,
        png: Vec<u8>,
        seen: Arc<Observation>,
        points: bool,
        choose: impl FnOnce(&Observation) -> Vec<usize>,
    ) -> Result<(CoveredPicture, Arc<Observation>)> {
        // A secret may have moved while the picture was taken.
        let later = driver.observe(Look::Fresh).await?;
        let (covers, chosen) =
            ([seen.secret_frames(), later.secret_frames()].concat(), choose(&seen));
        let (screen, bounds) = (seen.screen().clone(), seen.screen().bounds);
        let edit = move || {
            let mut canvas = canvas_of(&png, points.then_some(bounds), bounds)?;
            cover(&mut canvas, &covers, bounds);
            mark(&mut canvas, &screen, chosen);
            canvas::png(&canvas.image)
        };
        let png = off_thread(Code::Device, CANNOT_EDIT, edit).await?;
        let nodes = [&seen, &later].into_iter().flat_map(|it| &it.tree().nodes);
        let texts_of =
            |it: &Node| [&it.label, &it.value].map(|text| Some((it.frame, text.clone()?)));
        let texts =
            nodes.filter(|it| it.frame.overlaps(bounds)).flat_map(texts_of).flatten().collect();
        Ok((CoveredPicture { png, bounds, texts }, seen))
    }
}

// The picture goes only to the caller who asked for it.
maskable!(Shot { listing crash peeked; png width height });
