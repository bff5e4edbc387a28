//! Runs the supervisor in this process.

use std::io::{self, Write};

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit, setsid};

use crate::common::RuntimeDir;
use crate::common::prelude::*;
use crate::platform::android::{AndroidPlatform, Sdk};
use crate::platform::ios::{IosPlatform, Mac, Tools};
use crate::supervisor::platforms::Platforms;
use crate::transport::client::StartReport;
use crate::transport::server::{Ending, OwnProgram, Supervisor};

/// The most that macOS allows whatever the hard limit says. Its default of 256 suits about 30 simulators.
const DESCRIPTORS: u64 = 10_240;

/// A debug build needs more than the usual 2 MiB to parse a tree of 200 levels.
const STACK_BYTES: usize = 8 << 20;

/// Lays out that many virtual simulators and their tools in a folder.
pub type Provision = fn(&Path, u32) -> io::Result<()>;

pub fn in_foreground(dir: RuntimeDir, provision: Provision) -> Result<()> {
    let (socket, program) = (dir.socket(), OwnProgram::find()?);
    let ending = serve(dir, provision, Some(program.clone()), |started| {
        if started.is_ok() {
            _ = writeln!(io::stderr(), "listening on {}", socket.display());
        }
    });
    match ending? {
        Ending::Stopped => Ok(()),
        Ending::Retired => Err(program.restart()),
    }
}

/// For a supervisor that a client starts. The client reads one line, and does not wait any longer.
pub fn detached(dir: RuntimeDir, provision: Provision) -> Result<()> {
    _ = setsid();
    // A pipe that the client's own parent left open would stay open for as long as we live.
    // SAFETY: this process has opened nothing and has one thread, so nothing owns these descriptors.
    unsafe { close_fds::close_open_fds(3, &[]) };
    let announce = |started: StartReport| {
        _ = serde_json::to_string(&started).map(|line| writeln!(io::stdout(), "{line}"));
    };
    serve(dir, provision, None, announce).map(drop)
}

fn serve(
    dir: RuntimeDir,
    provision: Provision,
    served_from: Option<OwnProgram>,
    announce: impl FnOnce(StartReport),
) -> Result<Ending> {
    let limit = getrlimit(Resource::Nofile);
    let wanted = limit.maximum.unwrap_or(u64::MAX).min(DESCRIPTORS);
    let current = limit.current.map(|current| current.max(wanted));
    _ = setrlimit(Resource::Nofile, Rlimit { current, ..limit });
    let mut runtime = tokio::runtime::Builder::new_multi_thread();
    let runtime = runtime.worker_threads(4).thread_stack_size(STACK_BYTES).enable_all().build();
    runtime.context(Code::Supervisor, "cannot start")?.block_on(async {
        let start = async {
            let (tools, sdk) = tools(&dir, provision)?;
            let ios = IosPlatform::on(Arc::new(Mac { tools, runtime_folder: dir.path().into() }));
            let (storage, android) = (ios.storage_folder(), AndroidPlatform::on(Arc::new(sdk)));
            let platforms = Platforms(vec![Arc::new(ios), Arc::new(android)]);
            Supervisor::start(dir, platforms, storage, served_from).await
        };
        let started = start.await;
        announce(started.as_ref().map(drop).map_err(Clone::clone));
        started?.serve().await
    })
}

fn tools(dir: &RuntimeDir, provision: Provision) -> Result<(Tools, Sdk)> {
    let (tools, sdk) = (Tools::from_env()?, Sdk::from_env(dir.path())?);
    // The folder that we were started in must stay free to be deleted or unmounted.
    std::env::set_current_dir("/").context(Code::Supervisor, "cannot leave the working folder")?;
    let Some(count) = dir.virtual_count else { return Ok((tools, sdk)) };
    let fleet = dir.path().join("fleet");
    dir.ensure()?;
    provision(&fleet, count)
        .map_err(|error| dir.explain("lay out the virtual simulators", error))?;
    Ok((tools.confined_to(&fleet), sdk.confined_to(&fleet)))
}
