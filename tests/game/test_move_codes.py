"""Tuples as moves, and numbers beyond 16 bits."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import short_runs

import plyforge as pf
from plyforge.game import move_codes

PASS = ()


class Forms(pf.Game):
    """Moves of every form, with the longest too rare for any sample to meet."""

    total = pf.number(low=-(10**12), high=10**12)
    counts = pf.numbers(2, high=1_000_000)

    def moves(self):
        if self.counts[0] < 300_000:
            yield 7
            yield PASS
            yield (7,)
            yield -1, 1022
            yield from [(1, 2, item) for item in (3, 4)]
            if self.total == 123:
                yield 1, 2, 3, 4, 5, 6

    def play(self, move):
        if move == 7:
            self.total += 10**10
        elif len(move) == 3:
            first, second, third = move
            self.total -= first * second * third
        elif move != PASS:
            self.total += sum(move) * move[0]
        self.counts[self.turn] += 100_000
        self.turn = 1 - self.turn

    def result(self):
        return 1 if self.total % 3 else -1

    def move_priority(self, move):
        return 0 if move == 7 else len(move)


class Python(Forms):
    compiled = False


@settings(max_examples=200, derandomize=True)
@given(st.lists(st.integers(-1, 1022), max_size=6).map(tuple) | st.integers(0, 2**60 - 1))
def test_a_code_gives_back_its_move(move):
    move_codes.code_of(Forms, PASS)
    code = move_codes.code_of(Forms, move)
    assert 0 <= code < 2**63 and move_codes.move_of(Forms, code) == move


@pytest.mark.parametrize("game", [Forms, Python])
def test_each_form_has_a_name_and_reaches_play_as_it_was_yielded(game):
    start = pf.position(game)
    assert start.moves == ["7", "()", "(7)", "-1:1022", "1:2:3", "1:2:4"]
    assert [start.after(name).game.total for name in start.moves] == [10**10, 0, 49, -1021, -6, -8]
    assert start.after((1, 2, 4)) == start.after("1:2:4")
    rare = pf.position(game, "turn=0 total=123 counts=0,70000").after("1:2:3:4:5:6")
    assert (rare.game.total, rare.game.counts.tolist()) == (144, [100_000, 70_000])
    assert pf.check(game, seconds=0.05).games


@pytest.mark.parametrize("model", ["network", "local", "polynomial"])
def test_models_records_and_books_take_them(model, tmp_path):
    with short_runs():
        run = pf.train(Forms, tmp_path / "run", model=model, games=40, workers=1)
    pf.match(Forms, pf.player("alphabeta", depth=2, eval=run), "random", 4, openings="none", out=tmp_path / "match")
    records = list(pf.read_records(Forms, tmp_path / "match" / "games.jsonl"))
    assert all(record.result == record.end.result for record in records)
    pf.book_build(Forms, tmp_path / "match" / "games.jsonl", out=tmp_path / "forms.book")
    assert {move.move for move in pf.book_show(Forms, tmp_path / "forms.book")} == {
        each.end.history[0] for each in records
    }


@pytest.mark.parametrize(
    ("move", "words"),
    [
        ((1, 1023), "run from -1 to 1022"),
        ((-2,), "run from -1 to 1022"),
        ((1,) * 7, "at most 6 items"),
        (((1, 2), (3, 4)), "one flat tuple"),
        ((1, 0.5), "are integers"),
        ([1, 2], "an integer or a tuple"),
    ],
)
def test_a_move_out_of_range_names_its_line(move, words):
    class Faulty(pf.Game):
        def moves(self):
            yield move

        def play(self, move):
            self.turn = 1 - self.turn

        def result(self):
            return 0

    with pytest.raises(pf.GameError, match=rf"test_move_codes.py:\d+: .*{words}"):
        pf.position(Faulty)


def test_an_integer_keeps_all_its_bits_in_a_game_without_tuples():
    class Bits(pf.Game):
        board = pf.bitboard()

        def moves(self):
            return [] if self.board else [3 << 60]

        def play(self, move):
            self.board = move

        def result(self):
            return 1

    start = pf.position(Bits)
    assert start.moves == [str(3 << 60)] and start.after(start.moves[0]).game.board == 3 << 60
