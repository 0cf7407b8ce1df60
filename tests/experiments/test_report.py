import csv
import io
import re

from hypothesis import given, settings
from hypothesis import strategies as st

from plyforge.experiments.intervals import Interval
from plyforge.experiments.report import Table


def test_text_stays_text_in_tables():
    table = Table("", [{"name": "=1|<b>", "score": Interval(-2.0, -3.0, -1.0)}, {"name": "-5"}])
    assert table.csv() == "name,score,score low,score high\n'=1|<b>,-2.0,-3.0,-1.0\n-5,,,\n"
    assert table.markdown().splitlines()[2] == r"| =1\|\<b> | -2 (-3 to -1) |"


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.text('=@+-|<\\",\n\t 1a', min_size=1, max_size=6))
def test_any_text_fills_one_cell_and_is_no_formula(text):
    table = Table("", [{"name": text, "games": 1}])
    [row] = csv.DictReader(io.StringIO(table.csv()))
    assert row["name"] in (text, f"'{text}")
    assert not re.match(r"[=@\t]|[-+](?!\d)", row["name"])
    _, _, line = table.markdown().splitlines()
    unescaped = re.sub(r"\\.", "", line)
    assert unescaped.count("|") == 3 and "<" not in unescaped
