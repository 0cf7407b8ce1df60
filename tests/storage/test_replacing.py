"""Replacing a file that a reader has open, which Windows refuses."""

import threading
from pathlib import Path

import pytest

from plyforge import PlyforgeError
from plyforge.storage import files


@pytest.fixture
def model(tmp_path):
    path = tmp_path / "model"
    path.write_bytes(b"old")
    return path


def refuse_as_windows_does(monkeypatch, times):
    replace = Path.replace
    refusals = [PermissionError(13, "Access is denied")] * times

    def refusing(source, target):
        if refusals:
            raise refusals.pop()
        return replace(source, target)

    monkeypatch.setattr(files, "OPEN_FILES_ARE_LOCKED", True)
    monkeypatch.setattr(Path, "replace", refusing)


def test_a_file_is_replaced_though_a_reader_had_it_open(model):
    reader = model.open("rb")
    closing = threading.Timer(0.1, reader.close)
    closing.start()
    files.write_atomically(model, b"new")
    closing.join()
    assert model.read_bytes() == b"new"


def test_a_refusal_is_waited_out(model, monkeypatch):
    refuse_as_windows_does(monkeypatch, times=3)
    files.write_atomically(model, b"new")
    assert model.read_bytes() == b"new"


def test_a_reader_that_stays_is_named_as_the_cause_and_the_old_file_is_kept(model, monkeypatch):
    refuse_as_windows_does(monkeypatch, times=1)
    monkeypatch.setattr(files, "SECONDS_FOR_READERS", 0)
    with pytest.raises(PlyforgeError, match="Close any program that has it open"):
        files.write_atomically(model, b"new")
    assert model.read_bytes() == b"old"
    assert list(model.parent.iterdir()) == [model]
