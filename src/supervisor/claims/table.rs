//! Who holds which simulator. The file lets claims outlive a supervisor.

use super::waiting::WaitingLine;
use crate::common::prelude::*;
use crate::device::Simulator;
use crate::supervisor::ClaimTerms;
use crate::supervisor::agent::Agent;

pub struct Claims {
    file: PathBuf,
    held: BTreeMap<String, Claim>,
    pub waiting: WaitingLine,
    /// By simulator and not by claim, since a request can be older than the claim, or outlive it.
    requests_in_flight: BTreeMap<String, usize>,
    has_unsaved_use: bool,
}

/// A claim that its caller has not heard of. Dropping it undoes the claim, unless it was confirmed.
pub struct PendingClaim<'a> {
    claims: &'a Mutex<Claims>,
    pub simulator: Simulator,
    is_confirmed: bool,
}

/// A later release may read this file, so fields are only ever added, with defaults.
#[derive(Clone, Serialize, Deserialize)]
pub struct Claim {
    pub holder: String,
    name: String,
    ttl: Duration,
    last_used: SystemTime,
    /// False until the simulator is ready, and its holder is told of it.
    was_booted: bool,
    booted_at: Option<String>,
    pub id: u64,
    /// The signature of the agent that made it.
    made_by: String,
}

/// Keeps a claim from expiring during a long request.
pub struct InUse<'a> {
    claims: &'a Mutex<Claims>,
    udid: String,
}

impl Claim {
    pub fn new(terms: &ClaimTerms, agent: &Agent) -> Claim {
        Claim {
            ttl: terms.ttl,
            id: terms.id,
            made_by: agent.signature(),
            ..Claim::reservation(&terms.holder)
        }
    }

    /// One that is never confirmed.
    pub fn reservation(holder: &str) -> Claim {
        Claim {
            holder: holder.into(),
            name: String::new(),
            ttl: Duration::ZERO,
            last_used: SystemTime::now(),
            was_booted: false,
            booted_at: None,
            id: 0,
            made_by: String::new(),
        }
    }

    pub fn is_of(&self, agent: &Agent) -> bool {
        agent.name == Some(folded(&self.holder)) || self.made_by == agent.signature()
    }
}

impl Claims {
    pub fn load(file: PathBuf) -> Claims {
        let held = std::fs::read(&file).ok().and_then(|json| serde_json::from_slice(&json).ok());
        let mut held: BTreeMap<String, Claim> = held.unwrap_or_default();
        held.retain(|_, claim| claim.was_booted);
        Claims {
            file,
            held,
            waiting: WaitingLine::default(),
            requests_in_flight: BTreeMap::new(),
            has_unsaved_use: false,
        }
    }

    pub fn get(&self, udid: &str) -> Option<&Claim> {
        self.held.get(udid)
    }

    /// The UDIDs of those that pass the test.
    pub fn confirmed(&self, test: impl Fn(&Claim) -> bool) -> Vec<String> {
        let matches = self.held.iter().filter(|(_, claim)| claim.was_booted && test(claim));
        matches.map(|(udid, _)| udid.clone()).collect()
    }

    pub fn in_words(&self) -> String {
        let holding = |(udid, claim): (&String, &Claim)| {
            format!("\n  {udid} {}: {}", one_line(&claim.name), one_line(&claim.holder))
        };
        match self.held.is_empty() {
            true => "none is held".into(),
            false => {
                format!("these are held:{}", self.held.iter().map(holding).collect::<String>())
            }
        }
    }

    /// One that is still pending is its maker's to undo.
    pub fn release(&mut self, udid: &str) {
        self.retain(|held, claim| held != udid || !claim.was_booted);
    }

    pub fn is_empty(&self) -> bool {
        self.held.is_empty()
    }

    /// A claim lasts for one boot.
    pub fn follow(&mut self, simulators: &[Simulator]) {
        self.retain(|udid, claim| {
            let booted = simulators.iter().find(|it| it.udid == *udid && it.is_booted);
            let same_boot = booted.filter(|it| it.may_be_boot(&claim.booted_at));
            if claim.was_booted && claim.booted_at.is_none() {
                claim.booted_at = same_boot.and_then(|it| it.boot_id.clone());
            }
            !claim.was_booted || same_boot.is_some()
        });
    }

    /// Ends the claims that have gone unused, and writes down the use of the others.
    pub fn tidy(&mut self) {
        let in_use = self.requests_in_flight.clone();
        self.retain(|udid, claim| {
            let is_recent = claim.last_used.elapsed().unwrap_or_default() < claim.ttl;
            !claim.was_booted || in_use.contains_key(udid) || is_recent
        });
    }

    fn retain(&mut self, keep: impl FnMut(&String, &mut Claim) -> bool) {
        let count = self.held.len();
        self.held.retain(keep);
        if self.held.len() != count {
            self.waiting.wake();
        }
        if self.held.len() != count || self.has_unsaved_use {
            self.save_or_log();
        }
    }

    pub fn save_or_log(&mut self) {
        self.save().unwrap_or_else(|failure| tracing::warn!("{failure}"));
    }

    fn save(&mut self) -> Result<()> {
        self.has_unsaved_use = false;
        let draft = self.file.with_extension("new");
        let write = || {
            std::fs::write(&draft, serde_json::to_vec(&self.held)?)
                .and_then(|()| std::fs::rename(&draft, &self.file))
        };
        write().context(Code::RuntimeDir, format_args!("cannot save {}", self.file.display()))
    }

    fn note_use(&mut self, udid: &str, change: isize) {
        let count = self.requests_in_flight.entry(udid.into()).or_default();
        *count = count.saturating_add_signed(change);
        self.requests_in_flight.retain(|_, count| *count > 0);
        if let Some(claim) = self.held.get_mut(udid) {
            (claim.last_used, self.has_unsaved_use) = (SystemTime::now(), true);
        }
    }
}

impl<'a> InUse<'a> {
    pub fn new(claims: &'a Mutex<Claims>, udid: &str) -> InUse<'a> {
        lock(claims).note_use(udid, 1);
        InUse { claims, udid: udid.into() }
    }
}

impl Drop for InUse<'_> {
    fn drop(&mut self) {
        lock(self.claims).note_use(&self.udid, -1);
    }
}

impl<'a> PendingClaim<'a> {
    /// `choose` has the claims to itself, and what it chooses is taken if nobody holds it.
    pub fn take<'s>(
        claims: &'a Mutex<Claims>,
        claim: Claim,
        choose: impl FnOnce(&Claims) -> Option<&'s Simulator>,
    ) -> Option<PendingClaim<'a>> {
        let mut locked = lock(claims);
        locked.tidy();
        let simulator = choose(&locked).filter(|it| locked.get(&it.udid).is_none())?.clone();
        locked.held.insert(simulator.udid.clone(), Claim { name: simulator.name.clone(), ..claim });
        Some(PendingClaim { claims, simulator, is_confirmed: false })
    }

    /// `booted` is the simulator as it now is.
    pub fn confirm(mut self, booted: &Simulator) -> Result<()> {
        let mut claims = lock(self.claims);
        if let Some(claim) = claims.held.get_mut(&booted.udid) {
            (claim.was_booted, claim.booted_at) = (true, booted.boot_id.clone());
            claim.last_used = SystemTime::now();
        }
        let saved = claims.save();
        self.is_confirmed = saved.is_ok();
        saved
    }
}

impl Drop for PendingClaim<'_> {
    fn drop(&mut self) {
        if !self.is_confirmed {
            lock(self.claims).retain(|udid, _| *udid != self.simulator.udid);
        }
    }
}
