//! One simulator's apps, through simctl: the companion's own calls for this can crash it.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::Path;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use async_trait::async_trait;
use serde::Deserialize;

use super::crash_report;
use super::simctl::{Simctl, USUAL_DEADLINE};
use super::tree::MAX_TREE_BYTES;
use crate::device::{App, AppControl, CrashReport, LaunchOptions, Permit};
use crate::failure::{Code, Context, Result, bail};
use crate::heavy_work;
use crate::screen::text::one_line;

const INSTALL_DEADLINE: Duration = Duration::from_secs(180);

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

    async fn call(&self, subcommand: &str, operands: &[&str]) -> Result<String> {
        self.simctl.run([&[subcommand, &self.udid], operands].concat(), &[], USUAL_DEADLINE).await
    }
}

#[async_trait]
impl AppControl for Apps {
    async fn launch(&self, launch: &LaunchOptions) -> Result<u32> {
        // An app that is running would ignore new variables and arguments.
        let restart = launch.restart || !launch.env.is_empty() || !launch.args.is_empty();
        let args = ["launch"].into_iter().chain(restart.then_some("--terminate-running-process"));
        let mut args: Vec<&str> = args.chain([&*self.udid, &launch.bundle]).collect();
        args.extend(launch.args.iter().map(String::as_str));
        // Of two with one name the later wins.
        let env = launch.inherited_env.iter().chain(&launch.env);
        let given = launch.args.iter().chain(env.clone().map(|(_, value)| value));
        given.for_each(|text| self.simctl.redactor.expect(text));
        let env: Vec<_> =
            env.map(|(name, value)| (format!("SIMCTL_CHILD_{name}"), value.clone())).collect();
        let printed = match self.simctl.run(args, &env, USUAL_DEADLINE).await {
            Err(failure)
                if failure.message.contains("FBSOpenApplicationServiceErrorDomain, code=4") =>
            {
                bail!(App, "{} is not installed; `simfast apps` lists what is", launch.bundle)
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
            format_args!("{} is not an app built for the simulator", bundle.display()),
        )?;
        let args = [OsStr::new("install"), self.udid.as_ref(), bundle.as_ref()];
        self.simctl.run(args, &[], INSTALL_DEADLINE).await?;
        Ok(info.id)
    }

    async fn uninstall(&self, bundle: &str) -> Result<()> {
        self.call("uninstall", &[bundle]).await.map(drop)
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
            bundle_id: info.id,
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

    async fn log(&self, pid: u32, start: SystemTime) -> Result<Vec<String>> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct LogEntry {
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
            bail!(Limit, "the log is over the limit of 32 MiB; ask for less with --last SECONDS");
        }
        heavy_work::expect_bytes(printed.len()).await;
        let line = |entry: LogEntry| {
            let time = entry.timestamp.get(11..23).unwrap_or(&entry.timestamp);
            format!("{time} {} {}", entry.message_type, entry.event_message)
        };
        // The first line repeats the predicate and the last is a count.
        Ok(printed.lines().filter_map(|json| serde_json::from_str(json).ok()).map(line).collect())
    }

    fn crash_report(&self, pid: u32, since: SystemTime) -> Option<CrashReport> {
        let folder = self.simctl.machine.home().join("Library/Logs/DiagnosticReports");
        crash_report::find(&folder, pid, since)
    }
}
