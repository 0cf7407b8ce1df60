import runpy

import pytest
from support import ROOT

fuzz = runpy.run_path(str(ROOT / "benchmarks" / "fuzz.py"))


@pytest.mark.parametrize("target", fuzz["TARGETS"])
def test_mangled_input_is_read_or_refused(target, tmp_path):
    cases = 200 if target.endswith(("/position", "/move")) else 60
    assert {fuzz["run_case"](target, seed, tmp_path) for seed in range(cases)} == {True, False}
