//! Virtual devices and their tools for tests on a paused clock, with no process, socket or state file.

use std::ffi::OsString;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};

use futures_util::future::BoxFuture;
use futures_util::stream::{BoxStream, StreamExt};
use tokio::sync::watch;
use tokio_stream::wrappers::UnboundedReceiverStream;
use tonic::{Request, Status};

use super::android::{self, Server};
use super::ios::accessibility::{self, Query, Reader};
use super::ios::companion::{self, Service};
use super::ios::{axe, simctl};
use super::phone::Phone;
use super::shared::clock::{now, pause};
use super::shared::{Command, Device, DeviceState, Exit};
use crate::common::prelude::*;
use crate::device::{Platform, Recorder, ToolPaths};
use crate::platform::android::{self as sdk, AndroidPlatform, Avd, KnownDisplay, Pipe, parse_read};
use crate::platform::ios::idb::accessibility_info_request::Format;
use crate::platform::ios::idb::companion_service_server::CompanionService;
use crate::platform::ios::{
    CompanionProcess, IosPlatform, Machine, Redactor, StartFailure, StartProgress, Tool, ToolCall,
    ToolOutput, idb, parse_tree,
};
use crate::screen::{Screen, Snapshot};

const LONG_AFTER_MS: u64 = 60_000;

/// The platform through which a test reaches a virtual phone.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TestPlatform {
    Ios,
    Android,
    /// Somebody's own Android phone.
    Physical,
}

/// Simulators are numbered from 1.
pub struct InProcess {
    devices: Vec<Device>,
    server: Arc<Server>,
    root: tempfile::TempDir,
    has_axe: AtomicBool,
    next_pid: AtomicU32,
}

struct InProcessCompanion {
    service: Service,
    pid: u32,
    exit: watch::Receiver<Option<String>>,
}

impl InProcess {
    /// AXe is missing until [`InProcess::install_axe`] is called.
    pub fn new(platforms: &[TestPlatform], profile: Value) -> Arc<InProcess> {
        let root = tempfile::tempdir().unwrap();
        let udid = |(number, platform): (usize, &TestPlatform)| match platform {
            TestPlatform::Android => format!("emulator-{}", 5552 + 2 * number),
            TestPlatform::Physical => format!("4A{number}FDAQ"),
            TestPlatform::Ios => format!("{number:08X}-5117-4FA5-8000-{number:012X}"),
        };
        let devices: Vec<_> = (1..)
            .zip(platforms)
            .map(|it| Device::in_memory(root.path(), udid(it), *it.1 != TestPlatform::Ios))
            .collect();
        let (has_axe, next_pid) = (false.into(), 1.into());
        let of_android = devices.iter().filter(|it| it.is_android).cloned().collect_vec();
        let server = Arc::new(Server::new(move || of_android.clone()));
        let machine = InProcess { devices, server, root, has_axe, next_pid };
        for (number, _) in (1..).zip(&machine.devices).filter(|it| it.1.is_android) {
            machine.set(number, json!({"name": format!("Pixel_{number}")}));
        }
        (1..=platforms.len()).for_each(|number| machine.set(number, profile.clone()));
        Arc::new(machine)
    }

    pub fn udid(&self, number: usize) -> String {
        self.devices[number - 1].udid.clone()
    }

    pub fn platforms(self: &Arc<Self>) -> Vec<Arc<dyn Platform>> {
        vec![Arc::new(IosPlatform::on(self.clone())), Arc::new(AndroidPlatform::on(self.clone()))]
    }

    pub fn is_android(&self, number: usize) -> bool {
        self.devices[number - 1].is_android
    }

    /// A setting of an Android device, by its table and key.
    pub fn setting(&self, number: usize, name: &str) -> Option<String> {
        self.devices[number - 1].state().unwrap().defaults.remove(name)
    }

    fn devices_of(&self, is_android: bool) -> Vec<Device> {
        self.devices.iter().filter(|it| it.is_android == is_android).cloned().collect()
    }

    pub fn install_axe(&self) {
        self.has_axe.store(true, Ordering::Relaxed);
    }

    /// Changes a simulator's timings or faults while it runs.
    pub fn set(&self, number: usize, changes: Value) {
        let changes = changes.as_object().unwrap().clone();
        self.devices[number - 1].edit_profile(|profile| profile.extend(changes)).unwrap();
    }

    /// Calls `act` with a phone and the time, without simfast knowing.
    pub fn with_phone<T>(&self, number: usize, act: impl FnOnce(&mut Phone, u64) -> T) -> T {
        self.devices[number - 1].with_phone(act).unwrap()
    }

    /// Reboots so quickly that the simulator is never seen to be shut down.
    pub fn reboot_at_once(&self, number: usize) {
        let reboot = |state: &mut DeviceState, now| {
            state.phone.power_off();
            state.booted_at = Some(now);
        };
        self.devices[number - 1].update(reboot).unwrap();
    }

    /// Every event on a simulator until now, including those from timers that are due.
    pub fn record(&self, number: usize) -> Vec<Value> {
        self.with_phone(number, Phone::advance);
        self.devices[number - 1].recorded()
    }

    /// The events of one kind that a simulator has received.
    pub fn events(&self, number: usize, kind: &str) -> Vec<Value> {
        self.devices[number - 1].recorded().into_iter().filter(|it| it["event"] == kind).collect()
    }

    /// For each touch, the label that it hit, or else its result, such as `miss`.
    pub fn touches(&self, number: usize) -> Vec<String> {
        let name = |touch: &Value| {
            let member = if touch["result"] == "hit" { "label" } else { "result" };
            touch[member].as_str().unwrap_or("?").to_owned()
        };
        self.events(number, "touch").iter().map(name).collect()
    }

    /// The screen as it will be once nothing moves.
    pub fn screen_at_rest(&self, number: usize) -> Screen {
        let (query, at) = (Query::new(Reader::Bridge, Format::Complete), now() + LONG_AFTER_MS);
        let tree = self.with_phone(number, |phone, _| match self.is_android(number) {
            true => {
                let display = KnownDisplay {
                    pixels_per_point: Some(android::DENSITY),
                    ..KnownDisplay::default()
                };
                parse_read(
                    &android::dump(phone, android::Reader::Helper, at).xml.unwrap(),
                    &display,
                )
                .unwrap()
            }

            false => parse_tree(&accessibility::tree(phone, &query, at), None).unwrap(),
        });
        Snapshot::of(tree.unwrap()).screen
    }
}

#[async_trait]
impl Machine for InProcess {
    async fn run(&self, call: ToolCall) -> Result<ToolOutput> {
        let args = call.args.iter().map(|arg| arg.to_string_lossy().into()).collect();
        let command = Command { args, env: call.env, stdin: Some(call.stdin) };
        let devices = &self.devices_of(false);
        let printed = match call.tool {
            Tool::Xcrun => simctl::run(self.root.path(), devices, &command).await,
            Tool::Axe => axe::run(devices, &command).await,
            Tool::Companion => companion::run(devices, &command).await,
            Tool::Ps => Ok(devices.iter().filter_map(simctl::ps_line).collect()),
        };
        Ok(match printed {
            Ok(stdout) => ToolOutput { succeeded: true, stdout, stderr: String::new() },
            Err(Exit(_, stderr)) => ToolOutput { succeeded: false, stdout: String::new(), stderr },
        })
    }

    async fn start_companion(
        &self,
        udid: &str,
        _: Redactor,
        _: StartProgress<'_>,
    ) -> Result<Arc<dyn CompanionProcess>, StartFailure> {
        let device = Device::find(&self.devices, udid).unwrap().clone();
        let profile = device.profile().unwrap();
        if profile.crash_on_start {
            return Err(Code::Device.with("the companion exited before it was ready").into());
        }
        pause(profile.timing.start_ms).await;
        let (pid, (ended, exit)) =
            (self.next_pid.fetch_add(1, Ordering::Relaxed), watch::channel(None));
        device.record("companion_started", json!({"pid": pid})).unwrap();
        let end =
            move |code| _ = ended.send(Some(format!("the companion exited with status {code}")));
        let service = Service::new(device, |_| {}, end);
        Ok(Arc::new(InProcessCompanion { service, pid, exit }))
    }

    async fn start_recorder(&self, _: Vec<OsString>, _: Duration) -> Result<Box<dyn Recorder>> {
        Err(Code::Unsupported.with("a recorder needs a process of its own, for its signals"))
    }

    fn runtime_folder(&self) -> &Path {
        self.root.path()
    }

    fn has_axe(&self) -> bool {
        self.has_axe.load(Ordering::Relaxed)
    }

    fn tool_paths(&self) -> ToolPaths {
        let here = || PathBuf::from(self.root.path());
        let fallback_backend = self.has_axe().then(here);
        ToolPaths {
            manager: Ok(here()),
            fast_backend: Ok(Some(here())),
            will_download: false,
            fallback_backend,
        }
    }

    fn home(&self) -> &Path {
        self.root.path()
    }

    fn remove_stale_sockets(&self) {}
}

#[async_trait]
impl sdk::Machine for InProcess {
    fn ensure_tools(&self) -> Result<()> {
        match self.devices.iter().any(|it| it.is_android) {
            true => Ok(()),
            false => bail!(ToolMissing, "there is no adb"),
        }
    }

    async fn connect(&self) -> std::io::Result<Box<dyn Pipe>> {
        if self.devices.iter().any(|it| it.is_android && it.has(|profile| profile.sandboxed)) {
            return Err(std::io::ErrorKind::PermissionDenied.into());
        }
        let (server, (ours, theirs)) = (self.server.clone(), tokio::io::duplex(1 << 16));
        tokio::spawn(async move { server.serve(Box::new(theirs)).await });
        Ok(Box::new(ours))
    }

    async fn run_adb(&self, args: &[&str]) -> Result<String> {
        let command =
            Command { args: args.iter().map(|it| it.to_string()).collect(), ..Command::default() };
        let printed = android::adb(self.root.path(), &self.devices, &command).await;
        printed.map_err(|Exit(_, said)| Code::Device.with(said))
    }

    async fn avds(&self) -> Vec<Avd> {
        let emulators = self.devices.iter().filter(|it| it.udid.starts_with("emulator-"));
        emulators
            .map(|it| Avd { name: it.profile().unwrap().name().into(), api_level: Some(36) })
            .collect()
    }

    fn start_emulator(&self, avd: &str) -> Result<BoxFuture<'static, String>> {
        let command = Command { args: vec!["-avd".into(), avd.into()], ..Command::default() };
        android::emulator(&self.devices, &command)
            .map_err(|Exit(_, said)| Code::Device.with(said))?;
        Ok(Box::pin(std::future::pending()))
    }

    async fn helper_apk(&self, _: &(dyn Fn(String) + Send + Sync)) -> Result<Vec<u8>> {
        Ok(android::HELPER_APK.into())
    }

    async fn clipboard(&self, _: &str, _: Option<&str>) -> Result<String> {
        bail!(Unsupported, "the clipboard needs a socket")
    }

    fn runtime_folder(&self) -> &Path {
        self.root.path()
    }

    fn tool_paths(&self) -> ToolPaths {
        Machine::tool_paths(self)
    }
}

#[async_trait]
impl CompanionProcess for InProcessCompanion {
    fn pid(&self) -> u32 {
        self.pid
    }

    fn exit(&self) -> watch::Receiver<Option<String>> {
        self.exit.clone()
    }

    async fn describe(&self) -> Result<idb::TargetDescriptionResponse, Status> {
        Ok(self.service.describe(Request::new(Default::default())).await?.into_inner())
    }

    async fn accessibility_info(
        &self,
        request: idb::AccessibilityInfoRequest,
    ) -> Result<String, Status> {
        Ok(self.service.accessibility_info(Request::new(request)).await?.into_inner().json)
    }

    async fn accessibility_action(
        &self,
        request: idb::AccessibilityActionRequest,
    ) -> Result<(), Status> {
        self.service.accessibility_action(Request::new(request)).await.map(drop)
    }

    async fn accessibility_quiescence(
        &self,
        request: idb::AccessibilityQuiescenceRequest,
    ) -> Result<BoxStream<'static, Result<idb::AccessibilityQuiescenceResponse, Status>>, Status>
    {
        let reports = self.service.accessibility_quiescence(Request::new(request)).await?;
        Ok(reports.into_inner().boxed())
    }

    async fn hid(&self, events: UnboundedReceiverStream<idb::HidEvent>) -> Result<(), Status> {
        self.service.play_events(events.map(Ok)).await
    }

    async fn screenshot(&self, request: idb::ScreenshotRequest) -> Result<Vec<u8>, Status> {
        Ok(self.service.screenshot(Request::new(request)).await?.into_inner().image_data)
    }

    async fn get_orientation(&self) -> Result<idb::GetOrientationResponse, Status> {
        Ok(self.service.get_orientation(Request::new(Default::default())).await?.into_inner())
    }

    async fn set_orientation(&self, request: idb::SetOrientationRequest) -> Result<(), Status> {
        self.service.set_orientation(Request::new(request)).await.map(drop)
    }

    async fn approve(&self, request: idb::ApproveRequest) -> Result<(), Status> {
        self.service.approve(Request::new(request)).await.map(drop)
    }

    async fn revoke(&self, request: idb::RevokeRequest) -> Result<(), Status> {
        self.service.revoke(Request::new(request)).await.map(drop)
    }
}
