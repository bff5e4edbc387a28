#!/usr/bin/env bash
# Puts known faults back into a copy of the source, one at a time, and fails unless the oracle objects
# to each. The operands name the faults; by default, all.
set -euo pipefail
cd "$(dirname "$0")/../.."

# In the usual folder, cargo would later take the faulty build for the true one.
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$PWD/target}/faults
copy=$(mktemp -d)
trap 'rm -rf "$copy"' EXIT
git ls-files -z | xargs -0 tar -c | tar -x -C "$copy"
cd "$copy"
git apply bench/living/faults.patch

# Some faults show rarely, so it goes on with other apps until the oracle objects.
try() {
    local round counts verdict=kept
    for ((round = 1; round <= $2; round++)); do
        FAULT=$1 bench/living/run.sh 2000 $(((round - 1) * 1000)) >run.log 2>&1 || verdict=objects
        grep -q ' steps, of which ' run.log || { cat run.log; exit 1; }
        [ "$verdict" = kept ] || break
    done
    counts=$(grep -E '^ +[1-9][0-9]* (wrong|doubled|false|broken)' run.log | tr -s ' \n' ' ') || true
    printf '%-22s %-8s in round %2d:%s\n' "$1" "$verdict" $((round > $2 ? $2 : round)) "$counts"
    [ "$verdict" = objects ]
}

if try none 1; then
    exit 1
fi
missed=0
faults=${*:-$(grep -o 'fault("[a-z_]*")' bench/living/faults.patch | cut -d'"' -f2 | sort -u)}
for fault in $faults; do
    try "$fault" 20 || missed=1
done
exit "$missed"
