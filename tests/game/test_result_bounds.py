"""The bound on results that is read from a game's source."""

import math

import pytest

from plyforge import Game, number, numbers
from plyforge.game.result_bounds import result_bound

STAKE = 4
PRIZES = ((0, 2), (-7, 1))


class Base(Game):
    winner = number(low=-1, high=1)
    marks = numbers(2, high=9)
    score = number()

    def sign(self):
        return 1 if self.score > 0 else -1

    def forever(self):
        return self.forever() + self.forever()


def constants(self):
    if self.score:
        return -1 if self.turn == 0 else 1
    return 0


def table(self):
    return {0: 0, 1: 1, 2: -1}[self.score]


def named_table(self):
    return PRIZES[self.turn][self.score]


def declared_field(self):
    return self.winner * STAKE


def difference(self):
    return self.marks[0] - self.marks[1]


def comparisons(self):
    return int(self.score > 0) - (self.score < 0)


def helper(self):
    outcome = 0
    if self.score:
        outcome = -self.sign()
    return outcome * 2.5


def undeclared_field(self):
    return self.score


def counted(self):
    total = 0
    for _ in range(self.score):
        total += 1
    return total


def doubled(self):
    total = 1
    for _ in range(self.score):
        total = total * 2
    return total


def loop_variable(self):
    found = 1
    for found in range(self.score):  # noqa: B007
        pass
    return found


def changed_table(self):
    prizes = [0, 1]
    prizes[0] = self.score
    return prizes[self.turn]


def shadowed(self):
    STAKE = self.score
    return STAKE


def recursive(self):
    return self.forever()


BOUNDED = {constants: 1, table: 1, named_table: 7, declared_field: 4, difference: 9, comparisons: 1, helper: 2.5}
UNBOUNDED = [undeclared_field, counted, doubled, loop_variable, changed_table, shadowed, recursive]


def game_with(**members):
    return type("Tried", (Base,), members)


@pytest.mark.parametrize("result", BOUNDED)
def test_a_bound_is_read_from_the_source(result):
    assert result_bound(game_with(result=result)) == BOUNDED[result]


@pytest.mark.parametrize("result", UNBOUNDED)
def test_what_is_not_understood_is_unbounded(result):
    assert result_bound(game_with(result=result)) == math.inf


def test_a_declared_bound_is_taken_at_its_word():
    assert result_bound(game_with(result=undeclared_field, max_result=12)) == 12


def test_the_result_of_a_repetition_counts_too():
    def repeated(self, cycle, length):
        return -3

    assert result_bound(game_with(result=constants, repeated=repeated)) == 3


def test_a_wider_field_or_another_constant_changes_the_bound(monkeypatch):
    assert result_bound(game_with(result=declared_field)) == 4
    assert result_bound(game_with(result=declared_field, winner=number(low=-1, high=2))) == 8
    monkeypatch.setitem(globals(), "STAKE", 5)
    assert result_bound(game_with(result=declared_field)) == 5


def test_a_file_that_has_changed_since_it_was_run_proves_nothing(tmp_path):
    file = tmp_path / "edited.py"
    file.write_text("def result(self):\n    return 1\n")
    members = {}
    exec(compile("def result(self):\n    return self.score * 3\n", file, "exec"), members)
    assert result_bound(game_with(result=members["result"])) == math.inf
