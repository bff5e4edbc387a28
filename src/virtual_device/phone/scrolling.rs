//! Lists under a finger, and their momentum. The figures fit others' measurements: 600 points in
//! 300 ms move a list 1,600 points, and it comes to rest after 2.8 s.

use super::model::{Coast, Phone};
use crate::virtual_device::rows::PAGE_LIST;
use crate::virtual_device::view::Scroller;

/// A coasting list loses all but 1/e of its speed in this many milliseconds.
const DECAY_MS: f64 = 500.0;
/// Points a millisecond.
const SLOWEST_FLING: f64 = 0.1;
const AT_REST: f64 = 0.007;

impl Phone {
    pub(super) fn scroll_by(&mut self, scroller: &Scroller, by: f64, now: u64) {
        self.scroll_to(scroller, self.offset(scroller) + by, now);
    }

    /// A rest is no move, so only three slow moves bring the median down.
    pub(super) fn let_go(&mut self, scroller: Scroller, speeds: &[f64], now: u64) {
        let mut last: Vec<f64> = speeds.iter().rev().take(3).copied().collect();
        let fails =
            self.profile.brake_fails_one_in.is_some_and(|times| self.draw(times.max(1)) == 0);
        if fails {
            last = speeds.to_vec();
        }
        last.sort_by(|a, b| a.abs().total_cmp(&b.abs()));
        let Some(speed) = last.get(last.len() / 2).filter(|it| it.abs() >= SLOWEST_FLING) else {
            return;
        };
        let speed = speed * self.profile.momentum.unwrap_or(1.0);
        self.coast = Some(Coast { from: self.offset(&scroller), scroller, speed, since: now });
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

    fn scroll_to(&mut self, scroller: &Scroller, offset: f64, now: u64) {
        let Some(page) = self.scene.app_mut().map(|app| &mut app.page) else { return };
        page.offsets.insert(scroller.key.clone(), offset.clamp(0.0, scroller.max_offset));
        let more = page.rows.iter().find_map(|row| row.more.filter(|more| more.times > 0));
        if let Some(more) =
            more.filter(|_| scroller.key == PAGE_LIST && offset >= scroller.max_offset)
        {
            page.more_at.get_or_insert(now + more.ms);
        }
    }
}
