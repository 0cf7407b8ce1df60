"""What all seven share, on real games."""

import dataclasses

import numpy as np
import pytest
from selective_support import SEVEN, snapshot, true_value
from support import CONNECT_FOUR, KALAH, PIG, position, random_line, random_positions

from plyforge import Game, PlyforgeError, number
from plyforge.jit import Vector
from plyforge.jit.limits import Control
from plyforge.players.player import player
from plyforge.search.agent import ALL_MOVES, Request
from plyforge.search.selective import sampling
from plyforge.search.selective.errors import Sample, fit


class Corners(Game):
    """The first move picks a small game: see `moves`."""

    game = number()
    step = number()
    length = number()

    def moves(self):
        if self.game == 0:
            yield from (1, 2, 3, 4, 5)
        elif self.game == 1 and self.step == 0:  # thousands of moves, of which one wins
            yield from range(3000)
        elif self.game == 2 and self.step < 2:  # draw, or move again and win
            yield from (0, 1)
        elif self.game in (3, 4) and self.step == 0:  # win, or lose, in 6, 2 or 4 plies
            yield from (6, 2, 4)
        elif self.game in (3, 4) and self.step < self.length:
            yield 0
        elif self.game == 5 and self.step < 2:  # lose, or go round in a circle
            yield from (0, 1)

    def play(self, move):
        if self.game == 0:
            self.game = move
        elif self.game == 2:
            self.step = self.step + 2 - move
            self.length = self.length + move
        elif self.game == 5:
            self.step, self.turn = (1 - self.step, 1 - self.turn) if move else (2, self.turn)
        else:
            self.length = self.length if self.step else move
            self.step = self.step + 1
            self.turn = 1 - self.turn

    def result(self):
        if self.game == 5:
            return 1 if self.turn else -1
        won = self.length == 2718 if self.game == 1 else self.game == 3 or (self.game == 2 and self.length == 2)
        return 1 if won else 0 if self.game == 2 else -1


def think(spec, start, **request):
    return player(spec).start(start.rules).think(start, Request(**request))


@pytest.mark.parametrize("kind", SEVEN)
def test_awkward_games(kind):
    eager = {"mgss": ":fallback=true,cost=0", "mgss2": ":fallback=true,cost=0", "pbstar": ":threshold=0"}.get(kind, "")
    crowd, again, winning, losing, circle = (
        think(kind + eager, position(Corners, moves=str(game)), nodes=50_000) for game in range(1, 6)
    )
    assert (crowd.move, crowd.exact, crowd.nodes) == ("2718", True, 3000)
    assert (again.pv, again.value) == (["1", "1"], 1)
    assert (winning.move, winning.lines[0].plies_to_result) == ("2", 2)
    assert losing.move == "6"
    assert (circle.move, circle.value) == ("1", 0)
    assert circle.exact or kind in ("mgss-sets", "bstar", "pbstar")  # these stop once the choice is clear
    assert think(kind, position(Corners, moves="1"), nodes=10).nodes == 10


@pytest.mark.parametrize("kind", SEVEN)
def test_requests(kind):
    start = position("othello", moves="f5 d6 c3 d3")
    for nodes in (1, 3, 50, 700):
        assert 0 < think(kind, start, nodes=nodes).nodes <= nodes
    assert think(kind, start, depth=2).depth <= 2
    every = think(kind, start, nodes=500, lines=ALL_MOVES)
    assert sorted(every.values) == sorted(start.moves) and len(every.pv) == len(every.lines[0].codes)
    assert think(kind, start, nodes=500).lines[0].codes == every.lines[0].codes
    assert think(kind, start, nodes=500, among=start.codes[-2:]).code in start.codes[-2:]
    only = think(kind, start, nodes=500, among=start.codes[:1])
    assert (only.nodes, only.reason) == (0, "only move")
    assert think(kind, start, nodes=500, among=start.codes[:1], always_search=True).depth > 1
    (control := Control()).stop()
    assert think(kind, start, time=1000, control=control).code in start.codes
    assert think(kind, start, time=0.002).code in start.codes


@pytest.mark.parametrize("kind", ["rivest", "mgss-sets", "conspiracy", "mgss2:fallback=true"])
def test_what_is_called_exact_is_true(kind):
    exact = 0
    for seed in range(12):
        start = next(p for p in random_line("othello", seed)[-7:] if len(p.codes) > 1)
        analysis = think(kind, start, nodes=20_000, lines=ALL_MOVES)
        side = 1 - 2 * start.turn
        for line in (line for line in analysis.lines if line.exact):
            assert line.value == side * true_value(start.play(line.codes[0]))
        if (best := think(kind, start, nodes=20_000)).exact:
            assert best.value == side * true_value(start) == side * true_value(start.after(best.move))
            exact += 1
    assert exact == 12 if kind == "rivest" else exact


@pytest.mark.parametrize("spec", ["mgss-sets:cost=0", "rivest", "bstar", "conspiracy", "mgss2:fallback=true"])
def test_a_full_tree_returns_its_best_move(spec):
    start = position("othello", moves="f5 d6 c3 d3")
    seat = player(spec, hash=0.02).start(start.rules)
    analysis = seat.think(start, Request(nodes=10**7))
    assert analysis.reason == "memory limit" and seat.agent.tree.used <= seat.agent.tree.capacity < 300
    assert analysis.code == think(spec, start, nodes=analysis.nodes).code


def test_reports_come_while_it_searches():
    reports = []
    last = think("rivest", position("othello", moves="f5"), nodes=9000, report=reports.append)
    assert [report.nodes // 1000 for report in reports] == [1, 2, 4, 8] and last.nodes > 8900


@pytest.mark.parametrize("game", ["othello", KALAH, PIG])
def test_a_reused_tree_is_the_game_tree_with_minimax_values(game):
    now = position(game)
    reused = 0
    seat = player("mgss-sets:nodes=300,cost=0").start(now.rules)
    while not now.over and now.ply < 70:
        if now.turn != 0:
            now = now.play(now.codes[now.ply % len(now.codes)])
            continue
        analysis = seat.think(now)
        if analysis.nodes or analysis.reason != "only move":
            reused += seat.agent.tree.used > analysis.nodes + 1
            pending = [(snapshot(seat.agent), now)]
            for node, there in pending:
                assert seat.agent.tree.stored[node.index].tobytes() == there.state
                assert node.value == pytest.approx(node.backed_up({}))
                pending += [(child, there.play(child.move)) for child in node.children]
        now = now.play(analysis.code)
    assert reused


def test_probes_value_leaves_as_alphabeta_does():
    for start in random_positions("checkers", 5, plies=40):
        for probe in (0, 1):
            ours = think(f"rivest:probe={probe}", start, depth=2)
            assert ours.value == pytest.approx(think("alphabeta:table=false", start, depth=2 + probe).value)


def test_with_chance_a_whole_search_is_expectiminimax():
    for start in random_positions(PIG, 4):
        assert think("rivest", start, depth=3).value == pytest.approx(think("expectiminimax", start, depth=3).value)


@pytest.mark.parametrize("spec", ["mgss-sets:cost=0", "pbstar:threshold=0,width=9"])
def test_the_work_of_choosing_stays_in_proportion_to_the_tree(spec):
    start = position("othello", moves="f5 d6 c3 d3")
    seat = player(spec, nodes=400_000).start(start.rules)
    assert seat.think(start).nodes > 390_000
    assert seat.agent.freshness.rework < 4 * 400_000


@pytest.mark.parametrize(
    "spec", ["mgss:cost=-1", "bstar:width=-1", "pbstar:threshold=2", "rivest:power=0.5", "mgss2:probe=99"]
)
def test_bad_settings_are_named(spec):
    with pytest.raises(PlyforgeError, match=spec.partition(":")[2].partition("=")[0]):
        player(spec).start(position(CONNECT_FOUR).rules)


def test_a_fit_recovers_known_errors_and_shrinks_thin_buckets():
    generator = np.random.default_rng(0)
    samples = Vector(Sample, 20_000).array
    samples["phase"], samples["moves"] = generator.integers(0, 60, (2, 20_000))
    samples["value"] = generator.uniform(-20, 20, 20_000)
    spread = np.where(samples["phase"] < 30, 0.5, 2)
    samples["after"] = samples["value"] + 1 + spread * generator.standard_normal(20_000)
    samples["kind"][0] = 1
    samples["after"][0] = samples["value"][0] + 4
    found = fit(samples, position("othello").rules)
    buckets = found.buckets(samples)
    assert np.take(found.means, buckets).mean() == pytest.approx(1, abs=0.05)
    assert np.median(np.abs(np.take(found.deviations, buckets) / spread - 1)) < 0.06
    assert found.means[buckets[0]] < 1.6


def test_the_search_finds_the_buckets_that_were_fitted_and_they_are_cached(monkeypatch):
    start = position("othello", moves="f5 d6 c3 d3")
    seat = player("mgss-sets:nodes=500").start(start.rules)
    seat.think(start)
    monkeypatch.setattr(sampling, "sample_errors", None)
    assert dataclasses.asdict(sampling.calibration_of(seat.model))["means"] == seat.agent.measured.means
    pending = [(snapshot(seat.agent), start)]
    sample = Vector(Sample, 1).array
    for node, there in pending:
        pending += [(child, there.play(child.move)) for child in node.children]
        if node.index:
            sample[0] = there.game.plies_to_end(), 0, len(there.codes), seat.model.value_of(there), 0, 0
            assert seat.agent.measured.buckets(sample)[0] == seat.agent.nodes[node.index].bucket
