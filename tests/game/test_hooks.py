"""`check` tries every hook, and a fault in any of them is told at its own line."""

import json
import re

import pytest
from command_support import run
from support import ROOT

import plyforge as pf
from plyforge.game import hooks, uncompiled

NIM = """\
import time
from plyforge import *
DICE = 2
class Nim(Game):
    taken = number(high=10)
    compiled = {compiled}
    def moves(self):
        return [count for count in (1, 2) if self.taken + count <= 10]
    def play(self, count):
        self.taken += count
        self.turn = 1 - self.turn
    def result(self):
        return 1 if self.turn else -1
class Mine(Nim):
"""
FIRST = NIM.count("\n") + 1  # the line of the first member
OURS_ALONE = {hooks.POLYGLOT, hooks.STAKE, hooks.VALUE_FROM_CHANCES, hooks.TYPICAL_STAKE, hooks.DEPTH_FROM_HERE}
RING = "def play(self, count): self.taken = (self.taken + count) % 4; self.turn = 1 - self.turn\nmax_plies = 30"


@pytest.fixture
def game(tmp_path):
    def write(members, compiled=False):
        """Most run as Python, which spares the compiler: the checks are the same."""
        file = tmp_path / "mine.py"
        file.write_text(NIM.format(compiled=compiled) + "".join(f"    {line}\n" for line in members.splitlines()))
        return f"{file}:Mine"

    return write


def assert_fault_at_first_member(raised, words):
    assert re.match(rf".*mine\.py:{FIRST}: ", str(raised.value)), raised.value
    assert words in str(raised.value)


@pytest.mark.parametrize("name", sorted(hooks.HOOKS.keys() - {hook.name for hook in OURS_ALONE}))
def test_check_calls_every_hook(name, game):
    hook = hooks.HOOKS[name]
    settings = "term_names = material_names = ('a',)\nsymmetry_count = 2"
    if hook is hooks.WRITE_SIDES:
        settings = "input_words = 1\ndef write_inputs(self, out): out[0] = 1; return 0"
    if hook is hooks.REPEATED:
        settings = RING
    if hook in (hooks.PROBABILITY, hooks.NEXT_MOVER):
        settings = "def setup(self): self.turn = CHANCE\ndef play(self, count): self.taken += count; self.turn = 0"
    with pytest.raises(pf.GameError) as raised:
        pf.check(game(f"{hook.usage}: return 1 // 0\n{settings}"), seconds=0.1)
    assert_fault_at_first_member(raised, "ZeroDivisionError")


@pytest.mark.parametrize(
    ("members", "words"),
    [
        ("def write_terms(self, out): out[2] = 1\nterm_names = 'a', 'b'", "IndexError"),
        ("def write_material(self, out): out[0] = float('inf')\nmaterial_names = ('a',)", "finite"),
        ("def write_inputs(self, out): return 1\ninput_words = 1", "below `input_heads`"),
        ("def apply_symmetry(self, index): self.taken = 10 - self.taken\nsymmetry_count = 2", "nothing for index 0"),
        ("def apply_symmetry(self, index): self.taken ^= index * (self.taken < 10)\nsymmetry_count = 2", "as good"),
        ("def write_hinted_moves(self, out): out[0] = 1; return 1", "the same moves"),
        ("def draw_nearness(self): return self.taken / 5", "from 0 to 1"),
        ("def swap_sides(self): pass", "the other player"),
        ("def swap_sides(self): self.turn ^= 1; self.taken = 0", "as good"),
        ("def swap_sides(self, side): pass", "def swap_sides(self)"),
        ("def position_key(self): return self.turn + 1", "plays differently"),
        ("def null_move(self): return True", "pass the turn"),
        ("def exchange_value(self, move): return None", "finite number"),
        ("def plies_to_end(self): return (11 - self.taken) // 3", "too small"),
        ("def pattern_stage(self): return self.taken // 3\npattern_stages = 3", "below `pattern_stages`"),
        ("def error_bucket(self): return self.taken - 1", "0 to 255"),
        ("def error_bucket(self): return self.taken / 4", "whole number"),
        ("def error_bucket(self): self.turn = 0; return 0", "Only play may"),
        ("def has_legal_move(self): return True", "no legal move"),
        ("def legal_move_count(self): return 2", "not 2"),
        ("def noisy_moves(self): return [3]", "legal move"),
        ("def moves(self): return [1]\ndef write_moves(self, out): out[0] = 2; return self.taken < 9", "same moves"),
        (f"def repeated(self, cycle, length): return length\nmax_result = 1\n{RING}", "Raise `max_result`"),
        ("def move_name(self, move): return 'take'", "not read back"),
        ("def parse_move(self, text, legal): return legal[0]", "not read back"),
        ("def position_text(self): return 'turn=0'", "undo each other"),
        ("def board_text(self): print(self)", "returned None"),
        ("def move_steps(self, move): return ['nowhere']", "picture lacks"),
        ("def next_steps(self, taken, legal): return [], []", "lead to a move"),
    ],
)
def test_a_broken_contract(members, words, game):
    with pytest.raises(pf.GameError) as raised:
        pf.check(game(members), seconds=0.2)
    assert_fault_at_first_member(raised, words)


SOUND = """\
term_names = 'taken', 'parity'
symmetry_count = pattern_stages = 2
def write_terms(self, out): out[0] = self.taken; out[1] = self.taken % 3 / 3
def apply_symmetry(self, index): pass
def swap_sides(self): self.turn = 1 - self.turn
def position_key(self): return unsigned((2 * self.taken + self.turn) * 0x9E3779B97F4A7C15)
def null_move(self): self.turn = 1 - self.turn; return True
def plies_to_end(self): return 10 - self.taken
def pattern_stage(self): return self.taken > 5
"""


def test_sound_hooks_pass_and_the_time_is_shared_out(game):
    code, out, _ = run("check", game(SOUND, compiled=True), "--seconds", "0.2", "--json")
    found = json.loads(out)
    assert code == 0 and not any("mine.py" in note for note in found["notes"])
    assert {each["method"] for each in found["playout_time"]} == {"moves", "play", "result"}
    assert sum(each["share"] for each in found["playout_time"]) == pytest.approx(1, abs=0.01)


def test_the_slowest_method_is_named_first(game):
    found = pf.check(game("def drawn(self): return sum(range(20_000)) < 0"), seconds=0.05)
    assert found.playout_time[0].method == "drawn" and "time goes to drawn" in str(found)


def test_a_rare_hook_that_differs_when_compiled(game):
    with pytest.raises(pf.GameError) as raised:
        pf.check(game(f"def repeated(self, cycle, length): return (length << 62 << 138) / 2.0**200\n{RING}", True))
    assert_fault_at_first_member(raised, "repeated")


RARE = f"""\
def repeated(self, cycle, length): return 1 // (cycle[0].taken - self.taken)
def exchange_value(self, move): return 1 // (move - 2)
def move_priority(self, move): return 1 // (move - 2) if self.taken == 7 else 0
def apply_symmetry(self, index): self.taken //= index - 5
def null_move(self): return 1 // (self.taken - 7)
def pattern_stage(self): return 1 // (self.taken - 7)
{RING}
"""


@pytest.mark.parametrize("compiled", [True, False])
def test_a_fault_that_a_search_meets_is_told_at_its_line(compiled, game):
    start = pf.position(game(RARE, compiled))
    rules = start.rules
    late = pf.position(start, "taken=7")
    calls = [
        lambda: pf.analyse(start, "alphabeta:depth=12,table=false"),
        lambda: rules.exchange(start.state, 2),
        lambda: pf.analyse(late, "alphabeta:depth=2"),
        lambda: rules.reflect(rules.record(start.state), 5),
        lambda: rules.skip(late.state, rules.record(late.state)),
        lambda: rules.routine(hooks.PATTERN_STAGE)(late.state),
    ]
    for line, call in enumerate(calls, FIRST):
        with pytest.raises(pf.GameError, match=rf"mine\.py:{line}: ZeroDivisionError"):
            call()


def test_a_slow_setup_is_no_endless_loop(game, monkeypatch):
    monkeypatch.setattr(uncompiled, "PATIENCE", 0.3)
    assert pf.position(game("def setup(self): [time.sleep(0.1) for _ in range(7)]")).moves == ["1", "2"]
    monkeypatch.setattr(uncompiled, "SETUP_PATIENCE", 0.1)
    with pytest.raises(pf.GameError, match=rf"mine\.py:{FIRST + 1}: .*setup has not finished"):
        pf.position(game("def setup(self):\n    while True: pass"))


@pytest.mark.parametrize(
    ("turn", "is_flagged"),
    [
        ("(self.turn + 1) % 3", True),
        ("(self.turn + count) % 3", True),
        ("0 if self.turn == 2 else self.turn + 1", True),
        ("self.taken & 1 if self.turn == 2 else 2", False),
        ("self.taken & 1 if self.turn == DICE else DICE", False),
        ("0 if self.turn == CHANCE else self.turn + 1", False),
    ],
)
def test_a_turn_that_is_no_player(turn, is_flagged, game):
    found = pf.check(game(f"def play(self, count): self.taken += count; self.turn = {turn}"), seconds=0.02)
    assert found.has_chance and ("no player in a game for 2 players" in str(found)) == is_flagged


@pytest.mark.parametrize(
    ("members", "warning"),
    [
        ("def evalute(self): return 0", "Did you mean `evaluate`?"),
        ("def set_up(self): pass", "Did you mean `setup`?"),
        ("max_plys = 5", "Did you mean `max_plies`?"),
        ("def write_terms(self, out): pass", "has no `term_names`"),
        ("def evaluated(self): return 0\ndef board_text(self): return str(self.evaluated())", None),
        ("MAX_MOVE = 2\ndef drawn(self): return self.MAX_MOVE < 0", None),
        ("def winner(self): return 0", None),
    ],
)
def test_a_misspelt_hook_is_noted_and_the_game_still_plays(members, warning, game, caplog):
    notes = [note for note in pf.check(game(members), seconds=0.02).notes if "mine.py" in note]
    assert notes == caplog.messages
    assert [warning in note for note in notes] == ([True] if warning else [])


def test_a_misspelt_required_method():
    class Mine(pf.Game):
        def moves(self): ...
        def play(self, move): ...
        def reslut(self): ...

    with pytest.raises(pf.GameError, match="no plain method result. Did you mean it by `reslut`"):
        pf.position(Mine)


def test_the_manual_has_every_hook_and_setting():
    manual = (ROOT / "docs" / "game-class.md").read_text()
    private = {hooks.WRITE_TD_GAMMON_INPUTS, hooks.JUDGED_AS, *OURS_ALONE}
    wanted = [hook.usage.removeprefix("def ") for hook in hooks.HOOKS.values() if hook not in private]
    wanted += [name for name, setting in hooks.SETTINGS.items() if setting not in private]
    assert [name for name in wanted if f"`{name}`" not in manual] == []
