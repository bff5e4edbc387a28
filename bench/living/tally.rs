//! The oracle's verdicts, counted.

use std::collections::BTreeMap;
use std::fmt;

const STORIES_KEPT: usize = 30;

/// The worst first. Those after a false failure are no faults, and are counted so that they cannot
/// grow unseen.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display, strum::VariantArray,
)]
#[strum(serialize_all = "title_case")]
pub enum Verdict {
    WrongTouch,
    DoubledTouch,
    FalseSuccess,
    BrokenReplay,
    FalseFailure,
    /// The page had not come, and the answer said that little or nothing had changed.
    EarlyAnswer,
    /// An animation swallowed the touch, and the answer said that nothing had changed.
    LostTouch,
    /// A finger slid away before it lifted, and so pressed nothing.
    CancelledTouch,
    RightRefusal,
}

#[derive(Default)]
pub struct Tally {
    pub steps: u64,
    verdicts: BTreeMap<Verdict, Cases>,
}

#[derive(Default)]
struct Cases {
    count: u64,
    /// Each with its seed.
    stories: Vec<(u64, String)>,
}

impl Tally {
    pub fn note(&mut self, verdict: Verdict, seed: u64, story: String) {
        let cases = Cases { count: 1, stories: vec![(seed, story)] };
        self.add(Tally { verdicts: [(verdict, cases)].into(), steps: 0 });
    }

    pub fn add(&mut self, other: Tally) {
        self.steps += other.steps;
        for (verdict, more) in other.verdicts {
            let cases = self.verdicts.entry(verdict).or_default();
            cases.count += more.count;
            cases.stories.extend(more.stories);
            cases.stories.truncate(STORIES_KEPT);
        }
    }

    /// Refusing everything would mislead nobody, so false failures are bounded as well.
    pub fn keeps_the_promise(&self) -> bool {
        self.misleading() * 1000 < self.steps
            && self.count(Verdict::FalseFailure) * 100 < self.steps
            && self.count(Verdict::BrokenReplay) == 0
    }

    fn misleading(&self) -> u64 {
        self.verdicts.range(..=Verdict::FalseSuccess).map(|(_, cases)| cases.count).sum()
    }

    fn count(&self, verdict: Verdict) -> u64 {
        self.verdicts.get(&verdict).map_or(0, |cases| cases.count)
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (verdict, cases) in self.verdicts.range(..=Verdict::FalseFailure).rev() {
            for (seed, story) in &cases.stories {
                writeln!(f, "{verdict}: seed {seed}: {story}\n")?;
            }
        }
        let share = |count: u64| count as f64 * 100.0 / self.steps as f64;
        writeln!(f, "{:>7} steps", self.steps)?;
        for &verdict in <Verdict as strum::VariantArray>::VARIANTS {
            let (count, name) = (self.count(verdict), verdict.to_string().to_lowercase());
            let first = self.verdicts.get(&verdict).map(|cases| cases.stories[0].0);
            let seed = first.map(|seed| format!(", as with seed {seed}")).unwrap_or_default();
            writeln!(f, "{count:>7} {name} ({:.3}%){seed}", share(count))?;
        }
        let all = self.misleading();
        writeln!(f, "{all:>7} misled in all, by the first three ({:.3}%)", share(all))
    }
}
