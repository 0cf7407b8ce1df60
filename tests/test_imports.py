"""`make lint` holds the source to the contracts in pyproject.toml. These tests show that each of them can fail."""

import os
import shutil
import subprocess
import sys

import pytest
from support import ROOT

LINT = "import sys; from importlinter.cli import lint_imports; sys.exit(lint_imports(no_cache=True))"
LAYERS = "Imports point down the layers"
CYCLES = "No files import each other"
GAMES = "Evaluation, search, solving and memory know no game"


@pytest.mark.parametrize(
    ("file", "addition", "contract"),
    [
        ("records/record.py", "import plyforge.arena.statistics", LAYERS),
        ("arena/statistics.py", "def late():\n    import plyforge.arena.standings", CYCLES),
        ("arena/statistics.py", "if TYPE_CHECKING:\n    import plyforge.arena.standings", CYCLES),
        ("games/__init__.py", "import plyforge.games.positions", CYCLES),
        ("search/agent.py", "import plyforge.games.chess.board", GAMES),
    ],
    ids=["upwards", "in a function", "for types", "with its package", "a search that knows a game"],
)
def test_a_wrong_import_breaks_its_contract(file, addition, contract, tmp_path):
    shutil.copytree(ROOT / "src" / "plyforge", tmp_path / "plyforge", ignore=shutil.ignore_patterns("*.safetensors"))
    with (tmp_path / "plyforge" / file).open("a", encoding="utf-8") as source:
        source.write(f"\n{addition}\n")
    variables = os.environ | {"PYTHONPATH": str(tmp_path), "PYTHONUTF8": "1"}
    linted = subprocess.run(
        [sys.executable, "-c", LINT], cwd=ROOT, env=variables, capture_output=True, encoding="utf-8"
    )
    broken = [line.partition(" BROKEN")[0] for line in linted.stdout.splitlines() if " BROKEN" in line]
    assert linted.returncode == 1 and broken == [contract], linted.stdout + linted.stderr
