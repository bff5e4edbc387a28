//! From words to a typed step.

use super::action::{Action, Assertion, Bundle, Holding, Key, LaunchOptions, Step, Text};
use super::limits::{DEFAULT_TIMEOUT_MS, MAX_STEP_BYTES};
use super::operands::{self, Operands, choice, joined};
use super::verb::{MATCHING_FLAGS, Takes, Verb};
use super::words::{self, Word};
use crate::failure::{Result, bail};
use crate::screen::text::quoted;
use crate::screen::{Selector, Target};

const DEFAULT_PAUSE_MS: u64 = 500;
const SERVICES: [&str; 13] = [
    "all",
    "calendar",
    "contacts",
    "contacts-limited",
    "location",
    "location-always",
    "photos",
    "photos-add",
    "media-library",
    "microphone",
    "motion",
    "reminders",
    "siri",
];

impl Step {
    /// Parses a step written as one line.
    pub fn parse(line: &str) -> Result<Step> {
        check_size(line.len())?;
        let Some((verb, rest)) = words::first(line.trim()) else {
            bail!(Usage, "the step is empty")
        };
        let verb = choice("a step's verb", &verb.text)?;
        let (mut head, mut rest) = (Vec::new(), rest);
        if !matches!(verb, Verb::Fill | Verb::Type) {
            return Step::build(verb, Operands::sort(verb, words::split(rest))?);
        }
        while verb == Verb::Fill
            && head.len() <= leading_flags(&head)
            && let Some((word, after)) = words::first(rest)
        {
            head.push(word);
            rest = after;
        }
        let pieces: Vec<&str> = rest.split_whitespace().collect();
        let (text, flags) = pieces.split_at(start_of_flags(verb, &pieces)?);
        // The text keeps its own spacing, so it is cut from the line and not joined from pieces.
        let uncut = flags
            .iter()
            .fold(rest, |rest, _| rest.trim_end().trim_end_matches(|c: char| !c.is_whitespace()));
        let text = (!text.is_empty()).then(|| words::unquoted(uncut.trim()).into());
        Step::with_text(verb, head, text, flags)
    }

    /// Parses a step whose words a shell has already split and unquoted.
    pub fn from_args(verb: Verb, args: &[impl AsRef<str>]) -> Result<Step> {
        let args: Vec<&str> = args.iter().map(AsRef::as_ref).collect();
        check_size(args.iter().map(|arg| arg.len()).sum())?;
        let word = |text: &&str| Word {
            text: (*text).into(),
            quoted: text.contains(char::is_whitespace) && !text.starts_with("--"),
        };
        let words: Vec<Word> = args.iter().map(word).collect();
        let head = match verb {
            Verb::Fill => leading_flags(&words) + 1,
            Verb::Type => 0,
            _ => return Step::build(verb, Operands::sort(verb, words)?),
        };
        let (head, rest) = (words.iter().take(head).cloned(), args.get(head..).unwrap_or_default());
        let (text, flags) = rest.split_at(start_of_flags(verb, rest)?);
        Step::with_text(verb, head.collect(), (!text.is_empty()).then(|| text.join(" ")), flags)
    }

    /// `head` is what comes before the text: any leading flags, and then any target.
    fn with_text(
        verb: Verb,
        mut head: Vec<Word>,
        text: Option<String>,
        flags: &[&str],
    ) -> Result<Step> {
        let target = head.split_off(leading_flags(&head).min(head.len())).pop();
        head.extend(flags.iter().map(|text| Word { text: (*text).into(), quoted: false }));
        let mut operands = Operands::sort(verb, head)?;
        operands.words =
            target.into_iter().chain(text.map(|text| Word { text, quoted: true })).collect();
        Step::build(verb, operands)
    }

    fn build(verb: Verb, mut operands: Operands) -> Result<Step> {
        operands.unescape()?;
        Ok(Step {
            action: action(verb, &operands)?,
            no_see: operands.has("no-see"),
            confirm: operands.has("confirm"),
            settle_ms: operands.milliseconds("settle")?,
        })
    }
}

pub fn check_size(bytes: usize) -> Result<()> {
    if bytes > MAX_STEP_BYTES {
        bail!(Limit, "the step is {bytes} bytes, over the limit of 64 KiB");
    }
    Ok(())
}

/// How many of the words before `fill`'s target are flags and their values, of one word each.
fn leading_flags(words: &[Word]) -> usize {
    let mut count = 0;
    while let Some(flag) =
        words.get(count).filter(|it| !it.quoted).and_then(|it| it.text.strip_prefix("--"))
    {
        let name = flag.split('=').next().unwrap_or_default();
        count += match MATCHING_FLAGS.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)) {
            Some((_, Takes::Phrase)) if name == flag => 2,
            Some(_) => 1,
            None => break,
        };
    }
    count
}

fn names_matching_flag(name: &str) -> bool {
    MATCHING_FLAGS.iter().any(|(flag, _)| flag.eq_ignore_ascii_case(name))
}

/// Where the step's own flags begin, at the very end of text that is otherwise literal.
fn start_of_flags(verb: Verb, pieces: &[&str]) -> Result<usize> {
    let is_value = |piece: &str| piece.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    // Typing this in place of the secret would look like a wrong password.
    let is_attached = |piece: &str| piece.strip_prefix("--from-env=").is_some_and(is_value);
    let has_variable = pieces.iter().any(|&piece| piece == "--from-env" || is_attached(piece));
    let trailing =
        |piece: &str| match names_matching_flag(piece.trim_start_matches(['-', '—', '–'])) {
            true => Ok(None),
            false => verb.flag(piece),
        };
    let mut start = pieces.len();
    loop {
        let width = match pieces[..start] {
            [.., flag, value]
                if is_value(value) && matches!(trailing(flag)?, Some((_, Takes::Word))) =>
            {
                2
            }
            [.., flag] if matches!(trailing(flag)?, Some((_, Takes::Nothing))) => 1,
            [.., flag] if is_attached(flag) => 1,
            _ => return Ok(start),
        };
        // Something has to be typed, so a lone `--submit` is the text.
        if start == width && !has_variable {
            return Ok(start);
        }
        start -= width;
    }
}

fn action(verb: Verb, operands: &Operands) -> Result<Action> {
    let phrase = operands.phrase();
    let submit = operands.has("submit");
    Ok(match verb {
        Verb::Tap => Action::Tap {
            target: operands.target(&phrase)?,
            count: operands.number("count", 1..=100)?.unwrap_or(1) as u8,
            long: operands.has("long"),
        },
        Verb::Type => Action::Type { text: text(operands, operands.words.first())?, submit },
        Verb::Fill => Action::Fill {
            target: operands.target(operands.words.first().map_or("", |word| &word.text))?,
            text: text(operands, operands.words.get(1))?,
            submit,
        },
        Verb::Clear => Action::Clear(operands.target(&phrase)?),
        Verb::Set => {
            let (target, value) = match &operands.words[..] {
                [] | [_] => {
                    bail!(Usage, "set needs a target and a value, as in: set \"Airplane Mode\" on")
                }
                words @ [first, ..] => {
                    words.split_at(if first.quoted { 1 } else { words.len() - 1 })
                }
            };
            Action::Set { target: operands.target(&joined(target))?, value: joined(value) }
        }
        Verb::Key => Action::Key(key(&phrase)?),
        Verb::Scroll => Action::Scroll {
            direction: choice("the direction", &phrase)?,
            to: operands.value("to").map(|to| lasting(operands.target(to)?)).transpose()?,
            within: operands.value("in").map(|it| Target::new(operands::selector(it))),
        },
        Verb::Swipe => match &operands.words[..] {
            [from, to] => match (operands::point(&from.text), operands::point(&to.text)) {
                (Some(from), Some(to)) if from != to => Action::SwipeBetween(from, to),
                _ => bail!(
                    Usage,
                    "swipe takes a direction or two different points, as in: swipe 200,600 200,300"
                ),
            },
            _ => Action::Swipe(choice("the direction", &phrase)?),
        },
        Verb::Button => Action::Button(choice("the button", &phrase)?),
        Verb::Back if phrase.is_empty() => Action::Back,
        Verb::Back => bail!(Usage, "back takes no target; to tap a named button use tap"),
        Verb::Alert => Action::Alert(choice("the answer", &phrase)?),
        Verb::Rotate => {
            Action::Rotate(choice("the orientation", &phrase.replace(['_', ' '], "-"))?)
        }
        Verb::Wait => wait(operands, &phrase)?,
        Verb::Assert => assertion(operands, &phrase)?,
        Verb::Launch => Action::Launch(LaunchOptions {
            bundle: bundle(&phrase)?,
            restart: operands.has("restart"),
            env: operands.values("env").map(variable).collect::<Result<_>>()?,
            args: operands.values("arg").map(String::from).collect(),
            inherited_env: Vec::new(),
        }),
        Verb::Open if phrase.contains(':') && !phrase.starts_with('-') => Action::Open(phrase),
        Verb::Open => bail!(
            Usage,
            "open needs a URL with its scheme, as in https://example.com, not {}",
            quoted(&phrase)
        ),
        Verb::Install if phrase.is_empty() => {
            bail!(Usage, "install needs the path of an .app built for the simulator")
        }
        Verb::Install => Action::Install(Bundle::at(phrase)),
        Verb::Terminate => Action::Terminate(bundle(&phrase)?),
        Verb::Uninstall => Action::Uninstall(bundle(&phrase)?),
        Verb::Permit => permit(&operands.words)?,
    })
}

fn text(operands: &Operands, word: Option<&Word>) -> Result<Text> {
    match (word, operands.value("from-env")) {
        (Some(word), None) => Ok(Text::literal(&word.text)),
        (None, Some(name)) => Ok(Text { content: String::new(), variable: Some(name.into()) }),
        (Some(_), Some(_)) => {
            bail!(Usage, "give either the text or --from-env, and quote a target of several words")
        }
        (None, None) => bail!(Usage, "the text to enter is missing; give it, or --from-env VAR"),
    }
}

fn key(name: &str) -> Result<Key> {
    let lower = name.to_lowercase();
    let bare =
        lower.trim_start_matches("arrow").trim_end_matches("arrow").trim_matches(['-', '_', ' ']);
    match (Key::NAMES.iter().find(|(known, _)| *known == bare), name.parse()) {
        (Some(&(_, key)), _) => Ok(key),
        (None, Ok(code @ 1..=231)) => Ok(Key(code)),
        _ => {
            let names = Key::NAMES.map(|(name, _)| name).join(", ");
            bail!(
                Usage,
                "the key is one of {names}, or a HID code from 1 to 231, not {}",
                quoted(name)
            )
        }
    }
}

fn wait(operands: &Operands, phrase: &str) -> Result<Action> {
    let timeout = operands.milliseconds("timeout")?;
    let (target, gone) = match (operands.value("for"), operands.value("gone"), phrase, timeout) {
        (None, None, "", None) => return Ok(Action::Pause { ms: DEFAULT_PAUSE_MS }),
        (None, None, ms, None) => return Ok(Action::Pause { ms: operands::milliseconds(ms)? }),
        (Some(target), None, "", _) => (target, false),
        (None, Some(target), "", _) => (target, true),
        _ => bail!(
            Usage,
            "wait takes MS, or --for TARGET or --gone TARGET with an optional --timeout MS"
        ),
    };
    let target = lasting(operands.target(target)?)?;
    Ok(Action::Wait { target, gone, timeout_ms: timeout.unwrap_or(DEFAULT_TIMEOUT_MS) })
}

/// For steps that outlast the present screen, and with it the meaning of an index.
fn lasting(target: Target) -> Result<Target> {
    if let Selector::Index(index) = target.selector {
        bail!(
            Usage,
            "an index cannot be waited for, counted or scrolled to; name the element, or add --label if its label is {index}"
        );
    }
    Ok(target)
}

fn assertion(operands: &Operands, phrase: &str) -> Result<Action> {
    let holds = match (operands.value("value"), operands.has("empty")) {
        (Some(_), true) => bail!(Usage, "--value and --empty exclude each other"),
        (Some(value), false) => Some(Holding::Value(value.into())),
        (None, is_empty) => is_empty.then_some(Holding::Nothing),
    };
    let enabled = match (operands.has("enabled"), operands.has("disabled")) {
        (true, true) => bail!(Usage, "--enabled and --disabled exclude each other"),
        (enabled, disabled) => (enabled || disabled).then_some(enabled),
    };
    let (target, count) = (operands.target(phrase)?, operands.number("count", 0..=10_000)?);
    let is_alone = holds.is_none() && enabled.is_none();
    let claim = match (operands.has("gone"), count) {
        (false, None) => Assertion::There { holds, enabled },
        (true, None) if is_alone => Assertion::Gone,
        (true, _) => bail!(Usage, "--gone goes with no other expectation"),
        (false, Some(_)) if !is_alone || target.nth.is_some() => {
            bail!(Usage, "--count goes with no other expectation, and not with --nth")
        }
        (false, Some(0)) => Assertion::Gone,
        (false, Some(count)) => Assertion::Count(count as usize),
    };
    let target = if matches!(claim, Assertion::There { .. }) { target } else { lasting(target)? };
    Ok(Action::Assert { target, claim, timeout_ms: operands.milliseconds("timeout")? })
}

/// simctl has no `--`, so an operand that starts with a dash would be read as its option.
fn bundle(id: &str) -> Result<String> {
    if id.is_empty()
        || id.starts_with('-')
        || !id.chars().all(|c| c.is_alphanumeric() || ".-_".contains(c))
    {
        bail!(
            Usage,
            "expected a bundle identifier, as in com.apple.Preferences, not {}; `simfast apps` lists them",
            quoted(id)
        );
    }
    Ok(id.into())
}

fn variable(assignment: &str) -> Result<(String, String)> {
    match assignment.split_once('=') {
        Some((name, value)) if !name.is_empty() => Ok((name.into(), value.into())),
        _ => bail!(Usage, "--env takes NAME=VALUE, not {}", quoted(assignment)),
    }
}

fn permit(words: &[Word]) -> Result<Action> {
    let [change, service, id] = words else {
        bail!(Usage, "permit takes three words, as in: permit grant photos com.example.app");
    };
    let service = service.text.to_lowercase();
    if !SERVICES.contains(&service.as_str()) {
        bail!(
            Usage,
            "the service is one of {}, not {}; answer other prompts with `alert`",
            SERVICES.join(", "),
            quoted(&service)
        );
    }
    Ok(Action::Permit {
        change: choice("the change", &change.text)?,
        service,
        bundle: bundle(&id.text)?,
    })
}
