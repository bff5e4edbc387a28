//! Nine public suites of Maestro flows.

use std::path::Path;

use crate::kit::Rig;

pub fn every_flow_loads(shared: &Path) {
    let files = walkdir::WalkDir::new(shared.join("maestro/flows")).into_iter().flatten();
    let flows =
        files.filter(|it| it.file_type().is_file() && it.path().file_stem().unwrap() != "config");
    let flows: Vec<_> = flows.map(|it| it.path().to_str().unwrap().to_owned()).collect();
    let args: Vec<_> =
        ["test", "--check"].into_iter().chain(flows.iter().map(String::as_str)).collect();
    let run = Rig::one().json(&args);
    let faults: Vec<_> = run["flows"]
        .as_array()
        .unwrap()
        .iter()
        .filter_map(|it| it["error"]["message"].as_str())
        .collect();
    assert_eq!((flows.len(), faults.len()), (257, 2), "{faults:#?}");
    // These two run a subflow that their suite does not have, and so fail in Maestro too.
    assert!(faults.iter().all(|it| it.contains("there is no file") && it.contains("1-login.yaml")));
}
