#!/usr/bin/env bash
# Puts simfast in FOLDER/bin, for the GitHub Action. At a release's tag it downloads that release.
# At any other ref it builds this source, as no archive was made from it.
set -euo pipefail
folder=$1 ref=$2
source=$(cd "$(dirname "$0")/.." && pwd)
manifest() { sed -n "s/^$1 = \"\(.*\)\"$/\1/p" "$source/Cargo.toml"; }
version=$(manifest version)

if [ "$ref" != "v$version" ]; then
  exec cargo install --locked --path "$source" --root "$folder"
fi
cpu=$(uname -m | sed s/arm64/aarch64/)
system=$([ "$(uname)" = Darwin ] && echo apple-darwin || echo unknown-linux-gnu)
name=simfast-$version-$cpu-$system
mkdir -p "$folder/bin"
cd "$folder"
for file in "$name.tar.gz" SHA256SUMS; do
  curl --fail --silent --show-error --location --retry 3 --remote-name "$(manifest repository)/releases/download/$ref/$file"
done
grep -F " $name.tar.gz" SHA256SUMS | shasum -a 256 --check
tar -xzf "$name.tar.gz" -C bin --strip-components 1 "$name/simfast"
