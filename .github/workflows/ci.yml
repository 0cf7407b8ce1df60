name: CI

on: [push, pull_request]

permissions:
  contents: read

jobs:
  checks:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    env:
      # The public game collections are not in this repository. "none" skips the tests that read them, and pytest's
      # summary lists those; every other test must run.
      PLYFORGE_DATA: none
      # The runner has Chromium already, and Ubuntu's package of it is a snap.
      CI_PACKAGES: stockfish fairy-stockfish gnuchess grhino gnubg
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # pip clones the checkout for the install from a git URL
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
          cache: pip
          cache-dependency-path: constraints.txt
      - run: .ci/run
