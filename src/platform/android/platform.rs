//! The [`Platform`] of Android: listing emulators and phones, and starting and ending emulators.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use dashmap::{DashMap, DashSet};
use futures_util::future::join_all;

use super::adb::{Attached, RECONNECTION, Tracker, start_server};
use super::client::is_emulator;
use super::conventions::CONVENTIONS;
use super::device::AndroidDevice;
use super::guest::Guest;
use super::machine::{Avd, Machine};
use super::tree::masked_xml;
use crate::common::prelude::*;
use crate::device::{
    AppControl, Conventions, Device, DeviceType, Mask, Platform, ReportHealth, Simulator, ToolPaths,
};

const LIST_DEADLINE: Duration = Duration::from_secs(3);
const BOOT_DEADLINE: Duration = Duration::from_secs(300);
/// An emulator saves a snapshot before it ends.
const SHUTDOWN_DEADLINE: Duration = Duration::from_secs(60);
const POLL: Duration = Duration::from_millis(250);
const AVDS_KEPT_FOR: Duration = Duration::from_secs(10);

pub struct AndroidPlatform {
    machine: Arc<dyn Machine>,
    /// Until then no server is started and no program is run, so that work on iOS pays nothing.
    is_wanted: AtomicBool,
    known: tokio::sync::Mutex<Known>,
    /// The AVDs that are being started.
    starting: DashSet<String>,
    guests: DashMap<String, Arc<Guest>>,
}

#[derive(Default)]
struct Known {
    tracker: Option<Tracker>,
    /// By serial, each with the transport through which it was asked.
    emulators: BTreeMap<String, (Option<String>, Simulator)>,
    avds: Option<(Instant, Vec<Avd>)>,
}

impl AndroidPlatform {
    pub fn on(machine: Arc<dyn Machine>) -> AndroidPlatform {
        let (is_wanted, known, starting, guests) = Default::default();
        AndroidPlatform { machine, is_wanted, known, starting, guests }
    }

    fn guest(&self, serial: &str) -> Arc<Guest> {
        let new = || Arc::new(Guest::new(self.machine.clone(), serial));
        self.guests.entry(serial.into()).or_insert_with(new).clone()
    }

    /// `None` if no server runs, and none is wanted.
    async fn track(&self) -> Result<Option<Tracker>> {
        let failed = "cannot reach the adb server";
        let start = async || timeout(LIST_DEADLINE, Tracker::start(&*self.machine)).await;
        match start().await.context(Code::Timeout, failed) {
            Ok(Ok(tracker)) => return Ok(Some(tracker)),
            _ if !self.is_wanted.load(Relaxed) => return Ok(None),
            refused => drop(refused?),
        }
        start_server(&*self.machine).await.map_err(|it| it.prefixed("no adb server runs"))?;
        start().await.context(Code::Timeout, failed)?.context(Code::Device, failed).map(Some)
    }

    /// While an emulator boots, it goes by its AVD's name as it did when it was off.
    async fn identify(&self, serial: &str) -> Result<Simulator> {
        let guest = self.guest(serial);
        let properties = guest.ask(&["getprop"]).await?;
        let property = |name: &str| {
            let line =
                properties.lines().find_map(|it| it.trim().strip_prefix(&format!("[{name}]: [")));
            line?.strip_suffix(']').filter(|it| !it.is_empty()).map(String::from)
        };
        let name = property("ro.boot.qemu.avd_name").or(property("ro.kernel.qemu.avd_name"));
        let api_level = property("ro.build.version.sdk").and_then(|it| it.parse().ok());
        let avd =
            Avd { name: name.filter(|it| !it.contains('/')).unwrap_or(serial.into()), api_level };
        let off = Simulator { is_shut_down: false, ..shut_down(&avd) };
        if property("sys.boot_completed").as_deref() != Some("1") || !guest.has("android").await? {
            return Ok(off);
        }
        let boot_id = guest.ask(&["cat", "/proc/sys/kernel/random/boot_id"]).await.ok();
        Ok(Simulator {
            udid: serial.into(),
            udid_when_off: Some(avd.name.clone()).filter(|it| it != serial),
            short_id: serial.into(),
            is_booted: true,
            boot_id: Some(format!("{} {}", avd.name, boot_id.unwrap_or_default().trim())),
            ..off
        })
    }

    async fn follow_emulators(&self, known: &mut Known, attached: &[Attached]) {
        // Emulators keep their claims while a new server looks for them.
        let is_reconnecting =
            known.tracker.as_ref().is_some_and(|it| it.since.elapsed() < RECONNECTION);
        known
            .emulators
            .retain(|serial, _| is_reconnecting || attached.iter().any(|it| it.serial == *serial));
        let is_new = |it: &&Attached| {
            let old = known.emulators.get(&it.serial);
            let is_known =
                old.is_some_and(|(transport, old)| *transport == it.transport && old.is_booted);
            it.state == "device" && is_emulator(&it.serial) && !is_known
        };
        let new = attached.iter().filter(is_new).collect_vec();
        let answers =
            join_all(new.iter().map(|it| timeout(LIST_DEADLINE, self.identify(&it.serial)))).await;
        for (it, answer) in new.into_iter().zip(answers) {
            if let Ok(Ok(emulator)) = answer {
                known.emulators.insert(it.serial.clone(), (it.transport.clone(), emulator));
            }
        }
    }

    async fn await_list(&self, holds: impl Fn(&[Simulator]) -> bool) {
        while !self.list().await.is_ok_and(|all| holds(&all)) {
            sleep(POLL).await;
        }
    }
}

#[async_trait]
impl Platform for AndroidPlatform {
    fn conventions(&self) -> &'static Conventions {
        &CONVENTIONS
    }

    async fn list(&self) -> Result<Vec<Simulator>> {
        self.machine.ensure_tools()?;
        let known = &mut *self.known.lock().await;
        if known.tracker.as_ref().and_then(Tracker::list).is_none() {
            known.tracker = self.track().await?;
            known.emulators.values_mut().for_each(|it| it.0 = None);
        }
        let attached = known.tracker.as_ref().and_then(Tracker::list).unwrap_or_default();
        self.follow_emulators(known, &attached).await;
        if self.is_wanted.load(Relaxed)
            && known.avds.as_ref().is_none_or(|it| it.0.elapsed() > AVDS_KEPT_FOR)
        {
            known.avds = Some((Instant::now(), self.machine.avds().await));
        }
        let running = known.emulators.values().map(|it| it.1.clone()).collect_vec();
        let avds = known.avds.iter().flat_map(|it| &it.1);
        let off = avds.filter(|avd| running.iter().all(|it| it.name != avd.name));
        let off = off.map(|it| Simulator {
            is_shut_down: !self.starting.contains(&it.name),
            ..shut_down(it)
        });
        let phones = attached.iter().filter(|it| !is_emulator(&it.serial)).map(phone);
        Ok(running.iter().cloned().chain(off).chain(phones).collect())
    }

    fn note_wanted(&self) -> bool {
        !self.is_wanted.swap(true, Relaxed) && self.machine.ensure_tools().is_ok()
    }

    async fn boot(&self, udid: &str) -> Result<()> {
        let all = self.list().await?;
        let Some(device) = all.iter().find(|it| it.has_or_had(udid)) else {
            bail!(NoSimulator, "there is no AVD named {}", quoted(udid));
        };
        if device.is_physical && !device.is_booted {
            bail!(NoSimulator, "adb cannot use {udid}; unlock it, and allow USB debugging");
        }
        let is_ours = device.is_shut_down && self.starting.insert(udid.into());
        let _starting = is_ours.then(|| Starting(&self.starting, udid));
        let failure = match is_ours {
            true => self.machine.start_emulator(udid)?,
            false => Box::pin(std::future::pending()),
        };
        let booted =
            self.await_list(|all| all.iter().any(|it| it.has_or_had(udid) && it.is_booted));
        tokio::select! {
            booted = timeout(BOOT_DEADLINE, booted) => booted.context(Code::Timeout, format_args!("{udid} did not boot in 300 s")),
            why = failure => bail!(Device, "the emulator ended as it started: {why}"),
        }
    }

    async fn shut_down(&self, udid: &str) -> Result<()> {
        self.guest(udid).console(&["kill"], "shutting down").await?;
        self.known.lock().await.tracker.iter_mut().for_each(|it| it.since -= RECONNECTION);
        let gone = self.await_list(|all| all.iter().all(|it| it.udid != udid));
        timeout(SHUTDOWN_DEADLINE, gone)
            .await
            .context(Code::Timeout, format_args!("{udid} did not end in 60 s"))
    }

    async fn device_types(&self) -> Result<Vec<DeviceType>> {
        let advice =
            message![flag("boot"), " starts an AVD that exists, and ", step("launch --fresh")];
        bail!(
            Unsupported,
            ["simfast creates no Android emulators; ", advice, " clears an app's data"]
        )
    }

    async fn put_back(&self, udid: &str) -> Result<()> {
        self.guest(udid).end_launch_settings().await
    }

    fn open(&self, udid: &str, booted: Option<Instant>, report: ReportHealth) -> Box<dyn Device> {
        Box::new(AndroidDevice::new(self.guest(udid), booted, report))
    }

    fn apps(&self, udid: &str) -> Arc<dyn AppControl> {
        self.guest(udid)
    }

    fn tool_paths(&self) -> ToolPaths {
        self.machine.tool_paths()
    }

    async fn tool_versions(&self) -> Vec<(String, String)> {
        if !self.is_wanted.load(Relaxed) && self.guests.is_empty() {
            return Vec::new();
        }
        self.machine.run_adb(&["version"]).await.iter().map(|it| ("adb".into(), gist(it))).collect()
    }

    fn masked_raw_read(&self, raw: String, mask: &dyn Mask) -> Result<String> {
        masked_xml(&raw, mask)
    }
}

/// Takes an AVD off the list of those that are starting, even if its boot is cancelled.
struct Starting<'a>(&'a DashSet<String>, &'a str);

impl Drop for Starting<'_> {
    fn drop(&mut self) {
        self.0.remove(self.1);
    }
}

fn shut_down(Avd { name, api_level }: &Avd) -> Simulator {
    let version = api_level.map(|level| match level {
        ..=25 => 7,
        26 | 27 => 8,
        28..=31 => level - 19,
        _ => level - 20,
    });
    let is_other_kind = |word: &str| ["wear", "tv", "television", "automotive"].contains(&word);
    let is_phone = !name.to_lowercase().split(['_', '-']).any(is_other_kind);
    Simulator {
        platform: &CONVENTIONS,
        udid: name.clone(),
        udid_when_off: None,
        short_id: name.clone(),
        name: name.clone(),
        model: name.clone(),
        runtime: version.map_or("Android".into(), |it| format!("Android {it}")),
        is_physical: false,
        is_booted: false,
        is_shut_down: true,
        boot_id: None,
        claim_rank: is_phone.then_some(0),
    }
}

/// Only what the server says of it, as nothing is run on a phone until it is named.
fn phone(Attached { serial, state, model, .. }: &Attached) -> Simulator {
    Simulator {
        udid: serial.clone(),
        short_id: serial.clone(),
        is_physical: true,
        is_booted: state == "device",
        is_shut_down: false,
        claim_rank: None,
        ..shut_down(&Avd { name: model.clone().unwrap_or(serial.clone()), api_level: None })
    }
}
