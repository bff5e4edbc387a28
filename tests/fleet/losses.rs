//! No file of the user's is lost, no damaged record is read as empty, and limits come before the cost.

use std::fs;
use std::os::unix::fs::symlink;

use serde_json::json;

use crate::kit::{DEMO, PROGRAM, Rig, Runnable, assert_has};

fn picture(width: u32, height: u32) -> Vec<u8> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    image::GrayImage::new(width, height).write_to(&mut bytes, image::ImageFormat::Png).unwrap();
    bytes.into_inner()
}

#[test]
fn only_what_simfast_wrote_is_replaced_and_no_link_is_followed() {
    let rig = Rig::one();
    rig.write("a.steps", "wait 10");
    let own: [(&str, &[u8]); _] = [
        ("phpunit.xml", b"<phpunit><testsuites><testsuite/></testsuites></phpunit>"),
        ("logo.png", &picture(8, 8)),
        ("trip.mp4", b"\0\0\0\x18ftypmp42, a film of the user's own"),
        ("notes.txt", b"mine"),
    ];
    own.iter().for_each(|(name, bytes)| rig.write(name, bytes));
    fs::create_dir_all(rig.path("linked/simfast-files")).unwrap();
    for link in ["linked/simfast-files/written-by-simfast.txt", "link.xml", "link.png"] {
        symlink(rig.path("notes.txt"), rig.path(link)).unwrap();
    }
    symlink(rig.path("logo.png"), rig.path("baseline.png")).unwrap();
    rig.ok(&["test", "a.steps", "--out", "report"]);
    let report = rig.read("report/index.html");
    for refused in [
        &["test", "a.steps", "--junit", "phpunit.xml", "--out", "report"][..],
        &["test", "a.steps", "--junit", "link.xml"],
        &["test", "a.steps", "--out", "linked"],
        &["trace", "--save", "report"],
        &["shot", "logo.png"],
        &["shot", "link.png"],
        &["shot", "--compare", "baseline.png", "--update-shots"],
        &["do", DEMO, "shot logo.png"],
        &["do", DEMO, "record start trip.mp4"],
    ] {
        assert_has(&rig.fails("file", refused), "left as it is");
    }
    assert_has(&rig.mcp(&[]).call("screenshot", json!({"path": "logo.png"})).1, "left as it is");
    assert!(own.iter().all(|(name, bytes)| fs::read(rig.path(name)).unwrap() == *bytes));
    assert_eq!((rig.read("report/index.html"), rig.count(1, "launch")), (report, 0));

    rig.fails("usage", &["test", "a.steps", "--out", "new", "--junit", "new/index.html"]);
    rig.ok(&["shot", "--compare", "home", "--update-shots"]);
    assert!(!rig.path("--").exists());

    // A full disk used to leave an empty page.
    rig.write("report/index.html", "");
    for _ in 0..2 {
        rig.ok(&["test", "a.steps", "--junit", "j.xml", "--out", "report"]);
        rig.ok(&["do", "shot a.png", "shot a.jpg", "record start a.mp4", "record stop"]);
    }
    assert!(["a.png", "a.jpg"].iter().all(|it| image::open(rig.path(it)).is_ok()));
}

#[test]
fn a_damaged_record_hands_out_and_deletes_nothing_until_it_is_mended() {
    let rig = Rig::one();
    let udid = rig.json(&["claim", "--fresh", "--holder", "ada"])["udid"].clone();
    let named = |name: &str| {
        let files = walkdir::WalkDir::new(rig.path("")).into_iter().flatten();
        files.map(|it| it.into_path()).find(|it| it.ends_with(name)).unwrap()
    };
    for (name, refused) in [
        ("claims.json", &["prune"][..]),
        ("claims.json", &["button", "home", "--udid", udid.as_str().unwrap()]),
        ("claims.json", &["claim"]),
        ("pool.json", &["claim"]),
    ] {
        let (path, whole) = (named(name), fs::read(named(name)).unwrap());
        rig.ok(&["stop", "--all", "--force"]);
        fs::write(&path, &whole[..40]).unwrap();
        assert_has(&rig.fails("file", refused), &format!("{name}, is damaged"));
        assert_eq!(fs::read(&path).unwrap(), whole[..40]);
        fs::write(&path, whole).unwrap();
        assert_has(&rig.ok(&["prune"]), "deleted 0");
    }
    assert_eq!(rig.json(&["status", "--udid", "ada"])["udid"], udid);
}

#[test]
fn a_baseline_of_another_size_or_in_git_lfs_is_said_to_be_so() {
    let rig = Rig::one();
    rig.write("wide.png", picture(1_000_000, 1));
    assert_has(
        &rig.fails("assertion_failed", &["shot", "--compare", "wide.png"]),
        "differs in size",
    );
    let pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 12\n";
    rig.write("lfs.png", pointer);
    for updates in [&[][..], &["--update-shots"]] {
        assert_has(
            &rig.fails("file", &[&["shot", "--compare", "lfs.png"], updates].concat()),
            "git lfs pull",
        );
    }
    assert_eq!(rig.read("lfs.png"), pointer);
}

#[test]
fn a_step_file_is_refused_or_read_within_a_cap_on_memory_and_time() {
    let rig = Rig::one();
    let doubling: String =
        (1..40).map(|n| format!("var A{n} ${{A{m}}}${{A{m}}}\n", m = n - 1)).collect();
    let many: String = (0..2000).map(|n| format!("var B{n} x\n")).collect();
    let long = |word: &str| {
        format!("var A x\n{}tpa", format!("type {}\n", word.repeat(20_000)).repeat(20))
    };
    for (text, cause) in [
        (format!("var A0 xx\n{doubling}back"), "limit of 64 KiB"),
        (
            format!("var A {}\ntap {}", "x".repeat(60_000), "${A} ".repeat(10_000)),
            "limit of 64 KiB",
        ),
        (many, "limit of 1,000"),
        ("#\n".repeat(5_000_000), "100,000 lines"),
        (long("a "), "a.steps:22: there is no step"),
        (long("'a "), "a.steps:22: there is no step"),
    ] {
        rig.write("a.steps", text);
        // Seconds of CPU, which a busy machine does not use up. macOS has no cap on address space.
        let capped =
            format!("ulimit -t 5; ulimit -v 1000000 2>/dev/null; exec {PROGRAM} do --file a.steps");
        assert_has(&rig.command_of("/bin/sh", &["-c", &capped]).run().stderr, cause);
    }
}
