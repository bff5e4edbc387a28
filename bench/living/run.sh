#!/usr/bin/env bash
# Has the oracle judge this many steps on living apps. The second operand is the first app's seed.
# With SIMFAST_LOG=debug, each objection comes with the request's log.
set -euo pipefail
cd "$(dirname "$0")/../.."

LIVING_STEPS=${1:-100000} LIVING_SEED=${2:-0} cargo test --locked --lib living -- --nocapture
