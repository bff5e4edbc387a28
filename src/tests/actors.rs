//! The two actors of a simulator: panics, the queue and the idle timer.

use super::rig::*;

#[tokio::test(start_paused = true)]
async fn a_panic_in_mid_gesture_resends_nothing_lifts_the_finger_and_keeps_the_queue() {
    // This generation does not lift a finger by itself when its stream ends.
    let rig = Rig::new("info", &[Ios; 2], json!({"generation": "C"})).await.after(SETTINGS).await;
    let other = rig.on(2).after(SETTINGS).await;
    rig.set(1, json!({"panic_on_hid": true}));
    let doomed = rig.spawn("tap Settings --type Heading; button home");
    let (queued, bystander) = (rig.spawn("tap Camera"), other.spawn("tap General"));
    assert_eq!(code_of(&doomed.await.unwrap()), Some(OutcomeUnknown));
    assert_eq!((code_of(&queued.await.unwrap()), code_of(&bystander.await.unwrap())), (None, None));
    assert_eq!(rig.touches(1), ["miss", "Camera"]);
    assert_eq!(["down", "up", "button"].map(|event| rig.count(event)), [2, 2, 0]);
    assert_eq!((rig.status().await.restarts, other.status().await.restarts), (1, 0));
    assert_eq!(rig.history().await, "launch com.apple.Preferences\ntap Camera");
}

#[tokio::test(start_paused = true)]
async fn after_a_panic_in_mid_key_the_actor_warms_up_and_lifts_shift_unasked() {
    let rig = Ios.with_app(json!({"generation": "C"})).await.after("tap Form; tap Name").await;
    rig.set(1, json!({"panic_on_hid": true}));
    rig.fails(OutcomeUnknown, "type A").await;
    wait_until(async || rig.status().await.state == SimulatorState::Ready).await;
    assert_eq!(rig.count("companion_started"), 2);
    rig.ok("type da; assert Name --value da").await;
}

#[tokio::test(start_paused = true)]
async fn the_idle_timer_runs_from_the_last_request() {
    let mut rig = Ios.one(json!({})).await;
    rig.settings.idle = Duration::from_secs(60);
    for _ in 0..3 {
        rig.work(Work::Warm).await.body.unwrap();
        assert_eq!(rig.after_ms(59_000).await.status().await.state, SimulatorState::Ready);
    }
    rig.ok("wait 120000").await;
    assert_eq!(rig.status().await.state, SimulatorState::Ready);
    assert_eq!(rig.after_ms(61_000).await.status().await.state, SimulatorState::Cold);
    assert_eq!(rig.count("companion_started"), 1);
}

#[tokio::test(start_paused = true)]
async fn stop_cancels_the_job_in_hand_and_the_next_is_served() {
    let rig = Ios.one(json!({})).await;
    let (long, next) = (rig.spawn(&format!("{SETTINGS}; wait 600000")), rig.spawn("tap General"));
    assert_eq!(rig.after_ms(10_000).await.status().await.queued, 1);
    rig.ask(Command::Stop).await.body.unwrap();
    assert_eq!(code_of(&long.await.unwrap()), Some(OutcomeUnknown));
    assert_eq!(code_of(&next.await.unwrap()), None);
    assert_eq!((rig.touches(1), rig.count("companion_started")), (vec!["General".into()], 2));
}

#[tokio::test(start_paused = true)]
async fn a_caller_that_goes_away_stops_repeated_taps_and_long_text() {
    // This generation can enter long text only as keys.
    let rig = Ios.with_app(json!({"generation": "A"})).await.after("tap Form; tap Name").await;
    let long_text = format!("type {}", "a".repeat(85));
    for (step, event, most) in [(&*long_text, "key", 25), ("tap Name --count 100", "touch", 6)] {
        let (before, request) = (rig.count(event), rig.spawn(step));
        wait_until(async || rig.count(event) >= before + 3).await;
        request.abort();
        rig.see().await;
        assert!(rig.count(event) <= before + most, "{step}: {}", rig.count(event) - before);
    }
    let before = rig.count("touch");
    assert_eq!(rig.after("tap Name --count 100").await.count("touch"), before + 100);
}
