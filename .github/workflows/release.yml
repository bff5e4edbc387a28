name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        include:
          - {runner: macos-latest, target: aarch64-apple-darwin}
          - {runner: macos-latest, target: x86_64-apple-darwin}
          - {runner: ubuntu-latest, target: aarch64-unknown-linux-gnu}
          - {runner: ubuntu-latest, target: x86_64-unknown-linux-gnu}
    runs-on: ${{ matrix.runner }}
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v4
      - name: Check that the tag is the version
        run: grep -Fx "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
      - if: runner.os == 'Linux'
        run: pip install ziglang==0.17.1 cargo-zigbuild==0.24.1
      - run: rustup target add "$TARGET" && ops/release-archive.sh "$TARGET"
      - uses: actions/upload-artifact@v4
        with:
          name: archive-${{ matrix.target }}
          path: target/dist/*.tar.gz
          if-no-files-found: error

  real-simulator:
    needs: build
    uses: ./.github/workflows/macos.yml
    with:
      is_release: true

  real-emulator:
    needs: build
    uses: ./.github/workflows/android.yml
    with:
      is_release: true

  publish:
    needs: [real-simulator, real-emulator]
    runs-on: ubuntu-latest
    permissions:
      contents: write
      id-token: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          pattern: archive-*
          merge-multiple: true
          path: dist
      - run: python3 ops/package.py dist
      - uses: actions/checkout@v4
        with:
          repository: ${{ github.repository_owner }}/homebrew-tap
          token: ${{ secrets.HOMEBREW_TAP_TOKEN }}
          path: tap
      - name: Publish the archives
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" --verify-tag --notes-file CHANGELOG.md dist/*.tar.gz dist/SHA256SUMS dist/server.json
      - name: Publish to npm, the main package last
        env:
          NODE_AUTH_TOKEN: ${{ secrets.NPM_TOKEN }}
        run: |
          registry=$(npm config get registry)
          npm config set "${registry#https:}:_authToken" "$NODE_AUTH_TOKEN"
          for package in ./dist/simfast-{darwin,linux}-*.tgz "./dist/simfast-${GITHUB_REF_NAME#v}.tgz"; do
            npm publish --provenance --access public "$package"
          done
      - name: Publish the Homebrew formula
        working-directory: tap
        run: |
          install -D -m 644 ../dist/simfast.rb Formula/simfast.rb
          git add Formula
          git -c user.name="$GITHUB_ACTOR" -c user.email="$GITHUB_ACTOR@users.noreply.github.com" commit -m "simfast $GITHUB_REF_NAME"
          git push
