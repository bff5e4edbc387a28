//! Sets a slider. No tree gives a slider's range or the place of its thumb, so a finger finds both.

use super::dial::Dial;
use super::reading::{self, means};
use crate::verbs::shared::prelude::*;

/// A share of the range. A slider is read back in whole percents.
const TOLERANCE: f64 = 0.015;
/// How far the middle of the thumb stays from each end of the track.
const INSET: f64 = 14.0;
/// A thumb is wider than this.
const SPACING: f64 = 26.0;
/// The share of the track that a drag covers if it may miss the thumb. It moves a slider that has
/// three stops, and is too short to delete a row or to leave the page.
const PROBE: f64 = 0.27;
const MOST_TRIES: usize = 10;
/// Where to look for a word. These reach every stop of a slider that has up to nine.
const SHARES: [f64; 9] = [0.5, 0.25, 0.75, 0.34, 0.66, 0.125, 0.875, 0.39, 0.61];
const DRAG: Duration = Duration::from_millis(500);

#[derive(Clone, Copy, PartialEq)]
enum End {
    Left,
    Right,
}

struct Slider<'a, 'b> {
    dial: &'a mut Dial<'b>,
    /// Roughly where the thumb is.
    thumb: f64,
    at_end: Option<End>,
    /// The thumb's place and the reading at each end, once they have been visited.
    ends: [(f64, String); 2],
}

/// A slider whose value is 1 reads as 100% whatever its range is, so that reading proves nothing.
pub fn is_set(slider: &Element, wanted: &str) -> bool {
    slider.value.as_deref().is_some_and(|it| it != "100%" && is_met(it, wanted))
}

/// Gives what it read before, and what it reads afterwards.
pub async fn set(dial: &mut Dial<'_>, wanted: &str) -> Result<[String; 2]> {
    let first = dial.reading().to_owned();
    if let Some(share) = share(wanted).filter(|_| dial.reading().ends_with('%')) {
        dial.offer(share.to_string()).await?;
        if is_met(dial.reading(), wanted) && dial.reading() != first {
            return Ok([first, dial.reading().into()]);
        }
    }
    let mut slider = Slider { dial, thumb: 0.0, at_end: None, ends: Default::default() };
    slider.visit_ends().await?;
    let first = slider.in_own_words(&first).to_owned();
    if slider.seek(wanted).await? {
        return Ok([first, slider.in_own_words(slider.dial.reading()).into()]);
    }
    slider.seek(&first).await?;
    let [left, right] = slider.ends.each_ref().map(|(_, it)| clipped(slider.in_own_words(it)));
    let (element, now) =
        (&slider.dial.element, clipped(slider.in_own_words(slider.dial.reading())));
    let wanted = clipped(wanted);
    bail!(
        NotVerified,
        "{element} goes from {left} to {right}, and does not stop at {wanted}; it is {now}"
    )
}

fn is_met(reading: &str, wanted: &str) -> bool {
    match (share(reading).filter(|_| reading.ends_with('%')), share(wanted)) {
        (Some(now), Some(goal)) => (now - goal).abs() < TOLERANCE,
        _ => !reading.ends_with('%') && means(reading, wanted) || reading == wanted,
    }
}

/// A percentage, or a number from 0 to 1.
fn share(text: &str) -> Option<f64> {
    let share = match text.strip_suffix('%') {
        Some(percent) => percent.trim().parse::<f64>().ok()? / 100.0,
        None => text.parse().ok()?,
    };
    (0.0..=1.0).contains(&share).then_some(share)
}

impl End {
    fn other(self) -> End {
        if self == End::Left { End::Right } else { End::Left }
    }

    fn sign(self) -> f64 {
        if self == End::Left { -1.0 } else { 1.0 }
    }
}

impl Slider<'_, '_> {
    async fn visit_ends(&mut self) -> Result<()> {
        let Rect { x, width, .. } = self.dial.element.frame;
        let inset = INSET.min(width / 2.0);
        (self.ends[0].0, self.ends[1].0) = (x + inset, x + width - inset);
        let has_moved = self.is_knob() || self.find_thumb().await?;
        let nearer = self.nearer_end(self.thumb);
        for end in [nearer, nearer.other()].into_iter().filter(|_| has_moved) {
            self.move_to_end(end).await?;
            self.ends[end as usize] = (self.thumb, self.dial.reading().into());
        }
        if self.ends[0].1 == self.ends[1].1 {
            let (element, reading) = (&self.dial.element, clipped(self.dial.reading()));
            bail!(NotVerified, "{element} was dragged, but is still {reading}");
        }
        Ok(())
    }

    async fn find_thumb(&mut self) -> Result<bool> {
        let left = self.place(End::Left);
        self.thumb = left + share(self.dial.reading()).unwrap_or(0.0) * self.length();
        // A slider that has few stops is at one of these.
        let usual = [0.0, 1.0, 0.5, 0.25, 0.75].map(|share| left + share * self.length());
        let is_other = |x: &f64| usual.iter().all(|it| (it - x).abs() > SPACING / 4.0);
        let others = self.places_within(self.length()).into_iter().filter(is_other);
        for from in [self.thumb]
            .into_iter()
            .chain(usual)
            .chain(others)
            .unique_by(|x| *x as i64)
            .collect_vec()
        {
            // A drag to the right that misses the thumb begins to go back a page.
            let way = if from < left + SPACING * 1.5 { End::Right } else { End::Left };
            if self.drag(from, from + way.sign() * self.length() * PROBE).await? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Says whether it has brought the slider to that value.
    async fn seek(&mut self, wanted: &str) -> Result<bool> {
        let ends = [End::Left, End::Right];
        let share = share(wanted).filter(|_| wanted.ends_with('%') != self.is_in_percent());
        let [Some(left), Some(right)] =
            self.ends.each_ref().map(|it| reading::number(self.in_own_words(&it.1)))
        else {
            let is_it = |end: &End| {
                means(&self.ends[*end as usize].1, wanted) || share == Some(*end as u8 as f64)
            };
            return match ends.into_iter().find(is_it) {
                Some(end) => self.move_to_end(end).await.map(|()| true),
                None => Ok(share.is_none() && self.seek_word(wanted).await?),
            };
        };
        let range = (right - left).abs();
        let goal = match share {
            Some(share) => left.min(right) + share * range,
            None if self.ends.iter().any(|it| reading::has_unit_of(wanted, &it.1)) => {
                reading::number(wanted).unwrap_or_default()
            }
            None => return self.seek_word(wanted).await,
        };
        let is_rough = share.is_some() || self.is_in_percent();
        // A reading with many decimals is the thumb's exact place, which no finger could hit.
        let is_near = |now: f64| {
            let is_raw = (now * 100.0 - (now * 100.0).round()).abs() > 1e-6;
            now == goal || (is_rough || is_raw) && (now - goal).abs() < range * TOLERANCE
        };
        if let Some(end) = [left, right].into_iter().position(is_near) {
            return self.move_to_end(ends[end]).await.map(|()| true);
        }
        let tries = vec![(self.place(End::Left), left), (self.place(End::Right), right)];
        self.seek_number(goal, tries, is_near).await
    }

    /// `tries` has each place that the thumb has been dragged to, in order, and the number there.
    async fn seek_number(
        &mut self,
        goal: f64,
        mut tries: Vec<(f64, f64)>,
        is_near: impl Fn(f64) -> bool + Send,
    ) -> Result<bool> {
        let (mut start, mut repeats, mut is_even) = (None, 0, true);
        for _ in 0..MOST_TRIES {
            let is_between = |pair: &[(f64, f64)]| (pair[0].1 - goal) * (pair[1].1 - goal) < 0.0;
            let Some(at) = tries.windows(2).position(is_between).filter(|_| repeats < 3) else {
                break;
            };
            let ((from, low), (to, high)) = (tries[at], tries[at + 1]);
            if to - from < 2.0 {
                break;
            }
            // Halving the gap finds a value on a scale that is not even.
            let share = if is_even { (goal - low) / (high - low) } else { 0.5 };
            let place = (from + (to - from) * share).clamp(from + 1.0, to - 1.0).round();
            self.drag_from_end(*start.get_or_insert(self.start_for(place)), place).await?;
            let Some(now) = reading::number(self.in_own_words(self.dial.reading())) else { break };
            if is_near(now) {
                return Ok(true);
            }
            is_even &= (now - goal).abs() * 2.0 <= (low - goal).abs().min((high - goal).abs());
            repeats += usize::from(now == low || now == high);
            tries.insert(at + 1, (place, now));
        }
        Ok(false)
    }

    async fn seek_word(&mut self, wanted: &str) -> Result<bool> {
        for share in SHARES {
            let place = self.place(End::Left) + self.length() * share;
            self.drag_from_end(self.start_for(place), place).await?;
            if means(self.dial.reading(), wanted) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Only at an end is the thumb's place known, so each try begins at one.
    async fn drag_from_end(&mut self, start: End, place: f64) -> Result<()> {
        self.move_to_end(start).await?;
        self.drag(self.thumb, place).await.map(drop)
    }

    async fn move_to_end(&mut self, end: End) -> Result<()> {
        let (last, right) = (self.place(end), self.dial.screen().width - 2.0);
        let overshoot = if self.is_knob() { right } else { SPACING * 1.5 };
        let past = (last + end.sign() * overshoot).clamp(2.0, right);
        if self.at_end == Some(end) {
            return Ok(());
        } else if self.is_knob() || self.at_end.is_some() {
            let knob = self.dial.element.frame.center().x.into();
            self.drag(if self.is_knob() { knob } else { self.thumb }, past).await?;
        } else {
            self.push_towards(end, past).await?;
        }
        self.thumb = if self.is_knob() { self.dial.element.frame.center().x.into() } else { last };
        self.at_end = Some(end);
        Ok(())
    }

    /// A thumb snaps to its nearest stop, so each of these short drags has to find it again.
    async fn push_towards(&mut self, end: End, past: f64) -> Result<()> {
        let reach = self.length() * PROBE;
        'pushes: for _ in 0..MOST_TRIES {
            for from in self.places_within(reach) {
                let is_last = (self.place(end) - from) * end.sign() <= reach;
                let to = if is_last { past } else { from + end.sign() * reach };
                match self.drag(from, to).await? {
                    true if is_last => return Ok(()),
                    true => continue 'pushes,
                    false => {}
                }
            }
            break;
        }
        Ok(())
    }

    /// Says whether the reading changed.
    async fn drag(&mut self, from: f64, to: f64) -> Result<bool> {
        let y = self.dial.element.point.y.into();
        let [from, end] = [from, to.max(2.0)].map(|x| Point::rounded(x, y));
        let has_moved = self.dial.send(Input::Swipe { from, to: end, duration: DRAG }).await?;
        if has_moved {
            self.thumb = to;
        }
        self.at_end = None;
        Ok(has_moved)
    }

    /// The places on the track where the thumb may be, the likeliest first.
    fn places_within(&self, reach: f64) -> Vec<f64> {
        let offsets = (0..=(reach / SPACING).ceil() as i32).flat_map(|it| [-it, it]).skip(1);
        let on_track = |x: f64| x.clamp(self.place(End::Left), self.place(End::Right));
        let places = offsets.map(|it| on_track(self.thumb + f64::from(it) * SPACING));
        places.unique_by(|x| *x as i64).collect()
    }

    /// A very short drag would be taken for a tap.
    fn start_for(&self, place: f64) -> End {
        let nearer = self.nearer_end(place);
        if (self.place(nearer) - place).abs() < SPACING { nearer.other() } else { nearer }
    }

    fn nearer_end(&self, x: f64) -> End {
        if x - self.place(End::Left) < self.length() / 2.0 { End::Left } else { End::Right }
    }

    /// Undoes the normalising of 0 and 1, for a slider that turns out to go further.
    fn in_own_words<'r>(&self, reading: &'r str) -> &'r str {
        match reading {
            "0%" if !self.is_in_percent() => "0",
            "100%" if !self.is_in_percent() => "1",
            reading => reading,
        }
    }

    fn is_in_percent(&self) -> bool {
        self.ends.iter().all(|(_, reading)| reading.ends_with('%'))
    }

    /// Some pages make the thumb alone the slider.
    fn is_knob(&self) -> bool {
        self.dial.element.frame.width < self.dial.element.frame.height * 2.0
    }

    fn place(&self, end: End) -> f64 {
        self.ends[end as usize].0
    }

    fn length(&self) -> f64 {
        self.place(End::Right) - self.place(End::Left)
    }
}
