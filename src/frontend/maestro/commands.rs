//! What each command that holds no other commands is to do.

use super::faker;
use super::options::{self, Options, number, suggestion};
use super::selectors::{self, NEEDS_QUOTES, position, selector, selector_if_any};
use super::yaml::{Node, Yaml};
use crate::common::prelude::*;
use crate::device::System;
use crate::engine::typing::Text;
use crate::screen::Direction;
use crate::verbs::maestro::{Lookup, Maestro, Position, ScrollTo, Swipe, Tap, is_permission};
use crate::verbs::{Action, MAX_STEP_BYTES, Step, VerbName};

const NAMES: &str = "tapOn doubleTapOn longPressOn assertVisible assertNotVisible extendedWaitUntil assertTrue \
    copyTextFrom setClipboard pasteText inputText inputRandomText inputRandomNumber inputRandomEmail \
    inputRandomPersonName inputRandomCityName inputRandomCountryName inputRandomColorName eraseText pressKey back \
    hideKeyboard scroll swipe scrollUntilVisible waitForAnimationToEnd launchApp stopApp killApp clearState \
    clearKeychain setPermissions openLink setLocation travel setOrientation addMedia setDarkMode toggleDarkMode \
    assertDarkMode assertLightMode setAirplaneMode toggleAirplaneMode takeScreenshot assertScreenshot \
    startRecording stopRecording evalScript runScript runFlow repeat retry";
const LONG_PRESS: Duration = Duration::from_secs(3);

pub enum Deed {
    Steps(Vec<Step>),
    /// The client has done all there is to do, and this says what.
    Done(Result<String>),
    Copy(Step),
    SetCopied(String),
    Paste,
    /// Reads the verb's setting, whose two values these are, and gives it the other.
    Toggle(VerbName, [&'static str; 2]),
    AssertAppearance(&'static str),
    Screenshot {
        name: String,
        crop: Option<Step>,
    },
    CompareScreenshot {
        name: String,
        crop: Option<Step>,
        least_percent: f64,
    },
    StartRecording(String),
    StopRecording,
    /// Latitudes and longitudes, and metres a second.
    Travel(Vec<(f64, f64)>, f64),
}

/// What a command depends on besides its options.
#[derive(Clone, Copy)]
pub struct Situation<'a> {
    pub app_id: &'a str,
    pub folder: &'a Path,
    pub platform: System,
    /// How long an element is waited for, and an optional one.
    pub timeouts: [Duration; 2],
    /// Timeouts count from the end of the last command that acted.
    pub since_action: Duration,
    /// Whether its scripts have yet to run, and it is only being checked.
    pub is_trial: bool,
}

/// The option can also stand on the command's selector.
pub fn is_optional(options: &Node) -> bool {
    let inner = ["visible", "notVisible", "element", "from"].map(|key| options.get(key));
    let mut values =
        inner.into_iter().flatten().chain([options]).filter_map(|it| it.get("optional")?.text());
    values.any(|it| ["true", "yes", "on"].contains(&&*it.to_lowercase()))
}

pub fn is_true(text: &str) -> bool {
    let is_false = text.trim().is_empty()
        || text.eq_ignore_ascii_case("false")
        || ["undefined", "null"].contains(&text);
    !is_false && text.trim().parse() != Ok(0.0)
}

pub fn step(command: Maestro) -> Step {
    Action::Maestro(command).into()
}

pub fn input(text: &str) -> Result<Deed> {
    if text.len() > MAX_STEP_BYTES {
        bail!(Limit, "the text is over the limit of 64 KiB");
    }
    Ok(Deed::Steps(vec![step(Maestro::Input(Text::literal(text)))]))
}

/// One of our own steps, which means the same.
pub fn ours(verb: VerbName, words: &[&str]) -> Result<Step> {
    let end_of_flags = (!words.is_empty()).then_some("--");
    Step::from_args(verb, &end_of_flags.iter().chain(words).collect_vec())
}

impl Situation<'_> {
    pub fn deed(self, name: &str, node: &Node) -> Result<Deed> {
        let with = |keys| Options::of(node, name, keys, self.is_trial);
        let one = |command| Deed::Steps(vec![step(command)]);
        let own = |verb, words: &[&str]| {
            Ok(Deed::Steps(vec![ours(verb, words).map_err(|it| node.refuse(it.message))?]))
        };
        let is_android = self.platform == System::Android;
        let nothing = || Deed::Done(Ok(format!("nothing, as in Maestro on {}", self.platform)));
        let is_enabled = |it: Options| {
            let words = ["disabled", "enabled"];
            let parse = |text: &str| words.iter().position(|it| it.eq_ignore_ascii_case(text));
            Result::<_>::Ok(
                it.need("value", it.parsed("value", "enabled or disabled", "enabled", parse))? == 1,
            )
        };
        let random =
            |provider, call| with("").and_then(|_| input(&faker::text(provider, call, &[])?));
        match name {
            "tapOn" | "doubleTapOn" | "longPressOn" => {
                self.tap(name, node).map(|it| one(Maestro::Tap(it.into())))
            }
            "assertVisible" => {
                Ok(one(Maestro::Visible(self.lookup(node, name, self.timeouts[0])?.into())))
            }
            "assertNotVisible" => {
                Ok(one(Maestro::NotVisible(self.lookup(node, name, self.timeouts[0])?.into())))
            }
            "extendedWaitUntil" => {
                let it = with("visible notVisible timeout")?;
                let steps = self.checks(it, it.duration("timeout")?.unwrap_or(self.timeouts[0]))?;
                it.need("visible", Ok(Some(steps).filter(|it| !it.is_empty()))).map(Deed::Steps)
            }
            "assertTrue" => {
                let it = with("condition!")?;
                let text = it.need("condition", it.text("condition"))?;
                let failure =
                    || Code::AssertionFailed.with(format!("the condition gave {}", quoted(text)));
                Ok(Deed::Done(is_true(text).then(|| "it is true".into()).ok_or_else(failure)))
            }
            "evalScript" => with("script!")
                .and_then(|it| it.need("script", it.text("script")))
                .map(|_| Deed::Done(Ok("ran".into()))),
            "copyTextFrom" => Ok(Deed::Copy(step(Maestro::Copy(
                self.lookup(node, name, self.timeout(node))?.into(),
            )))),
            "setClipboard" => with("text!")
                .and_then(|it| it.need("text", it.text("text")))
                .map(|it| Deed::SetCopied(it.into())),
            "pasteText" => with("").map(|_| Deed::Paste),
            // Maestro takes an `id` here, and passes over it.
            "inputText" => with("text! id").and_then(|it| input(it.need("text", it.text("text"))?)),
            "inputRandomText" | "inputRandomNumber" => {
                let length =
                    with("length!")?.count("length", 10_000)?.filter(|it| *it > 0).unwrap_or(8);
                let (provider, call) = if name == "inputRandomText" {
                    ("text", "text")
                } else {
                    ("number", "randomNumber")
                };
                input(&faker::text(provider, call, &[json!(length)])?)
            }
            "inputRandomEmail" => random("internet", "emailAddress"),
            "inputRandomPersonName" => random("name", "name"),
            "inputRandomCityName" => random("address", "city"),
            "inputRandomCountryName" => random("address", "country"),
            "inputRandomColorName" => random("color", "name"),
            "eraseText" => Ok(one(Maestro::Erase(
                with("charactersToErase!")?.count("charactersToErase", 10_000)?.unwrap_or(50),
            ))),
            "pressKey" => {
                Ok(self.key(with("key!")?)?.map_or_else(nothing, |it| Deed::Steps(vec![it])))
            }
            "back" => with("").map(|_| if is_android { one(Maestro::Back) } else { nothing() }),
            "hideKeyboard" | "hide keyboard" => {
                with("").and_then(|_| own(VerbName::Keyboard, &["dismiss"]))
            }
            "scroll" => {
                let duration = Duration::from_millis(if is_android { 400 } else { 333 });
                let side = with("direction")?.choice("direction")?.unwrap_or(Direction::Down);
                let end = Err(side.opposite());
                Ok(one(Maestro::Swipe(
                    Swipe { element: None, start: Position::MIDDLE, end, duration }.into(),
                )))
            }
            "swipe" => Ok(one(Maestro::Swipe(
                self.swipe(with("direction start end from duration waitToSettleTimeoutMs")?)?
                    .into(),
            ))),
            "scrollUntilVisible" => {
                let it = with(
                    "element direction timeout speed visibilityPercentage centerElement waitToSettleTimeoutMs",
                )?;
                it.number("speed")?;
                let element = Lookup {
                    selector: selector(
                        it.need("element", Ok(it.get("element")))?,
                        "element",
                        self.is_trial,
                    )?,
                    patience: it.duration("timeout")?.unwrap_or(Duration::from_secs(20)),
                };
                Ok(one(Maestro::ScrollTo(Box::new(ScrollTo {
                    element,
                    side: it.choice("direction")?.unwrap_or(Direction::Down),
                    must_be_whole: it.number("visibilityPercentage")?.is_none_or(|it| it >= 100.0),
                    centers: it.flag("centerElement")?.unwrap_or(false),
                }))))
            }
            "waitForAnimationToEnd" => Ok(one(Maestro::AwaitStillness(
                with("timeout")?.duration("timeout")?.unwrap_or(Duration::from_secs(15)),
            ))),
            "launchApp" => self
                .launch(with("appId! clearState clearKeychain stopApp permissions arguments")?)
                .map(Deed::Steps),
            "stopApp" | "killApp" => own(VerbName::Terminate, &[self.app(with("appId!")?)?]),
            "clearState" => Ok(one(Maestro::ClearState(self.app(with("appId!")?)?.into()))),
            "clearKeychain" => with("").and_then(|_| {
                if is_android { Ok(nothing()) } else { own(VerbName::Keychain, &["reset"]) }
            }),
            "setPermissions" => {
                let it = with("appId permissions")?;
                Ok(Deed::Steps(Vec::from_iter(
                    self.permissions(it, it.need("permissions", Ok(it.get("permissions")))?)?,
                )))
            }
            "openLink" => {
                let it = with("link! browser autoVerify")?;
                if it.flag("autoVerify").and(it.flag("browser"))? == Some(true) && is_android {
                    return Err(node.refuse("`browser: true` is not supported on Android"));
                }
                let link = it.need("link", it.text("link"))?;
                own(
                    VerbName::Open,
                    &[if it.is_unknown(link) { "app://sample" } else { link.trim() }],
                )
            }
            "setLocation" => {
                let it = with("latitude longitude")?;
                let [latitude, longitude] =
                    ["latitude", "longitude"].map(|key| it.need(key, it.number(key)));
                own(VerbName::Location, &[&format!("{},{}", latitude?, longitude?)])
            }
            "travel" => travel(with("points speed")?),
            "setOrientation" => {
                let (it, all) = (
                    with("orientation!")?,
                    ["portrait", "landscape-left", "landscape-right", "upside-down"],
                );
                let parse = |text: &str| {
                    all.into_iter()
                        .find(|it| it.replace('-', "").eq_ignore_ascii_case(&text.replace('_', "")))
                };
                let what = "PORTRAIT, LANDSCAPE_LEFT, LANDSCAPE_RIGHT or UPSIDE_DOWN";
                own(
                    VerbName::Rotate,
                    &[it.need("orientation", it.parsed("orientation", what, all[0], parse))?],
                )
            }
            "addMedia" => {
                let list = if let Yaml::List(_) = node.value {
                    Some(node)
                } else {
                    with("files")?.get("files")
                };
                let paths = options::texts(list, "files")?
                    .into_iter()
                    .map(|it| self.folder.join(it))
                    .collect_vec();
                if let Some(missing) = paths.iter().find(|it| !it.is_file()) {
                    return Err(node.refuse(format!("there is no file {}", shown_path(missing))));
                }
                own(VerbName::Media, &paths.iter().filter_map(|it| it.to_str()).collect_vec())
            }
            "setDarkMode" => own(
                VerbName::Appearance,
                &[if is_enabled(with("value!")?)? { "dark" } else { "light" }],
            ),
            "toggleDarkMode" => {
                with("").map(|_| Deed::Toggle(VerbName::Appearance, ["light", "dark"]))
            }
            "assertDarkMode" => with("").map(|_| Deed::AssertAppearance("dark")),
            "assertLightMode" => with("").map(|_| Deed::AssertAppearance("light")),
            "setAirplaneMode" => match is_enabled(with("value!")?)? {
                _ if !is_android => Ok(nothing()),
                is_on => own(VerbName::Airplane, &[if is_on { "on" } else { "off" }]),
            },
            "toggleAirplaneMode" => with("").map(|_| {
                if is_android { Deed::Toggle(VerbName::Airplane, ["off", "on"]) } else { nothing() }
            }),
            "takeScreenshot" | "assertScreenshot" => {
                let compares = name == "assertScreenshot";
                let it = with(if compares {
                    "path! cropOn thresholdPercentage"
                } else {
                    "path! cropOn"
                })?;
                let crop = it
                    .get("cropOn")
                    .map(|it| self.lookup(it, "cropOn", self.timeout(node)))
                    .transpose()?;
                let (name, crop) = (
                    it.need("path", it.text("path"))?.into(),
                    crop.map(|it| step(Maestro::Visible(it.into()))),
                );
                let least_percent = it.number("thresholdPercentage")?.unwrap_or(95.0);
                Ok(if compares {
                    Deed::CompareScreenshot { name, crop, least_percent }
                } else {
                    Deed::Screenshot { name, crop }
                })
            }
            "startRecording" => with("path!")
                .and_then(|it| it.need("path", it.text("path")))
                .map(|it| Deed::StartRecording(it.into())),
            "stopRecording" => with("").map(|_| Deed::StopRecording),
            "action" => match node.text() {
                Some(
                    name @ ("back" | "hideKeyboard" | "scroll" | "clearKeychain" | "pasteText"),
                ) => self.deed(name, &node.null()),
                _ => Err(node.refuse(
                    "`action` takes back, hideKeyboard, scroll, clearKeychain or pasteText",
                )),
            },
            _ if name.ends_with("WithAI") => {
                Err(node.refuse(format!("{name} needs Maestro's cloud, and is not supported")))
            }
            _ => Err(node.refuse(format!(
                "there is no command {}{}",
                quoted(name),
                suggestion(name, NAMES.split(' '))
            ))),
        }
    }

    /// The steps for `visible` and `notVisible`.
    pub fn checks(self, it: Options, timeout: Duration) -> Result<Vec<Step>> {
        let lookup =
            |key| it.get(key).map(|node| self.lookup(node, key, timeout).map(Box::new)).transpose();
        let checks = [
            lookup("visible")?.map(Maestro::Visible),
            lookup("notVisible")?.map(Maestro::NotVisible),
        ];
        Ok(checks.into_iter().flatten().map(step).collect())
    }

    fn timeout(self, options: &Node) -> Duration {
        self.timeouts[usize::from(is_optional(options))]
    }

    fn lookup(self, node: &Node, owner: &str, timeout: Duration) -> Result<Lookup> {
        let patience = timeout.saturating_sub(self.since_action);
        Ok(Lookup { selector: selector(node, owner, self.is_trial)?, patience })
    }

    fn tap(self, name: &str, node: &Node) -> Result<Tap> {
        let it = selectors::options(node, name, self.is_trial)?;
        let (selector, at) = (selector_if_any(it)?, position(it, "point")?);
        if selector.is_none() && at.is_none() {
            return Err(node.refuse(format!(
                "{name} needs a text, a selector such as `id`, or a `point`; {NEEDS_QUOTES}"
            )));
        }
        let patience = self.timeout(node).saturating_sub(self.since_action);
        let count =
            if name == "doubleTapOn" { 2 } else { it.count("repeat", 255)?.unwrap_or(1).max(1) };
        Ok(Tap {
            element: selector.map(|selector| Lookup { selector, patience }),
            at,
            count: count as u8,
            delay: it.duration("delay")?.unwrap_or(Duration::from_millis(100)),
            hold: (name == "longPressOn").then_some(LONG_PRESS),
            repeats_if_unchanged: it.flag("retryTapIfNoChange")?.unwrap_or(false),
        })
    }

    fn swipe(self, it: Options) -> Result<Swipe> {
        // A shorter touch is often dropped, and some back ends hold none for longer.
        let duration = it.duration("duration")?.unwrap_or(Duration::from_millis(400));
        let duration = duration.clamp(Duration::from_millis(50), Duration::from_secs(10));
        let (element, start, end) = match (
            it.choice("direction")?,
            it.get("from"),
            position(it, "start")?,
            position(it, "end")?,
        ) {
            // Maestro passes over a `from` beside these.
            (None, _, Some(start), Some(end)) => (None, start, Ok(end)),
            (Some(finger), Some(from), None, None) => {
                let start = position(selectors::options(from, "from", self.is_trial)?, "point")?;
                (
                    Some(self.lookup(from, "from", self.timeout(it.node))?),
                    start.unwrap_or(Position::MIDDLE),
                    Err(finger),
                )
            }
            (Some(finger), None, None, None) => {
                let (x, y) = match finger {
                    Direction::Up if self.platform == System::Android => (50.0, 50.0),
                    Direction::Up => (50.0, 90.0),
                    Direction::Down => (50.0, 20.0),
                    Direction::Left => (90.0, 50.0),
                    Direction::Right => (10.0, 50.0),
                };
                (None, Position::Percent(x, y), Err(finger))
            }
            _ => {
                return Err(it.node.refuse(
                    "swipe takes a `direction`, with or without `from`, or else `start` and `end`",
                ));
            }
        };
        Ok(Swipe { element, start, end, duration })
    }

    /// `None` for a key that does nothing on this platform.
    fn key(self, it: Options) -> Result<Option<Step>> {
        let what = "Enter, Backspace, Back, Home, Lock, Power, Tab, Escape, Volume Up, Volume Down, Remote Menu or a Remote Dpad key";
        let parse = |text: &str| {
            let (verb, word, acts_on_ios) = match &*text.to_lowercase() {
                "enter" => (VerbName::Key, "return", true),
                "backspace" => (VerbName::Key, "backspace", true),
                "home" => (VerbName::Button, "home", true),
                "lock" => (VerbName::Button, "lock", true),
                "power" => (VerbName::Button, "lock", false),
                "back" => return Some((step(Maestro::Back), false)),
                "tab" => (VerbName::Key, "tab", false),
                "escape" => (VerbName::Key, "escape", false),
                "volume up" => (VerbName::Key, "128", false),
                "volume down" => (VerbName::Key, "129", false),
                "remote menu" => (VerbName::Key, "118", false),
                "remote dpad center" => (VerbName::Key, "119", false),
                other => (
                    VerbName::Key,
                    ["up", "down", "left", "right"]
                        .into_iter()
                        .find(|it| other == format!("remote dpad {it}"))?,
                    false,
                ),
            };
            Some((ours(verb, &[word]).ok()?, acts_on_ios))
        };
        let (step, acts_on_ios) = it.need("key", it.parsed("key", what, "enter", parse))?;
        Ok((acts_on_ios || self.platform == System::Android).then_some(step))
    }

    fn app<'a>(&'a self, it: Options<'a>) -> Result<&'a str> {
        match it.text("appId")?.unwrap_or(self.app_id).trim() {
            id if it.is_unknown(id) => Ok("com.example.sample"),
            "undefined" => {
                Err(it.node.refuse("the appId is undefined; give its variable with -e NAME=VALUE"))
            }
            id => ours(VerbName::Terminate, &[id])
                .map(|_| id)
                .map_err(|why| it.node.refuse(why.message)),
        }
    }

    fn permissions(self, it: Options, map: &Node) -> Result<Option<Step>> {
        let mut answers = Vec::new();
        for (name, value) in options::pairs(Some(map), "permissions")? {
            if !is_permission(name) {
                return Err(value.refuse(format!("there is no permission {}", quoted(name))));
            }
            let answer =
                Options::of(value, name, "permission!", self.is_trial)?.choice("permission")?;
            answers.extend(answer.map(|it| (name.into(), it)));
        }
        let app_id = self.app(it)?.into();
        Ok((!answers.is_empty()).then(|| step(Maestro::Permissions(app_id, answers))))
    }

    fn launch(self, it: Options) -> Result<Vec<Step>> {
        let (app_id, is_android, mut steps) =
            (self.app(it)?, self.platform == System::Android, Vec::new());
        if it.flag("clearKeychain")? == Some(true) && !is_android {
            steps.push(ours(VerbName::Keychain, &["reset"])?);
        }
        if it.flag("clearState")? == Some(true) {
            steps.push(step(Maestro::ClearState(app_id.into())));
        }
        let allow_all = || {
            step(Maestro::Permissions(
                app_id.into(),
                vec![("all".into(), crate::verbs::maestro::Answer::Allow)],
            ))
        };
        steps.extend(
            it.get("permissions")
                .map_or_else(|| Ok(Some(allow_all())), |map| self.permissions(it, map))?,
        );
        let mut flags = Vec::from_iter(
            (it.flag("stopApp")? != Some(false)).then(|| ("restart", String::new())),
        );
        for (name, value) in options::pairs(it.get("arguments"), "arguments")? {
            let Yaml::Text { text, is_plain } = &value.value else { continue };
            let is_boolean = *is_plain && ["true", "false"].contains(&&*text.to_lowercase());
            let text = if is_boolean { text.to_lowercase() } else { text.clone() };
            let words = match () {
                () if is_android => {
                    let kind = match () {
                        () if is_boolean => "--ez",
                        () if *is_plain
                            && text.parse::<i32>().is_ok_and(|it| it.to_string() == text) =>
                        {
                            "--ei"
                        }
                        () => "--es",
                    };
                    vec![kind.into(), name.into(), text]
                }
                () if is_boolean || name.starts_with('-') => vec![name.into(), text],
                () => vec![format!("-{name}"), text],
            };
            flags.extend(words.into_iter().map(|word| ("arg", word)));
        }
        steps.push(
            Step::from_fields(VerbName::Launch, app_id.into(), flags)
                .map_err(|why| it.node.refuse(why.message))?,
        );
        Ok(steps)
    }
}

fn travel(it: Options) -> Result<Deed> {
    let point = |text: &str| match text.split(',').map(number).collect_tuple() {
        _ if it.is_unknown(text) => Ok((0.0, 0.0)),
        Some((Some(latitude @ -90.0..=90.0), Some(longitude @ -180.0..=180.0))) => {
            Ok((latitude, longitude))
        }
        _ => Err(it
            .node
            .refuse(format!("a point is a latitude and a longitude, unlike {}", quoted(text)))),
    };
    let points = options::texts(Some(it.need("points", Ok(it.get("points")))?), "points")?;
    let speed =
        it.parsed("speed", "metres a second", "1", |it| number(it).filter(|it| *it > 0.0))?;
    Ok(Deed::Travel(points.into_iter().map(point).try_collect()?, speed.unwrap_or(4.0)))
}
