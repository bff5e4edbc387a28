//! Measures the promise that simfast reports no success that it did not see.
//!
//! `apps` makes up living apps, `agent` uses them, and `oracle` judges each answer by what the
//! device recorded. They know simfast only by its steps and its JSON.

mod apps;
mod agent;
mod oracle;
mod tally;

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};
use std::thread;

use self::tally::Tally;
use crate::tests::rig::{Android, Ios, TestPlatform, test_matrix};

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |value| value.parse().expect(name))
}

#[test_matrix([Android, Ios])]
fn no_false_success(platform: TestPlatform) {
    let (steps, next_seed) =
        (setting("LIVING_STEPS", 1000), AtomicU64::new(setting("LIVING_SEED", 0)));
    let tallies = Mutex::new(BTreeMap::<u64, Tally>::new());
    let work = || {
        while tallies.lock().unwrap().values().map(|it| it.steps).sum::<u64>() < steps {
            let seed = next_seed.fetch_add(1, Ordering::Relaxed);
            let tally = run_app(seed, platform);
            tallies.lock().unwrap().insert(seed, tally);
        }
    };
    thread::scope(|scope| {
        for _ in 0..setting("LIVING_THREADS", 2) {
            scope.spawn(work);
        }
    });
    // Apps count in the order of their seeds, so that the threads' pace cannot change the figures.
    let mut total = Tally::default();
    for tally in tallies.into_inner().unwrap().into_values() {
        if total.steps < steps {
            total.add(tally);
        }
    }
    println!("On {platform:?}:\n{total}");
    assert!(total.keeps_the_promise(), "the oracle objects");
}

/// The paused clock belongs to a thread and its runtime, so each app gets new ones.
fn run_app(seed: u64, platform: TestPlatform) -> Tally {
    let run = move || {
        let mut runtime = tokio::runtime::Builder::new_current_thread();
        runtime
            .enable_all()
            .start_paused(true)
            .build()
            .unwrap()
            .block_on(agent::use_app(seed, platform))
    };
    thread::spawn(run).join().unwrap_or_else(|_| panic!("the app of seed {seed} ended in a panic"))
}
