"""Stockfish, GNU Chess, Fairy-Stockfish, GRhino and GNU Backgammon."""

import dataclasses
import os
import subprocess

import psutil
import pytest
from support import engine, lacking, position, random_line, random_positions

from plyforge import PlyforgeError
from plyforge.arena.match import match
from plyforge.games import load_rules
from plyforge.jit.limits import Control
from plyforge.players.player import player
from plyforge.search.agent import ALL_MOVES, ForfeitError, Request

MATE_IN_TWO = "7k/8/5K2/8/8/8/8/R7 w - - 0 1"
ENGINES = [
    ("chess", "stockfish", "uci:cmd=stockfish,depth=3"),
    ("chess", "gnuchess", "uci:cmd=gnuchess --uci,option.OwnBook=false,depth=3"),
    ("chess", "fairy-stockfish", "uci:cmd=fairy-stockfish,depth=3"),
    ("xiangqi", "fairy-stockfish", "uci:cmd=fairy-stockfish,depth=3"),
    ("othello", "gtp-rhino", "gtp:cmd=gtp-rhino -l 2 -e 4 -w 4"),
    ("backgammon", "gnubg", "gnubg:plies=0"),
]


def seated(game, program, text):
    engine(program)
    return player(text).start(load_rules(game))


@pytest.mark.parametrize("game, program, text", ENGINES)
def test_it_beats_random_play_from_openings(game, program, text):
    engine(program)
    result = match(game, text, "random", 4, workers=1)
    assert result.forfeits == (0, 0) and result.score >= 0.75


@pytest.mark.parametrize("game, program, text", ENGINES)
def test_it_moves_in_any_position_with_or_without_history(game, program, text):
    with seated(game, program, text) as seat:
        for reached in random_positions(game, 8, plies=100):
            for asked in (reached, position(game, reached.text)):
                assert seat.think(asked).move in asked.moves


def test_the_games_folder_is_searched(monkeypatch):
    if os.path.dirname(engine("stockfish")) != "/usr/games":
        pytest.skip("stockfish is installed elsewhere")
    monkeypatch.setenv("PATH", "")
    with player("uci:cmd=stockfish").start(load_rules("chess")) as seat:
        assert seat.agent.name.startswith("Stockfish")


def test_uci_values_lines_and_restrictions():
    with seated(*ENGINES[0]) as seat:
        mate = seat.think(position("chess", MATE_IN_TWO), Request(depth=12))
        assert (mate.value, mate.exact, mate.lines[0].plies_to_result, len(mate.pv)) == (1, True, 3, 3)
        lost = seat.think(position("chess", MATE_IN_TWO, "f6g6"), Request(depth=12))
        assert (lost.value, lost.lines[0].plies_to_result) == (-1, 2)
        start = position("chess")
        every = seat.think(start, dataclasses.replace(seat.request, lines=ALL_MOVES))
        assert sorted(every.values) == sorted(start.moves) and every.depth == 3 and every.nodes > 20
        assert seat.think(start, Request(depth=2, among=(start.code_of("h2h4"),))).move == "h2h4"
        assert seat.think(position("chess", "4k3/8/8/8/8/8/PPP5/QK6 b - - 0 1")).value < -5


def test_an_endless_search_is_stopped_from_outside():
    control = Control()
    with seated(*ENGINES[0]) as seat:
        request = Request(control=control, report=lambda heard: heard.depth >= 5 and control.stop())
        assert seat.think(position("chess"), request).depth >= 5


@pytest.mark.parametrize(
    "setting, message",
    [("Hsah=1", "Unknown option"), ("UCI_Elo=5", "whole number from"), ("Ponder=maybe", "true or false")],
)
def test_a_bad_option_is_refused(setting, message):
    with pytest.raises(PlyforgeError, match=message):
        seated("chess", "stockfish", f"uci:cmd=stockfish,option.{setting}")


def test_a_chess_engine_is_refused_for_xiangqi():
    with pytest.raises(PlyforgeError, match="plays xiangqi"):
        seated("xiangqi", "stockfish", "uci:cmd=stockfish,timeout=2")


def test_ranks_from_one_to_ten_are_translated_both_ways():
    with seated(*ENGINES[3]) as seat:
        assert seat.think(position("xiangqi", moves="h2h9")).move == "i9h9"


def test_grhino_follows_passes_and_solves_a_position_that_it_is_given():
    with seated("othello", "gtp-rhino", "gtp:cmd=gtp-rhino -l 1 -b 0 -e 10 -w 10") as seat:
        stuck = position("othello", moves="e6 f6 c4 e7 e8 d8 g6 f8")
        assert seat.think(stuck).move == "pass"
        assert seat.think(stuck.after("pass")).move in ("e3", "g5")
        with player("alphabeta:depth=20").start(stuck.rules) as solver:
            for seed in range(6):
                late = position("othello", random_line("othello", seed)[-8 - seed % 2].text)
                values = solver.think(late, Request(depth=20, lines=ALL_MOVES)).values
                assert values[seat.think(late).move] == max(values.values())


def test_gnubg_plays_the_move_that_it_values_most():
    with seated(*ENGINES[5]) as seat:
        assert seat.think(position("backgammon", moves="31")).move == "8/5 6/5"
        for asked in random_positions("backgammon", 40):
            best, every = seat.think(asked), seat.think(asked, Request(lines=ALL_MOVES))
            assert best.value == pytest.approx(every.value, abs=1e-5) == every.values[best.move]


def test_gnubg_counts_gammons_and_looks_ahead():
    with seated("backgammon", "gnubg", "gnubg:plies=1") as seat:
        ends = [random_line("backgammon", seed, 2000)[-1] for seed in range(12)]
        assert {abs(end.result) for end in ends} > {1}
        for end in ends:
            last = seat.think(end.parent)
            assert (last.value, last.depth) == (abs(end.result), 2)


def test_gnubg_is_restarted_after_a_death_and_also_answers_on_a_port(monkeypatch):
    opening = position("backgammon", moves="31")
    with seated(*ENGINES[5]) as seat:
        [gnubg] = psutil.Process(seat.agent.child._process.pid).children()
        gnubg.kill()
        with pytest.raises(ForfeitError, match="gnubg closed"):
            seat.think(opening)
        monkeypatch.delattr("socket.AF_UNIX", raising=False)
        seat.new_game(1)
        assert seat.think(opening).move == "8/5 6/5"


def test_gnubg_under_a_decimal_comma(tmp_path, monkeypatch):
    engine("gnubg")
    made = subprocess.run([engine("localedef"), "-i", "de_DE", "-f", "UTF-8", tmp_path / "de_DE.UTF-8"])
    if made.returncode:
        lacking("needs the package locales")
    monkeypatch.setenv("LOCPATH", str(tmp_path))
    monkeypatch.setenv("LC_ALL", "de_DE.UTF-8")
    assert match("backgammon", "gnubg:plies=0", "random", 2, workers=1).forfeits == (0, 0)
