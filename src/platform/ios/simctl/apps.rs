//! One simulator's apps, through simctl: the companion's own calls for this can crash it.

use std::fs;
use std::time::UNIX_EPOCH;

use super::run::{USUAL_DEADLINE, failed_with, simctl_call};
use crate::common::prelude::*;
use crate::common::{Archive, heavy_work};
use crate::device::{
    App, AppControl, CrashReport, LaunchOptions, LogEntry, LogLevel, Permit, not_installed,
};
use crate::platform::ios::backend::fault::Fault;
use crate::platform::ios::client::APP_VARIABLE_PREFIX;
use crate::platform::ios::idb::{self, approve_request::Permission};
use crate::platform::ios::machine::Target;
use crate::platform::ios::tree::MAX_TREE_BYTES;

const INSTALL_DEADLINE: Duration = Duration::from_secs(180);

#[derive(Deserialize)]
struct BundleInfo {
    #[serde(rename = "CFBundleIdentifier")]
    id: String,
    #[serde(rename = "CFBundleDisplayName")]
    display_name: Option<plist::Value>,
    #[serde(rename = "CFBundleName")]
    name: Option<plist::Value>,
    #[serde(rename = "ApplicationType")]
    origin: Option<String>,
    #[serde(rename = "SBAppTags")]
    tags: Option<plist::Value>,
    #[serde(rename = "IsHidden")]
    is_hidden: Option<plist::Value>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ListedEntry {
    timestamp: String,
    /// An activity event has none, and so is left out.
    message_type: String,
    event_message: String,
}

#[async_trait]
impl AppControl for Target {
    async fn launch(&self, launch: &LaunchOptions) -> Result<u32> {
        let LaunchOptions { app_id, locale, .. } = launch;
        // An app that is running would ignore new variables and arguments.
        let has_options = !launch.env.is_empty()
            || !launch.env_names.is_empty()
            || !launch.args.is_empty()
            || locale.is_some();
        let mut args = vec!["launch"];
        args.extend((launch.restart || has_options).then_some("--terminate-running-process"));
        args.extend([&self.udid, app_id].into_iter().chain(&launch.args).map(String::as_str));
        let languages = locale.as_ref().map(|locale| format!("({})", locale.replace('_', "-")));
        if let (Some(languages), Some(locale)) = (&languages, locale) {
            args.extend(["-AppleLanguages", languages, "-AppleLocale", locale]);
        }
        // Of two variables with the same name, the later one wins.
        let env = launch.inherited_env.iter().chain(&launch.env);
        let given = launch.args.iter().chain(env.clone().map(|(_, value)| value));
        given.for_each(|text| self.redactor.register(text));
        let mut env: BTreeMap<_, _> = env.cloned().collect();
        if launch.fast {
            // A private default, which UIKit reads only with the feature flag. A smaller factor
            // saves no more time.
            args.extend(["-UIAnimationDragCoefficient", "0.1"]);
            let flags = env.entry("FEATUREFLAGS_ENABLED".into()).or_default();
            *flags = format!("{flags},UIKit/UIPreferences").trim_start_matches(',').into();
        }
        let mut call = simctl_call(&args);
        call.env
            .extend(env.into_iter().map(|(name, it)| (APP_VARIABLE_PREFIX.to_owned() + &name, it)));
        let printed = self.xcrun(call, USUAL_DEADLINE).await;
        if failed_with(&printed, "FBSOpenApplicationServiceErrorDomain, code=4") {
            return Err(not_installed(app_id));
        }
        let printed = printed?.trim().to_owned();
        let no_pid = format!("simctl launch printed {printed:?}, not a process id");
        printed.rsplit(": ").next().unwrap_or_default().parse().context(Code::Device, no_pid)
    }

    async fn open(&self, url: &str) -> Result<()> {
        self.redactor.register(url);
        let opened = self.simctl("openurl", &[url]).await;
        let no_handler = ["-10814", "LSApplicationWorkspaceErrorDomain, code=115"];
        if no_handler.iter().any(|error| failed_with(&opened, error)) {
            let scheme = one_line(url.split(':').next().unwrap_or_default());
            bail!(App, "no installed app handles {scheme} links");
        }
        opened.map(drop)
    }

    async fn install(&self, bundle: &Path) -> Result<String> {
        let not_an_app = format!("{} is not an app built for the simulator", shown_path(bundle));
        let info: BundleInfo =
            plist::from_file(bundle.join("Info.plist")).context(Code::File, not_an_app)?;
        self.xcrun(simctl_call(&["install", &self.udid]).arg(bundle), INSTALL_DEADLINE).await?;
        Ok(info.id)
    }

    async fn uninstall(&self, bundle: &str) -> Result<()> {
        self.simctl("uninstall", &[bundle]).await.map(drop)
    }

    /// Emptying the app's container is not enough: the system caches its defaults, and no call
    /// resets its permission to notify.
    async fn reinstall(&self, bundle: &str) -> Result<()> {
        let installed = self.simctl("get_app_container", &[bundle, "app"]).await?;
        let copy = move || Archive::pack(Path::new(installed.trim()))?.unpack();
        let (mut folder, copy) =
            off_thread(Code::File, "cannot copy the app, so nothing was touched", copy).await?;
        // Until the app is installed again, this may be its only copy.
        folder.disable_cleanup(true);
        self.uninstall(bundle).await?;
        let path = shown_path(&copy);
        let lost = format!("{bundle} was removed, and its copy at {path} did not install");
        self.install(&copy).await.map_err(|failure| failure.prefixed(lost))?;
        folder.disable_cleanup(false);
        self.permit(Permit::Reset, "all", bundle).await
    }

    async fn terminate(&self, bundle: &str) -> Result<bool> {
        let ended = self.simctl("terminate", &[bundle]).await;
        if failed_with(&ended, "found nothing to terminate") {
            Ok(false)
        } else {
            ended.map(|_| true)
        }
    }

    async fn permit(&self, change: Permit, service: &str, bundle: &str) -> Result<()> {
        match service {
            "notifications" => permit_notifications(self, change, bundle).await,
            _ => self.simctl("privacy", &[&change.to_string(), service, bundle]).await.map(drop),
        }
    }

    async fn list(&self) -> Result<Vec<App>> {
        let printed = self.simctl("listapps", &[]).await?;
        let infos: BTreeMap<String, BundleInfo> = plist::from_reader_ascii(printed.as_bytes())
            .context(Code::Device, "cannot read simctl's list of apps")?;
        Ok(infos.into_values().filter_map(visible_app).sorted_by_key(|app| app.system).collect())
    }

    async fn running(&self) -> Result<BTreeMap<u32, String>> {
        let jobs = self.simctl("spawn", &["launchctl", "list"]).await?;
        let app = |line: &str| {
            let bundle = line.split_once("UIKitApplication:")?.1.split('[').next()?;
            Some((line.split_whitespace().next()?.parse().ok()?, bundle.to_owned()))
        };
        Ok(jobs.lines().filter_map(app).collect())
    }

    async fn log(&self, pid: u32, start: SystemTime) -> Result<Vec<LogEntry>> {
        let start = format!("@{}", start.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs());
        let filter = ["--start", &start, "--predicate", &format!("processIdentifier == {pid}")];
        let show = [&["log", "show", "--style", "ndjson", "--info"][..], &filter].concat();
        let printed = self.simctl("spawn", &show).await?;
        if printed.len() > MAX_TREE_BYTES {
            let why = "the log is over the limit of 32 MiB";
            bail!(Limit, ["{why}; ask for less with ", flag("last"), " SECONDS"]);
        }
        heavy_work::expect_bytes(printed.len()).await;
        let line = |entry: ListedEntry| LogEntry {
            level: entry.message_type.parse().unwrap_or(LogLevel::Default),
            timestamp: entry.timestamp,
            message: entry.event_message,
        };
        // The first line repeats the predicate and the last is a count.
        Ok(printed.lines().filter_map(|json| serde_json::from_str(json).ok()).map(line).collect())
    }

    fn crash_report(&self, pid: u32, since: SystemTime) -> Option<CrashReport> {
        let folder = self.machine.home().join("Library/Logs/DiagnosticReports");
        // File times are coarser than the clock.
        let since = since - Duration::from_secs(1);
        let is_recent = |entry: &fs::DirEntry| {
            entry.metadata().and_then(|it| it.modified()).is_ok_and(|at| at >= since)
        };
        let mut recent = fs::read_dir(folder).ok()?.flatten().filter(is_recent);
        recent.find_map(|entry| read_crash_report(entry.path(), pid))
    }
}

/// simctl has no such service. The companion has one call for both revoking and resetting.
async fn permit_notifications(target: &Target, change: Permit, bundle: &str) -> Result<()> {
    let unsupported = || Failure::from(Fault::Unsupported("the permission to notify"));
    let companion = target.running_companion().ok_or_else(unsupported)?;
    let (bundle_id, permissions) = (bundle.into(), vec![Permission::Notification.into()]);
    let call = match change {
        Permit::Grant => companion.approve(idb::ApproveRequest { bundle_id, permissions }),
        Permit::Revoke | Permit::Reset => {
            companion.revoke(idb::RevokeRequest { bundle_id, permissions })
        }
    };
    let failed = "the companion did not change the permission to notify";
    let answer = timeout(USUAL_DEADLINE, call).await.context(Code::Timeout, failed)?;
    answer.map_err(|status| gist(status.message())).context(Code::Device, failed)
}

/// `None` for an app that has no icon, of which the system has dozens.
fn visible_app(info: BundleInfo) -> Option<App> {
    let mut tags = info.tags.iter().filter_map(plist::Value::as_array).flatten();
    let origin = info.origin.unwrap_or_default();
    let is_flagged = info
        .is_hidden
        .is_some_and(|it| it.as_string() == Some("1") || it.as_signed_integer() == Some(1));
    let is_hidden =
        is_flagged || origin == "Hidden" || tags.any(|tag| tag.as_string() == Some("hidden"));
    let name = info.display_name.or(info.name).and_then(plist::Value::into_string);
    let name = name.unwrap_or(info.id.clone());
    (!is_hidden).then_some(App { name, id: info.id, system: origin != "User" })
}

/// An `.ips` file is a line of JSON that sums up the crash, then the JSON of the report itself.
fn read_crash_report(path: PathBuf, pid: u32) -> Option<CrashReport> {
    path.extension().filter(|extension| *extension == "ips")?;
    let text = fs::read_to_string(&path).ok()?;
    let report: Value = serde_json::from_str(text.split_once('\n')?.1).ok()?;
    let parts = ["/exception/type", "/exception/signal", "/exceptionReason/composed_message"];
    let exception = parts.iter().filter_map(|part| report.pointer(part)?.as_str()).join(", ");
    (report["pid"] == pid).then(|| CrashReport { path, exception: gist(&exception) })
}
