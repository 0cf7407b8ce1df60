"""Plyforge as an engine of any game."""

import io
import shlex
import sys

import pytest
from support import CONNECT_FOUR, EXAMPLES, GO, HEX, PIG

import plyforge as pf
from plyforge.adapters import gtp, uci
from plyforge.players.engines.uci_text import UGI

QUICK = "mcts:nodes=50"


def by_gtp(game, *lines, player=QUICK):
    out = io.StringIO()
    gtp.serve(game, player, lines, out)
    assert out.getvalue().endswith("\n\n")
    return [answer.rstrip() for answer in out.getvalue().split("\n\n")[:-1]]


def by_ugi(game, *lines, player=QUICK):
    out = io.StringIO()
    uci.serve(game, player, lines, out, UGI)
    return [line for line in out.getvalue().splitlines() if not line.startswith(("id ", "option ", "info depth"))]


def test_gtp_has_the_required_commands_and_the_protocols_errors():
    required = "protocol_version name version known_command list_commands quit boardsize clear_board komi play genmove"
    assert set(required.split()) <= set(by_gtp(GO, "list_commands")[0][2:].split())
    talk = {
        "\ufeff7 protocol_version # a comment\r\n": "=7 2",
        "known_command\tfly": "= false",
        "8 fly": "?8 unknown command",
        "boardsize": "? syntax error",
        "boardsize nine": "? syntax error",
        "boardsize 0": "? unacceptable size",
        "komi nan": "? syntax error",
        "undo": "? cannot undo",
        "play green a1": "? syntax error",
        "play b i1": "? illegal move",
        "play B J1": "=",
        "play w j1": "? illegal move",
        "quit": "=",
    }
    assert by_gtp(GO, "", "# nothing", *talk, "name") == list(talk.values())


def test_gtp_sets_the_games_options_and_lets_one_colour_move_twice():
    lines = (
        "boardsize 5",
        "clear_board",
        "play b c3",
        "play b a1",
        "komi 30.5",
        "final_score",
        "komi 0.5",
        "final_score",
    )
    answers = by_gtp(GO, *lines, "play w f1", "undo", "play w a1", "genmove b", "showboard")
    assert (answers[5][:4], answers[7][:4], answers[8], answers[10]) == ("= W+", "= B+", "? illegal move", "=")
    assert answers[11][0] == "=" and answers[12].count("\n") >= 5


def test_gtp_refuses_other_sizes_of_a_fixed_game_and_games_with_dice():
    assert by_gtp("othello", "boardsize 9", "boardsize 8", "final_score") == [
        "? unacceptable size",
        "=",
        "? cannot score",
    ]
    assert "Use ugi" in by_gtp(PIG, "clear_board")[0]


def test_gtp_plays_any_game_by_its_own_names():
    moves = [f"play {colour} {column}" for colour, column in zip("bwbwbw", "121212", strict=True)]
    answers = by_gtp(CONNECT_FOUR, *moves, "genmove b", "final_score", player="alphabeta:depth=2")
    assert answers[-2:] == ["= 1", "= B+"]


def test_gtp_shares_out_the_clock():
    session = gtp.session.Session("othello", pf.player("mcts"))
    assert session.request_for(0).time == 1
    session.do_time_settings("0", "10", "5")
    assert 1.5 < session.request_for(0).aim < 2
    session.do_time_left("black", "0.5", "1")
    assert session.request_for(0).time < 0.5 < session.request_for(1).aim
    session.do_time_settings("0", "1", "0")
    assert session.request_for(0).aim is None


def test_ugi_answers_queries_and_plays_on_after_bad_lines():
    won = "position startpos moves 1 2 1 2 1 2 1"
    questions = "query p1turn", "query gameover", "query result"
    said = by_ugi(CONNECT_FOUR, "ugi", "uginewgame", "isready", *questions, won, *questions)
    assert said == ["ugiok", "readyok", *(f"response {word}" for word in "true false none false true p1win".split())]
    said = by_ugi(
        CONNECT_FOUR, "position startpos moves 99", "query colour", won[:-2], "go p1time 900 p2time 0 p1inc 9"
    )
    assert [line.split()[0] for line in said] == ["info", "info", "bestmove"] and said[-1] == "bestmove 1"


def test_ugi_takes_the_dice_as_moves_and_names_without_spaces():
    said = by_ugi("backgammon", "go", "position startpos moves 31 8/5_6/5 61", "go", player="best:depth=1")
    assert "Chance decides" in said[0] and said[1:] == ["bestmove (none)", "bestmove 13/7_8/7"]


@pytest.mark.parametrize(
    ("protocol", "game"),
    [("ugi", PIG), ("ugi", str(EXAMPLES / "rolit.py")), ("gtp", f"{HEX}:size=4"), ("gtp", "othello")],
)
def test_whole_games_between_processes(protocol, game):
    command = shlex.join([sys.executable, "-m", "plyforge", protocol, game, "--player", QUICK])
    result = pf.match(game, pf.player(protocol, cmd=command, nodes=50, timeout=60), "random", 6, workers=1)
    assert result.forfeits == (0, 0) and result.games == 6
    assert result.score > result.par or game == PIG  # whose dice decide a match this short
