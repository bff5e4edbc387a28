//! What differs between platforms, and one supervisor that serves two.

use super::rig::*;
use crate::device::System;
use crate::engine::ShotOptions;

#[tokio::test(start_paused = true)]
async fn one_supervisor_serves_both_and_each_goes_back_in_its_own_way() {
    let rig = Rig::new("debug", &[Ios, Android, Android], json!({})).await;
    for (number, touches) in [(1, &["Form", "Name", "Demo"][..]), (2, &["Form", "Name"])] {
        let rig = rig.on(number).after(&format!("{DEMO}; tap Form; fill Name Ada")).await;
        assert_eq!(rig.text_of("Name"), "Ada");
        assert_eq!(rig.after("back; assert Form").await.touches(number), touches);
    }
    // These two ids begin alike, and each has a log of its own.
    rig.on(3).fails(NotFound, "tap Form").await;
    rig.on(3).log().has("code=NotFound");
    rig.on(2).log().lacks("code=NotFound");
    assert_eq!(rig.events(3, "touch").len(), 0);
}

#[tokio::test(start_paused = true)]
async fn a_platform_whose_tool_fails_does_not_stop_the_other() {
    let rig = Rig::new("info", &[Ios, Android], json!({})).await.after(DEMO).await;
    rig.set(2, json!({"sandboxed": true}));
    assert_eq!(rig.after_ms(10_000).await.after("tap Form").await.touches(1), ["Form"]);
}

#[tokio::test(start_paused = true)]
async fn a_request_that_names_nothing_goes_to_a_simulator_even_if_only_an_emulator_is_booted() {
    let rig = Rig::new("info", &[Ios, Android], json!({})).await;
    let goes_to = async |name: Option<&str>, platform| {
        let reply = rig.ask_for(name, platform, Command::Work(Work::See)).await;
        reply.body.map(|_| reply.simulator.unwrap().udid).map_err(|it| it.code)
    };
    assert_eq!(goes_to(None, None).await, Ok(rig.udid(1)));
    for (name, platform) in
        [(None, Some(System::Android)), (Some("pixel_2"), None), (Some("emulator-5556"), None)]
    {
        assert_eq!(goes_to(name, platform).await, Ok(rig.udid(2)));
    }
    assert_eq!(goes_to(Some("emulator-5556"), Some(System::Ios)).await, Err(NoSimulator));
    assert_eq!(code_of(&rig.ask(Command::Shutdown).await), None);
    assert_eq!(goes_to(None, None).await, Err(NoSimulator));
    assert_eq!(
        code_of(&rig.ask_for(None, None, Command::Claim(terms("ada"))).await),
        Some(NoneFree)
    );
}

#[tokio::test(start_paused = true)]
async fn nothing_reaches_a_physical_device_until_its_whole_serial_is_given() {
    let rig = Rig::new("info", &[Physical], json!({})).await.after_ms(10_000).await;
    let claim = ClaimTerms { boot: true, ..terms("ada") };
    let commands =
        [Command::Work(Work::See), Command::Boot, Command::Thumbnail(None), Command::Claim(claim)];
    for (name, command) in iproduct!([None, Some("4A1F"), Some("Pixel_9")], commands) {
        assert!(rig.ask_for(name, Some(System::Android), command).await.body.is_err());
    }
    printed(&rig.ask_for(None, None, Command::Work(Work::See)).await)
        .has("4A1FDAQ Pixel_9 (Android, a physical device)");
    assert!(body!(Fleet, rig.ask_for(None, None, Command::Ps).await).simulators.is_empty());
    assert_eq!(rig.record(1), [] as [Value; 0]);

    assert_eq!(rig.after(&format!("{DEMO}; tap Form")).await.touches(1), ["Form"]);
    assert_eq!(
        code_of(&rig.ask_for(None, None, Command::Work(Work::See)).await),
        Some(NoSimulator)
    );
    assert_eq!(
        code_of(&rig.ask_for(None, None, Command::Claim(terms("ada"))).await),
        Some(NoneFree)
    );
    assert_eq!(code_of(&rig.ask(Command::Shutdown).await), Some(Unsupported));
}

#[tokio::test(start_paused = true)]
async fn a_claim_follows_an_avd_to_the_serial_that_it_boots_with() {
    let rig = Rig::new("info", &[Android], json!({"booted": false})).await;
    let claim = async |holder, wait| {
        let terms = ClaimTerms { boot: true, wait: Duration::from_secs(wait), ..terms(holder) };
        rig.ask_for(None, None, Command::Claim(terms)).await
    };
    let (first, second) = tokio::join!(claim("ada", 0), async {
        rig.after_ms(1000).await;
        claim("bob", 60).await
    });
    assert_eq!(printed(&first), "emulator-5554");
    assert_eq!(code_of(&second), Some(NoneFree));
    assert_eq!(rig.status().await.holder.as_deref(), Some("ada"));
    // An emulator that is offline for a moment is still its holder's.
    rig.set(1, json!({"is_offline": true}));
    rig.after_ms(10_000).await.set(1, json!({"is_offline": false}));
    assert_eq!(rig.after_ms(10_000).await.status().await.holder.as_deref(), Some("ada"));
    rig.reboot_at_once(1);
    assert_eq!(rig.after_ms(10_000).await.status().await.holder, None);
}

#[tokio::test(start_paused = true)]
async fn a_mark_is_on_its_element_at_a_fractional_scale() {
    let rig = Android.with_page(["Milk", "Eggs", "Tea"].map(dead_button)).await;
    let picture = async |marks| {
        let shot = body!(Shot, rig.work(Work::Shot(ShotOptions { points: false, marks })).await);
        (image::load_from_memory(&shot.png).unwrap().into_rgb8(), shot.listing)
    };
    let ((plain, _), (marked, listing)) = (picture(false).await, picture(true).await);
    let frame = listing.unwrap().screen.elements.last().unwrap().frame;
    let rows = (0..plain.height()).filter(|&y| plain.get_pixel(500, y) != marked.get_pixel(500, y));
    let lowest_mark = f64::from(rows.max().unwrap()) / 2.625;
    assert!((lowest_mark - frame.bottom()).abs() < 2.0, "{lowest_mark} {frame:?}");
}
