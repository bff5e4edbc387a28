//! Generates the gRPC code and the list of verbs, and stamps the build so that two copies can tell which is newer.

mod source_hash;

use std::error::Error;
use std::path::Path;
use std::time::{SystemTime, UNIX_EPOCH};
use std::{env, fs, io};

use sha2::{Digest, Sha256};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=proto");
    println!("cargo::rerun-if-changed=src");
    // The rpc named `connect` would clash with the constructor that the transport code adds.
    tonic_prost_build::configure()
        .build_transport(false)
        .compile_fds(protox::compile(["idb.proto", "emulator.proto"], ["proto"])?)?;

    fs::write(Path::new(&env::var("OUT_DIR")?).join("verbs.rs"), list_of_verbs()?)?;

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

/// rustfmt does not follow modules that a macro declares, so the list is read from plain `mod` lines.
fn list_of_verbs() -> io::Result<String> {
    let lines = fs::read_to_string("src/verbs/mod.rs")?;
    let modules = lines.lines().filter_map(|it| it.strip_prefix("pub mod ")?.strip_suffix(';'));
    let entry = |module: &str| {
        let words = module.trim_start_matches("r#").split('_');
        let name: String = words.map(|word| word[..1].to_uppercase() + &word[1..]).collect();
        format!("{module}::{name} ")
    };
    Ok(format!("verbs! {{ {} }}", modules.map(entry).collect::<String>()))
}
