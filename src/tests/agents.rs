//! Several agents at one simulator.

use super::rig::{DEMO, Rig, SETTINGS, assert_has, assert_lacks, code_of, printed, terms};
use crate::common::prelude::*;
use crate::frontend::output::{self, Format, ReplyContext};
use crate::supervisor::{ClaimTerms, Command};
use crate::verbs::HistoryScope;

async fn brief(rig: &Rig, step: &str) -> String {
    output::answer(&rig.run(&[step]).await, &ReplyContext::Plain, Format::Brief).text
}

/// A list whose first row goes when "Tidy" is tapped.
async fn list() -> Rig {
    let button = |label| json!({"kind": "Button", "label": label, "does": "nothing"});
    let mut rows = vec![json!({"kind": "Button", "label": "Tidy", "does": "remove"})];
    rows.extend(["Keep", "Erase", "Share", "Print", "Rename"].map(button));
    Rig::one(json!({"screens": {"pages": {"Demo": rows}}})).await
}

#[tokio::test(start_paused = true)]
async fn an_watchers_listing_changes_neither_an_agents_indexes_nor_its_baseline() {
    let rig = list().await;
    let (ada, watcher) = (rig.as_agent("ada"), rig.as_agent("watcher"));
    assert_has(&ada.ok(&[DEMO]).await, "2\tButton\tKeep");
    ada.ok(&["tap Tidy --no-see"]).await;
    assert_has(&watcher.see().await, "2\tButton\tErase");
    ada.ok(&["tap 2"]).await;
    // One that has been shown nothing has the simulator's last listing.
    rig.as_agent("newcomer").ok(&["tap 3"]).await;
    assert_eq!(rig.touches(1), ["Tidy", "Keep", "Share"]);

    watcher.ok(&[SETTINGS]).await;
    assert_lacks(&brief(&ada, "assert General").await, "as before");
    assert_has(&brief(&ada, "assert General").await, "as before");
    assert_lacks(&brief(&rig, "assert General").await, "as before");
}

#[tokio::test(start_paused = true)]
async fn an_agent_whose_listing_was_dropped_does_not_get_anothers() {
    let rig = list().await;
    let ada = rig.as_agent("ada");
    ada.ok(&[DEMO, "wait 1"]).await;
    ada.ok(&["tap Tidy --no-see"]).await;
    for number in 0..64 {
        rig.as_agent(&format!("watcher {number}")).see().await;
    }
    ada.fails(Code::StaleIndex, &["tap 2"]).await;
    assert_eq!(rig.touches(1), ["Tidy"]);
}

#[tokio::test(start_paused = true)]
async fn an_agent_hears_of_a_death_that_an_watcher_saw_first() {
    let rig =
        Rig::with_page(json!([{"kind": "Button", "label": "Go", "does": {"crash_after": 9000}}]))
            .await;
    rig.ok(&["tap Go"]).await;
    sleep(Duration::from_secs(10)).await;
    assert_has(&rig.as_agent("watcher").see().await, "APP DIED");
    assert_has(&rig.see().await, "APP DIED");
    assert_lacks(&rig.see().await, "APP DIED");
}

#[tokio::test(start_paused = true)]
async fn a_new_claim_starts_a_new_history() {
    let rig = Rig::one(json!({})).await;
    let history = async |scope| printed(&rig.ask(Command::History(scope)).await);
    rig.ok(&[SETTINGS, "tap Camera"]).await;
    rig.ask(Command::Claim(terms("grace"))).await.body.unwrap();
    assert_eq!(rig.history().await, "");
    rig.ok(&["back", DEMO, "tap Form"]).await;
    let usual = HistoryScope::default();
    assert_eq!(history(usual).await, format!("back\n{DEMO}\ntap Form"));
    assert_eq!(
        history(HistoryScope { since_launch: true, ..usual }).await,
        format!("{DEMO}\ntap Form")
    );
    assert_eq!(history(HistoryScope { last: Some(1), ..usual }).await, "tap Form");
    assert_eq!(history(HistoryScope { last: Some(9), ..usual }).await, history(usual).await);
    assert_eq!(
        history(HistoryScope { all: true, last: Some(4), ..usual }).await,
        format!("tap Camera\nback\n{DEMO}\ntap Form")
    );
}

#[tokio::test(start_paused = true)]
async fn waiting_claims_are_served_in_their_order_and_nobody_jumps_the_line() {
    let rig = Rig::one(json!({})).await;
    rig.ask(Command::Claim(terms("first"))).await.body.unwrap();
    let mut waiting = Vec::new();
    for holder in ["second", "leaves", "third", "too late"] {
        let (rig, terms) =
            (rig.clone(), ClaimTerms { wait: Duration::from_secs(60), ..terms(holder) });
        waiting.push(tokio::spawn(async move { rig.ask(Command::Claim(terms)).await }));
        sleep(Duration::from_millis(700)).await;
    }
    waiting.remove(1).abort();
    for (holder, claim) in ["second", "third"].into_iter().zip(&mut waiting) {
        rig.ask(Command::Release { force: false }).await.body.unwrap();
        assert_eq!(code_of(&rig.ask(Command::Claim(terms("jumper"))).await), Some(Code::NoneFree));
        assert_eq!(code_of(&claim.await.unwrap()), None);
        assert_eq!(rig.status().await.holder.as_deref(), Some(holder));
    }
    assert_has(&printed(&waiting.remove(2).await.unwrap()), "after a wait of 60 s");
}
