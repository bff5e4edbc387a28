//! Variables, includes and tags.

use crate::common::prelude::*;
use crate::screen::{Selector, Target};
use crate::verbs::{Flow, Step, Variables};

/// The first file is the flow.
fn flow(files: &[(&str, &str)], given: &[&str]) -> Result<Flow> {
    let read = |path: &Path| {
        let found = files.iter().find(|(name, _)| Path::new(name) == path);
        found
            .map(|(name, text)| (name.into(), text.as_bytes().to_vec()))
            .ok_or(Code::File.with("there is no such file"))
    };
    let given = Variables::from_assignments(given.iter().copied())?;
    Flow::parse(
        Some(files[0].0.as_ref()),
        (Some(files[0].0.into()), files[0].1.as_bytes()),
        &given,
        &|| crate::device::System::Android,
        &read,
    )
}

fn typed(text: &str, given: &[&str]) -> Vec<String> {
    let steps = flow(&[("a.steps", text)], given).unwrap().steps;
    steps.into_iter().filter_map(|mut it| Some(it.action.text_mut()?.content.clone())).collect()
}

#[test]
fn a_variable_must_be_declared_in_the_file_or_in_one_that_it_has_included() {
    assert_eq!(typed("type ${A} $${A} $B\r\nVAR A two words\r\n", &[]), ["two words ${A} $B"]);
    let files = [
        (
            "a.steps",
            "type ${A}\ninclude data.steps\nvar B ${A}!\ntype ${A} ${B}\ninclude b.steps\ninclude c.steps",
        ),
        ("data.steps", "var A 1"),
        ("b.steps", "var A\ntype ${A}"),
        ("c.steps", "var A own\ntype ${A}\ntype \"${B}\""),
    ];
    let Flow { steps, mistakes, .. } = flow(&files, &[]).unwrap();
    assert_eq!(steps[1..4], ["type 1 1!", "type 1", "type own"].map(|it| Step::parse(it).unwrap()));
    let places = mistakes.iter().map(|it| it.split(": the variable").next().unwrap()).collect_vec();
    assert_eq!(places, ["a.steps:1", "c.steps:3, included from a.steps:6"]);
}

#[test]
fn a_value_is_never_syntax() {
    for value in ["x --submit", "\"quoted\"", "a\ntap Delete", "${A}", "a\\nb", "--submit"] {
        assert_eq!(typed("var A\nfill Name ${A}", &[&format!("A={value}")]), [value]);
    }
    for value in ["3", "10,20", "#id", "--long", "Delete --nth 2"] {
        let steps =
            flow(&[("a.steps", "var A\ntap ${A}")], &[&format!("A={value}")]).unwrap().steps;
        assert_eq!(steps[0].action.target(), Some(Target::new(Selector::Text(value.into()))));
    }
}

#[test]
fn an_include_is_beside_its_file_and_its_own_values_come_first() {
    let files = [
        ("f/a.steps", "# Tags: Smoke, cart\nvar A outer\ninclude in/b.steps B=\"x ${A}\"\nback"),
        (
            "f/in/b.steps",
            "# tags: inner\nvar A inner\nvar B inner\nvar C inner\ntype ${A}/${B}/${C}",
        ),
    ];
    let flow = flow(&files, &["B=given", "C=given"]).unwrap();
    assert_eq!(flow.steps[0], Step::parse("type outer/x outer/given").unwrap());
    assert_eq!(flow.places, ["f/in/b.steps:5, included from f/a.steps:3", "f/a.steps:4"]);
    assert_eq!(Vec::from_iter(flow.tags), ["cart", "smoke"]);
}

#[test]
fn an_error_gives_its_place_and_the_chain_of_includes() {
    let cases = [
        ("include a.steps", "a.steps includes itself"),
        ("include none.steps", "no such file"),
        ("tpa General", "tpa"),
        ("var A", "-e A=VALUE"),
        ("var A=1", "with no `=`"),
        ("var A 1 # why", "a line of its own"),
        ("assert $A --gone\nvar A 1", "write ${A}"),
        ("type ${B}\nvar A 1", "\"B\" is not declared"),
        ("include d.steps STRAY=1", "declares no variable \"STRAY\""),
        ("optional back", "a step with a target"),
    ];
    for (text, cause) in cases {
        let files = [
            ("a.steps", "back\ninclude b.steps"),
            ("b.steps", "\n\ninclude c.steps"),
            ("c.steps", text),
            ("d.steps", "back"),
        ];
        let message = flow(&files, &[]).map_or_else(|it| it.to_string(), |it| it.mistakes.concat());
        assert!(
            message.starts_with("c.steps:1, included from b.steps:3, included from a.steps:2: ")
                && message.contains(cause),
            "{message}"
        );
    }
}

#[test]
fn a_file_branches_on_the_platform_for_steps_variables_and_includes() {
    let text = "IF --platform iOS\r\n var APP dev.ios\n var TOKEN\n include none\nelse\n\tvar APP dev.droid\n back\nend\nlaunch ${APP}";
    let flow = self::flow(&[("a.steps", text)], &[]).unwrap();
    assert_eq!(flow.steps.iter().join("; "), "back; launch dev.droid");
    assert!(flow.declared.contains("TOKEN") && flow.places == ["a.steps:7", "a.steps:9"]);
    for (text, why) in [
        ("back\nif --platform android\nback", "a.steps:2: this `if` or `repeat` has no `end`"),
        ("if android\nend", "write `if --platform ios`"),
        ("if --platform windows\nend", "ios or android"),
        ("back\nelse", "no `if` before"),
        ("if --platform ios\nback\nend", "no steps"),
    ] {
        let failure = self::flow(&[("a.steps", text)], &[]).err().unwrap().to_string();
        assert!(failure.contains(why), "{failure}");
    }
}
