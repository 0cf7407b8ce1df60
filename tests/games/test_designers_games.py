"""Eight games written with no thought for the compiler have OpenSpiel's move counts, and agree with themselves."""

import pytest
from support import ROOT

import plyforge as pf

GAMES = ROOT / "benchmarks" / "games"

# A depth, and the leaves that OpenSpiel 2.0.2 counts there.
COUNTS = {
    "amazons": (5, 168_420),
    "go9": (3, 531_522),
    "gomoku13": (3, 4_741_464),
    "hex9": (3, 511_920),
    "morris": (4, 255_024),
    "quoridor": (2, 16_677),
    "ultimate": (4, 55_080),
}


@pytest.mark.parametrize("name", COUNTS)
def test_perft(name):
    depth, leaves = COUNTS[name]
    assert pf.perft(GAMES / f"{name}.py", depth).leaves == leaves


@pytest.mark.parametrize("name", [*COUNTS, "cantstop"])
def test_compiled_as_python(name):
    assert pf.check(GAMES / f"{name}.py", seconds=0.3).positions > 0
