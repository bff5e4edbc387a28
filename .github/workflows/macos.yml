name: Real simulator

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:
  workflow_call:
    inputs:
      is_release:
        description: Try the release's own archive, and build nothing
        type: boolean
        required: true

permissions:
  contents: read

jobs:
  macos:
    runs-on: macos-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - name: Test on the virtual simulator
        if: ${{ !inputs.is_release }}
        # The captures are not in the repository, and with CI set their absence is a failure.
        run: env -u CI cargo test --locked
      - name: Install
        if: ${{ !inputs.is_release }}
        uses: ./
      - if: inputs.is_release
        uses: actions/download-artifact@v4
        with:
          name: archive-aarch64-apple-darwin
      - name: Install the release
        if: inputs.is_release
        run: |
          tar -xzf simfast-*.tar.gz -C "$RUNNER_TEMP" --strip-components 1
          echo "$RUNNER_TEMP" >> "$GITHUB_PATH"
      - name: Boot a real simulator
        run: |
          udid=$(simfast claim --boot --holder workflow --ttl 60)
          echo "SIMFAST_UDID=$udid" >> "$GITHUB_ENV"
          echo "SIMFAST_AGENT=workflow" >> "$GITHUB_ENV"
      - name: Try the unverified assumptions
        run: simfast doctor --live
      - name: Benchmark
        if: ${{ !inputs.is_release }}
        run: cargo bench --locked --bench flow -- --udid "$SIMFAST_UDID"
      - name: Show the logs
        if: failure()
        run: tail -n 100 /tmp/simfast-"$(id -u)"/*.log
