//! What other tools have taught models to type.

use super::rig::*;

#[tokio::test(start_paused = true)]
async fn a_step_that_may_not_mean_what_it_says_is_done_and_gets_a_hint() {
    let rig = Rig::with_app(json!({})).await;
    let hint = "waited 2 ms\nwarning: wait takes milliseconds, so for 2 s write `wait 2000`";
    rig.ok("wait 2").await.has(hint);
    rig.ok("wait 200; click Form; click Email").await.lacks("warning");
    rig.ok("type Email a@example.com").await.has("write `fill \"Email\" TEXT`");
    assert_eq!(rig.text_of("email"), "Email a@example.com");
    rig.ok("type Emails").await.lacks("warning");
}

#[tokio::test(start_paused = true)]
async fn another_tools_index_or_point_is_still_a_label_and_a_miss_gives_the_command() {
    let rig = Rig::with_page([dead_button("@7")]).await;
    rig.fails(NotFound, "tap @3").await.has("`tap 3`");
    rig.fails(NotFound, "tap @e3").await.has("`tap 3`");
    rig.fails(NotFound, "tap 200 400").await.has("`tap 200,400`");
    rig.ok("tap @7").await;
    assert_eq!(rig.touches(1), ["@7"]);
}
