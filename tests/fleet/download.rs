//! Fetching a companion, from a server of the test's own.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::os::unix::fs::symlink;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::json;
use sha2::{Digest, Sha256};

use crate::kit::{PROGRAM, Rig, assert_has, udid};

struct Mirror {
    rig: Rig,
    fetches: Arc<AtomicUsize>,
}

impl Mirror {
    /// Announces a whole archive and its checksum, then sends what `damage` leaves of it.
    fn new(simulators: u32, damage: fn(&mut Vec<u8>)) -> Mirror {
        let rig = Rig::new(simulators, json!({}));
        rig.uninstall("idb_companion");
        symlink(which::which("curl").unwrap(), rig.path("bin/curl")).unwrap();
        let mut archive = archive(&rig);
        let (length, sha256) = (archive.len(), format!("{:x}", Sha256::digest(&archive)));
        damage(&mut archive);
        let server = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}/companion.tar.gz", server.local_addr().unwrap());
        let fetches = Arc::new(AtomicUsize::new(0));
        let counted = fetches.clone();
        std::thread::spawn(move || {
            for mut stream in server.incoming().flatten() {
                BufReader::new(&stream).lines().map_while(Result::ok).find(String::is_empty);
                counted.fetch_add(1, Ordering::SeqCst);
                _ = write!(stream, "HTTP/1.1 200 OK\r\nContent-Length: {length}\r\n\r\n");
                _ = stream.write_all(&archive);
            }
        });
        let rig = rig
            .with_env("SIMFAST_COMPANION_URL", &url)
            .with_env("SIMFAST_COMPANION_SHA256", &sha256);
        Mirror { rig: rig.with_env("SIMFAST_NO_DOWNLOAD", "0"), fetches }
    }

    fn cached(&self) -> Vec<PathBuf> {
        let cache = if cfg!(target_os = "macos") { "Library/Caches" } else { ".cache" };
        let entries = fs::read_dir(self.rig.path(cache).join("simfast/companion"));
        entries.into_iter().flatten().map(|entry| entry.unwrap().path()).collect()
    }
}

/// A release whose program hands over to the stand-in companion.
fn archive(rig: &Rig) -> Vec<u8> {
    let stand_in = rig.path("off-path/idb_companion");
    fs::create_dir(rig.path("off-path")).unwrap();
    symlink(PROGRAM, &stand_in).unwrap();
    let script = format!("#!/bin/sh\nexec {} \"$@\"\n", stand_in.display());
    let mut tar = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::fast()));
    for (path, text) in [("idb_companion", script.as_str()), ("Resources/guest", "reader")] {
        let mut header = tar::Header::new_gnu();
        header.set_size(text.len() as u64);
        header.set_mode(0o755);
        tar.append_data(&mut header, path, text.as_bytes()).unwrap();
    }
    tar.into_inner().unwrap().finish().unwrap()
}

#[test]
fn simultaneous_uses_fetch_one_archive_and_install_all_of_it() {
    let mirror = Mirror::new(3, |_| {});
    let calls = [1, 2, 3].map(|number| mirror.rig.spawn(&["see", "--udid", &udid(number)]));
    for reply in calls.map(|call| call.reply()) {
        assert_eq!(reply["backend"], "companion", "{reply}");
    }
    mirror.rig.ok(&["stop", "--all"]);
    mirror.rig.ok_on(1, &["warm"]);
    assert_eq!(mirror.fetches.load(Ordering::SeqCst), 1);
    let [home] = &mirror.cached()[..] else { panic!("{:?}", mirror.cached()) };
    assert_eq!(fs::read_to_string(home.join("Resources/guest")).unwrap(), "reader");
}

#[test]
fn a_tampered_or_cut_archive_leaves_nothing_and_names_homebrew() {
    let tampered = Mirror::new(1, |archive| archive[4] ^= 1);
    let cut = Mirror::new(1, |archive| archive.truncate(archive.len() / 2));
    for (mirror, reason) in [(tampered, "SHA-256"), (cut, "curl")] {
        let message = mirror.rig.fails("tool_missing", &["see"]);
        assert_has(&message, reason);
        assert_has(&message, "brew trust meta/fb && brew install meta/fb/idb-companion");
        assert_eq!((mirror.cached(), mirror.rig.calls_with("idb_companion")), (vec![], 0));
    }
}

#[test]
fn nothing_is_fetched_when_downloads_are_off() {
    let Mirror { rig, fetches } = Mirror::new(1, |_| {});
    let rig = rig.with_env("SIMFAST_NO_DOWNLOAD", "1");
    assert_has(
        &rig.fails("tool_missing", &["see"]),
        "brew trust meta/fb && brew install meta/fb/idb-companion",
    );
    assert_eq!(fetches.load(Ordering::SeqCst), 0);
}
