//! The oracle's verdicts, counted.

use std::collections::BTreeMap;
use std::fmt;

const EXAMPLES_KEPT: usize = 30;

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display, strum::VariantArray,
)]
#[strum(serialize_all = "title_case")]
pub enum Verdict {
    WrongElement,
    DoubledInput,
    FalseSuccess,
    BrokenReplay,
    FalseFailure,
    /// The app changed by itself between the check and the touch, or just as a reaction would.
    UnknowableCoincidence,
    /// The app reacted later than simfast says that it waits.
    UnknowableLateness,
}

#[derive(Default)]
pub struct Tally {
    pub steps: u64,
    pub refusals: u64,
    verdicts: BTreeMap<Verdict, (u64, Vec<String>)>,
}

impl Tally {
    pub fn note(&mut self, verdict: Verdict, story: String) {
        self.add(Tally { verdicts: [(verdict, (1, vec![story]))].into(), ..Tally::default() });
    }

    pub fn add(&mut self, other: Tally) {
        (self.steps, self.refusals) = (self.steps + other.steps, self.refusals + other.refusals);
        for (verdict, (count, stories)) in other.verdicts {
            let (total, examples) = self.verdicts.entry(verdict).or_default();
            *total += count;
            examples.extend(stories);
            examples.truncate(EXAMPLES_KEPT);
        }
    }

    /// Refusing everything would keep it too, so false failures are bounded as well.
    pub fn keeps_the_promise(&self) -> bool {
        !self.has_misled() && self.count(Verdict::FalseFailure) * 100 < self.steps
    }

    pub fn has_misled(&self) -> bool {
        self.verdicts.keys().any(|verdict| *verdict < Verdict::FalseFailure)
    }

    pub fn has_unknowable(&self) -> bool {
        self.verdicts.keys().any(|verdict| *verdict > Verdict::FalseFailure)
    }

    fn count(&self, verdict: Verdict) -> u64 {
        self.verdicts.get(&verdict).map_or(0, |(count, _)| *count)
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (verdict, (_, examples)) in self.verdicts.range(..=Verdict::FalseFailure).rev() {
            examples.iter().try_for_each(|story| writeln!(f, "{verdict}: {story}\n"))?;
        }
        writeln!(f, "{:>7} steps, of which {} rightly failed", self.steps, self.refusals)?;
        for &verdict in <Verdict as strum::VariantArray>::VARIANTS {
            let (count, name) = (self.count(verdict), verdict.to_string().to_lowercase());
            writeln!(f, "{count:>7} {name} ({:.2}%)", count as f64 * 100.0 / self.steps as f64)?;
        }
        Ok(())
    }
}
