"""What every game must do, built in or not."""

import copy
import pickle

import numpy as np
import pytest
from support import CONNECT_FOUR, GO, HEX, KALAH, PIG, position, random_line, random_positions

from plyforge import CHANCE, MoveError, Position, PositionError
from plyforge.game import comparison, hooks
from plyforge.game.game import pack
from plyforge.game.perft import perft
from plyforge.games import BUILT_IN, load_rules
from plyforge.games.record_files import read_records, record_suffix, write_records
from plyforge.records.record import Record

EXAMPLES = {"connect_four": CONNECT_FOUR, "kalah": KALAH, "pig": PIG, "go": GO, "hex": HEX}
GAMES = {name: name for name in (*BUILT_IN, "backgammon:cube=true", "backgammon:match=3")} | EXAMPLES


@pytest.fixture(params=GAMES)
def game(request):
    return GAMES[request.param]


def test_python_and_compiled_agree(game):
    _, positions = comparison.compare(load_rules(game), games=2, seconds=3)
    assert positions > 10


def test_perft_counts_as_a_plain_walk_does(game):
    def walk(at, depth):
        if depth == 0:
            return 1
        if not at.codes:
            return int(hooks.PERFT_COUNTS_ENDINGS.of(at.rules.game))
        return sum(walk(at.play(code), depth - 1) for code in at.codes)

    for at in random_positions(game, 3):
        assert perft(at, 2).leaves == walk(at, 2)


def test_position_text_and_move_names_read_back(game):
    for at in random_line(game, 1, 120):
        again = Position.parse(at.rules, at.text)
        assert (again, again.text, again.identity, hash(again)) == (at, at.text, at.identity, hash(at))
        names = [at.name_of(code) for code in at.codes]
        assert len(set(names)) == len(names)
        assert [at.code_of(name) for name in names[:30]] == list(at.codes[:30])
        assert str(at)


def test_keys_tell_positions_apart(game):
    positions = {at for seed in range(10) for at in random_line(game, seed)}
    assert len({at.rules.key(at.state) for at in positions}) == len(positions)
    assert len({at.identity for at in positions}) == len(positions)


def test_nonsense_is_refused(game):
    with pytest.raises(PositionError, match="start is written"):
        position(game, "no such position")
    with pytest.raises(MoveError):
        position(game).after("zz99")


def test_random_games_end_within_their_bounds(game):
    for seed in range(5):
        end = random_line(game, seed, 2000)[-1]
        assert end.over and abs(end.result) <= end.rules.facts.max_result
        assert end.moves == []


def test_chances_add_up_or_the_game_has_none(game):
    rolls = [at for at in random_line(game, 2, 30) if at.turn == CHANCE and not at.over]
    assert bool(rolls) == load_rules(game).facts.has_chance
    assert [sum(at.probabilities) for at in rolls] == pytest.approx([1] * len(rolls))


def test_symmetries_keep_the_number_of_moves(game):
    for at in random_positions(game, 5):
        for index in range(hooks.SYMMETRY_COUNT.of(at.rules.game)):
            turned = at.rules.record(at.state)
            at.rules.reflect(turned, index)
            assert len(at.rules.legal(turned)) == len(at.codes)
            assert index or turned.memory.tobytes() == at.state


@pytest.mark.parametrize("game", BUILT_IN)
def test_terms_agree_with_python(game):
    rules = load_rules(game)
    for at in random_positions(game, 5):
        compiled, plain = np.ones((2, len(rules.game.term_names)), np.float32)
        rules.routine(hooks.WRITE_TERMS)(at.state, compiled)
        plain[:] = 0
        instance = copy.copy(at.game)
        instance.write_terms(plain)
        assert compiled == pytest.approx(plain, abs=1e-4)
        assert pack(instance) == at.state


@pytest.mark.parametrize("own_format", [True, False])
def test_records_read_back(game, own_format, tmp_path):
    rules = load_rules(game)
    ends = [random_line(game, seed, 2000)[-1] for seed in range(2)]
    path = tmp_path / f"games{record_suffix(rules) if own_format else '.jsonl'}.gz"
    write_records(rules, [Record(end, end.result, ("Ann", "Bo")) for end in ends], path)
    read = list(read_records(rules, path))
    assert [(r.end.history, r.result, r.players) for r in read] == [(e.history, e.result, ("Ann", "Bo")) for e in ends]


def test_built_in_positions_survive_pickling():
    at = random_line("checkers", 0, 20)[-1]
    assert pickle.loads(pickle.dumps(at)).history == at.history
