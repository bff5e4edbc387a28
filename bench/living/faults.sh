#!/usr/bin/env bash
# Puts known faults back into a copy of the source, one at a time, and fails unless the oracle objects
# to each. The operands name the faults; by default, all.
set -euo pipefail
cd "$(dirname "$0")/../.."

export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$PWD/target}
copy=$(mktemp -d)
trap 'rm -rf "$copy"' EXIT
git ls-files -z | xargs -0 tar -c | tar -x -C "$copy"
cd "$copy"
git apply bench/living/faults.patch
# With a version of its own, the faulty build shares its dependencies and is never taken for the true one.
perl -0pi -e 's/(name = "simfast"\nversion = "[^"]*)/$1-faults/' Cargo.toml Cargo.lock

# Every run has the same apps, so only the fault can change the verdict.
objects() {
    local counts verdict=passes
    FAULT=$1 bench/living/run.sh 3000 >run.log 2>&1 || verdict=objects
    grep -q ' misled in all' run.log || { cat run.log; exit 1; }
    counts=$(grep -oE '^ +[1-9][0-9]* (wrong|doubled|false|broken) [a-z]+' run.log | tr -s ' \n' ' ') || true
    printf '%-22s %-8s%s\n' "$1" "$verdict" "$counts"
    [ "$verdict" = objects ]
}

if objects none; then
    exit 1
fi
missed=0
faults=${*:-$(grep -o 'fault("[a-z_]*")' bench/living/faults.patch | cut -d'"' -f2 | sort -u)}
for fault in $faults; do
    objects "$fault" || missed=1
done
exit "$missed"
