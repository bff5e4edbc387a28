//! `read`, `if` and `repeat`, which make a flow of several requests.

use super::rig::*;
use crate::frontend::caller::FlowRun;
use crate::verbs::{Flow, Variables};

fn parse(text: &str) -> Result<Flow> {
    let (path, no_file) =
        (Path::new("a.steps"), |_: &Path| Err(File.with("there is no such file")));
    let text = text.replace("; ", "\n");
    Flow::parse(
        Some(path),
        (None, text.as_bytes()),
        &Variables::default(),
        &|| crate::device::System::Ios,
        &no_file,
    )
}

async fn run(rig: &Rig, text: &str) -> (Option<Code>, String) {
    let mut run = FlowRun::new(rig);
    let code = run.run_file(&parse(text).unwrap()).await.err().map(|it| it.code);
    (code, printed(&run.into_reply()))
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn what_is_read_on_one_page_is_checked_on_the_next(on: TestPlatform) {
    let app =
        demo([text("Order 4711 placed").with("id", "order"), field("Search"), link("Orders")])
            .with("screens/pages/Orders", [text("No. 4711"), text("No. 12")]);
    let rig = on.with_app(app).await.in_test();
    let read = r"read #order --as N --regex (\d+)";
    let (code, said) = run(
        &rig,
        &format!("{read}; fill Search ${{N}}-${{RANDOM}}; tap Orders; assert No. ${{N}}; back"),
    )
    .await;
    assert_eq!(code, None, "{said}");
    let typed = rig.text_of("Search");
    assert!(typed.starts_with("4711-") && typed.len() == 13, "{typed}");
    assert_eq!(run(&rig, &format!("{read}; assert ${{N}}")).await.0, Some(AssertionFailed));
    assert_eq!(run(&rig, "read #order --as N --regex x(y)?").await.0, Some(NotFound));
    let (code, said) = run(&rig, "if Nothing; read #order --as N; end; assert ${N} --gone").await;
    assert_eq!(code, Some(Usage));
    said.has("a.steps:4: N has no value");
    rig.ok("fill Search --from-env TOKEN").await;
    rig.fails(Unsupported, "read Search").await.lacks(&rig.secret);
}

#[test_matrix([Android, Ios])]
#[tokio::test(start_paused = true)]
async fn a_flow_branches_and_loops_on_what_the_screen_shows(on: TestPlatform) {
    let rows = [deletable("Milk"), deletable("Tea"), dead_button("Add"), dead_button("Skip")];
    let rig = on.with_page(rows).await.in_test();
    let flow = "if Milk; repeat 2; tap Add; end; else; tap Skip; end; repeat while Delete; tap Delete --nth 1; end; \
        if Tea --gone; tap Skip; end";
    let (code, said) = run(&rig, flow).await;
    assert_eq!(code, None, "{said}");
    assert_eq!(rig.each("touch", "row"), ["Add", "Add", "Milk", "Tea", "Skip"]);
    rig.history().await.lacks("assert");

    let (code, said) = run(&rig, "repeat 3 while Add; tap Add; end").await;
    assert_eq!((code, rig.count("touch")), (Some(Limit), 8));
    said.has("a.steps:1: this still holds after 3 rounds");
}

#[tokio::test(start_paused = true)]
async fn a_flow_of_several_requests_is_watched_as_one() {
    let rows = [
        button("Pay", after(1500, "crash")),
        button("Save", after(1700, json!({"say": "Failed"}))),
    ];
    let rig = Ios.with_page(rows).await.in_test();
    let (code, said) =
        run(&rig, "if Save; tap Save --settle 100; end; if Pay; assert Oops --gone; end").await;
    assert_eq!(code, Some(AssertionFailed), "{said}");
    let (code, said) =
        run(&rig, &format!("tap Pay --settle 100; if Pay; {DEMO} --restart; end")).await;
    assert_eq!(code, Some(AppCrashed), "{said}");
}

#[test]
fn a_faulty_block_or_variable_is_refused_with_its_line() {
    for (text, why) in [
        ("back; repeat; back; end", "a.steps:2: write `repeat N`"),
        ("repeat 2; back; else; end", "a.steps:3: an `if` has one `else`"),
        ("if Save; var A 1; back; end", "a.steps:2: a `var` holds for the whole file"),
        ("if not Save; back; end", "--gone"),
        ("repeat 2; tap 3; end", "a.steps:2: an index is valid in the first step only"),
        ("var N 1; read Total --as N", "a.steps:2: N is a variable already"),
        ("read Total --as N; tap ${N} --nht 1", "a.steps:2: tap has no flag"),
        ("tapOn: Save", "`tapOn` is Maestro's word; use `tap \"Save\"`"),
        ("assertNotVisible Save", "use `assert \"Save\" --gone`"),
        ("- launchApp", "a line of a Maestro flow"),
    ] {
        parse(text).err().unwrap().to_string().has(why);
    }
    assert!(parse("read Link --as URL; open ${URL}; wait ${URL}").is_ok());
}

#[tokio::test(start_paused = true)]
async fn a_variable_is_text_inside_a_pattern() {
    let rig = Android.with_page([text("Total $10 (net)").with("id", "sum"), text("Tax 1x5")]).await;
    let vars = r"var SUM $10 (net); var TAX 1.5; var ANY \d+";
    for (line, code) in [
        ("assert ^Total ${SUM} --regex", None),
        ("assert ^Total ${SUM} --regex --gone", Some(AssertionFailed)),
        ("assert #sum --value l.${SUM}$ --regex", None),
        ("read #sum --regex (.*).${SUM}", None),
        ("assert Tax.${TAX} --regex", Some(AssertionFailed)),
        ("assert ${ANY} --regex", None),
    ] {
        assert_eq!(run(&rig, &format!("{vars}; {line}")).await.0, code, "{line}");
    }
}
