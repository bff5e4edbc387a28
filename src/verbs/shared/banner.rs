//! Finds a notification's banner. It is the system's, and often no read finds it, so pictures count too.

use super::prelude::*;
use crate::engine::Difference;

/// A banner slides in within this time.
const SLIDE: Duration = Duration::from_millis(400);
const STRIP_HEIGHT: f64 = 28.0;
const LEAST_CHANGE_PERCENT: f64 = 2.0;

/// The screen before the push.
pub struct BannerWatch {
    /// The start of the banner's text, folded.
    words: String,
    seen: Option<Arc<Observation>>,
    /// `None` if the top of the screen was changing by itself.
    picture: Option<Vec<u8>>,
}

pub struct Banner {
    pub at: Point,
    /// Set if only this picture shows it.
    picture: Option<Vec<u8>>,
}

impl BannerWatch {
    pub async fn begin(driver: &mut Driver, words: String) -> Result<BannerWatch> {
        let (seen, first) =
            (driver.observe_if_readable().await?, driver.small_picture().await.ok());
        driver.pause_until(Instant::now() + SLIDE / 2).await?;
        let (mut picture, heights) =
            (driver.small_picture().await.ok(), driver.conventions().banner_heights);
        if let (Some(first), Some(second), Some(seen)) = (&first, &picture, &seen)
            && changed_strip(first, second, heights, seen.screen().bounds).await.is_some()
        {
            picture = None;
        }
        Ok(BannerWatch { words, seen, picture })
    }

    pub async fn find(&self, driver: &mut Driver, patience: Duration) -> Result<Option<Banner>> {
        let (deadline, mut was_pictured) = (Instant::now() + patience, false);
        loop {
            let seen = driver.observe(Look::Settled).await?;
            if let Some(at) = self.find_by_reads(driver, &seen, self.seen.as_deref()).await? {
                return Ok(Some(Banner { at, picture: None }));
            }
            match self.find_in_picture(driver, &seen).await {
                // The first picture may have caught it sliding in.
                Some(banner) if was_pictured => return Ok(Some(banner)),
                None if Instant::now() >= deadline => return Ok(None),
                found => was_pictured = found.is_some(),
            }
            driver.pause_until(Instant::now() + SLIDE).await?;
        }
    }

    pub async fn is_still_there(&self, driver: &mut Driver, banner: &Banner) -> Result<bool> {
        let seen = driver.observe(Look::Settled).await?;
        let Some(before) = &banner.picture else {
            return Ok(self.find_by_reads(driver, &seen, Some(&seen)).await?.is_some());
        };
        let now = driver.small_picture().await?;
        Ok(changed_strip(before, &now, &[banner.at.y], seen.screen().bounds).await.is_none())
    }

    /// What `before` shows of an app is that app's own.
    async fn find_by_reads(
        &self,
        driver: &mut Driver,
        seen: &Observation,
        before: Option<&Observation>,
    ) -> Result<Option<Point>> {
        for &y in driver.conventions().banner_heights {
            let at = Point { y, ..seen.screen().bounds.center() };
            let Some(hit) = driver.node_at(at, seen).await? else { continue };
            let is_the_apps_own = before.is_some_and(|it| {
                !it.tree().is_system && it.tree().nodes.iter().any(|old| old.matches_hit(&hit))
            });
            let mut texts = hit.label.iter().chain(&hit.value);
            if !is_the_apps_own && texts.any(|text| folded(text).contains(&self.words)) {
                return Ok(Some(at));
            }
        }
        Ok(None)
    }

    /// The top of the picture has changed, and the app's tree does not account for that.
    async fn find_in_picture(&self, driver: &mut Driver, seen: &Observation) -> Option<Banner> {
        let (before, bounds) = (self.seen.as_ref()?, seen.screen().bounds);
        let (old, new) = (self.picture.as_ref()?, driver.small_picture().await.ok()?);
        let y = changed_strip(old, &new, driver.conventions().banner_heights, bounds).await?;
        let diff = seen.since(before);
        let is_the_apps_own =
            diff.gone.iter().chain(&diff.came).any(|it| it.frame.overlaps(strip(y, bounds)));
        let at = Point { y, ..bounds.center() };
        (!is_the_apps_own && !diff.title).then_some(Banner { at, picture: Some(new) })
    }
}

/// The first of these heights at which the pictures differ.
async fn changed_strip(old: &[u8], new: &[u8], heights: &[i32], screen: Rect) -> Option<i32> {
    for &y in heights {
        let percent =
            Difference::percent_in(old.into(), new.into(), strip(y, screen), screen).await;
        if percent.is_ok_and(|it| it > LEAST_CHANGE_PERCENT) {
            return Some(y);
        }
    }
    None
}

/// It leaves out the status bar's clock and icons.
fn strip(y: i32, screen: Rect) -> Rect {
    let top = f64::from(y) - STRIP_HEIGHT / 2.0;
    Rect::new(screen.width / 2.0 - 100.0, top, 200.0, STRIP_HEIGHT)
}
