//! Who holds which simulator. The file lets claims outlive a supervisor.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use crate::device::Simulator;
use crate::failure::{Code, Context, Result};
use crate::screen::text::one_line;

pub struct Claims {
    file: PathBuf,
    held: BTreeMap<String, Claim>,
    /// By simulator and not by claim, since a request can be older than the claim, or outlive it.
    requests_in_flight: BTreeMap<String, usize>,
    has_unsaved_use: bool,
}

/// A later release may read this file, so fields are only ever added, with defaults.
#[derive(Serialize, Deserialize)]
struct Claim {
    holder: String,
    name: String,
    ttl: Duration,
    last_used: SystemTime,
    /// False while the simulator is being booted for its holder.
    was_booted: bool,
    booted_at: Option<String>,
}

/// Keeps a claim from expiring during a long request.
pub struct InUse<'a> {
    claims: &'a Mutex<Claims>,
    udid: String,
    releases_on_drop: bool,
}

impl Claims {
    pub fn load(file: PathBuf) -> Claims {
        let held = std::fs::read(&file).ok().and_then(|json| serde_json::from_slice(&json).ok());
        Claims {
            file,
            held: held.unwrap_or_default(),
            requests_in_flight: BTreeMap::new(),
            has_unsaved_use: false,
        }
    }

    pub fn take_first_free(
        &mut self,
        candidates: &[Simulator],
        holder: &str,
        ttl: Duration,
    ) -> Result<Option<Simulator>> {
        self.tidy();
        let Some(free) = candidates.iter().find(|it| !self.held.contains_key(&it.udid)) else {
            return Ok(None);
        };
        let claim = Claim {
            holder: holder.into(),
            name: free.name.clone(),
            ttl,
            last_used: SystemTime::now(),
            was_booted: free.is_booted,
            booted_at: free.boot_id.clone(),
        };
        self.held.insert(free.udid.clone(), claim);
        self.save().inspect_err(|_| _ = self.held.remove(&free.udid))?;
        Ok(Some(free.clone()))
    }

    /// Who holds what, in words.
    pub fn holdings(&self) -> String {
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

    pub fn release(&mut self, udid: &str) -> Option<String> {
        let claim = self.held.remove(udid)?;
        self.save_or_log();
        Some(claim.holder)
    }

    pub fn is_empty(&self) -> bool {
        self.held.is_empty()
    }

    pub fn holder(&self, udid: &str) -> Option<String> {
        self.held.get(udid).map(|claim| claim.holder.clone())
    }

    /// A claim lasts for one boot.
    pub fn follow(&mut self, simulators: &[Simulator]) {
        self.retain(|udid, claim| {
            match simulators.iter().find(|it| it.udid == *udid && it.is_booted) {
                Some(booted) if claim.was_booted && claim.booted_at.is_some() => {
                    booted.may_be_boot(&claim.booted_at)
                }
                Some(booted) => {
                    (claim.was_booted, claim.booted_at) = (true, booted.boot_id.clone());
                    true
                }
                None => !claim.was_booted,
            }
        });
    }

    /// Ends the claims that have gone unused, and writes down the use of the others.
    pub fn tidy(&mut self) {
        let in_use = self.requests_in_flight.clone();
        self.retain(|udid, claim| {
            in_use.contains_key(udid) || claim.last_used.elapsed().unwrap_or_default() < claim.ttl
        });
    }

    fn retain(&mut self, keep: impl FnMut(&String, &mut Claim) -> bool) {
        let count = self.held.len();
        self.held.retain(keep);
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

pub fn lock(claims: &Mutex<Claims>) -> MutexGuard<'_, Claims> {
    claims.lock().unwrap_or_else(PoisonError::into_inner)
}

impl<'a> InUse<'a> {
    pub fn new(claims: &'a Mutex<Claims>, udid: &str) -> InUse<'a> {
        lock(claims).note_use(udid, 1);
        InUse { claims, udid: udid.into(), releases_on_drop: false }
    }

    /// For a claim that is undone unless [`InUse::keep`] is reached.
    pub fn provisional(mut self) -> InUse<'a> {
        self.releases_on_drop = true;
        self
    }

    pub fn keep(mut self) {
        self.releases_on_drop = false;
    }
}

impl Drop for InUse<'_> {
    fn drop(&mut self) {
        let mut claims = lock(self.claims);
        claims.note_use(&self.udid, -1);
        if self.releases_on_drop {
            claims.release(&self.udid);
        }
    }
}
