//! What the soak's threads share: the simulators, calls with a deadline, and the findings.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde_json::{Value, json};

use crate::kit::{Rig, Runnable, pid_in};

/// Longer than any chain of the product's own deadlines. It tells a hang from a slow host.
pub const DEADLINE: Duration = Duration::from_secs(180);

pub struct Fleet {
    pub rig: Rig,
    size: u32,
    steps: AtomicU64,
    handovers: AtomicU64,
    violations: Mutex<Vec<String>>,
    /// Every supervisor that has answered `ps`.
    pub supervisors: Mutex<BTreeSet<u32>>,
    /// The simulators whose client is to be killed during its next `do`.
    pub doomed_clients: Mutex<BTreeSet<u32>>,
    /// Which simulator, and from when to when.
    pub reboots: Mutex<Vec<(u32, RangeInclusive<u64>)>>,
}

impl Fleet {
    pub fn new(size: u32, is_android: bool) -> Fleet {
        let rig = if is_android { Rig::android } else { Rig::new };
        Fleet {
            // The clients have a name, so that their steps keep nobody else's claim alive.
            rig: rig(size, json!({})).with_env("SIMFAST_AGENT", "client"),
            size,
            steps: AtomicU64::new(0),
            handovers: AtomicU64::new(0),
            violations: Mutex::default(),
            supervisors: Mutex::default(),
            doomed_clients: Mutex::default(),
            reboots: Mutex::default(),
        }
    }

    pub fn numbers(&self) -> RangeInclusive<u32> {
        1..=self.size
    }

    /// The steps that have succeeded.
    pub fn steps(&self) -> u64 {
        self.steps.load(Relaxed)
    }

    pub fn count_step(&self) {
        self.steps.fetch_add(1, Relaxed);
    }

    pub fn handovers(&self) -> u64 {
        self.handovers.load(Relaxed)
    }

    pub fn count_handover(&self) {
        self.handovers.fetch_add(1, Relaxed);
    }

    pub fn violation(&self, what: String) {
        self.violations.lock().unwrap().push(what);
    }

    pub fn violations(&self) -> Vec<String> {
        self.violations.lock().unwrap().clone()
    }

    /// A request that must be answered, if only with an error. Null if it was not.
    pub fn call(&self, args: &[&str]) -> Value {
        self.call_or_kill(args, DEADLINE).unwrap_or_else(|| {
            self.violation(format!("{args:?} had no answer in {DEADLINE:?}"));
            Value::Null
        })
    }

    /// None if the client was still running after `patience`, and so was killed.
    pub fn call_or_kill(&self, args: &[&str], patience: Duration) -> Option<Value> {
        let ran = self.rig.json_command(args).run_within(patience)?;
        let reply: Value = serde_json::from_str(&ran.stdout).unwrap_or_default();
        if !reply["ok"].is_boolean() {
            self.violation(format!("{args:?} gave no answer: {ran:?}"));
        }
        Some(reply)
    }

    pub fn ps(&self) -> Value {
        let ps = self.call(&["ps"]);
        self.supervisors.lock().unwrap().extend(pid_in(&ps["supervisor"]["pid"]));
        ps
    }

    pub fn keep_files(self) -> PathBuf {
        let root = self.rig.path("");
        std::mem::forget(self.rig);
        root
    }
}

/// Milliseconds on the clock that the devices' records use.
pub fn now() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_millis() as u64
}
