//! Step files that were stored with a release open in every later one.

use crate::kit::{Rig, assert_has};

#[test]
fn a_file_in_format_1_gives_its_new_form_and_then_runs() {
    let rig = Rig::one().with_env("PASSWORD", "hunter22");
    let old = include_str!("format-1.steps");
    rig.write("a.steps", old);
    assert_has(
        &rig.fails("usage", &["do", "--file", "a.steps"]),
        "a.steps:4: the variable \"HOME\"",
    );
    let quoted =
        old.replace("fill Name ", "fill Name \"").replace("--near Email\n", "--near Email\"\n");
    rig.write(
        "a.steps",
        quoted.replace("${", "$${").replace("assert second", "assert second --contains"),
    );
    assert_has(&rig.ok(&["do", "--file", "a.steps"]), "\n15. waited 10 ms\n");
    assert_eq!(
        rig.touches(1),
        ["Form", "Name", "Password", "Email", "Demo", "Twins", "Delete"].map(String::from)
    );
}
