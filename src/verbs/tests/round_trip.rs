//! Every step survives printing and parsing, since `history` is replayed as a step file.

use proptest::array::uniform2;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};
use proptest::{collection, option};
use strum::VariantArray;

use super::parse_file;
use crate::common::is_special;
use crate::common::prelude::*;
use crate::device::{self, LaunchOptions, Orientation, Setting};
use crate::engine::typing::Text;
use crate::screen::{Direction, Kind, Matching, Point, Position, Selector, Target};
use crate::verbs::assert::{Assertion, Holding};
use crate::verbs::grammar::operands::selector;
use crate::verbs::push::PushContent;
use crate::verbs::shared::setting::SettingStep;
use crate::verbs::swipe::SwipePath;
use crate::verbs::*;

/// Fragments that are syntax somewhere in the grammar.
const AWKWARD: &str = "a|7|0| | |\"|'|“|”|«|»|\\|\\n|\n|\t|\u{a0}|#|,|=|(|)|-|--|—|--submit|\
    —submit|--label|--escapes|--settle|--from-env|--type|--exact|--regex";

fn text() -> impl Strategy<Value = String> {
    let awkward = select(AWKWARD.split('|').collect::<Vec<_>>()).prop_map(String::from);
    let fragment = prop_oneof![5 => awkward, 1 => any::<char>().prop_map(String::from)];
    collection::vec(fragment, 0..6).prop_map(|fragments| fragments.concat())
}

fn name() -> impl Strategy<Value = String> {
    text().prop_filter("a name has something to read", |text| !is_blank(text))
}

fn point() -> impl Strategy<Value = Point> {
    (-9..2000, -9..2000).prop_map(|(x, y)| Point { x, y })
}

/// A target that outlasts the present screen.
fn named() -> impl Strategy<Value = Target> {
    let selector = prop_oneof![name().prop_map(Selector::Text), name().prop_map(Selector::Id)];
    let kinds: Vec<Kind> = Kind::VARIANTS.iter().copied().filter(|it| it.is_listed()).collect();
    let matchings = vec![Matching::Usual, Matching::Usual, Matching::Exact, Matching::Regex];
    (
        selector,
        option::of(select(kinds)),
        option::of(1..9usize),
        select(matchings),
        uniform2(option::weighted(0.3, name())),
    )
        .prop_map(|(selector, kind, nth, matching, [near, within])| {
            let selector = match (selector, matching) {
                (Selector::Text(text) | Selector::Id(text), Matching::Regex) => {
                    Selector::Text(regex::escape(&text))
                }
                (selector, _) => selector,
            };
            Target { kind, nth, matching, near, within, ..Target::new(selector) }
        })
}

fn target() -> impl Strategy<Value = Target> {
    prop_oneof![
        4 => named(),
        1 => (0..500usize).prop_map(|index| Target::new(Selector::Index(index))),
        1 => point().prop_map(Target::at),
    ]
}

fn entry() -> impl Strategy<Value = Text> {
    let secret = Text::from_variable("APP_PASSWORD");
    prop_oneof![5 => text().prop_map(Text::literal), 1 => Just(secret)]
}

fn assertion() -> impl Strategy<Value = (Target, Assertion)> {
    let holds = prop_oneof![text().prop_map(Holding::Value), Just(Holding::Nothing)];
    let there = (option::of(holds), any::<Option<bool>>());
    let all = named().prop_map(|target| Target { nth: None, ..target });
    prop_oneof![
        3 => (target().prop_filter("--regex can belong to the value", |it| it.matching != Matching::Regex), there.prop_map(|(holds, enabled)| Assertion::There(assert::State { holds, enabled }))),
        1 => (named(), any::<bool>().prop_map(|ignores_loading| Assertion::Gone { ignores_loading })),
        1 => (all, (1..99usize).prop_map(Assertion::Count)),
    ]
}

fn plain_target() -> impl Strategy<Value = Target> {
    name().prop_map(|name| Target::new(selector(&name)))
}

fn gesture() -> impl Strategy<Value = Action> {
    let duration = || option::of(50..=10_000u64);
    prop_oneof![
        (select(Direction::VARIANTS), option::of(target()), duration()).prop_map(
            |(finger, on, duration_ms)| Action::Swipe(swipe::Swipe {
                is_full: on.is_some() && duration_ms.is_some(),
                path: SwipePath::Towards(finger, on),
                duration_ms
            })
        ),
        (point(), duration()).prop_map(|(from, duration_ms)| {
            let path = SwipePath::Between(Position::At(from), Position::Percent(12.5, 80.0));
            Action::Swipe(swipe::Swipe { path, duration_ms, is_full: false })
        }),
        (target(), plain_target(), duration())
            .prop_map(|(from, to, duration_ms)| Action::Drag(drag::Drag { from, to, duration_ms })),
        (select(pinch::Fingers::VARIANTS), option::of(target()), duration()).prop_map(
            |(fingers, on, duration_ms)| Action::Pinch(pinch::Pinch { fingers, on, duration_ms })
        ),
        option::of(plain_target()).prop_map(refresh::Refresh).prop_map(Action::Refresh),
    ]
}

fn action_on_state() -> impl Strategy<Value = Action> {
    let push = |content, open| {
        Action::Push(push::Push { app_id: "com.example.app".into(), content, open })
    };
    prop_oneof![
        option::of(text()).prop_map(|value| Action::Clipboard(SettingStep {
            setting: Setting::Clipboard,
            value
        })),
        option::of((-90.0..90.0, -180.0..180.0))
            .prop_map(|place| Action::Location(location::Location(place))),
        (text(), option::of(text()), any::<bool>()).prop_map(move |(title, body, open)| push(
            PushContent::Words { title: Some(title), body },
            open
        )),
        name().prop_map(move |path| push(
            PushContent::File { path: path.into(), json: String::new() },
            false
        )),
        collection::vec(name().prop_map(CallerFile::at), 1..3)
            .prop_map(|files| Action::Media(media::Media(files))),
        (name(), any::<bool>()).prop_map(|(path, points)| Action::Shot(shot::Shot {
            comparison: points.then(|| shot::Comparison {
                baseline: CallerFile::at(&path),
                tolerance_percent: 0.5,
                is_missing: false,
                updates: false
            }),
            path: path.into(),
            points
        })),
        (name(), 1..=3600u64).prop_map(|(name, most_seconds)| Action::Record(
            record::Record::Start {
                path: format!("{name}a.mp4").into(),
                most_seconds,
                hides_secrets: false
            }
        )),
        select(vec![
            Action::Keyboard(keyboard::Keyboard),
            Action::Keychain(keychain::Keychain),
            Action::Record(record::Record::Stop { only_own: false }),
            Action::Shake(shake::Shake),
            Action::Biometrics(biometrics::Biometrics::Answer { matches: false }),
            Action::TextSize(SettingStep {
                setting: Setting::TextSize,
                value: Some("extra-large".into())
            }),
        ]),
    ]
}

fn action_on_element() -> impl Strategy<Value = Action> {
    prop_oneof![
        (target(), 1..=100u8, select(vec![(false, None), (true, None), (false, Some(50))]))
            .prop_map(|(target, count, (long, duration_ms))| {
                Action::Tap(tap::Tap { target, count, long, duration_ms })
            }),
        (entry(), any::<bool>())
            .prop_map(|(text, submit)| Action::Type(r#type::Type { text, submit })),
        (target(), entry(), any::<bool>())
            .prop_map(|(target, text, submit)| Action::Fill(fill::Fill { target, text, submit })),
        target().prop_map(clear::Clear).prop_map(Action::Clear),
        (target(), text()).prop_map(|(target, value)| Action::Set(set::Set { target, value })),
        (
            select(Direction::VARIANTS),
            option::of(named().prop_map(|it| Target { within: None, ..it })),
            option::of(plain_target())
        )
            .prop_map(|(direction, to, within)| Action::Scroll(scroll::Scroll {
                direction,
                to,
                within
            })),
        (named(), any::<Option<bool>>(), option::of(0..=MAX_WAIT_MS)).prop_map(
            |(target, gone, timeout_ms)| {
                Action::Wait(match gone {
                    Some(ignores_loading) => {
                        wait::Wait::Gone { target, timeout_ms, ignores_loading }
                    }
                    None => wait::Wait::For { target, timeout_ms },
                })
            }
        ),
        (assertion(), option::of(0..=MAX_WAIT_MS)).prop_map(|((target, claim), timeout_ms)| {
            Action::Assert(assert::Assert { target, claim, timeout_ms })
        }),
    ]
}

fn action_on_device() -> impl Strategy<Value = Action> {
    let bundle = || "com.example.app".to_owned();
    let env = collection::vec((Just("NAME".to_owned()), text()), 0..3);
    prop_oneof![
        (1..=231u8).prop_map(|code| Step::parse(&format!("key {code}")).unwrap().action),
        select(device::Button::VARIANTS).prop_map(button::Button).prop_map(Action::Button),
        select(alert::Alert::VARIANTS).prop_map(Action::Alert),
        option::of(select(Orientation::VARIANTS)).prop_map(rotate::Rotate).prop_map(Action::Rotate),
        (0..=MAX_WAIT_MS).prop_map(|ms| Action::Wait(wait::Wait::Pause { ms })),
        (any::<bool>(), env, collection::vec(text(), 0..3)).prop_map(
            move |(restart, env, args)| Action::Launch(launch::Launch(LaunchOptions {
                env_names: if restart { vec!["TOKEN".into()] } else { Vec::new() },
                inherited_env: Vec::new(),
                fresh: !restart,
                fast: restart,
                locale: restart.then(|| "zh-Hans_CN".into()),
                app_id: bundle(),
                restart,
                env,
                args
            }))
        ),
        text().prop_map(|rest| Action::Open(open::Open(format!("app:{rest}")))),
        name().prop_map(|path| Action::Install(install::Install(CallerFile::at(path)))),
        select(vec![
            Action::Back(back::Back),
            Action::Terminate(terminate::Terminate(bundle())),
            Action::Uninstall(uninstall::Uninstall(bundle()))
        ]),
        select(device::Permit::VARIANTS).prop_map(move |change| Action::Permit(permit::Permit {
            change,
            service: "photos".into(),
            app_id: bundle()
        })),
    ]
}

fn step() -> impl Strategy<Value = Step> {
    let action = prop_oneof![3 => action_on_element(), 1 => action_on_device(), 1 => gesture(), 1 => action_on_state()];
    (action, any::<bool>(), any::<bool>(), option::of(0..=MAX_WAIT_MS)).prop_map(
        |(action, no_see, confirm, settle_ms)| Step {
            is_condition: false,
            secrets: Vec::new(),
            is_optional: confirm && action.target().is_some(),
            contains: no_see
                && action.target().is_some_and(|it| {
                    matches!((it.selector, it.matching), (Selector::Text(_), Matching::Usual))
                }),
            action,
            no_see,
            confirm,
            settle_ms,
        },
    )
}

proptest! {
    #![proptest_config(Config {
        cases: 3000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn every_step_survives_printing_and_parsing(step in step()) {
        let line = step.to_string();
        prop_assert!(!line.contains(is_special), "{line:?}");
        prop_assert_eq!(parse_file(line.as_bytes()), Ok(vec![step]), "{}", line);
    }

    #[test]
    fn whatever_parses_prints_as_the_same_step(
        verb in select(vec!["tap", "type", "fill", "set", "assert", "wait --for", "scroll up --in"]),
        rest in collection::vec(text(), 1..4),
    ) {
        if let Ok(step) = Step::parse(&format!("{verb} {}", rest.join(" "))) {
            let line = step.to_string();
            prop_assert_eq!(Step::parse(&line), Ok(step), "{}", line);
        }
    }
}
