//! Waits for what a selector matches to come, or to be gone.

use super::selector::{Hierarchy, Selector};
use crate::verbs::running::prompts;
use crate::verbs::shared::prelude::*;

/// Maestro takes an element for gone once it has had no match for this long.
const GONE_FOR: Duration = Duration::from_millis(500);
/// A near miss is named only if it is at least this much like the selector's text.
const LEAST_LIKENESS: f64 = 0.6;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Lookup {
    pub selector: Selector,
    /// What is left of the command's timeout. There is always one read.
    pub patience: Duration,
}

pub struct Found {
    pub seen: Arc<Observation>,
    /// Never empty. The first is Maestro's choice.
    pub nodes: Vec<usize>,
}

/// The screen at rest, once any prompt that the flow's permissions answer has been answered.
pub async fn look(driver: &mut Driver, deadline: Instant) -> Result<Arc<Observation>> {
    // An app that is starting gives no tree for a while.
    driver.until(|_| true, deadline).await?;
    let seen = driver.observe(Look::Ready).await?;
    if seen.screen().alert && prompts::answer_granted(driver, None).await? {
        return driver.observe(Look::Ready).await;
    }
    Ok(seen)
}

impl Lookup {
    pub async fn find(&self, driver: &mut Driver) -> Result<Found> {
        self.find_by(driver, Instant::now() + self.patience).await
    }

    pub async fn find_by(&self, driver: &mut Driver, deadline: Instant) -> Result<Found> {
        loop {
            let seen = look(driver, deadline).await?;
            let nodes = Hierarchy::of(&seen).find(&self.selector)?;
            if !nodes.is_empty() {
                return Ok(Found { seen, nodes });
            } else if Instant::now() >= deadline {
                return Err(not_found(&self.selector, &seen));
            }
            driver.pause_until(Instant::now() + RETRY).await?;
        }
    }

    pub async fn await_absence(&self, driver: &mut Driver) -> Result<Effect> {
        let (deadline, mut gone_since) = (Instant::now() + self.patience, None);
        loop {
            let seen = look(driver, deadline).await?;
            let doubt = match Hierarchy::of(&seen).find(&self.selector)?.first() {
                Some(&node) => Some(format!("{} is visible", seen.snapshot.element_for(node))),
                None if seen.screen().truncated => Some("the tree is cut short".into()),
                // Maestro would see the page under it too.
                None if seen.screen().alert
                    && seen.tree().is_system
                    && seen.tree().views.is_none() =>
                {
                    Some("a system prompt hides the page".into())
                }
                None if driver.has_app_died() => bail!(AppCrashed, "the app died"),
                None => None,
            };
            match doubt {
                Some(why) if Instant::now() >= deadline => {
                    bail!(AssertionFailed, "{} should not be visible, but {why}", self.selector)
                }
                Some(_) => gone_since = None,
                None if seen.ended >= *gone_since.get_or_insert(Instant::now()) + GONE_FOR => {
                    return Ok(effect![self.selector.to_string(), " is not visible"]);
                }
                None => {}
            }
            driver.pause_until(Instant::now() + RETRY).await?;
        }
    }
}

impl Found {
    pub fn frame(&self) -> Rect {
        Hierarchy::of(&self.seen).frame(self.nodes[0])
    }

    pub fn element(&self) -> Element {
        self.seen.snapshot.element_for(self.nodes[0])
    }

    /// The matches that a touch could reach, each with the part of it that is free.
    pub fn within_reach(&self) -> impl Iterator<Item = (usize, Rect)> {
        let views = Hierarchy::of(&self.seen);
        let free = move |&node: &usize| {
            Some((node, self.seen.snapshot.free_part(node, views.frame(node)).ok()?))
        };
        self.nodes.iter().filter_map(free)
    }
}

pub fn not_found(selector: &Selector, seen: &Observation) -> Failure {
    let nodes = || seen.tree().nodes.iter().filter(|it| it.frame.overlaps(seen.tree().bounds));
    let (wanted, texts) = match (&selector.id, &selector.text) {
        (Some(id), _) => (id, nodes().filter_map(|it| it.id.as_ref()).collect_vec()),
        (_, Some(text)) => {
            (text, nodes().flat_map(|it| it.label.iter().chain(&it.value)).collect())
        }
        _ => (&String::new(), Vec::new()),
    };
    let (wanted, texts) = (folded(&clipped(wanted)), texts.into_iter());
    let likeness = |text: &str| match folded(&clipped(text)) {
        text if text.contains(&wanted) => 1.0,
        text => strsim::normalized_levenshtein(&text, &wanted),
    };
    let nearest = texts.map(|it| (likeness(it), it)).filter(|it| it.0 >= LEAST_LIKENESS);
    let nearest = nearest.min_by(|a, b| b.0.total_cmp(&a.0));
    let hint =
        nearest.map(|(_, it)| format!("; the screen has {}", quoted(it))).unwrap_or_default();
    Code::NotFound.with(format!("no element matches {selector}{hint}"))
}
