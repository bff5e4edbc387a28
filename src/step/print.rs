//! From a step back to one line that parses to the same step.

use std::fmt;

use super::action::{Action, Assertion, Hold, Holding, Key, Step, Text};
use super::device_state::{Push, PushContent, Stimulus};
use super::limits::{DEFAULT_RECORDING_SECONDS, DEFAULT_TIMEOUT_MS};
use super::operands::selector;
use super::words;
use crate::common::is_special;
use crate::screen::{Matching, Point, Selector, Target};

/// Syntax is printed as it is; users' text is quoted as needed.
enum Piece {
    Syntax(String),
    Word(String),
    /// The text of `type` or `fill`, in which only the outermost quotes are syntax.
    Literal(String),
}

#[derive(Default)]
struct Line {
    pieces: Vec<Piece>,
    /// Flags that must come after a literal text.
    narrowing: Vec<Piece>,
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut line = Line::default();
        line.flag("optional", self.is_optional).action(&self.action);
        let narrowing = std::mem::take(&mut line.narrowing);
        line.pieces.extend(narrowing);
        line.flag("--no-see", self.no_see).flag("--confirm", self.confirm);
        if let Some(ms) = self.settle_ms {
            line.syntax(format!("--settle {ms}"));
        }
        let escapes = line.pieces.iter().any(Piece::needs_escapes);
        line.flag("--escapes", escapes);
        f.write_str(
            &line.pieces.iter().map(|piece| piece.print(escapes)).collect::<Vec<_>>().join(" "),
        )
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match Key::NAMES.iter().find(|(_, key)| key == self) {
            Some((name, _)) => f.write_str(name),
            None => write!(f, "{}", self.0),
        }
    }
}

impl Line {
    fn action(&mut self, action: &Action) -> &mut Line {
        match action {
            Action::Tap { target, count, hold } => self
                .syntax("tap")
                .target(target)
                .flag(format!("--count {count}"), *count != 1)
                .flag("--long", *hold == Hold::Long)
                .duration(if let Hold::Ms(ms) = hold { Some(*ms) } else { None }),
            Action::Type { text, submit } => {
                self.syntax("type").text(text).flag("--submit", *submit)
            }
            Action::Fill { target, text, submit } => {
                self.syntax("fill").pieces.extend(matching_flags(target));
                let target = Target {
                    matching: Matching::Usual,
                    near: None,
                    within: None,
                    ..target.clone()
                };
                self.target(&target).text(text).flag("--submit", *submit)
            }
            Action::Clear(target) => self.syntax("clear").target(target),
            Action::Set { target, value } => self.syntax("set").target(target).word(value),
            Action::Key(key) => self.syntax(format!("key {key}")),
            Action::Scroll { direction, to, within } => {
                self.syntax(format!("scroll {direction}"));
                self.target_after("--to", to.as_ref());
                self.plain_target("--in", within.as_ref())
            }
            Action::Swipe { finger, on, duration_ms } => self
                .syntax(format!("swipe {finger}"))
                .target_after("--on", on.as_ref())
                .duration(*duration_ms),
            Action::SwipeBetween { from, to, duration_ms } => {
                self.syntax(format!("swipe {} {}", pair(*from), pair(*to))).duration(*duration_ms)
            }
            Action::Drag { from, to, duration_ms } => self
                .syntax("drag")
                .target(from)
                .plain_target("--to", Some(to))
                .duration(*duration_ms),
            Action::Pinch { fingers, on, duration_ms } => self
                .syntax(format!("pinch {fingers}"))
                .target_after("--on", on.as_ref())
                .duration(*duration_ms),
            Action::DismissKeyboard => self.syntax("keyboard dismiss"),
            Action::Refresh(within) => self.syntax("refresh").plain_target("--in", within.as_ref()),
            Action::Button(button) => self.syntax(format!("button {button}")),
            Action::Back => self.syntax("back"),
            Action::Alert(answer) => self.syntax(format!("alert {answer}")),
            Action::Rotate(orientation) => self.syntax(format!("rotate {orientation}")),
            Action::Pause { ms } => self.syntax(format!("wait {ms}")),
            Action::Wait { target, gone, timeout_ms } => self
                .syntax(if *gone { "wait --gone" } else { "wait --for" })
                .target(target)
                .flag(format!("--timeout {timeout_ms}"), *timeout_ms != DEFAULT_TIMEOUT_MS),
            Action::Assert { target, claim, timeout_ms } => {
                self.syntax("assert").target(target).assertion(claim);
                timeout_ms.iter().fold(self, |line, ms| line.syntax(format!("--timeout {ms}")))
            }
            Action::Launch(launch) => {
                self.syntax("launch").word(&launch.bundle).flag("--restart", launch.restart);
                self.flag("--fresh", launch.fresh).flag("--fast", launch.fast);
                self.value("--locale", launch.locale.as_ref());
                for (name, value) in &launch.env {
                    self.syntax("--env").word(format!("{name}={value}"));
                }
                launch.args.iter().fold(self, |line, arg| line.syntax("--arg").word(arg))
            }
            Action::Open(url) => self.syntax("open").word(url),
            Action::Install(bundle) => self.syntax("install").word(bundle.path.display()),
            Action::Terminate(bundle) => self.syntax(format!("terminate {bundle}")),
            Action::Uninstall(bundle) => self.syntax(format!("uninstall {bundle}")),
            Action::Permit { change, service, bundle } => {
                self.syntax(format!("permit {change} {service} {bundle}"))
            }
            Action::Setting { setting, value } => {
                self.syntax(setting.verb().to_string());
                value.iter().fold(self, Line::word)
            }
            Action::Simulate(stimulus) => self.syntax(match stimulus {
                Stimulus::Shake => "shake".into(),
                Stimulus::Location(None) => "location clear".into(),
                Stimulus::Location(Some((latitude, longitude))) => {
                    format!("location {latitude},{longitude}")
                }
                Stimulus::Biometrics { matches } => {
                    format!("biometrics {}", if *matches { "match" } else { "fail" })
                }
            }),
            Action::Push(Push { bundle, content, open }) => {
                self.syntax(format!("push {bundle}"));
                match content {
                    PushContent::File { path, .. } => self.word(path.display()),
                    PushContent::Words { title, body } => {
                        self.value("--title", title.as_ref()).value("--body", body.as_ref())
                    }
                }
                .flag("--open", *open)
            }
            Action::Media(files) => {
                files.iter().map(|it| it.path.display()).fold(self.syntax("media"), Line::word)
            }
            Action::ResetKeychain => self.syntax("keychain reset"),
            Action::Shot { path, points, comparison } => {
                let path = Some(path.display()).filter(|_| !path.as_os_str().is_empty());
                let tolerance =
                    comparison.as_ref().map(|it| it.tolerance_percent).filter(|it| *it > 0.0);
                (path.into_iter().fold(self.syntax("shot"), Line::word).flag("--points", *points))
                    .value("--compare", comparison.as_ref().map(|it| it.baseline.path.display()))
                    .value("--tolerance", tolerance)
            }
            Action::StartRecording { path, most_seconds } => self
                .syntax("record start")
                .word(path.display())
                .flag(format!("--max {most_seconds}"), *most_seconds != DEFAULT_RECORDING_SECONDS),
            Action::StopRecording { .. } => self.syntax("record stop"),
        }
    }

    fn assertion(&mut self, claim: &Assertion) -> &mut Line {
        match claim {
            Assertion::Gone => self.syntax("--gone"),
            Assertion::Count(count) => self.syntax(format!("--count {count}")),
            Assertion::There { holds, enabled } => {
                if let Some(Holding::Value(value)) = holds {
                    self.syntax("--value").word(value);
                }
                self.flag("--empty", *holds == Some(Holding::Nothing))
                    .flag("--enabled", *enabled == Some(true))
                    .flag("--disabled", *enabled == Some(false))
            }
        }
    }

    fn syntax(&mut self, syntax: impl Into<String>) -> &mut Line {
        self.pieces.push(Piece::Syntax(syntax.into()));
        self
    }

    fn flag(&mut self, flag: impl Into<String>, is_set: bool) -> &mut Line {
        if is_set { self.syntax(flag) } else { self }
    }

    fn word(&mut self, word: impl ToString) -> &mut Line {
        self.pieces.push(Piece::Word(word.to_string()));
        self
    }

    fn value(&mut self, flag: &str, value: Option<impl ToString>) -> &mut Line {
        value.into_iter().fold(self, |line, value| line.syntax(flag).word(value))
    }

    fn duration(&mut self, ms: Option<u64>) -> &mut Line {
        self.value("--duration", ms)
    }

    fn target_after(&mut self, flag: &str, target: Option<&Target>) -> &mut Line {
        target.into_iter().fold(self, |line, target| line.syntax(flag).target(target))
    }

    fn plain_target(&mut self, flag: &str, target: Option<&Target>) -> &mut Line {
        self.value(flag, target.map(|it| spelled(&it.selector)))
    }

    fn text(&mut self, text: &Text) -> &mut Line {
        self.pieces.push(match &text.variable {
            Some(name) => Piece::Syntax(format!("--from-env {name}")),
            None => Piece::Literal(text.content.clone()),
        });
        self
    }

    fn target(&mut self, target: &Target) -> &mut Line {
        let word = spelled(&target.selector);
        let flags = [
            target.kind.map(|kind| format!("--type {kind}")),
            target.nth.map(|nth| format!("--nth {nth}")),
            (selector(&word) != target.selector).then(|| "--label".into()),
        ];
        self.narrowing.extend(flags.into_iter().flatten().map(Piece::Syntax));
        self.narrowing.extend(matching_flags(target));
        self.word(word)
    }
}

impl Piece {
    fn needs_escapes(&self) -> bool {
        match self {
            Piece::Syntax(_) => false,
            Piece::Word(word) => word.contains(is_special) || !is_bare(word) && word.contains('"'),
            Piece::Literal(text) => text.contains(is_special),
        }
    }

    fn print(&self, escapes: bool) -> String {
        let text = match self {
            Piece::Syntax(syntax) => return syntax.clone(),
            Piece::Word(text) | Piece::Literal(text) if escapes => {
                text.chars().map(escaped).collect()
            }
            Piece::Word(text) | Piece::Literal(text) => text.clone(),
        };
        if is_bare(&text) { text } else { format!("\"{text}\"") }
    }
}

fn matching_flags(target: &Target) -> Vec<Piece> {
    let mut line = Line::default();
    line.pieces.extend(target.matching.flag().map(|it| Piece::Syntax(it.into())));
    line.value("--near", target.near.as_ref()).value("--in", target.within.as_ref());
    line.pieces
}

fn is_bare(word: &str) -> bool {
    word.starts_with(|c| !words::is_opening_quote(c) && !"-—–".contains(c))
        && !word.contains(char::is_whitespace)
}

fn escaped(c: char) -> String {
    match c {
        '\n' => "\\n".into(),
        '\t' => "\\t".into(),
        '\\' => "\\\\".into(),
        c if c == '"' || is_special(c) => format!("\\u{:04x}", u32::from(c)),
        c => c.into(),
    }
}

fn spelled(selector: &Selector) -> String {
    match selector {
        Selector::Index(index) => index.to_string(),
        Selector::Point(point) => pair(*point),
        Selector::Id(id) => format!("#{id}"),
        Selector::Text(text) => text.clone(),
    }
}

fn pair(point: Point) -> String {
    format!("{},{}", point.x, point.y)
}
