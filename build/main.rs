//! Generates the gRPC code, and stamps the build so that two copies can tell which is newer.

mod source_hash;

use std::error::Error;
use std::fs;
use std::time::{SystemTime, UNIX_EPOCH};

use sha2::{Digest, Sha256};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=proto");
    println!("cargo::rerun-if-changed=src");
    // The rpc named `connect` would clash with the constructor that the transport code adds.
    tonic_prost_build::configure()
        .build_transport(false)
        .compile_fds(protox::compile(["idb.proto"], ["proto"])?)?;

    let mut source = Sha256::new();
    for entry in walkdir::WalkDir::new("src").sort_by_file_name() {
        let path = entry?.into_path();
        if path.extension().is_some_and(|extension| extension == "rs") {
            source_hash::add(fs::read_to_string(path)?.parse()?, &mut source);
        }
    }
    let built_at = SystemTime::now().duration_since(UNIX_EPOCH)?.as_secs();
    println!("cargo::rustc-env=SIMFAST_BUILD={built_at} {:.12x}", source.finalize());
    Ok(())
}
