//! What other tools have taught models to type.

use super::rig::{Rig, assert_has, assert_lacks};
use crate::common::prelude::*;

#[tokio::test(start_paused = true)]
async fn a_step_that_may_not_mean_what_it_says_is_done_and_gets_a_hint() {
    let rig = Rig::with_app(json!({})).await;
    assert_has(
        &rig.ok(&["wait 2"]).await,
        "waited 2 ms\nwarning: wait takes milliseconds, so for 2 s write `wait 2000`",
    );
    assert_lacks(&rig.ok(&["wait 200", "click Form", "click Email"]).await, "warning");
    assert_has(&rig.ok(&["type Email a@example.com"]).await, "write `fill \"Email\" TEXT`");
    assert_eq!(rig.text_of("email"), "Email a@example.com");
    assert_lacks(&rig.ok(&["type Emails"]).await, "warning");
}

#[tokio::test(start_paused = true)]
async fn another_tools_index_or_point_is_still_a_label_and_a_miss_gives_the_command() {
    let rig = Rig::with_page(json!([{"kind": "Button", "label": "@7", "does": "nothing"}])).await;
    for (step, meant) in
        [("tap @3", "`tap 3`"), ("tap @e3", "`tap 3`"), ("tap 200 400", "`tap 200,400`")]
    {
        assert_has(&rig.fails(Code::NotFound, &[step]).await, meant);
    }
    rig.ok(&["tap @7"]).await;
    assert_eq!(rig.touches(1), ["@7"]);
}
