//! The one table of verbs: each one's flags, help, MCP text, and whether it may be retried.

use strum::{Display, EnumString, VariantArray};

#[derive(Clone, Copy, Debug, PartialEq, Display, EnumString, VariantArray)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub enum Verb {
    Tap,
    Type,
    Fill,
    Clear,
    Set,
    Key,
    Scroll,
    Swipe,
    Drag,
    Pinch,
    Refresh,
    Keyboard,
    Button,
    Back,
    Alert,
    Rotate,
    Wait,
    Assert,
    Launch,
    Open,
    Install,
    Terminate,
    Uninstall,
    Permit,
    Appearance,
    TextSize,
    StatusBar,
    Location,
    Push,
    Media,
    Clipboard,
    Biometrics,
    Shake,
    Keychain,
    Shot,
    Record,
}

/// The groups of `--help`.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Act,
    Check,
    Apps,
    Device,
}

pub struct VerbSpec {
    pub purpose: Purpose,
    pub about: &'static str,
    /// Its operands and its own flags, for `--help`.
    pub usage: &'static str,
    pub examples: &'static [&'static str],
    /// The whole step in as few bytes as will do, for the description of MCP's `batch`.
    pub mcp_usage: &'static str,
    /// The name and description of its own MCP tool.
    pub mcp_tool: Option<(&'static str, &'static str)>,
    pub flags: &'static [(&'static str, Takes)],
    pub has_target: bool,
    /// Whether it is run again if its simulator's actor crashes under it.
    pub may_retry: bool,
}

/// What follows a flag.
#[derive(Clone, Copy, PartialEq)]
pub enum Takes {
    Nothing,
    Word,
    /// A word, and the flag can be repeated.
    Words,
    /// Every word up to the next flag.
    Phrase,
}

const PLAIN: VerbSpec = VerbSpec {
    purpose: Purpose::Act,
    about: "",
    usage: "",
    examples: &[],
    mcp_usage: "",
    mcp_tool: None,
    flags: &[],
    has_target: false,
    may_retry: false,
};
const ON_DEVICE: VerbSpec = VerbSpec { purpose: Purpose::Device, ..PLAIN };
const ON_APPS: VerbSpec = VerbSpec { purpose: Purpose::Apps, ..PLAIN };
const CHECKING: VerbSpec = VerbSpec { purpose: Purpose::Check, ..PLAIN };
const DURATION: (&str, Takes) = ("duration", Takes::Word);
pub(super) const TARGET_FLAGS: &[(&str, Takes)] =
    &[("type", Takes::Word), ("nth", Takes::Word), ("label", Takes::Nothing)];
/// `fill` takes these before its target, as after its text they are text.
pub(super) const MATCHING_FLAGS: &[(&str, Takes)] = &[
    ("exact", Takes::Nothing),
    ("regex", Takes::Nothing),
    ("near", Takes::Phrase),
    ("in", Takes::Phrase),
];
const COMMON_FLAGS: &[(&str, Takes)] = &[
    ("no-see", Takes::Nothing),
    ("confirm", Takes::Nothing),
    ("settle", Takes::Word),
    ("escapes", Takes::Nothing),
];

impl Verb {
    pub fn spec(self) -> VerbSpec {
        match self {
            Verb::Tap => VerbSpec {
                about: "Tap an element or a point",
                usage: "TARGET [--count N] [--long | --duration MS]",
                examples: &["simfast tap Sign In", "simfast tap Delete --near Milk"],
                mcp_usage: "tap T [--nth N|--near T|--in T|--exact|--regex|--long]",
                mcp_tool: Some((
                    "tap",
                    "target: an index, label, #id or x,y. near: a label in its row. type: e.g. Button.",
                )),
                flags: &[("count", Takes::Word), ("long", Takes::Nothing), DURATION],
                has_target: true,
                ..PLAIN
            },
            Verb::Type => VerbSpec {
                about: "Type into the focused field, and read it back",
                usage: "TEXT [--submit] | --from-env VAR",
                examples: &["simfast type hello --submit"],
                mcp_usage: "type TEXT",
                mcp_tool: Some((
                    "type_text",
                    "Type into the focused field. submit presses Return.",
                )),
                flags: &[("submit", Takes::Nothing), ("from-env", Takes::Word)],
                ..PLAIN
            },
            Verb::Fill => VerbSpec {
                about: "Replace a field's text, and read it back",
                usage: "[--exact | --regex] [--near T] [--in T] TARGET TEXT|--from-env VAR [--type T] [--nth N] [--submit]",
                examples: &[
                    "simfast fill Email a@example.com",
                    "simfast fill Password --from-env PASSWORD",
                    "simfast fill --near Billing Street 1 Main St",
                ],
                mcp_usage: "fill \"T\" TEXT|--from-env VAR",
                flags: &[("submit", Takes::Nothing), ("from-env", Takes::Word)],
                has_target: true,
                ..PLAIN
            },
            Verb::Clear => VerbSpec {
                about: "Empty a field",
                usage: "TARGET",
                examples: &["simfast clear Email"],
                mcp_usage: "clear T",
                has_target: true,
                ..PLAIN
            },
            Verb::Set => VerbSpec {
                about: "Give a switch, slider or picker a value",
                usage: "TARGET VALUE",
                examples: &["simfast set Newsletter on", "simfast set Volume 30%"],
                mcp_usage: "set \"T\" on|off|VALUE",
                has_target: true,
                ..PLAIN
            },
            Verb::Key => VerbSpec {
                about: "Press a key",
                usage: "return|tab|backspace|escape|space|up|down|left|right|CODE",
                examples: &["simfast key return"],
                mcp_usage: "key K",
                mcp_tool: Some(("key", "Press return, tab, backspace, escape, space or an arrow.")),
                ..PLAIN
            },
            Verb::Scroll => VerbSpec {
                about: "Reveal the content in a direction",
                usage: "[up|down|left|right] [--to TARGET] [--in TARGET]",
                examples: &["simfast scroll down", "simfast scroll down --to Row 150"],
                mcp_usage: "scroll DIR [--to T] [--in T]",
                mcp_tool: Some(("scroll", "Reveal content, until the label to shows.")),
                flags: &[("to", Takes::Phrase), ("in", Takes::Phrase)],
                has_target: true,
                ..PLAIN
            },
            Verb::Swipe => VerbSpec {
                about: "Flick a finger: across the screen, on an element, or between two points",
                usage: "up|down|left|right [--on TARGET] [--duration MS] | X,Y X,Y",
                examples: &[
                    "simfast swipe left",
                    "simfast swipe left --on Milk",
                    "simfast swipe 200,600 200,300",
                ],
                mcp_usage: "swipe DIR [--on T]|X,Y X,Y",
                mcp_tool: Some(("swipe", "Flick a finger.")),
                flags: &[("on", Takes::Phrase), DURATION],
                has_target: true,
                ..PLAIN
            },
            Verb::Drag => VerbSpec {
                about: "Hold an element or a point, and carry it to another",
                usage: "TARGET --to TARGET [--duration MS]",
                examples: &["simfast drag Milk --to Eggs"],
                mcp_usage: "drag T --to T",
                flags: &[("to", Takes::Phrase), DURATION],
                has_target: true,
                ..PLAIN
            },
            Verb::Pinch => VerbSpec {
                about: "Move two fingers apart (out, which zooms in) or together",
                usage: "in|out [--on TARGET] [--duration MS]",
                examples: &["simfast pinch out --on Map"],
                mcp_usage: "pinch in|out [--on T]",
                flags: &[("on", Takes::Phrase), DURATION],
                has_target: true,
                ..PLAIN
            },
            Verb::Refresh => VerbSpec {
                about: "Pull a list down from its top, and wait for its spinner",
                usage: "[--in TARGET]",
                examples: &["simfast refresh"],
                mcp_usage: "refresh",
                flags: &[("in", Takes::Phrase)],
                ..PLAIN
            },
            Verb::Keyboard => VerbSpec {
                about: "Put the keyboard away without submitting",
                usage: "dismiss",
                examples: &["simfast keyboard dismiss"],
                mcp_usage: "keyboard dismiss",
                ..PLAIN
            },
            Verb::Button => VerbSpec {
                about: "Press a hardware button",
                usage: "home|lock|siri|side-button|apple-pay",
                examples: &["simfast button home"],
                mcp_usage: "button B",
                mcp_tool: Some(("button", "Press a hardware button.")),
                ..PLAIN
            },
            Verb::Back => VerbSpec {
                about: "Tap the navigation bar's back control",
                usage: "",
                examples: &["simfast back"],
                mcp_usage: "back",
                ..PLAIN
            },
            Verb::Alert => VerbSpec {
                about: "Answer the alert that is up",
                usage: "accept|dismiss",
                examples: &["simfast alert dismiss"],
                mcp_usage: "alert accept|dismiss",
                ..PLAIN
            },
            Verb::Rotate => VerbSpec {
                about: "Turn the device",
                usage: "portrait|landscape-left|landscape-right|upside-down",
                examples: &["simfast rotate landscape-left"],
                mcp_usage: "rotate portrait|landscape",
                ..ON_DEVICE
            },
            Verb::Wait => VerbSpec {
                about: "Pause, or wait for an element to come or go",
                usage: "MS | --for TARGET | --gone TARGET [--timeout MS]",
                examples: &[
                    "simfast wait --for Welcome",
                    "simfast wait --gone Loading --timeout 30000",
                ],
                mcp_usage: "wait MS|--for T|--gone T [--timeout MS]",
                flags: &[("for", Takes::Phrase), ("gone", Takes::Phrase), ("timeout", Takes::Word)],
                has_target: true,
                ..CHECKING
            },
            Verb::Assert => VerbSpec {
                about: "Fail unless an element is as expected",
                usage: "TARGET [--gone | --count N | --value V | --empty] [--enabled | --disabled] [--timeout MS]",
                examples: &[
                    "simfast assert Newsletter --value on",
                    "simfast assert Delete --exact --count 2",
                ],
                mcp_usage: "assert T [--gone|--count N|--value V|--empty|--enabled|--disabled] [--timeout MS]",
                flags: &[
                    ("gone", Takes::Nothing),
                    ("value", Takes::Phrase),
                    ("enabled", Takes::Nothing),
                    ("disabled", Takes::Nothing),
                    ("empty", Takes::Nothing),
                    ("count", Takes::Word),
                    ("timeout", Takes::Word),
                ],
                has_target: true,
                may_retry: true,
                ..CHECKING
            },
            Verb::Launch => VerbSpec {
                about: "Launch an app, and wait for its first screen. --fast shortens its animations",
                usage: "BUNDLE|NAME [--restart] [--fresh] [--fast] [--locale de_DE] [--env K=V]... [--arg A]...",
                examples: &[
                    "simfast launch com.apple.Preferences",
                    "simfast launch Demo --fresh --locale de_DE",
                    "simfast launch Demo --fast",
                ],
                mcp_usage: "launch ID [--restart|--fresh|--fast|--locale de_DE|--env K=V|--arg A]",
                mcp_tool: Some(("launch_app", "Launch an app.")),
                flags: &[
                    ("restart", Takes::Nothing),
                    ("fresh", Takes::Nothing),
                    ("fast", Takes::Nothing),
                    ("locale", Takes::Word),
                    ("env", Takes::Words),
                    ("arg", Takes::Words),
                ],
                ..ON_APPS
            },
            Verb::Open => VerbSpec {
                about: "Open a URL",
                usage: "URL",
                examples: &["simfast open https://example.com"],
                mcp_usage: "open URL",
                mcp_tool: Some(("open_url", "Open a URL or deep link.")),
                ..ON_APPS
            },
            Verb::Install => VerbSpec {
                about: "Install an app that was built for the simulator",
                usage: "PATH",
                examples: &["simfast install build/Demo.app"],
                mcp_usage: "install PATH",
                ..ON_APPS
            },
            Verb::Terminate => VerbSpec {
                about: "End an app",
                usage: "BUNDLE",
                examples: &["simfast terminate com.example.app"],
                mcp_usage: "terminate ID",
                ..ON_APPS
            },
            Verb::Uninstall => VerbSpec {
                about: "Remove an app and its data",
                usage: "BUNDLE",
                examples: &["simfast uninstall com.example.app"],
                mcp_usage: "uninstall ID",
                ..ON_APPS
            },
            Verb::Permit => VerbSpec {
                about: "Change an app's permission",
                usage: "grant|revoke|reset SERVICE BUNDLE",
                examples: &["simfast permit grant photos com.example.app"],
                mcp_usage: "permit grant|revoke|reset SERVICE ID",
                ..ON_APPS
            },
            Verb::Appearance => VerbSpec {
                about: "Switch between light and dark mode",
                usage: "[light|dark]",
                examples: &["simfast appearance dark"],
                mcp_usage: "appearance light|dark",
                ..ON_DEVICE
            },
            Verb::TextSize => VerbSpec {
                about: "Set the Dynamic Type size; large is the usual one",
                usage: "[extra-small|small|medium|large|extra-large|...|accessibility-medium|...]",
                examples: &["simfast text-size accessibility-large"],
                mcp_usage: "text-size large|accessibility-large|...",
                ..ON_DEVICE
            },
            Verb::StatusBar => VerbSpec {
                about: "Show 9:41 and full bars, or the real status again",
                usage: "[clean|clear]",
                examples: &["simfast status-bar clean"],
                mcp_usage: "status-bar clean|clear",
                ..ON_DEVICE
            },
            Verb::Location => VerbSpec {
                about: "Simulate a GPS position",
                usage: "LAT,LON | clear",
                examples: &["simfast location -33.8568,151.2153"],
                mcp_usage: "location LAT,LON|clear",
                ..ON_DEVICE
            },
            Verb::Push => VerbSpec {
                about: "Send an app a push notification, and perhaps open it",
                usage: "BUNDLE FILE|[--title T] [--body B] [--open]",
                examples: &[
                    "simfast push com.example.app order.json",
                    "simfast push com.example.app --title Shipped --open",
                ],
                mcp_usage: "push ID FILE|--title T --body B [--open]",
                flags: &[
                    ("title", Takes::Phrase),
                    ("body", Takes::Phrase),
                    ("open", Takes::Nothing),
                ],
                ..ON_DEVICE
            },
            Verb::Media => VerbSpec {
                about: "Add photos or videos to the photo library",
                usage: "FILE...",
                examples: &["simfast media cat.jpg clip.mov"],
                mcp_usage: "media FILE",
                ..ON_DEVICE
            },
            Verb::Clipboard => VerbSpec {
                about: "Set the clipboard, or read it",
                usage: "[TEXT]",
                examples: &["simfast clipboard SAVE20"],
                mcp_usage: "clipboard [TEXT]",
                ..ON_DEVICE
            },
            Verb::Biometrics => VerbSpec {
                about: "Enroll Face ID or Touch ID, or answer its prompt",
                usage: "[enroll|unenroll|match|fail]",
                examples: &["simfast biometrics enroll", "simfast biometrics match"],
                mcp_usage: "biometrics enroll|match|fail",
                ..ON_DEVICE
            },
            Verb::Shake => VerbSpec {
                about: "Shake the device",
                examples: &["simfast shake"],
                mcp_usage: "shake",
                ..ON_DEVICE
            },
            Verb::Keychain => VerbSpec {
                about: "Clear the keychain, of every app's items",
                usage: "reset",
                examples: &["simfast keychain reset"],
                mcp_usage: "keychain reset",
                ..ON_DEVICE
            },
            Verb::Shot => VerbSpec {
                about: "Save a screenshot",
                usage: "[PATH] [--points] [--compare BASELINE [--tolerance PERCENT]]",
                examples: &["simfast shot dark.png"],
                mcp_usage: "shot PATH [--compare FILE]",
                flags: &[
                    ("points", Takes::Nothing),
                    ("compare", Takes::Word),
                    ("tolerance", Takes::Word),
                ],
                ..CHECKING
            },
            Verb::Record => VerbSpec {
                about: "Record a video of the screen",
                usage: "start PATH [--max SECONDS] | stop",
                examples: &["simfast record start demo.mp4", "simfast record stop"],
                mcp_usage: "record start PATH.mp4|stop",
                flags: &[("max", Takes::Word)],
                ..CHECKING
            },
        }
    }

    /// Its own flags, then those that it shares with other verbs.
    pub fn flags(self) -> impl Iterator<Item = (&'static str, Takes)> {
        let VerbSpec { flags, has_target, .. } = self.spec();
        let of_target = TARGET_FLAGS
            .iter()
            .chain(MATCHING_FLAGS)
            .filter(move |it| has_target && !flags.contains(it));
        flags.iter().chain(of_target).chain(COMMON_FLAGS).copied()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_verb_describes_itself_and_each_of_its_flags() {
        for verb in Verb::VARIANTS {
            let spec = verb.spec();
            assert!(!spec.about.is_empty() && !spec.examples.is_empty(), "{verb}");
            assert!(spec.mcp_usage.starts_with(&verb.to_string()), "{verb}");
            for (flag, _) in spec.flags {
                assert!(spec.usage.contains(&format!("--{flag}")), "{verb} --{flag}");
            }
        }
    }
}
