#!/usr/bin/env bash
# Installs the committed source as users would, from the packaged crate, from git and from npm, and
# uses each copy outside the checkout. Any flags, such as --debug, go to `cargo install`.
set -euo pipefail
cd "$(dirname "$0")/.."

checkout=$PWD
# Shared, so that the dependencies are built once.
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$checkout/target}
work=$(mktemp -d /tmp/simfast-install.XXXX)
export SIMFAST_RUNTIME_DIR=$work/run
trap 'rm -rf "$work"' EXIT

use() (
    simfast=$1/bin/simfast
    trap 'jobs -p | xargs -r kill; "$simfast" --virtual stop --all' EXIT
    "$simfast" --virtual "do" "launch com.apple.Preferences" "tap General" | grep -F "Software Update"
    "$simfast" --virtual test crate/examples/suite --out report
    mkfifo address
    "$simfast" --virtual watch --no-open >address &
    read -r url <address
    rm address
    curl --silent --fail --noproxy '*' "${url}main.js" | grep -F EventSource >/dev/null
    grep -m 1 -o '"jpeg":' <(curl --silent --no-buffer --noproxy '*' --max-time 20 "${url}updates")
)

cargo package --locked --no-verify
mkdir "$work/crate"
tar -xzf "$CARGO_TARGET_DIR"/package/simfast-*.crate -C "$work/crate" --strip-components 1
cd "$work"
cargo install --locked --path crate --root from-crate "$@"
use from-crate
cargo install --locked --git "file://$checkout" --root from-git "$@"
use from-git

# Packs the crate's program for this machine, as a release would, and gives the folder.
pack() {
    local name
    name=$(from-crate/bin/simfast --version | tr ' ' -)
    mkdir -p "$name/$name-$host"
    cp from-crate/bin/simfast "$name/$name-$host"
    tar -czf "$name/$name-$host.tar.gz" -C "$name" "$name-$host"
    python3 crate/ops/package.py --partial "$name" >&2
    echo "$work/$name"
}
host=$(rustc --print host-tuple)
first=$(pack)
perl -0pi -e 's/(name = "simfast"\nversion = ")/${1}9/' crate/Cargo.toml crate/Cargo.lock
cargo install --locked --path crate --root from-crate --force "$@"
second=$(pack)
python3 "$checkout/ops/check_npm.py" "$first" "$second"
echo "Every copy works"
