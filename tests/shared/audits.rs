//! The audit, on screens that Apple made and on some that have real faults.

use std::path::Path;

use serde_json::json;

use crate::kit::Rig;

pub fn apples_screens_have_no_error(shared: &Path) {
    let rig = Rig::new(0, json!({}));
    let errors = |name: &str| {
        let path = shared.join(format!("trees/{name}.json"));
        let answer =
            rig.run(&["audit", "--from", path.to_str().unwrap(), "--format", "json"]).stdout;
        let answer: serde_json::Value = serde_json::from_str(&answer).unwrap();
        let errors =
            answer["findings"].as_array().unwrap().iter().filter(|it| it["severity"] == "error");
        errors.map(|it| it["rule"].as_str().unwrap().to_owned()).collect::<Vec<_>>().join(" ")
    };
    for name in [
        "in-simulator/search-sheet",
        "layered/files-german-scrolled",
        "layered/iphone-turned-system-alert",
        "layered/safari-landscape-start-page",
        "layered/safari-web-page",
        "layered/system-contacts-picker",
        "recorded/axbridge-ios27-stacked-sheets-excerpt",
        "recorded/axbridge-safari-dialog-under-tip",
        "recorded/host-ipad-split-settings-landscape",
        "recorded/host-ipad-upside-down-system-alert",
        "settings-root-axe-excerpt",
        "settings-root-idb-flat-bottom-toolbar",
        "springboard-home-page-2",
    ] {
        assert_eq!(errors(name), "", "{name}");
    }
    assert_eq!(errors("swiftui-controls"), "code_name small_target");
    assert_eq!(errors("uikit-controls-idb-nested"), "no_label");
}
