//! One simulator's apps, through simctl: the companion's own calls for this can crash it.

use std::ffi::OsStr;
use std::time::UNIX_EPOCH;

use super::crash_report;
use super::run::{Simctl, USUAL_DEADLINE};
use crate::common::prelude::*;
use crate::common::{Archive, heavy_work};
use crate::device::{
    App, AppControl, CrashReport, LaunchOptions, LogEntry, LogLevel, Permit, not_installed,
};
use crate::platform::ios::client::FOR_THE_APP;
use crate::platform::ios::tree::MAX_TREE_BYTES;

const INSTALL_DEADLINE: Duration = Duration::from_secs(180);

/// A private default, which UIKit reads only with this feature flag. A smaller factor gains no more.
const SHORT_ANIMATIONS: [&str; 2] = ["-UIAnimationDragCoefficient", "0.1"];
const FEATURE_FLAGS: &str = "FEATUREFLAGS_ENABLED";
const UIKIT_PREFERENCES: &str = "UIKit/UIPreferences";

pub struct Apps {
    pub simctl: Simctl,
    pub udid: String,
}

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
}

impl BundleInfo {
    /// The system has dozens of apps that have no icon.
    fn is_hidden(&self) -> bool {
        let tags = self.tags.iter().filter_map(plist::Value::as_array).flatten();
        self.origin.as_deref() == Some("Hidden")
            || tags.filter_map(plist::Value::as_string).any(|it| it == "hidden")
    }
}

impl Apps {
    /// launchd starts the bridge again, which cures a wedged one.
    pub async fn stop_accessibility_bridge(&self) -> Result<()> {
        self.call("spawn", &["launchctl", "stop", "com.apple.CoreSimulator.bridge"]).await.map(drop)
    }

    pub async fn call(&self, subcommand: &str, operands: &[&str]) -> Result<String> {
        self.simctl.run([&[subcommand, &self.udid], operands].concat(), &[], USUAL_DEADLINE).await
    }
}

#[async_trait]
impl AppControl for Apps {
    async fn launch(&self, launch: &LaunchOptions) -> Result<u32> {
        // An app that is running would ignore new variables and arguments.
        let in_language = launch.locale.iter().flat_map(|locale| {
            let languages = format!("({})", locale.replace('_', "-"));
            ["-AppleLanguages".into(), languages, "-AppleLocale".into(), locale.clone()]
        });
        let mut for_the_app: Vec<String> = launch.args.iter().cloned().chain(in_language).collect();
        let restart = launch.restart || !launch.env.is_empty() || !for_the_app.is_empty();
        for_the_app
            .extend(SHORT_ANIMATIONS.iter().filter(|_| launch.fast).map(|it| it.to_string()));
        let args = ["launch"].into_iter().chain(restart.then_some("--terminate-running-process"));
        let mut args: Vec<&str> = args.chain([&*self.udid, &launch.app_id]).collect();
        args.extend(for_the_app.iter().map(String::as_str));
        // Of two with one name the later wins.
        let env = launch.inherited_env.iter().chain(&launch.env);
        let given = launch.args.iter().chain(env.clone().map(|(_, value)| value));
        given.for_each(|text| self.simctl.redactor.expect(text));
        let mut env: BTreeMap<_, _> = env.cloned().collect();
        if launch.fast {
            let flags = env.entry(FEATURE_FLAGS.into()).or_default();
            *flags = [flags.as_str(), UIKIT_PREFERENCES].join(",").trim_start_matches(',').into();
        }
        let env: Vec<_> =
            env.into_iter().map(|(name, value)| (format!("{FOR_THE_APP}{name}"), value)).collect();
        let printed = match self.simctl.run(args, &env, USUAL_DEADLINE).await {
            Err(failure)
                if failure.message.contains("FBSOpenApplicationServiceErrorDomain, code=4") =>
            {
                return Err(not_installed(&launch.app_id));
            }
            printed => printed?,
        };
        let pid = printed.trim().rsplit(": ").next().unwrap_or_default();
        pid.parse().context(
            Code::Device,
            format_args!("simctl launch printed {:?}, not a process id", printed.trim()),
        )
    }

    async fn open(&self, url: &str) -> Result<()> {
        self.simctl.redactor.expect(url);
        match self.call("openurl", &[url]).await {
            Err(failure)
                if ["-10814", "LSApplicationWorkspaceErrorDomain, code=115"]
                    .iter()
                    .any(|it| failure.message.contains(it)) =>
            {
                bail!(
                    App,
                    "no installed app handles {} links",
                    one_line(url.split(':').next().unwrap_or_default())
                )
            }
            result => result.map(drop),
        }
    }

    async fn install(&self, bundle: &Path) -> Result<String> {
        let info: BundleInfo = plist::from_file(bundle.join("Info.plist")).context(
            Code::File,
            format_args!("{} is not an app built for the simulator", shown_path(bundle)),
        )?;
        let args = [OsStr::new("install"), self.udid.as_ref(), bundle.as_ref()];
        self.simctl.run(args, &[], INSTALL_DEADLINE).await?;
        Ok(info.id)
    }

    async fn uninstall(&self, bundle: &str) -> Result<()> {
        self.call("uninstall", &[bundle]).await.map(drop)
    }

    /// Emptying its container would not do: the system caches its defaults, and no call resets
    /// its permission to notify.
    async fn reinstall(&self, bundle: &str) -> Result<()> {
        let installed =
            PathBuf::from(self.call("get_app_container", &[bundle, "app"]).await?.trim());
        let copy = move || Archive::pack(&installed)?.unpack();
        let (mut folder, copy) =
            off_thread(Code::File, "cannot copy the app, so nothing was touched", copy).await?;
        // Until it is back, this may be the only copy.
        folder.disable_cleanup(true);
        self.uninstall(bundle).await?;
        self.install(&copy).await.map_err(|failure| {
            failure.prefixed(format!(
                "{bundle} was removed, and its copy at {} did not install",
                shown_path(&copy)
            ))
        })?;
        folder.disable_cleanup(false);
        self.permit(Permit::Reset, "all", bundle).await
    }

    async fn terminate(&self, bundle: &str) -> Result<bool> {
        match self.call("terminate", &[bundle]).await {
            Err(failure) if failure.message.contains("found nothing to terminate") => Ok(false),
            result => result.map(|_| true),
        }
    }

    async fn permit(&self, change: Permit, service: &str, bundle: &str) -> Result<()> {
        self.call("privacy", &[&change.to_string(), service, bundle]).await.map(drop)
    }

    async fn list(&self) -> Result<Vec<App>> {
        let printed = self.call("listapps", &[]).await?;
        let infos: BTreeMap<String, BundleInfo> = plist::from_reader_ascii(printed.as_bytes())
            .context(Code::Device, "cannot read simctl's list of apps")?;
        let app = |info: BundleInfo| App {
            name: info
                .display_name
                .or(info.name)
                .and_then(plist::Value::into_string)
                .unwrap_or(info.id.clone()),
            id: info.id,
            system: info.origin.as_deref() != Some("User"),
        };
        let mut apps: Vec<App> =
            infos.into_values().filter(|it| !it.is_hidden()).map(app).collect();
        apps.sort_by_key(|app| app.system);
        Ok(apps)
    }

    async fn running(&self) -> Result<BTreeMap<u32, String>> {
        let jobs = self.call("spawn", &["launchctl", "list"]).await?;
        let app = |line: &str| {
            let bundle = line.split_once("UIKitApplication:")?.1.split('[').next()?;
            Some((line.split_whitespace().next()?.parse().ok()?, bundle.to_owned()))
        };
        Ok(jobs.lines().filter_map(app).collect())
    }

    async fn log(&self, pid: u32, start: SystemTime) -> Result<Vec<LogEntry>> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct ListedEntry {
            timestamp: String,
            /// An activity event has none, and so is left out.
            message_type: String,
            event_message: String,
        }
        let start = format!("@{}", start.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs());
        let predicate = format!("processIdentifier == {pid}");
        let show = [
            "log",
            "show",
            "--style",
            "ndjson",
            "--info",
            "--start",
            &start,
            "--predicate",
            &predicate,
        ];
        let printed = self.call("spawn", &show).await?;
        if printed.len() > MAX_TREE_BYTES {
            bail!(
                Limit,
                [
                    "the log is over the limit of 32 MiB; ask for less with ",
                    flag("last"),
                    " SECONDS"
                ]
            );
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
        let folder = self.simctl.machine.home().join("Library/Logs/DiagnosticReports");
        crash_report::find(&folder, pid, since)
    }
}
