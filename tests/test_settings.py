from pathlib import Path

import pytest

from plyforge import PlyforgeError
from plyforge.settings import ANY_TEXT, between, checked, positive


@pytest.mark.parametrize(
    ("value", "declared", "wanted"),
    [
        ("1e6", int, 1_000_000),
        (4.0, positive(int), 4),
        ("9007199254740993", int, 2**53 + 1),
        (".5", float, 0.5),
        (2, between(float, 0, 2), 2.0),
        ("Off", bool, False),
        (1, bool, True),
        (True, str, "true"),
        (Path("run"), str, "run"),
        ("", ANY_TEXT, ""),
        (dict, object, dict),
    ],
)
def test_a_value_gets_its_declared_type(value, declared, wanted):
    found = checked("key", value, declared)
    assert found == wanted and type(found) is type(wanted)


@pytest.mark.parametrize(
    ("value", "declared", "message"),
    [
        ("2.5", int, "key must be a whole number, not '2.5'."),
        (True, int, "key must be a whole number, not 'True'."),
        ("1e999", int, "key must be a whole number, not '1e999'."),
        ("inf", float, "key must be a number, not 'inf'."),
        ("nan", positive(float), "key must be a number, not 'nan'."),
        ("maybe", bool, "key must be true or false, not 'maybe'."),
        ("", str, "key is empty. Give it a value, or leave it out."),
        (0, positive(int), "key must be more than 0, not 0."),
        (11, between(int, 1, 10), "key must be from 1 to 10, not 11."),
        (-1, between(float, 0), "key must be 0 or more, not -1."),
    ],
)
def test_a_bad_value_is_named(value, declared, message):
    with pytest.raises(PlyforgeError) as raised:
        checked("key", value, declared)
    assert str(raised.value) == message
