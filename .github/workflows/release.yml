name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  installer:
    strategy:
      fail-fast: false
      matrix:
        include:
          - {target: windows, runner: windows-latest}
          - {target: macos, runner: macos-latest}
          # The bundle takes libraries from this system, which must not need a glibc after 2.35.
          - {target: linux, runner: ubuntu-latest, container: "python:3.15-bookworm"}
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.container }}
    timeout-minutes: 45
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v7
      - name: The tag names this version
        if: github.ref_type == 'tag'
        run: grep -Fx "__version__ = \"${GITHUB_REF_NAME#v}\"" explorer/__init__.py
      - if: matrix.target != 'linux'
        uses: actions/setup-python@v7
        with:
          python-version: "3.15"
      - uses: mamba-org/setup-micromamba@v3
        with:
          init-shell: none
      - if: matrix.target == 'windows'
        run: choco install nsis --no-progress --yes
      - name: Build, install, smoke-test and uninstall
        run: python packaging/build.py ${{ matrix.target }} --test
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.target }}
          path: dist/*
          if-no-files-found: error

  publish:
    if: github.ref_type == 'tag'
    needs: installer
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum density-explorer-* > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --generate-notes density-explorer-* SHA256SUMS
