#!/usr/bin/env bash
# Puts known faults back into a copy of the source, one at a time, and fails unless the oracle objects
# to each. The operand is the number of steps for each fault.
set -euo pipefail
cd "$(dirname "$0")/../.."

# In the usual folder, cargo would later take the faulty build for the true one.
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$PWD/target}/faults
copy=$(mktemp -d)
trap 'rm -rf "$copy"' EXIT
git ls-files -z | xargs -0 tar -c | tar -x -C "$copy"
cd "$copy"
git apply bench/living/faults.patch

verdicts() {
    FAULT=$1 bench/living/run.sh "$steps" >run.log 2>&1 && status=kept || status=objects
    counts=$(grep -E '^ +[1-9][0-9]* (wrong|doubled|false|broken)' run.log | tr -s ' \n' ' ') || true
    grep -q ' steps, of which ' run.log || { cat run.log; exit 1; }
    printf '%-20s %-8s%s\n' "$1" "$status" "$counts"
}

steps=${1:-2000}
verdicts none
[ "$status" = kept ]
missed=0
for fault in $(grep -o 'fault("[a-z_]*")' bench/living/faults.patch | cut -d'"' -f2 | sort -u); do
    verdicts "$fault"
    [ "$status" = objects ] || missed=1
done
exit "$missed"
