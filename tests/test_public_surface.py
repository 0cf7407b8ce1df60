"""A program written against a release must work in every later one."""

import re

import public_surface
import pytest
from public_surface import API, COMMANDS, broken, listed_attributes, pinned

import plyforge as pf


def test_nothing_is_removed_and_every_addition_is_recorded():
    surface = public_surface.current()
    assert broken(pinned(), surface) == []
    assert surface == pinned(), "If these are meant to be public for good, run `python tests/public_surface.py`."


@pytest.mark.parametrize(
    ("words", "faults"),
    [("a b=1 c=2 * d=3 e=4", 0), ("a * d=3", 2), ("a c=2 b=1 * d=3", 1), ("a b=1 * d=4", 1), ("a b=1 * d=3 e", 1)],
)
def test_what_counts_as_a_break(words, faults):
    assert len(broken({"f()": "a b=1 * d=3".split()}, {"f()": words.split()})) == faults


def test_the_page_on_the_api_has_every_name_and_true_signatures():
    surface = pinned()
    assert [name for name in pf.__all__ if not re.search(rf"`{name}[`(]", API)] == []
    assert all(surface[name] == listed for name, listed in listed_attributes().items())
    written = {name: words for name, words in re.findall(r"`(\w+)\((.*?)\)`", API) if name in pf.__all__}
    assert written == {name: ", ".join(surface[f"{name}()"]) for name in written}


def test_the_page_on_commands_has_every_flag_and_key():
    for name, words in pinned().items():
        if command := re.fullmatch(r"(?:\$ plyforge|json) (?!book$)(.*)", name):
            rows = " ".join(re.findall(rf"^\| `{command[1]}[ `].*", COMMANDS, re.MULTILINE))
            if rows.endswith("the same |"):
                rows += re.search(r"^\| `book build .*", COMMANDS, re.MULTILINE)[0]
            missing = {word.rpartition(".")[2] for word in words if word.islower()} - set(re.findall(r"[\w-]+", rows))
            assert missing <= {"--json"}, name
