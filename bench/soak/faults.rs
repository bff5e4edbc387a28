//! The things that go wrong.

use std::fs;
use std::io::Write;
use std::thread::sleep;
use std::time::Duration;

use fastrand::Rng;
use rustix::process::Signal;
use serde_json::{Value, json};
use strum::VariantArray;

use crate::fleet::{Fleet, now};
use crate::holders;
use crate::kit::{pid_in, try_signal};

/// Outlasts the deadline of a call to the companion.
const LONG_SPELL: Duration = Duration::from_secs(12);

#[derive(Clone, Copy, Debug, VariantArray)]
pub enum Fault {
    /// On Android it is the adb server that goes, and every helper with it.
    KillCompanion,
    CrashOnHid,
    CrashOnStart,
    HangReads,
    HangHid,
    HangSimctl,
    Wedge,
    Reboot,
    KillClient,
    LapseClaim,
    KillHolder,
    Junk,
    ActorPanic,
    KillSupervisor,
    DeleteRuntimeDir,
}

impl Fault {
    pub fn deck(may_end_supervisor: bool) -> Vec<Fault> {
        let applies = |fault: &Fault| match fault {
            Fault::KillSupervisor | Fault::DeleteRuntimeDir => may_end_supervisor,
            Fault::ActorPanic => cfg!(debug_assertions),
            _ => true,
        };
        Fault::VARIANTS.iter().copied().filter(applies).collect()
    }

    /// Returns when the cause has gone.
    pub fn inflict(self, fleet: &Fleet, mut rng: Rng) {
        let (rig, number) = (&fleet.rig, rng.u32(fleet.numbers()));
        let udid = rig.udid(number);
        let spell = match rng.u32(..6) {
            0 => LONG_SPELL,
            _ => Duration::from_millis(rng.u64(500..2500)),
        };
        let kill_companion = || {
            if rig.is_android {
                return rig.kill_adb_server();
            }
            let ps = fleet.ps();
            let rows = ps["simulators"].as_array().into_iter().flatten();
            rows.filter(|row| row["udid"] == udid).for_each(|row| kill(&row["companion_pid"]));
        };
        let for_a_spell = |fault: &str, provoke: &dyn Fn()| {
            rig.set(number, json!({fault: true}));
            provoke();
            sleep(spell);
            rig.set(number, json!({fault: false}));
        };
        match self {
            Fault::KillCompanion => kill_companion(),
            Fault::CrashOnHid => for_a_spell("crash_on_hid", &|| ()),
            Fault::CrashOnStart => for_a_spell("crash_on_start", &kill_companion),
            Fault::HangReads => for_a_spell("hang_reads", &|| ()),
            Fault::HangHid => for_a_spell("hang_hid", &|| ()),
            Fault::HangSimctl => for_a_spell("hang_simctl", &|| ()),
            Fault::Wedge => for_a_spell("wedged", &|| ()),
            Fault::Reboot => {
                let began = now();
                let avd = format!("Pixel_{number}");
                let [off, on]: [(&str, &[&str]); 2] = match rig.is_android {
                    true => [("adb", &["-s", &udid, "emu", "kill"]), ("emulator", &["-avd", &avd])],
                    false => [
                        ("xcrun", &["simctl", "shutdown", &udid]),
                        ("xcrun", &["simctl", "boot", &udid]),
                    ],
                };
                rig.tool(off.0, off.1);
                sleep(Duration::from_millis(rng.u64(..1500)));
                rig.tool(on.0, on.1);
                fleet.reboots.lock().unwrap().push((number, began..=now()));
            }
            Fault::KillClient => _ = fleet.doomed_clients.lock().unwrap().insert(number),
            Fault::LapseClaim => holders::lapse(fleet, &udid, rng.u32(..)),
            Fault::KillHolder => holders::kill(fleet, &udid, rng.u32(..)),
            Fault::Junk => {
                // Another fault may have just taken the supervisor away.
                if let Ok(mut socket) = rig.connect() {
                    let mut junk = vec![0; rng.usize(1..4096)];
                    rng.fill(&mut junk);
                    _ = socket.write_all(&junk);
                    sleep(spell);
                }
            }
            Fault::ActorPanic => _ = fs::write(rig.panic_marker(number), ""),
            Fault::KillSupervisor => kill(&fleet.ps()["supervisor"]["pid"]),
            Fault::DeleteRuntimeDir => {
                // Learns the pid of the supervisor that this cuts off, which must then exit.
                fleet.ps();
                _ = fs::remove_dir_all(rig.path("run"));
            }
        }
    }
}

/// There is no pid when another fault has got there first.
fn kill(pid: &Value) {
    if let Some(pid) = pid_in(pid) {
        try_signal(pid, Signal::KILL);
    }
}
