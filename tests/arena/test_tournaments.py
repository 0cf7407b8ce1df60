import pytest
from command_support import TIC_TAC_TOE, contents

import plyforge as pf

PLAYERS = ["random", "alphabeta:depth=9", "alphabeta:depth=1"]


def tournament(players=PLAYERS, games=30, **options):
    return pf.tournament(TIC_TAC_TOE, players, games, workers=1, **options)


def test_round_robin():
    result = tournament()
    assert [each.player for each in result.ratings] == [PLAYERS[1], PLAYERS[2], PLAYERS[0]]
    assert sum(each.elo for each in result.ratings) == pytest.approx(0, abs=0.01)
    assert all(each.elo_low < each.elo < each.elo_high and each.games == 60 for each in result.ratings)
    direct = pf.match(TIC_TAC_TOE, *PLAYERS[:2], 30, workers=1)
    table = result.cross_table
    assert (table[2][0], table[0][2], table[0][0]) == (direct.score, 1 - direct.score, None)
    assert result.games == 90 and len(str(result).splitlines()) == 4


def test_a_picture_needs_a_name_that_gives_its_format(tmp_path):
    result = tournament(games=2)
    with pytest.raises(pf.PlyforgeError, match="End its name in .png"):
        result.plot(tmp_path / "ratings")
    result.plot(tmp_path / "ratings.SVG")
    assert "<svg" in (tmp_path / "ratings.SVG").read_text(encoding="utf-8")


def test_a_gauntlet_counts_from_its_first_player():
    result = tournament(gauntlet=True)
    by_name = {each.player: each for each in result.ratings}
    assert (by_name["random"].elo, by_name["random"].games, len(result.matches)) == (0, 60, 2)
    assert [by_name[each.players[1]].elo for each in result.matches] == pytest.approx([-m.elo for m in result.matches])
    assert result.cross_table[0][1] is None


def test_it_resumes_and_takes_more_games_and_players(tmp_path):
    def stop(share, _words):
        if share > 0.5:
            raise KeyboardInterrupt

    tournament(PLAYERS[:2], 10, out=tmp_path)
    with pytest.raises(KeyboardInterrupt):
        tournament(out=tmp_path, progress=stop)
    assert tournament(out=tmp_path).ratings == tournament().ratings
    assert (tmp_path / "ratings.png").read_bytes().startswith(b"\x89PNG")
    before = contents(tmp_path)
    with pytest.raises(pf.PlyforgeError, match="another recipe"):
        tournament(PLAYERS[::-1], out=tmp_path)
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    ("players", "words"),
    [("random", "from 2 to"), (["random", "RANDOM"], "listed twice"), (["random", "mcts", "best:eval=no"], "no model")],
)
def test_a_bad_list_plays_nothing(players, words, tmp_path):
    with pytest.raises(pf.PlyforgeError, match=words):
        tournament(players, out=tmp_path)
    assert not contents(tmp_path)


def test_names_stay_text(tmp_path):
    bot = type("<b>$x_{$", (), {"choose": lambda _self, position: position.moves[0]})
    result = tournament([bot, "random"], 2)
    result.plot(tmp_path / "plot.svg")  # Matplotlib would fail on the name as a formula
    assert "<b>" not in result._repr_html_()
    assert "&lt;b&gt;" in result._repr_html_()
