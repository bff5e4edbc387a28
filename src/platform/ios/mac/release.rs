//! The companion release that is fetched if none is installed.

use std::fs::File;

use crate::common::prelude::*;
use crate::platform::tools::download::Pin;

const URL: &str =
    "https://github.com/facebook/idb/releases/download/v1.7.8/idb-companion.macos-arm64.tar.gz";
const PROGRAM: &str = "idb_companion";

pub const COMPANION: Pin = Pin {
    name: "companion",
    url: if cfg!(all(target_os = "macos", target_arch = "aarch64")) { Some(URL) } else { None },
    sha256: "44369a2df0b62e3a1764de61bd09280999c7e9b27ea8f20bff1ea3a9db0302a2",
    file: PROGRAM,
    unpack,
};

fn unpack(archive: &Path, folder: &Path) -> Result<()> {
    let archive = File::open(archive).context(Code::File, "cannot read the archive")?;
    let mut tar = tar::Archive::new(flate2::read::GzDecoder::new(archive));
    tar.unpack(folder).context(Code::File, "cannot unpack the archive")?;
    if !folder.join(PROGRAM).is_file() || !folder.join("Resources").is_dir() {
        bail!(ToolMissing, "the archive lacks {PROGRAM} or its Resources folder");
    }
    Ok(())
}
