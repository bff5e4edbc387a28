//! Back ends that change, or that answer a probe wrongly.

use super::rig::{DEMO, Rig, SETTINGS, assert_has, assert_lacks};
use crate::common::prelude::*;

#[tokio::test(start_paused = true)]
async fn nothing_is_sent_through_a_back_end_that_did_not_check_the_point() {
    for axe_stands_in in [false, true] {
        let rig = Rig::one(json!({"generation": "C"})).await;
        rig.install_axe();
        rig.ok(&[SETTINGS, "rotate landscape-left", "tap Settings --type Heading"]).await;
        rig.set(1, json!({"exit_after_point_read": true, "crash_on_start": axe_stands_in}));
        assert_has(
            &rig.fails(Code::Device, &["tap Settings --type Heading"]).await,
            "was not sent",
        );
        assert_eq!(rig.count("down") + rig.count("press"), 1);
        rig.ok(&["tap General"]).await;
        assert_eq!(rig.touches(1).last().unwrap(), "General");
    }
}

#[tokio::test(start_paused = true)]
async fn a_probe_that_failed_is_made_again() {
    let current = Rig::one(json!({"fails_probes": true})).await;
    current.ok(&[SETTINGS]).await;
    current.set(1, json!({"fails_probes": false}));
    assert_has(&current.ok(&["rotate landscape-left", "scroll down"]).await, "scroll down: moved");

    let oldest = Rig::one(json!({"fails_probes": true, "generation": "A"})).await;
    oldest.ok(&[DEMO, "tap Form"]).await;
    oldest.set(1, json!({"fails_probes": false}));
    assert_has(&oldest.ok(&["tap Newsletter"]).await, "off → on");
    assert_eq!((current.count("companion_started"), oldest.count("companion_started")), (1, 1));
}

#[tokio::test(start_paused = true)]
async fn an_alert_hides_its_page_under_either_set_of_type_names() {
    for true_type_names in [false, true] {
        let rig = Rig::with_app(json!({"true_type_names": true_type_names})).await;
        let listing = rig.ok(&["tap Show Alert"]).await;
        assert_has(&listing, "[Demo] 3 elements · alert");
        assert_lacks(&listing, "Form");
        assert_has(
            &rig.ok(&["alert dismiss", "tap Ask Location"]).await,
            "[SpringBoard] 4 elements · alert",
        );
    }
}
