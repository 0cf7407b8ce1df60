"""Running out of memory ends a command with one sentence, whatever Python calls it."""

import errno
import sys

import numpy as np
import pytest
import safetensors.numpy
from command_support import contents, run, run_fresh
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from support import CONNECT_FOUR, short_runs

import plyforge as pf
from plyforge import exhaustion
from plyforge.exhaustion import OUT_OF_MEMORY
from plyforge.storage.tensors import write_tensors

DISGUISES = [ImportError("failed to map segment"), RuntimeError("can't start new thread"), SystemError("no error set")]

# Once the run has learned from more games, the process may map no more than it has.
CAP = """
import psutil, resource
from plyforge.learning.selfplay.method import SelfPlay

def learn(self, budget, usual=SelfPlay.learn):
    for _ in usual(self, budget):
        size = psutil.Process().memory_info().vms
        resource.setrlimit(resource.RLIMIT_AS, (size, resource.getrlimit(resource.RLIMIT_AS)[1]))
        yield

SelfPlay.learn = learn
"""


def failing_with(error, monkeypatch):
    def train(*_arguments, **_options):
        raise error

    monkeypatch.setattr(pf, "train", train)
    return run("train", "checkers", "--out", "unused")


@pytest.mark.parametrize("error", [MemoryError(), OSError(errno.ENOMEM, "Cannot allocate memory"), *DISGUISES])
def test_one_sentence(error, monkeypatch):
    monkeypatch.setattr(exhaustion, "has_room", lambda _size: False)
    assert failing_with(error, monkeypatch) == (2, "", f"Error: {OUT_OF_MEMORY}\n")


@pytest.mark.parametrize("error", DISGUISES)
def test_with_memory_to_spare_another_error_is_not_hidden(error, monkeypatch):
    with pytest.raises(type(error)):
        failing_with(error, monkeypatch)


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's limit on the address space")
def test_a_run_under_a_cap_ends_and_can_go_on(tmp_path):
    with short_runs():
        pf.train(CONNECT_FOUR, tmp_path, games=5, workers=1)
    before = contents(tmp_path)[tmp_path / "checkpoint.safetensors"]
    ended = run_fresh("train", CONNECT_FOUR, "--out", tmp_path, "--workers", 2, prelude=f"exec({CAP!r})")
    assert (ended.code, ended.err.splitlines()[-1]) == (2, f"Error: {OUT_OF_MEMORY}")
    assert contents(tmp_path)[tmp_path / "checkpoint.safetensors"] == before
    with short_runs():
        assert pf.train(CONNECT_FOUR, tmp_path, games=10, workers=1).games == 10


DTYPES = st.sampled_from(["bool", "i1", "u1", "i2", "i4", "u8", "i8", "f4", "f8"])
TENSORS = arrays.arrays(DTYPES, arrays.array_shapes(min_dims=0, min_side=0, max_side=3)).map(np.transpose)


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.dictionaries(st.text("abcé", min_size=1, max_size=3), TENSORS, max_size=4))
def test_the_library_reads_the_arrays_that_are_written_without_it(tmp_path_factory, tensors):
    path = tmp_path_factory.getbasetemp() / "arrays.safetensors"
    write_tensors(path, tensors, {"game": "象棋"}, {})
    found = safetensors.numpy.load_file(path)
    assert found.keys() == tensors.keys()
    for name, tensor in tensors.items():
        np.testing.assert_array_equal(found[name], tensor, strict=True)
