//! Launching, installing and listing apps.

use std::sync::atomic::Ordering::Relaxed;

use super::borrowed::{ANIMATIONS, LOCALES};
use super::commands::Guest;
use crate::common::prelude::*;
use crate::device::{App, AppControl, CrashReport, LaunchOptions, LogEntry, Permit, not_installed};
use crate::platform::android::adb::Output;

const AS_LAUNCHER: [&str; 4] =
    ["-a", "android.intent.action.MAIN", "-c", "android.intent.category.LAUNCHER"];
/// A new task, or else the app's own as it was left, as when its icon is tapped.
const LAUNCHER_FLAGS: &str = "0x10200000";
const NO_ANIMATIONS: [(&str, &str); 3] = [
    ("window_animation_scale", "0"),
    ("transition_animation_scale", "0"),
    ("animator_duration_scale", "0"),
];
/// Parts of a package that do not tell one app from another.
const GENERIC_PARTS: [&str; 8] =
    ["android", "app", "apps", "debug", "dev", "mobile", "release", "staging"];

#[async_trait]
impl AppControl for Guest {
    async fn launch(&self, options: &LaunchOptions) -> Result<u32> {
        let LaunchOptions { app_id, fast, locale, env, inherited_env, .. } = options;
        if locale.is_some() && self.api_level().await? < 33 {
            bail!(Unsupported, [flag("locale"), " needs Android 13 or later"]);
        }
        // Anything else could send `am` to another app.
        if options.args.chunks(3).any(|it| it.len() < 3 || !it[0].starts_with("--e")) {
            let form = "an extra of the intent, as in --arg --ez --arg NAME --arg true";
            bail!(
                Unsupported,
                ["on Android ", flag("arg"), " gives {form}; ", flag("env"), " gives a string"]
            );
        }
        let activity = self.launcher_activity(app_id).await?;
        let restarts =
            options.restart || locale.is_some() || !env.is_empty() || !options.env_names.is_empty();
        if restarts {
            self.run(&["am", "force-stop", app_id]).await?;
        }
        // As on iOS, a launch's settings last until the app next starts without them.
        if restarts || self.pid_of(app_id).await?.is_none() {
            self.give_back(|table, key| {
                table == ANIMATIONS && !fast || table == LOCALES && key == app_id
            })
            .await?;
        }
        self.has_launch_settings.fetch_or(*fast || locale.is_some(), Relaxed);
        if *fast {
            self.borrow(ANIMATIONS, &NO_ANIMATIONS).await?;
        }
        if let Some(locale) = locale {
            self.borrow(LOCALES, &[(app_id, &locale.replace('_', "-"))]).await?;
        }
        let mut words =
            [&["am", "start", "-W"][..], &AS_LAUNCHER, &["-f", LAUNCHER_FLAGS, "-n", &activity]]
                .concat();
        words.extend(
            inherited_env.iter().chain(env).flat_map(|(name, value)| ["--es", name, value]),
        );
        words.extend(options.args.iter().map(String::as_str));
        started(self.run_unlogged(&words).await?)
            .map_err(|it| it.prefixed(format!("{app_id} did not start")))?;
        self.main_process(app_id).await
    }

    async fn open(&self, url: &str) -> Result<()> {
        let output = self
            .run_unlogged(&["am", "start", "-a", "android.intent.action.VIEW", "-d", url])
            .await?;
        if output.all_text().contains("unable to resolve Intent") {
            bail!(App, "no app on the device opens that link");
        }
        started(output)
    }

    /// Each install gives an app a new folder, which tells its package without reading the APK.
    async fn install(&self, app: &Path) -> Result<String> {
        if app.is_dir() {
            bail!(
                Unsupported,
                "{} is an Android device, which takes an .apk and no .app",
                self.serial
            );
        }
        let apk = tokio::fs::File::open(app).await.context(Code::File, "cannot read the APK")?;
        let bytes = apk.metadata().await.context(Code::File, "cannot read the APK")?.len();
        let before = self.packages(&["-f"]).await?;
        self.install_apk(apk, bytes).await?;
        let after = self.packages(&["-f"]).await?;
        match after.difference(&before).filter_map(|it| it.rsplit('=').next()).exactly_one() {
            Ok(package) => Ok(package.into()),
            Err(_) => bail!(
                NotVerified,
                [
                    "the APK was installed, but its package is not known; ",
                    Advice::Apps,
                    " lists all"
                ]
            ),
        }
    }

    async fn uninstall(&self, app_id: &str) -> Result<()> {
        self.give_back(|table, key| table == LOCALES && key == app_id).await?;
        self.change_package("uninstall", app_id).await
    }

    async fn reinstall(&self, app_id: &str) -> Result<()> {
        self.change_package("clear", app_id).await
    }

    async fn terminate(&self, app_id: &str) -> Result<bool> {
        let was_running = self.running().await?.values().any(|it| it == app_id);
        self.run(&["am", "force-stop", app_id]).await.map(|_| was_running)
    }

    async fn permit(&self, change: Permit, service: &str, app_id: &str) -> Result<()> {
        self.change_permission(change, service, app_id).await
    }

    async fn list(&self) -> Result<Vec<App>> {
        let (own, activities) =
            tokio::try_join!(self.packages(&["-3"]), self.launcher_activities(None))?;
        let launchable = activities.iter().filter_map(|it| it.split('/').next());
        let of_system =
            launchable.filter(|it| !own.contains(*it)).sorted().dedup().map(|it| (it, true));
        let of_user =
            own.iter().filter(|it| !it.ends_with(".snapshothelper")).map(|it| (it.as_str(), false));
        let app = |(id, system): (&str, bool)| App { id: id.into(), name: name_of(id), system };
        Ok(of_user.chain(of_system).map(app).collect())
    }

    async fn running(&self) -> Result<BTreeMap<u32, String>> {
        self.healthy_processes().await
    }

    async fn log(&self, pid: u32, start: SystemTime) -> Result<Vec<LogEntry>> {
        self.read_log(pid, start).await
    }

    fn crash_report(&self, pid: u32, _: SystemTime) -> Option<CrashReport> {
        self.save_crash_report(pid)
    }
}

impl Guest {
    async fn packages(&self, flags: &[&str]) -> Result<BTreeSet<String>> {
        let list = self.ask(&[&["cmd", "package", "list", "packages"], flags].concat()).await?;
        Ok(list.lines().filter_map(|it| it.trim().strip_prefix("package:")).map_into().collect())
    }

    async fn change_package(&self, verb: &str, package: &str) -> Result<()> {
        let said = self.run(&["pm", verb, package]).await?;
        if !said.contains("Success") {
            bail!(App, "`pm {verb}` failed: {}", gist(&said));
        }
        Ok(())
    }

    async fn launcher_activity(&self, package: &str) -> Result<String> {
        let resolve =
            [&["cmd", "package", "resolve-activity", "--brief"][..], &AS_LAUNCHER, &[package]]
                .concat();
        let mut found = components(&self.try_asking(&resolve).await?.text());
        // An app with several gets the system's chooser. A debug build often has LeakCanary's too.
        if found.iter().any(|it| it.ends_with("ResolverActivity")) {
            found = self.launcher_activities(Some(package)).await?;
        }
        let is_its =
            |it: &String| it.split('/').next() == Some(package) && !it.contains("leakcanary");
        match found.into_iter().find(is_its) {
            Some(activity) => Ok(activity),
            None if self.has(package).await? => {
                bail!(
                    Unsupported,
                    ["{package} has no launcher icon; ", step("open"), " one of its links"]
                )
            }
            None => Err(not_installed(package)),
        }
    }

    async fn launcher_activities(&self, package: Option<&str>) -> Result<Vec<String>> {
        let words = [
            &["cmd", "package", "query-activities", "--brief"][..],
            &AS_LAUNCHER,
            package.as_slice(),
        ];
        self.ask(&words.concat()).await.map(|it| components(&it))
    }
}

fn components(listing: &str) -> Vec<String> {
    listing
        .lines()
        .map(str::trim)
        .filter(|it| it.contains('/') && !it.contains(' '))
        .map_into()
        .collect()
}

/// `am` reports some failures only in its text, and repeats the intent there, which may hold a secret.
fn started(output: Output) -> Result<()> {
    let said = output.all_text();
    let is_error =
        |it: &&str| it.starts_with("Error") || it.contains("Exception") && !it.contains("Intent {");
    match said.lines().rfind(is_error).map(|it| it.split("Intent {").next().unwrap_or_default()) {
        Some(error) => bail!(Device, "{}", gist(error)),
        None if output.status != 0 => {
            bail!(Device, "`am start` failed with status {}", output.status)
        }
        None => Ok(()),
    }
}

/// The shell cannot give an app's label, so its name is the telling part of its package.
fn name_of(package: &str) -> String {
    let part = package.rsplit('.').find(|it| !GENERIC_PARTS.contains(it)).unwrap_or(package);
    part.chars().take(1).flat_map(char::to_uppercase).chain(part.chars().skip(1)).collect()
}
