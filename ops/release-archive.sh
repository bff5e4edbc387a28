#!/usr/bin/env bash
# Links simfast for Apple silicon, on a Mac or on Linux, and packs it in target/dist.
set -euo pipefail
cd "$(dirname "$0")/.."
target=aarch64-apple-darwin
# Without this, zig's linker would demand macOS 15.
export MACOSX_DEPLOYMENT_TARGET=13.0

if [ "$(uname)" = Darwin ]; then
  cargo build --locked --release --target "$target"
else
  # shellcheck source=ops/darwin-toolchain.sh
  source ops/darwin-toolchain.sh
  export CARGO_TARGET_AARCH64_APPLE_DARWIN_RUSTFLAGS="-L framework=$PWD/ops/frameworks"
  cargo zigbuild --locked --release --target "$target"
fi

package=$(cargo pkgid)
name="simfast-${package##*[#@]}-$target"
mkdir -p "target/dist/$name"
cp "${CARGO_TARGET_DIR:-target}/$target/release/simfast" LICENSE README.md "target/dist/$name"
cd target/dist
tar -czf "$name.tar.gz" "$name"
shasum -a 256 "$name.tar.gz" | tee "$name.tar.gz.sha256"
