//! What differs between platforms, and one supervisor that serves two.

use super::rig::*;
use crate::engine::ShotOptions;

#[tokio::test(start_paused = true)]
async fn one_supervisor_serves_both_and_each_goes_back_in_its_own_way() {
    let rig = Rig::new("debug", &[Ios, Plain, Plain], json!({})).await;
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
    let rig = Rig::new("info", &[Ios, Plain], json!({})).await.after(DEMO).await;
    rig.set(2, json!({"sandboxed": true}));
    assert_eq!(rig.after_ms(10_000).await.after("tap Form").await.touches(1), ["Form"]);
}

#[tokio::test(start_paused = true)]
async fn what_a_platform_leaves_out_is_unsupported() {
    let rig = Plain.with_app(json!({})).await;
    for step in ["keychain reset", "shake", "open demo://form", "button siri"] {
        rig.fails(Unsupported, step).await.has("not supported on this platform");
    }
}

#[tokio::test(start_paused = true)]
async fn a_mark_is_on_its_element_at_a_fractional_scale() {
    let rig = Plain.with_page(["Milk", "Eggs", "Tea"].map(dead_button)).await;
    let shot = body!(Shot, rig.work(Work::Shot(ShotOptions { points: false, marks: true })).await);
    let picture = image::load_from_memory(&shot.png).unwrap().into_rgb8();
    let frame = shot.listing.unwrap().screen.elements.last().unwrap().frame;
    let is_marked = |y: f64| picture.get_pixel(500, (y * 2.625) as u32).0 != [0; 3];
    assert_eq!([-2.0, -0.5, 1.0].map(|by| is_marked(frame.bottom() + by)), [false, true, false]);
}
