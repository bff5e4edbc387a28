//! The help for the steps, whose grammar is not clap's.

use crate::step::Verb;

pub const OVERVIEW: &str = "\
Examples:
  simfast see
  simfast tap General
  simfast --virtual do \"launch com.apple.Preferences\" \"tap General\"

Exit status: 0 done, 1 failed, 2 wrong usage.";

pub const STEP_FLAGS: &str = "\
A TARGET is an index from the last listing, a label, #identifier or X,Y. Narrow it with --type T or
--nth N; --label makes digits a label.

Every step takes --no-see (print no listing), --confirm (also require two equal reads) and
--settle MS (wait a fixed time instead of adaptively). With --escapes, its text may hold \\n, \\t
and \\uXXXX.";

/// What the step does, its operands, and examples.
pub fn for_step(verb: Verb) -> (&'static str, &'static str, &'static [&'static str]) {
    match verb {
        Verb::Tap => (
            "Tap an element or a point",
            "TARGET [--count N] [--long]",
            &["simfast tap Sign In", "simfast tap Delete --nth 2"],
        ),
        Verb::Type => (
            "Type into the focused field, and read it back",
            "TEXT [--submit] | --from-env VAR",
            &["simfast type hello --submit"],
        ),
        Verb::Fill => (
            "Replace a field's text, and read it back",
            "TARGET TEXT [--submit] | TARGET --from-env VAR",
            &["simfast fill Email a@example.com", "simfast fill Password --from-env PASSWORD"],
        ),
        Verb::Clear => ("Empty a field", "TARGET", &["simfast clear Email"]),
        Verb::Set => (
            "Give a switch, slider or picker a value",
            "TARGET VALUE",
            &["simfast set Newsletter on", "simfast set Volume 30%"],
        ),
        Verb::Key => (
            "Press a key",
            "return|tab|backspace|escape|space|up|down|left|right|CODE",
            &["simfast key return"],
        ),
        Verb::Scroll => (
            "Reveal the content in a direction",
            "up|down|left|right [--to TARGET] [--in TARGET]",
            &["simfast scroll down", "simfast scroll down --to Row 150"],
        ),
        Verb::Swipe => (
            "Flick a finger in a direction, or between two points",
            "up|down|left|right | X,Y X,Y",
            &["simfast swipe left", "simfast swipe 200,600 200,300"],
        ),
        Verb::Button => (
            "Press a hardware button",
            "home|lock|siri|side-button|apple-pay",
            &["simfast button home"],
        ),
        Verb::Back => ("Tap the navigation bar's back control", "", &["simfast back"]),
        Verb::Alert => {
            ("Answer the alert that is up", "accept|dismiss", &["simfast alert dismiss"])
        }
        Verb::Rotate => (
            "Turn the device",
            "portrait|landscape-left|landscape-right|upside-down",
            &["simfast rotate landscape-left"],
        ),
        Verb::Wait => (
            "Pause, or wait for an element to come or go",
            "MS | --for TARGET | --gone TARGET [--timeout MS]",
            &["simfast wait --for Welcome", "simfast wait --gone Loading --timeout 30000"],
        ),
        Verb::Assert => (
            "Fail unless an element is as expected",
            "TARGET [--gone] [--value V] [--enabled] [--disabled]",
            &["simfast assert Newsletter --value on"],
        ),
        Verb::Launch => (
            "Launch an app, and wait for its first screen",
            "BUNDLE [--restart] [--env K=V]... [--arg A]...",
            &["simfast launch com.apple.Preferences"],
        ),
        Verb::Open => ("Open a URL", "URL", &["simfast open https://example.com"]),
        Verb::Install => (
            "Install an app that was built for the simulator",
            "PATH",
            &["simfast install build/Demo.app"],
        ),
        Verb::Terminate => ("End an app", "BUNDLE", &["simfast terminate com.example.app"]),
        Verb::Uninstall => {
            ("Remove an app and its data", "BUNDLE", &["simfast uninstall com.example.app"])
        }
        Verb::Permit => (
            "Change an app's permission",
            "grant|revoke|reset SERVICE BUNDLE",
            &["simfast permit grant photos com.example.app"],
        ),
    }
}
