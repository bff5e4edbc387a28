//! `scroll --to`. A target that is in the tree is steered to. One that a list has not created yet
//! is searched for, with strokes whose results overlap.

use super::gesture::SLOP;
use super::prelude::*;
use super::scrolling::{self, at_rest, viewports};
use crate::engine::TICK;
use crate::screen::{Shift, Viewport};

/// A feed that loads as it goes has no end.
const MAX_SCROLLS: usize = 200;
/// The share of a viewport that a searching stroke crosses.
const STRIDE: f64 = 0.75;
/// How far inside the viewport a target is brought.
const MARGIN: f64 = 24.0;
/// Strokes towards a target in the tree that may bring it no nearer.
const FRUITLESS_STROKES: usize = 3;
/// Strokes to bring a target clear of the edges. One whose brake fails can carry it to the other edge.
const CLEARING_STROKES: usize = 6;
/// A stroke that stops a coasting list. It is too long to be a tap, and too slow to set the list going again.
const CATCH: f64 = 18.0;
const EXACT_RETURNS_OF_A_PAGER: usize = 3;
const SLOWEST_LOADING: Duration = Duration::from_secs(15);
/// For an app that is busy and shows no spinner.
const UNSEEN_LOADING: Duration = Duration::from_secs(2);

struct Search<'a> {
    driver: &'a mut Driver,
    target: &'a Target,
    seen: Arc<Observation>,
    /// The containers that are still to be searched, the present one first.
    viewports: Vec<Viewport>,
    /// Why a container was not searched.
    spared: Option<Failure>,
    direction: Direction,
    /// Where the last stroke went.
    last_side: Direction,
    scrolls: usize,
    /// How far the content goes for each point of a stroke. Above 1, it has coasted.
    gain: f64,
    /// Whether the content went with the finger in the last stroke. The next need not then wait for it to stop.
    follows: bool,
    /// Set when the container turns whole pages, so that no two reads overlap.
    turns_pages: bool,
    /// Set after a stroke that may have skipped rows.
    skip: Option<Skip>,
    /// How often in a row going back for skipped rows has ended just where the skip began.
    exact_returns: usize,
    /// Whether the container's rows all change by themselves, once that has been tried.
    rows_tick: Option<bool>,
    is_still_loading: bool,
    /// Whether the last stroke moved nothing, as a view under it may have kept the touch.
    was_in_vain: bool,
}

struct Skip {
    /// The last screen before the rows.
    last_seen: Arc<Observation>,
    has_gone_back: bool,
}

pub async fn run(
    driver: &mut Driver,
    direction: Direction,
    target: &Target,
    within: Option<&Target>,
) -> Result<Effect> {
    let target = &Target { is_content: true, skips_input: true, ..target.clone() };
    let seen = driver.observe(Look::Ready).await?;
    let mut search = Search {
        target,
        // The element that picked the container may itself scroll away.
        viewports: viewports(driver, &seen, direction, within)?,
        spared: None,
        driver,
        seen,
        direction,
        last_side: direction,
        scrolls: 0,
        gain: 1.0,
        follows: false,
        turns_pages: false,
        skip: None,
        exact_returns: 0,
        rows_tick: None,
        is_still_loading: false,
        was_in_vain: false,
    };
    let element = search.find().await?;
    let effect = match element.disabled {
        true => effect!["reached ", &element, " ", search.progress(), "; it is disabled"],
        false => effect!["reached ", &element, Part::At(element.point), " ", search.progress()],
    };
    Ok(effect.on(element))
}

impl Search<'_> {
    async fn find(&mut self) -> Result<Element> {
        let (target, mut fruitless, mut clearings) = (self.target, 0, 0..CLEARING_STROKES);
        let choose = aim::chooser(|now| now.resolve(target, None));
        loop {
            let failure = match aim::on_screen(self.driver, self.seen.clone(), &choose).await {
                Ok(Aim { element, seen }) => {
                    self.seen = seen;
                    let side = side_to_clear(&self.seen.snapshot, &element)
                        .filter(|_| fruitless < FRUITLESS_STROKES && clearings.next().is_some());
                    match side {
                        Some(side) if self.steer(&element, side).await? => {}
                        Some(_) => fruitless = FRUITLESS_STROKES,
                        None => return Ok(element),
                    }
                    continue;
                }
                Err(failure) if aim::may_pass(&failure) => failure,
                Err(failure) => return Err(failure),
            };
            let progress = self.progress();
            if self.scrolls >= MAX_SCROLLS {
                bail!(
                    Limit,
                    "{target} did not come into reach {progress}, the limit for one step; repeat it to go on"
                );
            }
            let snapshot = &self.seen.snapshot;
            // It is listed, but a point read has not found it. An edge that the tree lacks may cut it.
            let listed = snapshot.resolve(target, None).ok();
            if listed.is_some() && clearings.next().is_none() {
                return Err(failure);
            }
            let cut = listed.and_then(|it| Some((it.clone(), side_to_clear(snapshot, it)?)));
            let hidden = snapshot.hidden_match(target).filter(|_| failure.code == Code::OffScreen);
            match cut.or(hidden.and_then(|it| Some((it.element.clone(), it.reason.side()?)))) {
                Some((element, side)) => {
                    if fruitless >= FRUITLESS_STROKES {
                        let why = failure.message.without_advice();
                        bail!(OffScreen, "{why}, and scrolling does not bring it out");
                    }
                    if !self.steer(&element, side).await? {
                        fruitless += 2;
                    }
                }
                None if self.viewports.is_empty() && self.is_still_loading => bail!(
                    Timeout,
                    "{target} was not found {progress}, and the list is still loading; repeat the step to go on"
                ),
                None if self.viewports.is_empty() => {
                    if let Some(spared) = self.spared.take().filter(|_| self.scrolls == 0) {
                        return Err(spared.prefixed(format!("{target} was not found {progress}")));
                    }
                    let (first, back) = (self.direction, self.direction.opposite());
                    let across =
                        if first.is_vertical() { Direction::Right } else { Direction::Down };
                    let [back, across] =
                        [back, across].map(|side| step(format!("scroll {side} --to")));
                    let searched =
                        format!("the end of the list came {progress} (only {first} was searched; ");
                    return Err(failure.code.with(message![
                        searched,
                        back,
                        " and ",
                        across,
                        " look elsewhere): ",
                        failure.message
                    ]));
                }
                None => self.search_on().await?,
            }
        }
    }

    fn progress(&self) -> String {
        format!("after {} {}", counted(self.scrolls, "scroll"), self.last_side)
    }

    /// One stroke that should bring the element clear. Says whether anything moved.
    async fn steer(&mut self, element: &Element, side: Direction) -> Result<bool> {
        let mut viewport = viewport_for(&self.seen.snapshot, element, side);
        if scrolling::swiped_row(&self.seen.snapshot, viewport, side).is_some() {
            viewport = self.seen.snapshot.viewport_through(element, side);
        }
        let (room, size) = (viewport.area.length_towards(side), element.frame.length_towards(side));
        let spare = ((room - size) / 2.0).max(0.0);
        let overhang = element.frame.overhang(viewport.area, side) - (size - room).max(0.0);
        // Something that the viewport does not know of may cover it there, so it goes well inside.
        let wanted = if overhang > 0.0 { overhang + spare.min(MARGIN * 4.0) } else { room / 3.0 };
        let mut shift = self.stroke(viewport, side, wanted.min(room * STRIDE)).await?;
        // A container that turns whole pages springs back from a short stroke.
        if shift == Shift::Stayed && wanted < room * STRIDE && !side.is_vertical() {
            shift = self.stroke(viewport, side, room * STRIDE).await?;
        }
        let snapshot = &self.seen.snapshot;
        if snapshot.resolve(self.target, None).is_err_and(|why| why.code == Code::NotFound) {
            // The list coasted past it, and has let go of its row.
            (self.direction, self.viewports, self.skip) = (side.opposite(), vec![viewport], None);
        }
        Ok(shift != Shift::Stayed)
    }

    async fn search_on(&mut self) -> Result<()> {
        let (viewport, before) = (self.present_viewport(), self.seen.clone());
        if let Err(why) =
            scrolling::refuse_across_row(&self.seen.snapshot, viewport, self.direction)
        {
            self.spared = Some(why);
            self.leave_viewport();
            return Ok(());
        }
        let stride = viewport.area.length_towards(self.direction) * STRIDE;
        if let Some(skip) = self.skip.take() {
            return self.go_back(viewport, skip).await;
        }
        let mut shift = self.stroke(viewport, self.direction, stride).await?;
        // An animation that has just begun can swallow a stroke.
        if shift == Shift::Stayed
            && self.exact_returns == 0
            && self.seen.screen().off_screen.towards(self.direction) > 0
        {
            shift = self.stroke(viewport, self.direction, stride).await?;
        }
        match shift {
            Shift::By(points) if points > 0.0 => self.exact_returns = 0,
            Shift::Replaced if !self.do_rows_tick(viewport).await? => {
                let skip = Skip { last_seen: before, has_gone_back: false };
                self.skip = Some(skip).filter(|_| !self.turns_pages);
            }
            // Such rows seem new after every stroke, so only their places show that they moved.
            Shift::Replaced if self.seen.since(&before).moved => self.gain = 1.0,
            // There is more ahead, so a pager has sprung back from the shortened stroke.
            Shift::Stayed if self.exact_returns > 0 && !self.turns_pages => self.turns_pages = true,
            _ if self.loads_more(&before, viewport).await? => {}
            _ => self.leave_viewport(),
        }
        Ok(())
    }

    fn leave_viewport(&mut self) {
        self.viewports.remove(0);
        (self.gain, self.turns_pages, self.exact_returns) = (1.0, false, 0);
        (self.rows_tick, self.was_in_vain, self.skip) = (None, false, None);
    }

    /// One stroke back towards the rows that may have been skipped.
    async fn go_back(&mut self, viewport: Viewport, skip: Skip) -> Result<()> {
        let length = viewport.area.length_towards(self.direction) * STRIDE * 0.8;
        let back = self.stroke(viewport, self.direction.opposite(), length).await?;
        let last_seen = &skip.last_seen.snapshot;
        match (back, self.seen.snapshot.shift_from(last_seen, viewport.area, self.direction)) {
            // A pager springs back from a short stroke.
            (Shift::Stayed, _) => self.turns_pages = !skip.has_gone_back,
            (_, Shift::Replaced) => self.skip = Some(Skip { has_gone_back: true, ..skip }),
            // A pager goes back by exactly its page, but so does a list that is flung to its end.
            (_, Shift::Stayed) => {
                self.exact_returns += 1;
                self.turns_pages = self.exact_returns >= EXACT_RETURNS_OF_A_PAGER;
            }
            (_, Shift::By(_)) => {}
        }
        Ok(())
    }

    /// One stroke that should move the content by `wanted`.
    async fn stroke(&mut self, viewport: Viewport, side: Direction, wanted: f64) -> Result<Shift> {
        let gain = if self.turns_pages { 1.0 } else { self.gain };
        let length = (wanted / gain + SLOP).min(viewport.area.length_towards(side) * 0.8);
        let (from, to) =
            scrolling::stroke(self.driver, &self.seen, viewport, (side, length), self.was_in_vain)?;
        let length = length.min(from.distance_to(to) + 1.0);
        let shift_in =
            |now: &Observation| now.snapshot.shift_from(&self.seen.snapshot, viewport.area, side);
        let points_in =
            |now: &Observation| if let Shift::By(points) = shift_in(now) { points } else { 0.0 };
        // Sideways, what goes further than the finger may be a pager.
        let has_followed =
            |points| points >= length - 2.0 * SLOP && (points <= length || side.is_vertical());
        // If the list coasts, the next stroke stops it, and the read after that shows whether rows were skipped.
        let is_absent = |why: Failure| matches!(why.code, Code::NotFound | Code::OffScreen);
        let is_only_passing = |now: &Observation| {
            has_followed(points_in(now))
                && !now.since(&self.seen).title
                && now.snapshot.resolve(self.target, None).is_err_and(is_absent)
        };
        self.driver.send(Input::Drag { from, to }).await?;
        let first = self.driver.read_until_shown(Duration::ZERO, |_| true).await?;
        let mut passing = first.clone().filter(|it| self.follows && is_only_passing(it));
        if let (Some(first), None, true) =
            (first, &passing, side.is_vertical() && !self.turns_pages)
        {
            let is_coasting = |now: &Observation| {
                let further = now.snapshot.shift_from(&first.snapshot, viewport.area, side);
                has_followed(points_in(&first))
                    && matches!(further, Shift::By(points) if points > SLOP / 2.0)
            };
            match self.driver.read_until_shown(Duration::ZERO, is_coasting).await? {
                Some(now) if is_only_passing(&now) => passing = Some(now),
                Some(_) => {
                    let to = gesture::along(from, side.opposite(), CATCH);
                    self.driver.note_sliding();
                    self.driver.send(Input::Drag { from, to }).await?
                }
                None => {}
            }
        }
        let after = match passing {
            Some(after) => {
                self.driver.note_sliding();
                after
            }
            None => at_rest(self.driver).await?,
        };
        let shift = shift_in(&after);
        self.follows = has_followed(points_in(&after));
        debug!(%side, length, ?shift, "stroke");
        match shift {
            Shift::By(points) if points > 0.0 => self.gain = (points / length).max(1.0),
            Shift::Replaced => self.gain = (self.gain * 2.0).min(16.0),
            _ => {}
        }
        if shift != Shift::Stayed {
            (self.scrolls, self.last_side) = (self.scrolls + 1, side);
        }
        (self.seen, self.was_in_vain) = (after, shift == Shift::Stayed && !self.was_in_vain);
        Ok(shift)
    }

    /// A title that shrinks or a keyboard that goes down changes the room, and so does a sheet that rises.
    fn present_viewport(&self) -> Viewport {
        let old = self.viewports[0];
        let is_it = |new: &Viewport| {
            new.area.intersection(old.area).area() >= old.area.area().max(new.area.area()) / 2.0
        };
        let now = self.seen.snapshot.viewports(self.direction).into_iter().find(is_it);
        now.filter(|_| old.node.is_some()).unwrap_or(Viewport { node: None, ..old })
    }

    /// Whether the rows change by themselves, as those that all say "5 s ago" do.
    async fn do_rows_tick(&mut self, viewport: Viewport) -> Result<bool> {
        if let Some(known) = self.rows_tick {
            return Ok(known);
        }
        let (stroked, direction) = (self.seen.clone(), self.direction);
        let is_new = |now: &Observation| {
            now.snapshot.shift_from(&stroked.snapshot, viewport.area, direction) == Shift::Replaced
        };
        let later = self.driver.until(is_new, Instant::now() + TICK).await?;
        self.seen = self.driver.observe(Look::Ready).await?;
        Ok(*self.rows_tick.insert(later.is_some_and(|later| is_new(&later))))
    }

    /// At the end of a list, waits for the rows that it may be fetching.
    async fn loads_more(&mut self, before: &Observation, viewport: Viewport) -> Result<bool> {
        // The last line of a list can lie where no finger would go.
        let area = Rect { height: before.screen().bounds.height, ..viewport.area };
        let is_spinning = |now: &Observation| {
            now.screen().elements.iter().any(|it| it.is_spinner() && area.overlaps(it.frame))
        };
        let rows =
            |now: &Observation| now.snapshot.everything().filter(|it| !it.is_spinner()).count();
        let (was_spinning, rows_before) = (is_spinning(&self.seen), rows(before));
        let has_more = |now: &Observation| rows(now) > rows_before;
        if was_spinning || self.driver.is_app_busy() {
            let most = if was_spinning { SLOWEST_LOADING } else { UNSEEN_LOADING };
            let is_done = |now: &Observation| has_more(now) || was_spinning && !is_spinning(now);
            self.driver.until(is_done, Instant::now() + most).await?;
            self.seen = self.driver.observe(Look::Ready).await?;
        }
        self.is_still_loading = was_spinning && is_spinning(&self.seen) && !has_more(&self.seen);
        Ok(has_more(&self.seen)
            || (was_spinning || is_spinning(before)) && !is_spinning(&self.seen))
    }
}

fn viewport_for(snapshot: &Snapshot, element: &Element, side: Direction) -> Viewport {
    snapshot.viewport_around(element, side).unwrap_or_else(|| match side.is_vertical() {
        true => snapshot.viewports(side)[0],
        false => snapshot.viewport_through(element, side),
    })
}

/// The way to scroll so that no bar or edge cuts an element that is on screen.
fn side_to_clear(snapshot: &Snapshot, element: &Element) -> Option<Direction> {
    let is_cut = |&side: &Direction| {
        let area = viewport_for(snapshot, element, side).area;
        let is_fixed = snapshot.viewport_around(element, side).is_none()
            && element.visible.coincides(element.frame)
            && !snapshot.is_near_gesture_area(element);
        let fits = element.frame.length_towards(side) <= area.length_towards(side);
        element.frame.overhang(area, side) > 1.0
            && !is_fixed
            && (fits
                || element.frame.intersection(area).length_towards(side)
                    < area.length_towards(side) / 2.0)
    };
    let sides = [Direction::Down, Direction::Up, Direction::Right, Direction::Left];
    sides.into_iter().find(is_cut).filter(|_| snapshot.may_scroll(element))
}
