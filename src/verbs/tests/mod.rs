//! The grammar, mostly as pairs of what is written and how the parsed step prints.

mod flows;
mod round_trip;

use strum::VariantArray;

use super::grammar::{MAX_STEP_BYTES, MAX_STEPS};
use super::tap::Tap;
use super::*;
use crate::common::prelude::*;
use crate::screen::{Point, Position, Selector, Target};

/// The text that a step enters, and whether it submits it.
fn entered(step: Step) -> (String, bool) {
    match step.action {
        Action::Type(r#type::Type { text, submit })
        | Action::Fill(fill::Fill { text, submit, .. }) => (text.content, submit),
        other => panic!("{other:?} enters no text"),
    }
}

/// A file with no name and no includes.
fn parse_file(bytes: &[u8]) -> Result<Vec<Step>> {
    let flow = Flow::parse(
        None,
        (None, bytes),
        &Variables::default(),
        &|| crate::device::System::Ios,
        &|_| bail!(File, "there are no files"),
    );
    flow.map(|flow| flow.steps)
}

fn printed(steps: Vec<Step>) -> Vec<String> {
    steps.iter().map(Step::to_string).collect()
}

#[test]
fn each_spelling_means_its_step() {
    let cases = [
        ("tap Sign In", "tap \"Sign In\""),
        ("  TAP   'Sign In' ", "tap \"Sign In\""),
        ("tap “Sign In”", "tap \"Sign In\""),
        ("tap Don't Allow", "tap \"Don't Allow\""),
        ("tap --type button OK --count=2 --long", "tap OK --count 2 --long --type Button"),
        ("tap (201,406)", "tap 201,406"),
        ("tap \"--long\"", "tap \"--long\""),
        ("tap -- --long", "tap \"--long\""),
        ("tap OK --settle 250 --confirm --no-see", "tap OK --no-see --confirm --settle 250"),
        ("key Enter", "key return"),
        ("key 42", "key backspace"),
        ("key ArrowUp", "key up"),
        ("scroll Down --in #list --to Row 40", "scroll down --to \"Row 40\" --in #list"),
        ("swipe left", "swipe left"),
        ("swipe 200,600 200.4,300", "swipe 200,600 200,300"),
        ("button side-button", "button side-button"),
        ("button Apple-Pay", "button apple-pay"),
        (
            "launch a.b --arg -x --env K=v=w --restart",
            "launch a.b --restart --env K=v=w --arg \"-x\"",
        ),
        ("open https://example.com/?a=1&b=--c", "open https://example.com/?a=1&b=--c"),
        ("wait", "wait 500"),
        ("wait 1.5s", "wait 1500"),
        ("wait 2MS", "wait 2ms"),
        ("tap A --duration 2s --settle 50ms", "tap A --duration 2000 --settle 50"),
        ("fill --exact Name a --near Ship to", "fill Name a --exact --near \"Ship to\""),
        ("wait 600000", "wait 600000"),
        ("wait --for Sign In --timeout 900", "wait --for \"Sign In\" --timeout 900"),
        ("wait --gone 3 --label", "wait --gone 3 --label"),
        ("fill \"First name\" Ada King --nth 2", "fill \"First name\" \"Ada King\" --nth 2"),
        ("fill Password --from-env PW --submit", "fill Password --from-env PW --submit"),
        ("clear First name", "clear \"First name\""),
        ("set Airplane Mode on", "set \"Airplane Mode\" on"),
        ("set \"Country\" New Zealand", "set Country \"New Zealand\""),
        ("assert Name --value Ada King --enabled", "assert Name --value \"Ada King\" --enabled"),
        ("Back", "back"),
        ("alert Dismiss", "alert dismiss"),
        ("rotate landscape", "rotate landscape-left"),
        ("install My App.app", "install \"My App.app\""),
        ("terminate a.b", "terminate a.b"),
        ("uninstall a.b", "uninstall a.b"),
        ("permit grant Photos a.b", "permit grant photos a.b"),
    ];
    for (written, canonical) in cases {
        assert_eq!(Step::parse(written).map(|step| step.to_string()), Ok(canonical.into()));
    }
}

#[test]
fn a_target_is_an_index_a_point_an_identifier_or_text() {
    let text = |text: &str| Selector::Text(text.into());
    let cases = [
        ("0", Selector::Index(0)),
        ("12", Selector::Index(12)),
        ("10,0", Selector::Point(Position::At(Point { x: 10, y: 0 }))),
        ("50%,12.5%", Selector::Point(Position::Percent(50.0, 12.5))),
        ("#save", Selector::Id("save".into())),
        ("#", text("#")),
        ("12 --label", text("12")),
        ("7 --type Button", text("7")),
        ("05", text("05")),
        ("1,000", text("1,000")),
        ("+1", text("+1")),
        ("inf,nan", text("inf,nan")),
    ];
    for (written, selector) in cases {
        let mut step = Step::parse(&format!("tap {written}")).unwrap();
        assert_eq!(step.action.target_mut().unwrap().selector, selector, "{written}");
    }
}

#[test]
fn quoted_text_is_literal_and_a_flag_is_one_wherever_it_stands() {
    let cases = [
        (r#"type it's 5 -- "ok""#, r#"it's 5 -- "ok""#, false),
        ("type a  b\tc --submit", "a  b\tc", true),
        ("type --submit a b", "a b", true),
        ("type -- a --submit b", "a --submit b", false),
        ("type \"--submit\"", "--submit", false),
        ("type \"a # ${b}\"", "a # ${b}", false),
        ("fill --near Bill Street 1 Main St", "1 Main St", false),
        ("fill Street --near Bill 1 Main St --submit", "1 Main St", true),
        ("fill Email a@x.com --near Password", "a@x.com", false),
        ("type \"a --submit\"", "a --submit", false),
        ("type \" a \" --submit --settle 5", " a ", true),
        ("type \"\"a\"\"", "\"a\"", false),
        ("type “héllo 👋”", "héllo 👋", false),
        ("type 'tis", "'tis", false),
        ("type \"", "\"", false),
        (r"type C:\new", r"C:\new", false),
        (r"type a\nb --escapes", "a\nb", false),
        ("fill Notes it's  -so --submit", "it's  -so", true),
        ("fill Notes \"\"", "", false),
    ];
    for (line, text, submit) in cases {
        assert_eq!(entered(Step::parse(line).unwrap()), (text.into(), submit), "{line}");
    }
}

#[test]
fn a_shell_argument_is_never_parsed_again() {
    let cases: [(VerbName, &[&str], &str, bool); _] = [
        (VerbName::Type, &["hello --submit"], "hello --submit", false),
        (VerbName::Type, &["hello", "world", "--submit"], "hello world", true),
        (VerbName::Type, &["--", "--submit"], "--submit", false),
        (VerbName::Type, &["--submit", "--", "--submit"], "--submit", true),
        (VerbName::Type, &["\"quoted\""], "\"quoted\"", false),
        (VerbName::Type, &[" a\nb "], " a\nb ", false),
        (VerbName::Fill, &["First name", "--from-env HOME"], "--from-env HOME", false),
        (VerbName::Fill, &["Name", "--", "--from-env"], "--from-env", false),
    ];
    for (verb, args, text, submit) in cases {
        assert_eq!(
            entered(Step::from_args(verb, args).unwrap()),
            (text.into(), submit),
            "{args:?}"
        );
    }
    for label in ["Save --long", "--long press", "'a'"] {
        let tap = Action::Tap(Tap {
            target: Target::text(label),
            count: 1,
            long: false,
            duration_ms: None,
        });
        assert_eq!(Step::from_args(VerbName::Tap, &[label]), Ok(tap.into()));
    }
}

#[test]
fn a_wrong_step_says_what_is_wrong() {
    let cases = [
        ("", "empty"),
        ("tpa OK", "did you mean `tap`?"),
        ("clik OK", "did you mean `tap`?"),
        ("tap", "a target is needed"),
        ("tap OK --lnog", "no flag \"--lnog\""),
        ("tap OK —long", "write --long"),
        ("tap OK --count", "needs a value"),
        ("tap OK --count 0", "from 1 to 100"),
        ("tap OK --nth 0", "from 1 to"),
        ("tap OK --long --long", "given twice"),
        ("tap OK --type Banana", "one of Button"),
        ("type", "text to enter is missing"),
        ("type --submit", "needs -- before it"),
        ("type a --submit b", "in the middle of the text"),
        (
            "fill Name Ada --sumbit",
            "no flag \"--sumbit\". To type it, put the whole text in quotes",
        ),
        ("type a # why", "a line of its own"),
        ("type ${NAME}", "only a step file has variables"),
        ("assert A --gone #why", "in the middle of the target"),
        ("wait 2", "`wait 2s` or `wait 2ms`"),
        ("fill First name --from-env NAME", "quote a target"),
        ("set Wi-Fi", "a target and a value"),
        ("key 999", "HID code"),
        ("scroll sideways", "up, down, left, right"),
        ("scroll down --to 3", "index cannot"),
        ("swipe 1,1 1,1", "two different points"),
        ("wait -5", "milliseconds"),
        ("wait NaN", "milliseconds"),
        ("wait --for A --gone B", "wait takes"),
        ("assert A --enabled --disabled", "exclude each other"),
        ("launch -h", "bundle identifier"),
        ("launch a.b --env =v", "NAME=VALUE"),
        ("open example.com", "scheme"),
        ("permit grant bluetooth a.b", "the service is one of"),
    ];
    for (line, words) in cases {
        let failure = Step::parse(line).unwrap_err();
        assert_eq!(failure.code, Code::Usage, "{line}");
        assert!(failure.message.contains(words), "{line}: {failure}");
    }
}

#[test]
fn limits_are_named() {
    let longest = format!("type {}", "a".repeat(MAX_STEP_BYTES - 5));
    let steps = |count| parse_batch(&vec!["back".to_owned(); count]);
    assert!(Step::parse(&longest).is_ok() && steps(MAX_STEPS).is_ok());
    let cases = [
        (Step::parse(&format!("{longest}a")).unwrap_err(), "64 KiB"),
        (Step::from_args(VerbName::Type, &["a".repeat(MAX_STEP_BYTES + 1)]).unwrap_err(), "64 KiB"),
        (steps(MAX_STEPS + 1).unwrap_err(), "1,000"),
        (Step::parse("wait 600001").unwrap_err(), "10 minutes"),
        (Step::parse("wait --for A --timeout 1e9").unwrap_err(), "10 minutes"),
        (Step::parse("back --settle 600001").unwrap_err(), "10 minutes"),
    ];
    for (failure, limit) in cases {
        assert_eq!(failure.code, Code::Limit, "{failure}");
        assert!(failure.message.contains(limit), "{failure}");
    }
}

#[test]
fn a_step_file_is_read_however_an_editor_saved_it() {
    let text = "# Sign in\n\n  Tap “Sign In”\n\tTYPE héllo --submit  \n \nback";
    let marked = format!("\u{FEFF}{}\r\n", text.replace('\n', "\r\n"));
    let files: [Vec<u8>; _] = [
        text.into(),
        text.replace('\n', "\r").into(),
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        marked.into(),
    ];
    for file in files {
        let steps = printed(parse_file(&file).unwrap());
        assert_eq!(steps, ["tap \"Sign In\"", "type héllo --submit", "back"]);
    }
}

#[test]
fn errors_give_the_line_or_the_step() {
    let files: [(&[u8], &str); _] = [
        (b"# a\r\n\r\nback\r\ntpa OK\r\n", "line 4: there is no step"),
        (b"\ntap 1\ntap 2", "line 3: an index is valid in the first step only"),
        (b"back\ntype caf\xe9", "line 2 is not UTF-8"),
        (b"b\0a\0c\0k\0", "line 1 is not UTF-8"),
        (b"# only a comment\n", "there are no steps"),
    ];
    for (file, start) in files {
        let failure = parse_file(file).unwrap_err();
        assert!(failure.message.starts_with(start), "{failure}");
    }
    let failure = parse_batch(&["tap 1".into(), "key nope".into()]).unwrap_err();
    assert!(failure.message.starts_with("step 2: the key"), "{failure}");
}

#[test]
fn a_secret_is_neither_printed_nor_debugged() {
    let mut step = Step::parse("type --from-env PW").unwrap();
    step.action.text_mut().unwrap().content = "hunter2".into();
    assert_eq!(step.to_string(), "type --from-env PW");
    assert!(!format!("{step:?}").contains("hunter2"));
}

#[test]
fn every_verb_describes_itself_and_each_of_its_flags() {
    for verb in VerbName::VARIANTS {
        let spec = verb.spec();
        assert!(!spec.about.is_empty() && !spec.examples.is_empty(), "{verb}");
        assert!(spec.mcp_usage.starts_with(&verb.to_string()), "{verb}");
        for (flag, _) in spec.flags {
            assert!(spec.usage.contains(&format!("--{flag}")), "{verb} --{flag}");
        }
    }
}
