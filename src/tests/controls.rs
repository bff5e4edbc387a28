//! `set` on sliders, wheels, date pickers, steppers, segments and radio buttons.

use super::rig::*;

const MONTHS: &str =
    "January February March April May June July August September October November December";

fn control(kind: &str, label: &str, value: &str) -> Value {
    json!({"kind": kind, "label": label, "value": value})
}

fn choices(row: Value, words: &str) -> Value {
    row.with("choices", words.split(' ').collect_vec())
}

/// The three wheels of a date, with the widths that they have on an iPhone.
fn date_wheels(ignores_value: bool) -> Value {
    let wheel = |name, value, width| {
        control("Wheel", name, value).with("width", width).with("ignores_value", ignores_value)
    };
    let [day, year] = [
        wheel("day", "1", 49).with("range", [1, 31]),
        wheel("year", "2029", 75).with("range", [1900, 2100]),
    ];
    json!({"columns": [choices(wheel("month", "June", 133), MONTHS), day, year]})
}

/// Each generation has another reader, and the oldest has no actions.
async fn page(generation: &str, rows: impl Serialize) -> Rig {
    Ios.with_app(demo(rows).with("generation", generation)).await
}

#[test_matrix(["A", "D"], [false, true])]
#[tokio::test(start_paused = true)]
async fn a_slider_is_set_in_its_own_units_or_by_a_share_of_its_range(
    generation: &str,
    ignores_value: bool,
) {
    let slider =
        |label, value| control("Slider", label, value).with("ignores_value", ignores_value);
    let prices = "$1 $2 $3 $5 $8 $10 $20 $50 $100 $200 $500 $1,000 $5,000";
    let rows = [
        slider("Volume", "0.5"),
        slider("Level", "1").with("range", [0, 4]),
        slider("Distance", "10 km").with("range", [0, 50]).with("unit", "{} km"),
        slider("Year", "1990").with("range", [1900, 2030]),
        slider("Rating", "3").with("range", [1, 5]),
        choices(slider("Heat", "Mild"), "Off Mild Warm Hot"),
        choices(slider("Price", "$5"), prices),
    ];
    let rig = page(generation, rows).await;
    for (name, wanted, held) in [
        ("Level", "100%", "4"),
        ("Level", "1", "1"),
        ("Level", "3", "3"),
        ("Level", "0", "0"),
        ("Level", "2", "2"),
        ("Distance", "50%", "25 km"),
        ("Distance", "\"37 km\"", "37 km"),
        ("Distance", "1", "1 km"),
        ("Year", "2027", "2027"),
        ("Rating", "4", "4"),
        ("Rating", "1", "1"),
        ("Heat", "warm", "Warm"),
        ("Heat", "100%", "Hot"),
        ("Price", "$50", "$50"),
    ] {
        let answer = rig.ok(&format!("set {name} {wanted}")).await;
        assert_eq!(rig.text_of(name), held, "{answer}");
        answer.has(&format!("→ {held}\n"));
    }
    rig.ok("set Volume 30%").await;
    assert!((rig.text_of("Volume").parse::<f64>().unwrap() - 0.3).abs() < 0.015);
    let drags = rig.count("drag");
    rig.ok("set Distance 1km; set Volume 0.3").await.has("is already 1 km");
    assert_eq!(rig.count("drag"), drags);
}

#[tokio::test(start_paused = true)]
async fn a_value_that_a_control_does_not_have_fails_and_leaves_it_as_it_was() {
    let rows = [
        control("Slider", "Distance", "10 km").with("range", [0, 50]).with("unit", "{} km"),
        choices(control("Stepper", "Guests", "2"), "0 2 4 6"),
        choices(control("Segments", "Size", "M"), "S M L"),
        choices(control("Wheel", "Fruit", "Fig"), "Pear Fig Apple"),
    ];
    let rig = page("D", rows).await;
    rig.fails(NotVerified, "set Distance 70").await.has("goes from 0 km to 50 km");
    rig.fails(NotVerified, "set Distance \"20 mi\"").await;
    rig.fails(NotVerified, "set Guests 5").await;
    rig.fails(NotVerified, "set Guests 8").await.has("came to 6");
    rig.fails(Usage, "set M XL").await.has("\"S\", \"M\", \"L\"");
    rig.fails(NotVerified, "set Fig Plum").await.has("it is Fig again");
    assert_eq!(
        ["Distance", "Guests", "Size", "Fruit"].map(|it| rig.text_of(it)),
        ["10 km", "2", "M", "Fig"]
    );
}

#[test_matrix(["A", "D"], [false, true])]
#[tokio::test(start_paused = true)]
async fn wheels_are_listed_as_pickers_and_turned_one_by_one_or_to_a_date(
    generation: &str,
    ignores_value: bool,
) {
    let minutes = choices(control("Wheel", "minutes", "55"), "55 50 45 40 35 30 25 20 15 10 05 00");
    let fruit = choices(control("Wheel", "fruit", "Fig"), "Pear Fig Apple Quince");
    let others = json!({"columns": [minutes.with("ignores_value", true), fruit.with("ignores_value", true)]});
    let rig =
        page(generation, [text("Birthday"), date_wheels(ignores_value), text("Order"), others])
            .await;
    assert_eq!(rig.see().await.has("=1\t").matches("\tPicker\t").count(), 5);
    let date = || ["month", "day", "year"].map(|it| rig.text_of(it)).join(" ");
    rig.ok("set June March").await.has("June → March");
    assert_eq!(date(), "March 1 2029");
    rig.ok("set Birthday 1987-11-23").await.has("March 1 2029 → November 23 1987");
    assert_eq!(date(), "November 23 1987");
    rig.ok("set Order \"5 Pear\"; set Pear Quince").await;
    assert_eq!(["minutes", "fruit"].map(|it| rig.text_of(it)), ["05", "Quince"]);
    rig.fails(Usage, "set Birthday 2027-02-30").await.has("there is no");
}

#[test_matrix(["A", "D"])]
#[tokio::test(start_paused = true)]
async fn a_date_picker_is_opened_set_closed_and_read_back(generation: &str) {
    let opener =
        control("Button", "Date Picker", "Jan 15, 2027").with("does", json!({"present": "layer"}));
    let calendar = control("Calendar", "Date Picker", "Jan 15, 2027").with("ignores_value", true);
    let rows =
        [json!({"columns": [text("Starts"), opener.with("width", 130)]}), button("Save", "crash")];
    let profile = demo_with_layer(rows, layer("menu", [60, 170, 320, 310], [calendar]));
    let rig = Ios.with_app(profile.with("generation", generation)).await;
    for (wanted, held) in [
        ("2027-03-03", "Mar 3, 2027"),
        ("\"1 December 2026\"", "Dec 1, 2026"),
        ("1999-08-31", "Aug 31, 1999"),
    ] {
        rig.ok(&format!("set Starts {wanted}")).await.has(&format!("→ {held}\n"));
        assert_eq!(
            (rig.text_of("Date Picker"), rig.with_phone(1, |phone, _| phone.has_layer())),
            (held.into(), false)
        );
    }
    rig.ok("set \"Date Picker\" \"August 31, 1999\"").await.has("is already");
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn steppers_segments_radios_and_calendars_are_set_by_their_captions_in_a_test(
    on: TestPlatform,
) {
    let rows = [
        control("Stepper", "Count", "2").with("range", [0, 12]),
        text("Size"),
        choices(control("Segments", "size", "M"), "S M L"),
        text("Shipping"),
        choices(control("Radios", "shipping", "Standard"), "Standard Express"),
        text("Day"),
        control("Calendar", "day", "Jan 15, 2027"),
    ];
    let rig = on.with_page(rows).await.in_test();
    let answer = rig
        .ok("set Count 11; set Count 9; set Size L; set Shipping express; set Day 2027-02-28")
        .await;
    answer.has("2 → 11").has("M → L").has("Standard → Express");
    let held = || ["Count", "size", "shipping", "day"].map(|it| rig.text_of(it));
    assert_eq!(held(), ["9", "L", "Express", "Feb 28, 2027"]);
    rig.ok("set S on; set Standard on; set Count 9").await.has("is already 9");
    assert_eq!(held()[1..3], ["S", "Standard"]);
}

#[tokio::test(start_paused = true)]
async fn a_control_that_does_not_follow_fails_and_a_caption_never_sets_anothers_control() {
    let stuck = |row: Value| row.with("does", "nothing");
    let rows = [
        stuck(control("Stepper", "Count", "2").with("range", [0, 9])),
        stuck(choices(control("Segments", "size", "M"), "S M L")),
        choices(control("Slider", "Fixed", "Low"), "Low"),
        text("Sound"),
        control("Slider", "Brightness", "0.5"),
    ];
    let rig = page("D", rows).await;
    for step in ["set Count 3", "set L on", "set Fixed High"] {
        rig.fails(NotVerified, step).await;
    }
    rig.fails(Unsupported, "set Sound 20%").await;
    assert_eq!(rig.text_of("Brightness"), "0.5");
}

#[tokio::test(start_paused = true)]
async fn a_button_that_shows_its_choice_is_set_from_the_menu_that_it_opens() {
    let flavor = control("Button", "Flavor", "Vanilla").with("does", json!({"present": "layer"}));
    let mint = button("Mint", json!({"all": [{"store": {"Flavor": "Mint"}}, "dismiss"]}));
    let menu = layer("menu", [150, 300, 240, 104], [link("Vanilla"), mint]);
    let rig = Ios.with_app(demo_with_layer([flavor, link("Save")], menu)).await;
    rig.ok("set Flavor Mint").await.has("Vanilla → Mint");
    rig.fails(Unsupported, "set Save Mint").await;
    assert_eq!(rig.touches(1), ["Flavor", "Mint"]);
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn a_control_that_the_app_resets_fails_the_step_that_sends_its_form(on: TestPlatform) {
    let mut controls = vec![
        (control("Stepper", "Guests", "1").with("range", [0, 9]), "Guests 4"),
        (choices(control("Segments", "size", "M"), "S M L"), "Caption L"),
        (choices(control("Radios", "post", "Slow"), "Slow Fast"), "Caption Fast"),
    ];
    if on == Ios {
        controls.push((control("Slider", "Volume", "0.2"), "Volume 80%"));
        controls.push((choices(control("Wheel", "month", "June"), MONTHS), "Caption March"));
    }
    for ((row, setting), is_reset) in controls.into_iter().cartesian_product([true, false]) {
        let reset = json!({"store": {row["label"].as_str().unwrap(): row["value"]}});
        let job = timer("Job", if is_reset { 20_000 } else { 90_000 }, reset);
        let rig = on
            .with_page([text("Caption"), row, button("Book", json!({"say": "Booked"})), job])
            .await;
        let reply = rig.run(&format!("set {setting}; wait 20s; tap Book")).await;
        assert_eq!(code_of(&reply), is_reset.then_some(NotVerified), "{}", printed(&reply));
    }
}
