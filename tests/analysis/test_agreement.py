import numpy as np
import pytest
from samuel_support import games_by, searched_games
from support import CONNECT_FOUR, KALAH, PIG, position

import plyforge as pf
from plyforge.analysis.agreement import SUMS, add_rank


@pytest.mark.parametrize(
    ("higher", "level", "top1", "top2", "balance"),
    [(0, 1, 1, 1, 4), (1, 1, 0, 1, 2), (0, 4, 1 / 4, 1 / 2, 1), (1, 2, 0, 1 / 2, 1), (4, 1, 0, 0, -4)],
)
def test_ties_are_split(higher, level, top1, top2, balance):
    add_rank(sums := np.zeros(SUMS), higher, level, 5)
    assert sums.tolist() == [1, top1, top2, balance, 4]


def test_forced_moves_are_left_out(tmp_path):
    pf.write_records(
        "checkers", [pf.Record(position("checkers", moves="11-15 22-18 15x22"))], file := tmp_path / "g.pdn"
    )
    found = pf.agree("checkers", file, player="alphabeta:depth=1,eval=zero")
    assert (found.positions, found.top1, found.coefficient) == (2, pytest.approx(1 / 7), 0)


@pytest.mark.parametrize(("game", "kind"), [("checkers", "alphabeta"), (KALAH, "alphabeta"), (PIG, "star2")])
def test_the_compiled_ranking_is_the_players_own(game, kind, tmp_path):
    file = searched_games(game, 3, tmp_path, "random")
    compiled, asked = (pf.agree(game, file, player=f"{kind}:depth=2{more}", workers=1) for more in ("", ",nodes=1e9"))
    assert compiled.as_dict() == pytest.approx(asked.as_dict())


def test_a_player_without_values_is_judged_by_its_move(tmp_path):
    class Leftmost:
        def choose(self, at):
            return at.moves[0]

    file = games_by(CONNECT_FOUR, lambda at: at.codes[0], 10, tmp_path)
    found = pf.agree(CONNECT_FOUR, file, player=Leftmost)
    assert found.positions - 20 <= found.top1 * found.positions < found.positions  # but for the random openings
    assert pf.agree(CONNECT_FOUR, file, player=Leftmost, every=5).games == 2


def test_bare_positions_are_refused(tmp_path):
    pf.write_records("checkers", [pf.Record(position("checkers", "B:W18:B1"))], file := tmp_path / "p.pdn")
    with pytest.raises(pf.PlyforgeError, match="no move that was chosen"):
        pf.agree("checkers", file, player="random")
