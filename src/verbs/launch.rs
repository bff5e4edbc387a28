//! `launch`.

use super::grammar::variables::check_name;
use super::shared::apps::{self, USUAL_LAUNCH};
use super::shared::prelude::*;
use crate::common::text::is_among;
use crate::device::{App, LaunchOptions, Trouble};
use crate::engine::is_name_of_secret;

pub const SPEC: Spec = Spec {
    about: "Launch an app, and wait for its first screen",
    details: "`--restart` ends the app first. `--fresh` reinstalls it, so it loses its data and \
        permissions; on iOS it keeps its keychain items. `--locale` restarts it in that language \
        and region.\n\n\
        `--env K=V` and `--arg` pass it an environment variable and a launch argument. `--env K` \
        passes one of your own variables as a secret. It also gets your `SIMCTL_CHILD_` \
        variables.\n\n\
        `--fast` shortens the app's animations. On iOS it uses a private UIKit setting that any release may drop. It does not \
        speed up the keyboard, scrolling or JavaScript animations. It can hide timing bugs, so \
        run without it too.",
    usage: "BUNDLE|NAME [--restart] [--fresh] [--fast] [--locale de_DE] [--env K[=V]]... [--arg A]...",
    examples: &[
        "simfast launch com.apple.Preferences",
        "simfast launch Demo --fresh --locale de_DE",
        "simfast launch Demo --fast",
    ],
    mcp_usage: "launch ID [--restart|--fresh|--fast|--locale de_DE|--env K=V|--arg A]",
    flags: &[
        ("restart", Takes::Nothing),
        ("fresh", Takes::Nothing),
        ("fast", Takes::Nothing),
        ("locale", Takes::Word),
        ("env", Takes::Words),
        ("arg", Takes::Words),
    ],
    mcp_tool: Some(McpTool {
        name: "launch_app",
        about: "Launch an app.",
        fields: &[("bundle_id", Field::Text), ("restart", Field::Switch)],
    }),
    ..Spec::APPS
};

const BLANK_LAUNCH: Duration = Duration::from_secs(8);
const SLOWEST_LAUNCH: Duration = Duration::from_secs(20);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Launch(pub LaunchOptions);

pub fn parse(operands: &Operands) -> Result<Launch> {
    let app = operands.phrase();
    let (assignments, names): (Vec<_>, Vec<_>) =
        operands.values("env").partition(|it| it.contains('='));
    if names.iter().any(|it| check_name(it).is_err())
        || assignments.iter().any(|it| it.starts_with('='))
    {
        bail!(Usage, "--env takes NAME=VALUE, or the NAME of a variable that is set");
    }
    let env = assignments.iter().filter_map(|it| it.split_once('='));
    Ok(Launch(LaunchOptions {
        app_id: if is_blank(&app) || app.starts_with('-') { apps::parse_id(&app)? } else { app },
        restart: operands.has("restart"),
        fresh: operands.has("fresh"),
        fast: operands.has("fast"),
        locale: operands.value("locale").map(locale).transpose()?,
        env: env.map(|(name, value)| (name.into(), value.into())).collect(),
        env_names: names.into_iter().map_into().collect(),
        args: operands.values("arg").map(String::from).collect(),
        inherited_env: Vec::new(),
    }))
}

#[async_trait]
impl Verb for Launch {
    fn print(&self, line: &mut Line) {
        let LaunchOptions { app_id, restart, fresh, fast, locale, env, env_names, args, .. } =
            &self.0;
        line.word(app_id).flag("--restart", *restart).flag("--fresh", *fresh).flag("--fast", *fast);
        line.value("--locale", locale.as_ref());
        line.value("--env", env.iter().map(|(name, value)| format!("{name}={value}")))
            .value("--env", env_names)
            .value("--arg", args);
    }

    fn secret(&mut self) -> Secret<'_> {
        Secret::Launched(&mut self.0)
    }

    fn resolve_in_client(&mut self, client: &ClientOptions) -> Result<()> {
        self.0.fast |= client.launches_fast;
        self.0.inherited_env = (client.app_variables)();
        for name in &self.0.env_names {
            let Some(value) = (client.variable)(name) else {
                bail!(
                    Usage,
                    [
                        "--env takes NAME=VALUE, or a variable that is set, which {name} is not; ",
                        Advice::ExportVariable
                    ]
                );
            };
            self.0.inherited_env.push((name.clone(), value));
        }
        Ok(())
    }

    /// An app's name differs from one language to the next, so its identifier is kept.
    fn prepare_replay(&mut self, effect: &Effect, _: Option<&Snapshot>) {
        let secrets = self.secrets().map(String::from).collect_vec();
        let LaunchOptions { env, env_names, inherited_env, .. } = &mut self.0;
        env_names.extend(env.extract_if(.., |(_, value)| secrets.contains(value)).map(|it| it.0));
        inherited_env.clear();
        if let Some(app_id) = &effect.value {
            self.0.app_id = app_id.clone();
        }
    }

    fn named_secrets(&self) -> Vec<String> {
        let args = self.0.args.iter().map(String::as_str);
        let flags = args
            .clone()
            .tuple_windows()
            .filter(|(flag, next)| flag.starts_with('-') && !next.starts_with('-'));
        let pairs = flags.chain(args.filter_map(|it| it.split_once('=')));
        pairs
            .filter(|(name, value)| is_name_of_secret(name) && !is_switch(value))
            .map(|it| it.1.into())
            .collect()
    }

    async fn run(&self, driver: &mut Driver) -> Result<Effect> {
        let options = &self.0;
        self.secrets().for_each(|it| driver.journal.lock().secrets.keep_text(it));
        // An identifier has a dot and no space, and so need not be looked up. A name can too.
        let may_be_an_id =
            options.app_id.contains('.') && !options.app_id.contains(' ') && !options.fresh;
        if may_be_an_id {
            match launch(driver, options).await {
                Err(failure) if failure.code == Code::App && !driver.step_has_acted() => {}
                launched => return launched,
            }
        }
        let App { id: app_id, name, system } = apps::find(&*driver.apps(), &options.app_id).await?;
        if options.fresh && system {
            bail!(
                Unsupported,
                [
                    clipped(&name),
                    " is the system's, and cannot be reinstalled; ",
                    Advice::ClaimFresh,
                    " gives an erased simulator"
                ]
            );
        }
        if options.fresh {
            let apps = driver.apps();
            driver.await_late_crash(&app_id).await?;
            driver.change_apps(Duration::ZERO, apps.reinstall(&app_id)).await?;
            driver.note_expected_exit(&app_id).await;
            driver.journal.lock().forget_grants(&app_id);
        }
        launch(driver, &LaunchOptions { app_id, ..options.clone() }).await
    }
}

impl Launch {
    /// The values that the app is given, and that are secrets.
    pub fn secrets(&self) -> impl Iterator<Item = &str> {
        let LaunchOptions { env, env_names, inherited_env, .. } = &self.0;
        let all = env.iter().chain(inherited_env).filter(|(_, value)| !is_switch(value));
        all.filter(|(name, _)| is_name_of_secret(name) || env_names.contains(name)).map(|it| &*it.1)
    }
}

fn is_switch(value: &str) -> bool {
    value.len() < 2 || is_among("true|false|yes|no|on|off", &Some(value.into()))
}

async fn launch(driver: &mut Driver, options: &LaunchOptions) -> Result<Effect> {
    let app_id = options.app_id.clone();
    // An app that is running takes no new setting.
    let restart = options.restart || options.fast && !is_running_fast(driver, &app_id).await?;
    if restart {
        driver.await_late_crash(&app_id).await?;
    }
    // This comes last, as it is the last chance to notice that the old process has crashed.
    let front_before = driver.observe_if_readable().await?.map(|seen| seen.screen().app.clone());
    let pid = driver.launch(&LaunchOptions { restart, ..options.clone() }).await?;
    if options.fast {
        driver.journal.lock().apps.note_fast(&app_id, pid);
    }
    let is_fast = driver.journal.lock().apps.fast_pid(&app_id) == Some(pid);
    let started = Instant::now();
    let is_first_screen = |seen: &Observation| {
        let (screen, waited) = (seen.screen(), seen.ended.saturating_duration_since(started));
        let is_in_doubt = waited >= USUAL_LAUNCH;
        let may_be_new = is_in_doubt || front_before.as_ref() != Some(&screen.app);
        let is_app = seen.tree().pid.map_or(!seen.tree().is_system && may_be_new, |it| it == pid);
        // A prompt of the system's can come before the app has shown anything.
        let is_prompt = screen.alert && is_in_doubt;
        is_prompt || is_app && waited >= splash_time(screen)
    };
    let seen = match driver.until(is_first_screen, started + SLOWEST_LAUNCH).await {
        Err(death) if death.code == Code::AppCrashed => {
            // It may be the app before this one that died.
            let is_alive = driver.apps().running().await.is_ok_and(|it| it.contains_key(&pid));
            return Err(if is_alive {
                death
            } else {
                Code::AppCrashed.with(format!("{app_id} died as it started"))
            });
        }
        Ok(None) => match driver.observe(Look::Settled).await {
            Err(_) if driver.take_need_to_relaunch() => {
                return Box::pin(launch(
                    driver,
                    &LaunchOptions { restart: true, ..options.clone() },
                ))
                .await;
            }
            seen => seen?,
        },
        Ok(Some(seen)) => seen,
        Err(failure) => return Err(failure.prefixed(format!("launched {app_id}, but then"))),
    };
    if !is_first_screen(&seen) {
        let front = clipped(&seen.screen().app);
        bail!(NotVerified, "{app_id} is running, but {front} is still in front");
    }
    if !seen.tree().is_system {
        driver.journal.lock().apps.name_launched(&seen.screen().app);
    }
    if let Some(ms) = driver.options().settle_ms {
        driver.pause_until(started + Duration::from_millis(ms)).await?;
    }
    let fast = if is_fast { ", asking for fast animations" } else { "" };
    let locale = options.locale.as_ref().map(|it| format!(", asking for {it}")).unwrap_or_default();
    let fresh = options.fresh.then(|| driver.advice(Trouble::AfterFreshLaunch).to_string());
    Ok(effect!["launched {app_id}{fast}{locale}", fresh.unwrap_or_default()].with_value(app_id))
}

async fn is_running_fast(driver: &mut Driver, app_id: &str) -> Result<bool> {
    let Some(pid) = driver.journal.lock().apps.fast_pid(app_id) else { return Ok(false) };
    Ok(driver.apps().running().await?.contains_key(&pid))
}

/// For how long after a launch such a screen is taken for the splash.
fn splash_time(screen: &Screen) -> Duration {
    let is_for_show =
        screen.elements.iter().all(|it| it.kind.is_plain() && it.kind != Kind::Heading);
    match screen.elements.len() {
        _ if screen.is_splash() => BLANK_LAUNCH,
        ..=3 if is_for_show => USUAL_LAUNCH * 2,
        _ => Duration::ZERO,
    }
}

/// A language, and perhaps a script and a region, each in its usual case.
fn locale(text: &str) -> Result<String> {
    let part = |(at, part): (usize, &str)| match (at, part.len()) {
        _ if !part.bytes().all(|it| it.is_ascii_alphabetic() || at > 0 && it.is_ascii_digit()) => {
            None
        }
        (0, 2 | 3) => Some(part.to_lowercase()),
        (1, 4) => Some(format!("-{}{}", part[..1].to_uppercase(), part[1..].to_lowercase())),
        (1 | 2, 2 | 3) => Some(format!("_{}", part.to_uppercase())),
        _ => None,
    };
    match text.split(['_', '-']).enumerate().map(part).collect() {
        Some(locale) => Ok(locale),
        None => bail!(
            Usage,
            "--locale takes a language and perhaps a region, as in de or de_DE, not {}",
            quoted(text)
        ),
    }
}
