# shellcheck shell=bash
# Source this from the project's root on Linux. It puts a Rust that can target Apple silicon on
# PATH, installing it from conda-forge first if need be. The standard library has to match its
# compiler exactly, hence a second toolchain and a second target folder.
darwin=${SIMFAST_DARWIN_DIR:-$PWD/target/darwin}
if [ ! -x "$darwin/rust/bin/cargo" ]; then
  micromamba create --quiet --yes --prefix "$darwin/rust" --channel conda-forge \
    rust=1.96.0 rust-std-aarch64-apple-darwin=1.96.0
fi
# zig compiles QuickJS's C for a Mac, and links.
if [ ! -x "$darwin/zig/bin/cargo-zigbuild" ]; then
  python3 -m venv "$darwin/zig"
  "$darwin/zig/bin/pip" install --quiet ziglang==0.17.1 cargo-zigbuild==0.24.1
fi
export PATH="$darwin/rust/bin:$darwin/zig/bin:$PATH" CARGO_TARGET_DIR="$darwin/target"
