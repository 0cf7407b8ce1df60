name: CI

on: [push, pull_request]

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    env:
      # The public game collections are not in this repository. "none" skips the tests that read them, and pytest's
      # summary lists those; every other test must run.
      PLYFORGE_DATA: none
      # The runner has Chromium already, and Ubuntu's package of it is a snap.
      CI_PACKAGES: stockfish fairy-stockfish gnuchess grhino gnugo gnubg locales
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # pip clones the checkout for the install from a git URL
      - uses: actions/setup-python@v5
        with:
          # .ci/run finds each of these on PATH, so it needs no conda here.
          python-version: |
            3.11
            3.12
            3.13
            3.14
            3.15
          cache: pip
          cache-dependency-path: constraints.txt
      - run: .ci/run

  # The main job from an install, and the tests of what differs between systems. None needs an engine or game data.
  other-systems:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
        python: ["3.11", "3.15"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    env:
      PLYFORGE_DATA: none
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
          cache: pip
          cache-dependency-path: constraints.txt
      - run: python -m pip install -c constraints.txt -e . build pytest pytest-xdist hypothesis psutil nbclient ipykernel
      - run: python .ci/installs.py
      - run: >-
          python -m pytest -n 2 -ra tests/jit tests/storage tests/formats tests/memory tests/adapters/uci
          tests/players/engines/test_faults.py tests/cli/test_consoles.py -k "not outside_engine_learns"
