"""The player hears how each game ended, which the protocol never says."""

import io

import pytest

from plyforge.adapters.uci import serve
from plyforge.players.seat import Seat

MATE_IN_TWO = "position fen 7k/8/5K2/8/8/8/8/R7 w - - 0 1"
QUEEN_DOWN = "position fen qk6/pppp4/8/8/8/8/PPPP4/1K6 w - - 0 1"
FOOLS = "position startpos moves f2f3 e7e5"
GO = "go depth 1 searchmoves"


@pytest.mark.parametrize(
    "script, endings",
    [
        (f"{MATE_IN_TWO}; go depth 4 searchmoves f6g6; {MATE_IN_TWO} moves f6g6 h8g8; go depth 2", [(3, 0, 1, 2)]),
        (f"{QUEEN_DOWN}; go depth 2; ucinewgame; ucinewgame", [(1, 0, -1, 1)]),
        (f"{QUEEN_DOWN}; go depth 2; position startpos; go depth 2", [(1, 0, -1, 1)]),
        (f"{FOOLS}; {GO} g2g4; {FOOLS} g2g4 d8h4; ucinewgame", [(4, 0, -1, 1)]),
        (f"{FOOLS}; {GO} g2g4; {FOOLS} g2g4; go depth 2", [(4, 0, -1, 1), (4, 1, -1, 1)]),
        (f"{FOOLS}; {GO} g2g4; {FOOLS} g2g4 d8h4; go ponder", []),
        (f"{MATE_IN_TWO}; {GO} f6g6; position fen 6k1/8/6K1/8/8/8/8/R7 w - - 2 2; go depth 2", [(3, 0, 1, 2)]),
        (f"{QUEEN_DOWN}; go infinite", []),
        ("position startpos; go depth 2; ucinewgame", []),
    ],
)
def test_game_over_is_called_when_the_result_is_known_or_clear(script, endings, monkeypatch):
    heard, out = [], io.StringIO()
    monkeypatch.setattr("gc.freeze", lambda: None)
    monkeypatch.setattr(
        Seat, "game_over", lambda _, end, side, result, own: heard.append((end.ply, side, result, len(own)))
    )
    serve("chess", "alphabeta", script.split("; "), out)
    assert heard == endings and "info string" not in out.getvalue()
