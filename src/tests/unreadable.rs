//! Screens that cannot be read.

use super::rig::*;

/// Leaves the app on a page that is too deep to read.
async fn stranded() -> (Rig, String) {
    let deep = [text("Bottom").with("depth", 200)];
    let rig = Rig::with_app(demo([link("Deep")]).with("screens/pages/Deep", deep)).await;
    (rig.clone(), rig.fails(Limit, "tap Deep").await)
}

#[test]
fn an_action_that_needs_no_element_is_a_way_out() {
    on_a_large_stack(async {
        for (way_out, header) in [
            ("terminate dev.simfast.demo", "[SpringBoard]"),
            ("uninstall dev.simfast.demo", "[SpringBoard]"),
            ("button home", "[SpringBoard]"),
            (SETTINGS, "[Settings]"),
            ("launch dev.simfast.demo --restart", "[Demo]"),
            ("open demo://form", "[Demo]"),
            ("tap 64,84", "[Demo]"),
        ] {
            stranded().await.0.ok(way_out).await.has(header);
        }
    });
}

#[test]
fn a_failed_read_never_lists_the_page_before_it() {
    on_a_large_stack(async {
        let (rig, answer) = stranded().await;
        answer.has("tapped \"Deep\" (Button) at (201,142), but then: the tree is deeper");
        answer.lacks(" elements");
        for step in ["tap Deep", "tap 1", "assert Deep", "wait --for Deep", "key escape"] {
            rig.fails(Limit, step).await.lacks(" elements");
        }
        assert_eq!((rig.touches(1), rig.count("key")), (vec!["Deep".into()], 1));
    });
}

#[tokio::test(start_paused = true)]
async fn a_step_that_reads_nothing_does_not_list_an_old_screen() {
    let rig = Rig::with_app(json!({})).await;
    rig.with_phone(1, |phone, now| phone.open_url("demo://form", now));
    sleep(Duration::from_secs(5)).await;
    rig.ok("uninstall com.example.absent").await.has("\tHeading\tForm\t");
}

#[tokio::test(start_paused = true)]
async fn an_empty_screen_is_cured_or_else_explained_without_endless_cures() {
    // A new companion does not help a wedged simulator, so none is started.
    let faults = [("wedged", 1), ("zero_root", 2)];
    for ((fault, companions), incurable) in iproduct!(faults, [false, true]) {
        let rig = Rig::one(json!({fault: true, "incurable": incurable})).await;
        for _ in 0..2 {
            let reply = rig.work(Work::See).await;
            assert_eq!(code_of(&reply), incurable.then_some(Unreadable), "{fault}");
            printed(&reply).has(if incurable { "simfast shutdown" } else { "[SpringBoard]" });
        }
        assert_eq!((rig.count("bridge_stopped"), rig.count("companion_started")), (1, companions));
    }
}

/// A debug build of the virtual phone needs more stack for a deep page than a test has.
fn on_a_large_stack(test: impl Future<Output = ()> + Send + 'static) {
    let mut runtime = tokio::runtime::Builder::new_current_thread();
    let run = move || runtime.enable_all().start_paused(true).build().unwrap().block_on(test);
    std::thread::Builder::new().stack_size(16 << 20).spawn(run).unwrap().join().unwrap();
}
