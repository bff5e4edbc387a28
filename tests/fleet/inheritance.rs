//! What passes from one process to the next: variables and descriptors.

use std::os::unix::process::CommandExt;

use serde_json::json;
use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System, UpdateKind};

use crate::kit::{DEMO, Rig, Runnable, Usage};

#[test]
fn a_callers_variables_reach_its_own_launch_and_nobody_elses() {
    let rig = Rig::one();
    let run = |step: &str, variables: &[(&str, &str)]| {
        rig.command(&["do", step]).envs(variables.iter().copied()).ok();
    };
    run(DEMO, &[("PASSWORD", "hunter22"), ("SIMCTL_CHILD_TOKEN", "first")]);
    run(DEMO, &[]);
    run(&format!("{DEMO} --env B=flag"), &[("SIMCTL_CHILD_A", "third"), ("SIMCTL_CHILD_B", "b")]);
    let given: Vec<_> =
        rig.events(1, "launch_options").iter().map(|it| it["env"].clone()).collect();
    assert_eq!(given, [json!({"TOKEN": "first"}), json!({}), json!({"A": "third", "B": "flag"})]);
    assert_eq!(rig.ok(&["history"]), format!("{DEMO}\n{DEMO}\n{DEMO} --env B=flag\n"));

    let (mut system, pid) = (System::new(), Pid::from_u32(rig.supervisor_pid()));
    let wanted = ProcessRefreshKind::nothing().with_environ(UpdateKind::Always);
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), true, wanted);
    let environment = format!("{:?}", system.process(pid).unwrap().environ());
    assert!(environment.contains("HOME=") && !environment.contains("hunter22"), "{environment}");
}

#[test]
fn a_descriptor_that_the_supervisor_has_left_open_does_not_reach_a_companion() {
    const LEAKED: usize = 50;
    let rig = Rig::one();
    let mut serve = rig.command(&["serve"]);
    let leak = || {
        // SAFETY: `dup` may be called between fork and exec.
        (0..LEAKED).for_each(|_| _ = unsafe { libc::dup(0) });
        Ok(())
    };
    // SAFETY: the closure allocates nothing and takes no lock.
    unsafe { serve.pre_exec(leak) };
    let mut serve = rig.serve_with(&mut serve);
    rig.ok(&["warm"]);
    assert!(Usage::of(serve.pid()).descriptors > LEAKED);
    assert!(Usage::of(rig.companion_pid(1)).descriptors < LEAKED);
}
