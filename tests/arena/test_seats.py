"""Matches, tournaments and records where there are not two players."""

import csv

import pytest
from command_support import run
from family_support import ROLIT, Pebbles, Rerolls
from support import CONNECT_FOUR

import plyforge as pf


class Greedy:
    def choose(self, position):
        return position.moves[0]


class Broken:
    def choose(self, position):
        raise RuntimeError


def test_a_takes_each_seat_in_turn_and_ties_are_split(tmp_path):
    result = pf.match(Pebbles, Greedy, "random", 30, out=tmp_path)
    records = list(pf.read_records(Pebbles, tmp_path / "games.jsonl"))
    seats = [record.players.index("python:path=Greedy") for record in records]
    assert seats == [0, 1, 2] * 10 and all(record.result == record.end.result for record in records)
    own = [record.result[seat] for record, seat in zip(records, seats, strict=True)]
    shares = [
        (mine == max(each.result)) / each.result.count(max(each.result))
        for mine, each in zip(own, records, strict=True)
    ]
    assert result.score == pytest.approx(sum(shares) / 30) and result.score_low < result.score < result.score_high
    assert result.results == pytest.approx((sum(own) / 30, (sum(sum(each.result) for each in records) - sum(own)) / 60))
    assert pf.match(Pebbles, Greedy, "random", 33, out=tmp_path).points[:30] == result.points
    pf.export(Pebbles, tmp_path, tmp_path / "games.csv")
    rows = list(csv.DictReader((tmp_path / "games.csv").read_text().splitlines()))
    assert float(rows[2]["result_2"]) == own[2] and rows[2]["player_2"] == "python:path=Greedy"


def test_equal_players_are_at_par_and_no_elo_apart():
    result = pf.match(f"{ROLIT}:size=4", Greedy, Greedy, 30)
    assert (result.score, result.elo) == pytest.approx((1 / 3, 0))
    assert "an equal player takes 33.3%" in str(result)


def test_alone_both_play_the_same_dice(tmp_path):
    same = pf.match(Rerolls, Greedy, Greedy, 20)
    assert same.draws == 20 and same.results[0] == same.results[1] and len(set(same.points)) > 3
    result = pf.match(Rerolls, "expectimax:depth=4", Greedy, 100, out=tmp_path)
    assert result.score_low > 0.5 and result.results[0] > result.results[1] and result.points_low < 14e6 / 3
    records = list(pf.read_records(Rerolls, tmp_path / "games.jsonl"))
    assert all(a.end.history[0] == b.end.history[0] for a, b in zip(records[::2], records[1::2], strict=True))
    assert sum(record.result for record in records[1::2]) == 100 * result.results[1]


def test_two_players_have_results_too():
    result = pf.match(CONNECT_FOUR, "alphabeta:depth=3", "random", 4)
    assert result.as_dict()["results"] == [result.points_per_game, -result.points_per_game]


@pytest.mark.parametrize("game", [Pebbles, Rerolls])
def test_a_forfeit_comes_last(game):
    result = pf.match(game, Broken, "random", 6)
    assert (result.score, result.forfeits) == (0, (6, 0))


@pytest.mark.parametrize(
    ("game", "strong", "matches"), [(Pebbles, "maxn:depth=9", 2), (Rerolls, "expectimax:depth=4", 1)]
)
def test_a_tournament_ranks_them(game, strong, matches, tmp_path):
    result = pf.tournament(game, ["random", strong], 90, out=tmp_path)
    first, second = result.ratings
    assert first.player == strong and first.elo_low > second.elo_high and len(result.matches) == matches
    assert result.cross_table[0][1] == pytest.approx(first.score)


def test_a_record_with_too_few_results_is_skipped(tmp_path):
    (tmp_path / "games.jsonl").write_text('{"moves": ["0:0"], "result": [1, 0]}\n')
    (skipped,) = pf.read_records(Pebbles, tmp_path / "games.jsonl")
    assert "a list of 3 numbers" in skipped.reason


@pytest.mark.parametrize(
    "use",
    [
        lambda folder: pf.match(Pebbles, "random", "random", 3, sprt=(0, 10)),
        lambda folder: pf.train(Pebbles, folder, method="td", games=1),
        lambda folder: pf.train(Rerolls, folder, model="network", games=1),
        lambda folder: pf.book_grow(Pebbles, folder / "a.book", "mcts:nodes=10", positions=1),
        lambda folder: pf.search_tree(Pebbles, "mcts:nodes=10"),
        lambda folder: pf.analyse(Pebbles, pf.player("maxn", memory=folder / "a.rote")),
    ],
)
def test_what_needs_two_players_says_so(use, tmp_path):
    with pytest.raises(pf.PlyforgeError, match="needs two players"):
        use(tmp_path)
    assert not list(tmp_path.iterdir())


def test_a_person_takes_one_seat_in_the_terminal(tmp_path):
    game = f"{ROLIT}:size=4"
    ended = run(
        "play", game, "--player", "random", "--side", "green", "--out", tmp_path / "game.jsonl", typed="resign\n"
    )
    assert ended.code == 0 and "Red and Yellow share first place" in ended.out
    (record,) = pf.read_records(game, tmp_path / "game.jsonl")
    assert record.players == ("random", "random", "You") and record.end.ply == 2
