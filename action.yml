name: simfast
description: Install simfast, and run step files or Maestro flows on a simulator or emulator
inputs:
  flows:
    description: A step file, a Maestro flow or a folder of them. Leave it out to only install simfast
    default: ""
  flags:
    description: More flags for `simfast test`, separated by spaces or lines
    default: --boot
  report:
    description: The folder for junit.xml and the HTML report
    default: simfast-report
runs:
  using: composite
  steps:
    - id: source
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        hash=$(find Cargo.* build proto skills src -type f | sort | xargs cat | shasum -a 256 | cut -c 1-20)
        echo "hash=$hash" >> "$GITHUB_OUTPUT"
    - id: cache
      uses: actions/cache@v4
      with:
        path: ${{ runner.temp }}/simfast/bin
        key: simfast-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.hash }}
    - if: steps.cache.outputs.cache-hit != 'true'
      shell: bash
      env:
        REF: ${{ github.action_ref }}
      run: '"$GITHUB_ACTION_PATH/ops/action-install.sh" "$RUNNER_TEMP/simfast" "$REF"'
    - shell: bash
      run: echo "$RUNNER_TEMP/simfast/bin" >> "$GITHUB_PATH"
    - if: inputs.flows != ''
      shell: bash
      env:
        FLOWS: ${{ inputs.flows }}
        FLAGS: ${{ inputs.flags }}
        REPORT: ${{ inputs.report }}
      # xargs splits the flags and keeps their quotes, but runs nothing that is in them.
      run: printf '%s\n' "$FLAGS" --format=full | xargs simfast test "$FLOWS" --junit "$REPORT/junit.xml" --out "$REPORT"
