//! Sandboxes, and runtime folders that are gone or cannot be trusted.

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown, symlink};
use std::os::unix::net::UnixListener;
use std::os::unix::process::CommandExt;
use std::path::Path;

use rustix::process::geteuid;
use serde_json::json;

use crate::kit::{
    PROGRAM, Rig, Runnable, assert_has, await_exit, copy_program, error_message, eventually,
};

const NOBODY: u32 = 65534;

fn chmod(path: &Path, mode: u32) {
    fs::set_permissions(path, Permissions::from_mode(mode)).unwrap();
}

#[test]
fn a_denied_core_simulator_is_named_and_leaves_no_supervisor() {
    let rig = Rig::new(1, json!({"sandboxed": true}));
    let message = rig.fails("sandbox", &["ps"]);
    assert_has(&message, "com.apple.CoreSimulator.CoreSimulatorService");
    assert_eq!(rig.greeting(), None);
    rig.set(1, json!({"sandboxed": false}));
    rig.ok(&["warm"]);

    rig.set(1, json!({"sandboxed": true}));
    rig.fails("sandbox", &["claim"]);
    assert_eq!(rig.status(1)["state"], "ready");
}

#[test]
fn a_denied_socket_is_not_taken_for_a_stale_one() {
    let rig = Rig::one();
    let (folder, socket, program) =
        (rig.path("run"), rig.path("run/supervisor.sock"), rig.path("simfast"));
    fs::create_dir(&folder).unwrap();
    chmod(&folder, 0o700);
    let _listener = UnixListener::bind(&socket).unwrap();
    chmod(&socket, 0);
    let inode = fs::metadata(&socket).unwrap().ino();
    copy_program(PROGRAM.as_ref(), &program);
    let mut client = rig.json_command_of(&program, &["see"]);
    // No mode denies root anything.
    if geteuid().is_root() {
        [rig.path(""), program].iter().for_each(|path| chmod(path, 0o755));
        chown(&folder, Some(NOBODY), None).unwrap();
        client.uid(NOBODY).gid(NOBODY);
    }
    assert_has(error_message(&client.run().reply(), "sandbox"), socket.to_str().unwrap());
    assert_eq!(fs::metadata(&socket).unwrap().ino(), inode);
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    fs::remove_file(socket).unwrap();
}

#[test]
fn a_deleted_runtime_folder_is_made_again_and_strands_nothing() {
    let rig = Rig::one();
    rig.ok(&["warm"]);
    let stranded = [rig.supervisor_pid(), rig.companion_pid(1)];
    fs::rename(rig.path("run"), rig.path("trash")).unwrap();
    fs::remove_dir_all(rig.path("trash")).unwrap();
    rig.ok(&["see"]);
    let successor = rig.supervisor_pid();
    stranded.into_iter().for_each(await_exit);
    rig.ok(&["see"]);
    assert_eq!(rig.supervisor_pid(), successor);
    assert_eq!(fs::metadata(rig.path("run")).unwrap().mode() & 0o777, 0o700);
}

#[test]
fn a_supervisor_that_would_be_missed_outlives_its_folder() {
    let (served, claimed) = (Rig::one(), Rig::one());
    let _serve = served.serve();
    claimed.ok(&["claim", "--holder", "ada"]);
    for rig in [&served, &claimed] {
        rig.ok(&["warm"]);
        let supervisor = rig.supervisor_pid();
        // In one step, as the folder could be made again halfway through its deletion.
        fs::rename(rig.path("run"), rig.path("trash")).unwrap();
        fs::remove_dir_all(rig.path("trash")).unwrap();
        eventually("it listens again", || rig.greeting().is_some());
        rig.ok(&["see"]);
        assert_eq!(rig.supervisor_pid(), supervisor);
        rig.fails("supervisor", &["serve"]);
    }
    claimed.ok(&["stop", "--all"]);
    assert_eq!(claimed.status(1)["holder"], "ada");
}

#[test]
fn an_unsafe_runtime_folder_is_refused_by_name() {
    let rig = Rig::one();
    let [target, link, shared, mut foreign] =
        ["target", "link", "shared", "foreign"].map(|name| rig.path(name));
    [&target, &shared, &foreign].into_iter().for_each(|folder| fs::create_dir(folder).unwrap());
    symlink(&target, &link).unwrap();
    chmod(&shared, 0o777);
    if geteuid().is_root() {
        chown(&foreign, Some(NOBODY), None).unwrap();
    } else {
        foreign = "/usr".into();
    }
    for (folder, fault) in [
        (link, "symbolic link"),
        (shared, "other users"),
        (foreign, "belongs to user"),
        (rig.path(&"long".repeat(25)), "too long"),
    ] {
        let reply =
            rig.json_command(&["see"]).env("SIMFAST_RUNTIME_DIR", folder.join("")).run().reply();
        let message = error_message(&reply, "runtime_dir");
        assert_has(message, fault);
        assert_has(message, folder.to_str().unwrap());
    }
    assert_eq!((fs::read_dir(target).unwrap().count(), rig.tool_calls().len()), (0, 0));
}
