"""GTP engines in Go and Hex, with classes that were not written for them."""

import shlex
import sys
from pathlib import Path

import pytest
from support import CONNECT_FOUR, GO, HEX, ROOT, engine, position, variant

import plyforge as pf
from plyforge.arena.referee import play_game
from plyforge.arena.session import Session
from plyforge.game import facts, loading
from plyforge.games import load_rules
from plyforge.players.engines.gtp_dialects import dialect_of

GO9, HEX9, GOMOKU = (ROOT / "benchmarks" / "games" / f"{name}.py" for name in ("go9", "hex9", "gomoku13"))
HEX_ENGINE = Path(__file__).with_name("hex_engine.py")
SMALL = {'"size", 9': '"size", 5', "    board = cells": "    compiled = False\n    board = cells"}
TINY = SMALL | {'"size", 9': '"size", 4'}
SMALL_HEX = {"SIZE = 9": "SIZE = 5", "    board = cells": "    compiled = False\n    board = cells"}
BY_TERRITORY = {"area[self.at(point)] += 1": "pass"}
MIRRORED = {"(-1, 1)": "(-1, -1)", "(1, -1)": "(1, 1)"}
TRANSPOSED = {"point[self.turn]": "point[1 - self.turn]"}


@pytest.fixture
def log(tmp_path):
    return tmp_path / "log"


@pytest.fixture(autouse=True)
def small_samples(monkeypatch):
    """The variants run as Python to save compiling them. Nothing rests on their first checks or sampled facts."""
    monkeypatch.setattr(facts, "MOST_PYTHON_PLIES", 50)
    monkeypatch.setattr(loading, "QUICK_SECONDS", 0.02)


def gnugo(**settings):
    return pf.player("gtp", cmd=f"{shlex.quote(engine('gnugo'))} --mode gtp --level 1 --seed 1", **settings)


def mock(log, *habits, **settings):
    return pf.player("gtp", cmd=shlex.join([sys.executable, "-S", str(HEX_ENGINE), str(log), *habits]), **settings)


def always(answer, folder):
    script = folder / "always.py"
    script.write_text(f"import sys\nfor line in sys.stdin: print('=', {answer!r} * ('genmove' in line), flush=True)")
    return pf.player("gtp", cmd=shlex.join([sys.executable, "-S", str(script)]))


def against_random(game, who, side, seed=0):
    rules = load_rules(game)
    with who.start(rules) as seat, pf.player("random").start(rules) as other:
        return play_game([other, seat] if side else [seat, other], pf.Position(rules), seed)


@pytest.mark.parametrize(("game", "side"), [(GO, 0), (GO9, 1)])
def test_gnu_go_beats_random_play_on_the_board_as_it_stands(game, side):
    played = against_random(game, gnugo(), side)
    assert (played.result, played.reason, played.end.over) == (1 - 2 * side, "", True)


@pytest.mark.parametrize("last", ["E5", "pass"])
def test_gnu_go_captures_dead_stones_before_it_passes(last, tmp_path):
    game = variant(GO, tmp_path, SMALL | {'"komi", 7.5': '"komi", 0.5'})
    walls = "pass C1 pass C2 pass C3 pass C4 pass C5 pass B3 pass A3 pass D3 pass E3"
    at = position(game, moves=f"{walls} A1 D5 A5 D1 {last}")
    with gnugo().start(at.rules) as seat:
        while not at.over:
            at = at.play(seat.think(at).code) if at.turn else at.after("pass")
    assert "X" not in str(at)


@pytest.mark.parametrize(("settings", "komi"), [({}, "7.5"), ({"komi": -3}, "-3.0")])
def test_gnu_go_has_our_board_and_komi(settings, komi):
    at = position(GO9, moves="8 81 72")
    with gnugo(**settings).start(at.rules) as seat:
        seat.think(at)
        assert seat.agent.command("list_stones black").split() == ["J9", "A1"]
        assert seat.agent.command("get_komi") == komi


@pytest.mark.parametrize(("settings", "sent"), [({}, False), ({"time": 1}, True)])
def test_a_clock_is_sent_only_if_it_is_asked_for(settings, sent, log):
    with mock(log, **settings).start(load_rules(HEX)) as seat:
        seat.think(position(HEX))
    assert ("time_settings" in log.read_text()) == sent


@pytest.mark.parametrize("komi", [0, 6, 2.5, -3.5])
def test_the_komi_is_found_from_the_results(komi, tmp_path):
    game = variant(GO, tmp_path, SMALL | {"- KOMI": f"- {komi}"})
    assert dialect_of(load_rules(game)).komi == komi


def test_rules_that_count_territory_need_a_constant_or_the_key(tmp_path):
    assert dialect_of(load_rules(variant(GO, tmp_path, TINY | BY_TERRITORY))).komi == 7.5
    rules = load_rules(variant(GO, tmp_path, TINY | BY_TERRITORY | {"KOMI": "BONUS"}))
    with pytest.raises(pf.PlyforgeError, match="the key komi"):
        dialect_of(rules)
    assert dialect_of(rules, komi=6.5).komi == 6.5


def test_a_move_that_the_engine_refuses_is_an_error_and_no_win(tmp_path):
    game = variant(GO, tmp_path, TINY | {" and not self.is_suicide(point)": ""})
    at = position(game, moves="A2 D4 B1 A1")
    with gnugo().start(at.rules) as seat, pytest.raises(pf.PlyforgeError, match="rules for suicide and ko") as caught:
        seat.think(at)
    assert caught.type is pf.PlyforgeError


def test_a_position_without_its_moves_is_one_clear_error():
    with gnugo().start(load_rules(GO)) as seat, pytest.raises(pf.PlyforgeError, match="moves from the start"):
        seat.think(position(GO, position(GO, moves="E5").text))


@pytest.mark.parametrize("changes", [None, {}, MIRRORED, TRANSPOSED, MIRRORED | TRANSPOSED])
def test_a_hex_engine_sees_the_same_winner_however_the_board_lies(changes, log, tmp_path):
    game = HEX if changes is None else variant(HEX9, tmp_path, SMALL_HEX | changes)
    rules = load_rules(game)
    with mock(log).start(rules) as seat:
        for _ in range(2 if changes is None else 6):
            log.write_text("")
            played = play_game([seat, seat], pf.Position(rules))
            winners = [line for line in log.read_text().splitlines() if line.startswith("winner")]
            assert (winners, played.reason) == (["winner black" if played.result > 0 else "winner white"], "")


def test_hex_has_a_column_i_and_may_need_two_numbers_for_its_size(log):
    with mock(log, "two-numbers").start(load_rules(HEX9)) as seat:
        seat.think(position(HEX9, moves="17 72"))
    assert {"boardsize 9 9", "play black i2", "play white a9"} <= set(log.read_text().splitlines())


def test_a_go_engine_is_refused_for_hex():
    with pytest.raises(pf.PlyforgeError, match="Cannot start .* refused `play black i1`"):
        gnugo().start(load_rules(HEX))


def test_a_resignation_is_a_loss_and_no_failure(log, tmp_path, caplog):
    result = pf.match(HEX, mock(log, "resign"), "random", 2, openings="none", workers=1, out=tmp_path / "match")
    assert (result.losses, result.forfeits, log.read_text().count("started")) == (2, (0, 0), 1)
    assert "forfeit" not in caplog.text
    assert (tmp_path / "match" / "journal.jsonl").read_text().count("resigned") == 2


def test_a_person_wins_when_the_engine_resigns(log):
    with mock(log, "resign").start(load_rules(HEX)) as seat:
        session = Session(position(HEX), seat, person=0)
        session.play("e5")
        session.step()
        assert session.result == 1
        session.undo()
        assert session.waits_for_person


def test_a_resignation_in_othello_is_still_a_forfeit(tmp_path):
    played = against_random("othello", always("resign", tmp_path), 0)
    assert (played.forfeit, played.result) == (0, -64)


@pytest.mark.parametrize(("game", "answer"), [(GO, "I5"), (GO, "40"), (HEX, "pass")])
def test_an_illegal_vertex_forfeits(game, answer, tmp_path):
    played = against_random(game, always(answer, tmp_path), 0)
    assert played.forfeit == 0 and "illegal move" in played.reason


@pytest.mark.parametrize(
    ("game", "komi", "message"),
    [
        (CONNECT_FOUR, None, "not ConnectFour"),
        (GOMOKU, None, "plays othello, Go or Hex"),
        (HEX, 1, "Hex has no komi"),
        ("othello", 0, "Othello has no komi"),
        (GO, float("inf"), "komi"),
    ],
)
def test_what_gtp_cannot_play_is_a_clear_error(game, komi, message):
    with pytest.raises(pf.PlyforgeError, match=message):
        dialect_of(load_rules(game), komi)


def test_hex_with_a_swap_is_refused(tmp_path):
    game = variant(HEX9, tmp_path, SMALL_HEX | {"== 0]": "== 0 or self.turn == self.board.sum() == 1]"})
    with pytest.raises(pf.PlyforgeError, match="such as a swap"):
        dialect_of(load_rules(game))
