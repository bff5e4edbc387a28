#!/usr/bin/env bash
# Builds simfast with full optimisation, and packs it in target/dist.
# Usage: ops/release-archive.sh [TARGET]. The default is Apple silicon, which Linux can build too.
set -euo pipefail
cd "$(dirname "$0")/.."
target=${1:-aarch64-apple-darwin}
# Without this, zig's linker would demand macOS 15.
export MACOSX_DEPLOYMENT_TARGET=13.0

case $(uname),$target in
Darwin,*) cargo build --locked --profile dist --target "$target" ;;
*,aarch64-apple-darwin)
  # shellcheck source=ops/darwin-toolchain.sh
  source ops/darwin-toolchain.sh
  export CARGO_TARGET_AARCH64_APPLE_DARWIN_RUSTFLAGS="-L framework=$PWD/ops/frameworks"
  cargo zigbuild --locked --profile dist --target "$target"
  ;;
# zig links against an old glibc, so that the program runs on older systems than this one.
*) cargo zigbuild --locked --profile dist --target "$target.2.28" ;;
esac

package=$(cargo pkgid)
name="simfast-${package##*[#@]}-$target"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$work/$name" target/dist
cp "${CARGO_TARGET_DIR:-target}/$target/dist/simfast" LICENSE README.md "$work/$name"
tar -czf "target/dist/$name.tar.gz" -C "$work" "$name"
