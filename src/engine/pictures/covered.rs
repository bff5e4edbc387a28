//! A screenshot that others will see. Whatever shows a secret is covered, also if it is known only later.

use super::drawing::{CANNOT_EDIT, canvas_of, cover, draw_boxes};
use crate::common::prelude::*;
use crate::engine::secrets::known::Secrets;
use crate::engine::secrets::masking::Maskable;
use crate::screen::{Rect, canvas};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CoveredPicture {
    /// Empty if a secret could not be covered.
    pub png: Vec<u8>,
    pub(super) bounds: Rect,
    /// Each text that it shows, and where.
    pub(super) texts: Vec<(Rect, String)>,
}

impl CoveredPicture {
    pub async fn with_boxes(self, boxes: Vec<(usize, Rect)>) -> Result<CoveredPicture> {
        let edit = move || {
            let mut canvas = canvas_of(&self.png, None, self.bounds)?;
            draw_boxes(&mut canvas, &boxes, self.bounds);
            canvas::png(&canvas.image).map(|png| CoveredPicture { png, ..self })
        };
        off_thread(Code::Device, CANNOT_EDIT, edit).await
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
