name: Real emulator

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
  android:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    env:
      SIMFAST_PLATFORM: android
    steps:
      - uses: actions/checkout@v4
      - name: Install
        if: ${{ !inputs.is_release }}
        uses: ./
      - if: inputs.is_release
        uses: actions/download-artifact@v4
        with:
          name: archive-x86_64-unknown-linux-gnu
      - name: Install the release
        if: inputs.is_release
        run: |
          tar -xzf simfast-*.tar.gz -C "$RUNNER_TEMP" --strip-components 1
          echo "$RUNNER_TEMP" >> "$GITHUB_PATH"
      - name: Create an AVD
        run: |
          sudo chmod a+rw /dev/kvm
          export ANDROID_AVD_HOME="$HOME/.android/avd"
          echo "ANDROID_AVD_HOME=$ANDROID_AVD_HOME" >> "$GITHUB_ENV"
          mkdir -p "$ANDROID_AVD_HOME"
          tools="$ANDROID_HOME/cmdline-tools/latest/bin"
          image="system-images;android-35;google_apis;x86_64"
          "$tools/sdkmanager" --install emulator platform-tools "$image" < <(yes) > /dev/null
          "$tools/avdmanager" create avd --name Pixel_7 --device pixel_7 --package "$image"
      - name: Boot a real emulator
        run: |
          udid=$(simfast claim --boot --holder workflow --ttl 60)
          echo "SIMFAST_UDID=$udid" >> "$GITHUB_ENV"
          echo "SIMFAST_AGENT=workflow" >> "$GITHUB_ENV"
      - name: Try the unverified assumptions
        run: simfast doctor --live
      - name: Run a flow
        if: ${{ !cancelled() }}
        run: simfast test examples/settings.steps
      - name: Show the logs
        if: failure()
        run: tail -n 100 /tmp/simfast-"$(id -u)"/*.log
