//! Who holds which simulator. The file lets claims outlive a supervisor.

use super::waiting::WaitingLine;
use crate::common::output_file;
use crate::common::prelude::*;
use crate::device::Simulator;
use crate::supervisor::agent::Agent;
use crate::supervisor::{ClaimTerms, OnDrop, Shell};

#[derive(Default)]
pub struct Claims {
    file: PathBuf,
    held: BTreeMap<String, Claim>,
    pub waiting: WaitingLine,
    /// The folded names under which a claim is being made.
    pub names_in_use: BTreeSet<String>,
    /// By simulator and not by claim, since a request can be older than the claim, or outlive it.
    requests_in_flight: BTreeMap<String, usize>,
    has_unsaved_use: bool,
    /// The file is damaged, and must not be written over.
    is_unread: bool,
}

/// A later release may read this file, so fields are only ever added, with defaults.
#[derive(Serialize, Deserialize)]
pub struct Claim {
    pub holder: String,
    name: String,
    ttl: Duration,
    last_used: SystemTime,
    /// False until the simulator is ready, and its holder is told of it.
    #[serde(rename = "was_booted")]
    is_confirmed: bool,
    booted_at: Option<String>,
    pub id: u64,
    /// The signature of the agent that made it.
    made_by: String,
    /// Set if that signature is one that all nameless shells share.
    made_in: Option<Shell>,
    /// It takes the place of `ttl` until the caller is known to have heard of the claim.
    first_ttl: Option<Duration>,
    /// The identifier that its simulator had then, which a boot can change.
    #[serde(skip)]
    taken_as: String,
}

/// A claim whose simulator is being made ready. Dropping it unconfirmed undoes the claim.
pub struct PendingClaim<'a> {
    claims: &'a Mutex<Claims>,
    pub simulator: Simulator,
    is_confirmed: bool,
}

impl Claim {
    pub fn new(terms: &ClaimTerms, agent: &Agent) -> Claim {
        let mut claim = Claim {
            id: terms.id,
            first_ttl: Some(terms.first_ttl),
            ..Claim::reservation(&terms.holder)
        };
        claim.note_maker(terms, agent);
        claim
    }

    /// A claim that only keeps others away, and is never confirmed.
    pub fn reservation(holder: &str) -> Claim {
        Claim {
            holder: holder.into(),
            name: String::new(),
            ttl: Duration::ZERO,
            last_used: SystemTime::now(),
            is_confirmed: false,
            booted_at: None,
            id: 0,
            made_by: String::new(),
            made_in: None,
            first_ttl: None,
            taken_as: String::new(),
        }
    }

    pub fn is_of(&self, agent: &Agent) -> bool {
        agent.name == Some(folded(&self.holder))
            || self.made_by == agent.signature()
                && self.made_in.iter().all(|it| agent.may_be_in(it))
    }

    fn note_maker(&mut self, terms: &ClaimTerms, agent: &Agent) {
        (self.made_by, self.made_in) = (agent.signature(), agent.nameless_shell());
        (self.ttl, self.last_used) = (terms.ttl, SystemTime::now());
    }
}

impl Claims {
    pub fn load(file: PathBuf) -> Claims {
        let mut claims = Claims { file, is_unread: true, ..Claims::default() };
        claims.ensure_read().unwrap_or_else(|failure| warn!("{failure}"));
        claims
    }

    /// Fails for as long as the file is damaged, as any simulator may then be held.
    pub fn ensure_read(&mut self) -> Result<()> {
        if self.is_unread {
            self.held = output_file::read_json(&self.file).or_else(|error| {
                let record = format!("the record of who holds which simulator, {},", self.file.display());
                bail!(File, "{record} is damaged ({error}), so none was touched. Mend it; or remove it, which ends every claim")
            })?;
            self.held.retain(|_, claim| claim.is_confirmed);
            self.is_unread = false;
        }
        Ok(())
    }

    pub fn get(&self, udid: &str) -> Option<&Claim> {
        self.held.get(udid)
    }

    /// The holder's name, ready to print, if the simulator is held by another agent than this one.
    pub fn other_holder(&self, udid: &str, agent: &Agent) -> Option<String> {
        self.get(udid).filter(|claim| !claim.is_of(agent)).map(|claim| one_line(&claim.holder))
    }

    /// Refuses what only a simulator's holder may do. `outcome` is as in "nothing was sent".
    pub fn ensure_holder(
        &mut self,
        simulator: &Simulator,
        agent: &Agent,
        outcome: &str,
    ) -> Result<()> {
        if !agent.is_forced {
            self.ensure_read()?;
        }
        let holder = self.other_holder(&simulator.udid, agent);
        let Some(holder) = holder.filter(|_| !agent.is_forced) else { return Ok(()) };
        let why = format!("{} is held by {holder}, so {outcome}", one_line(&simulator.name));
        let advice = match agent.name {
            Some(_) => "If you had it, your claim has ended; claim another",
            None => "If that is you, name the simulator by that name; if not, claim another",
        };
        bail!(Held, ["{why}. {advice}. ", Advice::Force])
    }

    /// Its holder has asked for it again. Gives its id.
    pub fn repeat(&mut self, udid: &str, terms: &ClaimTerms, agent: &Agent) -> Option<u64> {
        let claim = self.held.get_mut(udid)?;
        claim.note_maker(terms, agent);
        self.has_unsaved_use = true;
        Some(claim.id)
    }

    pub fn renew(&mut self, id: u64) -> Result<()> {
        let Some(claim) = self.held.values_mut().find(|it| it.id == id && it.is_confirmed) else {
            bail!(NoSimulator, "the claim has ended already; claim again");
        };
        (claim.last_used, claim.first_ttl) = (SystemTime::now(), None);
        self.save()
    }

    /// The UDIDs of the confirmed claims that pass the test.
    pub fn confirmed(&self, test: impl Fn(&Claim) -> bool) -> Vec<String> {
        let matches = self.held.iter().filter(|(_, claim)| claim.is_confirmed && test(claim));
        matches.map(|(udid, _)| udid.clone()).collect()
    }

    pub fn describe(&self) -> String {
        let mut rows = self.held.iter().map(|(udid, claim)| {
            format!("\n  {udid} {}: {}", one_line(&claim.name), one_line(&claim.holder))
        });
        let heading = if self.is_empty() { "none is held" } else { "these are held:" };
        format!("{heading}{}", rows.join(""))
    }

    /// A pending claim stays, since only the request that is making it can undo it.
    pub fn release(&mut self, udid: &str) {
        self.retain(|held, claim| held != udid || !claim.is_confirmed);
    }

    pub fn is_empty(&self) -> bool {
        self.held.is_empty()
    }

    /// Ends the claims whose simulators have been shut down or rebooted.
    pub fn follow(&mut self, simulators: &[Simulator]) {
        for Simulator { udid, udid_when_off, .. } in simulators {
            let moved = udid_when_off.as_ref().and_then(|former| self.held.remove(former));
            self.held.extend(moved.map(|claim| (udid.clone(), claim)));
        }
        self.retain(|udid, claim| {
            let booted = simulators.iter().find(|it| it.udid == *udid && it.is_booted);
            let same_boot = booted.filter(|it| it.may_be_same_boot(&claim.booted_at));
            if claim.is_confirmed && claim.booted_at.is_none() {
                claim.booted_at = same_boot.and_then(|it| it.boot_id.clone());
            }
            !claim.is_confirmed || same_boot.is_some()
        });
    }

    /// Ends the claims that have gone unused, and saves when the others were last used.
    pub fn expire_unused(&mut self) {
        let in_use = self.requests_in_flight.clone();
        self.retain(|udid, claim| {
            let ttl = claim.first_ttl.unwrap_or(claim.ttl);
            let is_recent = claim.last_used.elapsed().unwrap_or_default() < ttl;
            !claim.is_confirmed || in_use.contains_key(udid) || is_recent
        });
    }

    fn retain(&mut self, keep: impl FnMut(&String, &mut Claim) -> bool) {
        let count = self.held.len();
        self.held.retain(keep);
        if self.held.len() != count {
            self.waiting.changed.send_replace(());
        }
        if self.held.len() != count || self.has_unsaved_use {
            self.save_or_log();
        }
    }

    pub fn save_or_log(&mut self) {
        self.save().unwrap_or_else(|failure| warn!("{failure}"));
    }

    fn save(&mut self) -> Result<()> {
        self.has_unsaved_use = false;
        self.ensure_read()?;
        let saved = output_file::write_json(&self.file, &self.held);
        saved.map_err(|failure| Code::RuntimeDir.with(failure.message))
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

/// Renews the simulator's claim, and keeps it from expiring until the result is dropped.
pub fn keep_alive(claims: &Mutex<Claims>, udid: &str) -> impl Drop {
    lock(claims).note_use(udid, 1);
    OnDrop(move || lock(claims).note_use(udid, -1))
}

impl<'a> PendingClaim<'a> {
    /// `choose` runs with the claims locked, and what it chooses is taken if nobody holds it.
    pub fn take<'s>(
        claims: &'a Mutex<Claims>,
        claim: Claim,
        choose: impl FnOnce(&Claims) -> Option<&'s Simulator>,
    ) -> Option<PendingClaim<'a>> {
        let mut locked = lock(claims);
        locked.expire_unused();
        let simulator = choose(&locked).filter(|it| locked.get(&it.udid).is_none())?.clone();
        let (name, taken_as) = (simulator.name.clone(), simulator.udid.clone());
        locked.held.insert(simulator.udid.clone(), Claim { name, taken_as, ..claim });
        Some(PendingClaim { claims, simulator, is_confirmed: false })
    }

    /// `booted` is the simulator as it now is.
    pub fn confirm(mut self, booted: &Simulator) -> Result<()> {
        let mut claims = lock(self.claims);
        if let Some(claim) = claims.held.get_mut(&booted.udid) {
            (claim.is_confirmed, claim.booted_at) = (true, booted.boot_id.clone());
            claim.last_used = SystemTime::now();
        }
        claims.save().inspect(|()| self.is_confirmed = true)
    }
}

impl Drop for PendingClaim<'_> {
    fn drop(&mut self) {
        if !self.is_confirmed {
            lock(self.claims).retain(|_, claim| claim.taken_as != self.simulator.udid);
        }
    }
}
