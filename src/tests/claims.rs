//! Only a simulator's holder may act on it, and it comes back as it was.

use super::rig::*;

async fn claimed(on: TestPlatform, holder: &str) -> Rig {
    let rig = on.with_page([dead_button("Pay")]).await.as_agent(holder);
    rig.ask(Command::Claim(terms(holder))).await.body.unwrap();
    rig
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn another_agent_may_look_but_not_act_or_keep_the_holder_waiting(on: TestPlatform) {
    let alice = claimed(on, "alice").await;
    let bob = alice.as_agent("bob");
    bob.fails(Held, "assert Pay; tap Pay").await.has("held by alice").has("--force");
    for command in [Command::Stop, Command::Release, Command::Shutdown, Command::CheckAllHolders] {
        assert_eq!(code_of(&bob.ask(command).await), Some(Held));
    }
    bob.ok("assert Pay; wait 100").await;
    assert!(alice.touches(1).is_empty());
    assert_eq!(alice.history().await, "");

    let waiting = bob.spawn("wait --for Never --timeout 600s");
    wait_until(async || alice.status().await.doing.is_some()).await;
    alice.ok("tap Pay").await;
    assert_eq!(code_of(&waiting.await.unwrap()), Some(Held));
    assert_eq!(alice.touches(1), ["Pay"]);
}

#[tokio::test(start_paused = true)]
async fn a_flow_and_then_the_claim_each_put_back_their_own_settings() {
    let alice = claimed(Ios, "alice").await;
    alice.ok("appearance dark; text-size small; text-size medium; rotate landscape-left").await;
    let in_test = alice.clone().in_test();
    in_test.ok("appearance light").await;
    in_test.work(Work::Undo(crate::verbs::UndoScope::Flow)).await.into_success().unwrap();
    alice.ok("appearance").await.has("is dark");
    alice.history().await.lacks("appearance\nappearance dark");

    alice.ask(Command::Release).await.body.unwrap();
    let now = alice.as_agent("bob").ok("appearance; text-size; rotate").await;
    now.has("appearance is light").has("text-size is large").has("in portrait");
}

#[tokio::test(start_paused = true)]
async fn a_claim_that_lapsed_is_put_back_before_the_next() {
    let rig = Ios.one(json!({})).await;
    let short = ClaimTerms { first_ttl: Duration::ZERO, ..terms("alice") };
    rig.ask(Command::Claim(short)).await.body.unwrap();
    rig.ok("appearance dark").await;
    rig.ask(Command::Claim(terms("bob"))).await.body.unwrap();
    rig.ok("appearance").await.has("is light");
}
