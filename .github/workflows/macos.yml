name: Real simulator

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  macos:
    runs-on: macos-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - name: Test on the virtual simulator
        # The captures are not in the repository, and with CI set their absence is a failure.
        run: env -u CI cargo test --locked
      - name: Install
        run: cargo install --locked --path . --target-dir target
      - name: Boot a real simulator
        run: |
          udid=$(simfast claim --boot --holder workflow --ttl 60)
          echo "SIMFAST_UDID=$udid" >> "$GITHUB_ENV"
      - name: Try the unverified assumptions
        run: simfast doctor --live
      - name: Benchmark
        run: cargo bench --locked --bench flow -- --udid "$SIMFAST_UDID"
      - name: Show the logs
        if: failure()
        run: tail -n 100 /tmp/simfast-"$(id -u)"/*.log
