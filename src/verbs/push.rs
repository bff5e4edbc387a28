//! `push`.

use super::grammar::MAX_STEP_BYTES;
use super::shared::apps::{self, USUAL_LAUNCH};
use super::shared::banner::{Banner, BannerWatch};
use super::shared::prelude::*;
use crate::device::App;

pub const SPEC: Spec = Spec {
    about: "Send an app a push notification, and perhaps open it",
    details: "FILE is JSON with an `aps` object. Grant the notifications permission first, and leave \
        the app with `button home`, as an app in front usually shows no banner.\n\n\
        `--open` taps the banner at once, and checks that the app came to the front. The first \
        push to a new simulator can take minutes.",
    usage: "BUNDLE FILE|[--title T] [--body B] [--open]",
    examples: &[
        "simfast push com.example.app order.json",
        "simfast push com.example.app --title Shipped --open",
    ],
    mcp_usage: "push ID FILE|--title T --body B [--open]",
    flags: &[("title", Takes::Phrase), ("body", Takes::Phrase), ("open", Takes::Nothing)],
    ..Spec::DEVICE
};

/// The most that Apple's push service takes.
const MAX_BYTES: usize = 4096;
const BANNER_WAIT: Duration = Duration::from_secs(2);
/// A banner cuts a long text.
const ENOUGH_CHARS: usize = 20;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Push {
    pub app_id: String,
    pub content: PushContent,
    /// Whether its banner is to be tapped, which cannot wait for the next command.
    pub open: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum PushContent {
    /// The client fills in `json` before sending it.
    File {
        path: PathBuf,
        json: String,
    },
    Words {
        title: Option<String>,
        body: Option<String>,
    },
}

pub fn parse(operands: &Operands) -> Result<Push> {
    let [title, body] = ["title", "body"].map(|flag| operands.value(flag).map(String::from));
    let (app, content) = match (&operands.words[..], title.is_some() || body.is_some()) {
        ([app], true) => (app, PushContent::Words { title, body }),
        ([app, path @ ..], false) if !path.is_empty() => {
            (app, PushContent::File { path: joined(path).into(), json: String::new() })
        }
        _ => bail!(
            Usage,
            "push takes a bundle identifier, and then either a JSON file or --title and --body"
        ),
    };
    content.check_size()?;
    Ok(Push { app_id: apps::parse_id(&app.text)?, content, open: operands.has("open") })
}

#[async_trait]
impl Verb for Push {
    fn print(&self, line: &mut Line) {
        line.word(&self.app_id);
        match &self.content {
            PushContent::File { path, .. } => line.word(path.display()),
            PushContent::Words { title, body } => {
                line.value("--title", title).value("--body", body)
            }
        }
        .flag("--open", self.open);
    }

    fn secret(&mut self) -> Secret<'_> {
        Secret::MaskKnown
    }

    fn resolve_in_client(&mut self, _: &ClientOptions) -> Result<()> {
        if let PushContent::File { path, json } = &mut self.content {
            *path = files::existing(path)?;
            *json = read_payload(path)?;
        }
        self.content.check_size()
    }

    async fn run(&self, driver: &mut Driver) -> Result<Effect> {
        let Push { app_id, content, open } = self;
        let (state, payload) = (driver.state(), content.payload());
        // The system's refusal does not tell a missing app from one without permission.
        apps::require(&*driver.apps(), app_id).await?;
        let words = shown_words(&payload);
        if *open && words.is_none() {
            bail!(
                Usage,
                "the payload has no alert text, so there is no banner to open; leave out --open"
            );
        }
        let watch = match words {
            Some(words) => Some(BannerWatch::begin(driver, words).await?),
            None => None,
        };
        driver.change_apps(Duration::ZERO, state.push(app_id, &payload)).await?;
        let patience = if *open { BANNER_WAIT * 3 } else { BANNER_WAIT };
        let found = match watch {
            Some(watch) => watch.find(driver, patience).await?.map(|banner| (watch, banner)),
            None => None,
        };
        let banner = match (&found, open) {
            (None, false) => "; no banner was seen".into(),
            (Some((_, Banner { at, .. })), false) => {
                format!("; its banner is at {at} for a few seconds (--open taps it)")
            }
            (Some((watch, banner)), true) => {
                open_banner(driver, app_id, watch, banner).await?;
                ", and opened it from its banner".into()
            }
            (None, true) => bail!(
                NotVerified,
                "the push was delivered, but no banner was seen, so nothing was tapped. An app in front often shows none: use `button home` first"
            ),
        };
        found.inspect(|_| driver.note_unlisted_effect());
        Ok(effect!["delivered the push to {app_id}{banner}"])
    }
}

impl PushContent {
    fn payload(&self) -> String {
        match self {
            PushContent::File { json, .. } => json.clone(),
            PushContent::Words { title, body } => {
                let parts = [("title", title), ("body", body)].into_iter();
                let alert: Value =
                    parts.filter_map(|(name, it)| Some((name, it.as_deref()?))).collect();
                json!({"aps": {"alert": alert}}).to_string()
            }
        }
    }

    fn check_size(&self) -> Result<()> {
        let bytes = self.payload().len();
        if bytes > MAX_BYTES {
            bail!(Limit, "the push is {bytes} bytes, over Apple's limit of {MAX_BYTES}");
        }
        Ok(())
    }
}

/// Without the file's layout, which would count against Apple's limit.
fn read_payload(path: &Path) -> Result<String> {
    let (bytes, path) = (files::read_start(path, MAX_STEP_BYTES + 1)?, shown_path(path));
    if bytes.len() > MAX_STEP_BYTES {
        bail!(Limit, "{path} is far over Apple's limit of {MAX_BYTES} bytes for a push");
    }
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    if is_malformed {
        bail!(Usage, "{path} is not UTF-8 text; save it as UTF-8");
    }
    let json: Value =
        serde_json::from_str(&text).context(Code::Usage, format_args!("{path} is not JSON"))?;
    if !json["aps"].is_object() {
        bail!(
            Usage,
            r#"{path} has no "aps" object; a payload is as in {{"aps": {{"alert": "Hello"}}}}"#
        );
    }
    Ok(json.to_string())
}

/// The start of the title or the body. A silent push has none.
fn shown_words(payload: &str) -> Option<String> {
    let alert = serde_json::from_str::<Value>(payload).ok()?["aps"]["alert"].take();
    let texts = [&alert["title"], &alert["body"], &alert].map(Value::as_str);
    let first = texts.into_iter().flatten().map(folded).find(|it| !it.is_empty())?;
    Some(first.chars().take(ENOUGH_CHARS).collect())
}

async fn open_banner(
    driver: &mut Driver,
    app_id: &str,
    watch: &BannerWatch,
    banner: &Banner,
) -> Result<()> {
    driver.send(finger::tap_at(banner.at)).await?;
    let is_an_app = |now: &Observation| !now.tree().is_system && !now.screen().is_splash();
    driver.until(is_an_app, Instant::now() + USUAL_LAUNCH * 4).await?;
    let (seen, apps) = (driver.observe(Look::Settled).await?, driver.apps());
    let is_it = |app: &App| app.id == app_id && app.name == seen.screen().app;
    let is_in_front = match seen.tree().pid {
        Some(pid) => apps.running().await?.get(&pid).is_some_and(|it| it == app_id),
        None => apps.list().await?.iter().any(is_it),
    };
    if !is_in_front || watch.is_still_there(driver, banner).await? {
        bail!(NotVerified, "the push's banner was tapped, but was not seen to open {app_id}");
    }
    Ok(())
}
