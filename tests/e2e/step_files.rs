//! Step files that were stored with a release run in every later one.

use crate::kit::{Rig, assert_has};

#[test]
fn a_file_in_format_1_runs() {
    let rig = Rig::one().with_env("PASSWORD", "hunter22");
    let file = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/e2e/format-1.steps");
    assert_has(&rig.ok(&["do", "--file", file]), "\n15. waited 10 ms\n");
    assert_eq!(
        rig.touches(1),
        ["Form", "Name", "Password", "Email", "Demo", "Twins", "Delete"].map(String::from)
    );
}
