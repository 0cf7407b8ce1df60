"""Everyday Python gives the same answers compiled. Each snippet is a function of a game, tried on random states."""

import runpy
from pathlib import Path

import pytest
from jit_support import assert_same, sample_states

STATES = sample_states(24)
SNIPPETS = {
    f"{file.stem}.{name}": function
    for file in sorted(Path(__file__).with_name("snippets").glob("*.py"))
    for name, function in runpy.run_path(str(file)).items()
    if name.startswith("case_")
}


@pytest.mark.parametrize("name", SNIPPETS)
def test_compiled_as_python(name):
    assert_same(SNIPPETS[name], STATES)
