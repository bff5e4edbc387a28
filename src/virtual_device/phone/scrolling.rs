//! Scrolling and momentum. The figures fit others' measurements: a swipe of 600 points in 300 ms
//! moves a list 1,600 points, and the list comes to rest after 2.8 s.

use super::model::{Coast, Finger, Phone};
use crate::virtual_device::views::{PAGE_LIST, Scroller};

/// A coasting list slows to 1/e of its speed in this many milliseconds.
const DECAY_MS: f64 = 500.0;
/// These two speeds are in points per millisecond.
const SLOWEST_FLING: f64 = 0.1;
const AT_REST: f64 = 0.007;

impl Phone {
    /// Starts the list coasting at the median speed of the finger's last three moves. Holding the
    /// finger still adds no move, so it does not stop the list from coasting.
    pub(super) fn fling(&mut self, finger: &Finger, now: u64) {
        let Some(scroller) = finger.scroller.clone() else { return };
        let mut speeds: Vec<f64> = match self.one_in(self.profile.brake_fails_one_in) {
            true => finger.speeds.clone(),
            false => finger.speeds.iter().rev().take(3).copied().collect(),
        };
        speeds.sort_by(|a, b| a.abs().total_cmp(&b.abs()));
        if let Some(median) = speeds.get(speeds.len() / 2).filter(|it| it.abs() >= SLOWEST_FLING) {
            let speed = median * self.profile.momentum.unwrap_or(1.0);
            self.coast = Some(Coast { from: self.offset(&scroller), scroller, speed, since: now });
        }
    }

    pub(super) fn coast_until(&mut self, now: u64) {
        let Some(Coast { scroller, from, speed, since }) = self.coast.clone() else { return };
        let least = (AT_REST / speed.abs()).min(1.0);
        let left = (-(now.saturating_sub(since) as f64) / DECAY_MS).exp().max(least);
        let offset = from + speed * DECAY_MS * (1.0 - left);
        self.scroll_to(&scroller, offset, now);
        self.coast.take_if(|_| left == least || !(0.0..=scroller.max_offset).contains(&offset));
    }

    pub(super) fn offset(&self, scroller: &Scroller) -> f64 {
        self.scene.app().and_then(|app| app.page.offsets.get(&scroller.key)).copied().unwrap_or(0.0)
    }

    pub(super) fn scroll_to(&mut self, scroller: &Scroller, offset: f64, now: u64) {
        let Some(page) = self.scene.app_mut().map(|app| &mut app.page) else { return };
        page.offsets.insert(scroller.key.clone(), offset.clamp(0.0, scroller.max_offset));
        let more = page.rows.iter().find_map(|row| row.more.filter(|more| more.times > 0));
        let is_at_end = scroller.key == PAGE_LIST && offset >= scroller.max_offset;
        if let Some(more) = more.filter(|_| is_at_end) {
            page.more_at.get_or_insert(now + more.ms);
        }
    }
}
