#!/usr/bin/env bash
# Drives real UI libraries in headless Chromium with simfast, and judges each task by the page's own state.
# Usage: bench/web/run.sh [--quick] [--only WORD] [--keep DIR] [path/to/simfast]
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)

if ! cmp -s "$here/package-lock.json" "$here/node_modules/.installed"; then
  (cd "$here" && npm ci --ignore-scripts --no-audit --no-fund --loglevel=error)
  cp "$here/package-lock.json" "$here/node_modules/.installed"
fi
exec node "$here/main.js" "$@"
