//! A screenshot that others will see. Whatever shows a secret is covered, also if it is known only later.

use super::shot::{CANNOT_EDIT, canvas_of, cover, mark};
use crate::common::prelude::*;
use crate::engine::driver::{Driver, Look, Observation};
use crate::engine::secrets::known::Secrets;
use crate::engine::secrets::masking::Maskable;
use crate::screen::{Node, Rect, canvas};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CoveredPicture {
    /// Empty if a secret could not be covered.
    pub png: Vec<u8>,
    bounds: Rect,
    /// Each text that it shows, and where.
    texts: Vec<(Rect, String)>,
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

impl Maskable for CoveredPicture {
    fn mask(&mut self, secrets: &Secrets) -> bool {
        let showing = self.texts.extract_if(.., |(_, text)| secrets.occur_in(text));
        let frames = showing.map(|(frame, _)| frame).collect_vec();
        if !frames.is_empty() {
            let covered = canvas_of(&self.png, None, self.bounds).and_then(|mut canvas| {
                cover(&mut canvas, &frames, self.bounds);
                canvas::png(&canvas.image)
            });
            self.png = covered.unwrap_or_default();
        }
        !frames.is_empty()
    }
}
