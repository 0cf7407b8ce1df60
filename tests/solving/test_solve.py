"""`solve` against a plain search of every line, and against known values."""

import itertools
import math
from unittest import mock

import pytest
from solving_support import SMALL, DiceMaze, Harsh, IdleMaze, LoneMaze, Maze, ShortMaze, plain_value, random_maze
from support import CONNECT_FOUR, EXAMPLES, HEX, KALAH, PIG, position, random_line, variant

import plyforge as pf
from plyforge.analysis import solve as solving
from plyforge.jit.limits import Limits
from plyforge.solving.proof_search import ProofSearch
from plyforge.solving.solution_file import write_solution

SMALL_FOUR = f"{CONNECT_FOUR}:columns=4,rows=4"
SMALL_KALAH = f"{KALAH}:pits=3,seeds=3"


def by_proof():
    return mock.patch.object(solving, "QUICK_POSITIONS", 0)


def own(start, value):
    return -value if start.turn == 1 else value


def solved_in_short(nodes, game, out):
    """It runs out of time after so many nodes, whatever the clock says."""
    control = pf.Control()
    start = Limits.start

    def save_and_stop(*arguments):
        write_solution(*arguments)
        control.stop()

    with (
        mock.patch.object(Limits, "start", lambda limits, *_: start(limits, nodes)),
        mock.patch.object(solving, "write_solution", save_and_stop),
    ):
        return pf.solve(game, all_moves=True, out=out, control=control)


@pytest.mark.parametrize(
    ("game", "least_exact"), [(Maze, 60), (ShortMaze, 60), (IdleMaze, 50), (DiceMaze, 60), (LoneMaze, 25), (Harsh, 20)]
)
def test_random_games_with_cycles_agree_with_a_plain_search(game, least_exact):
    exact = 0
    for seed in range(60):
        start = random_maze(game, seed)
        solution = pf.solve(start, all_moves=seed % 2 == 0, minutes=0.002 if game in (LoneMaze, Harsh) else 1)
        if solution.exact:
            exact += 1
            assert solution.value == pytest.approx(plain_value(start), abs=1e-6), seed
            assert plain_value(start.after(solution.move)) == pytest.approx(solution.value, abs=1e-6), seed
            for move, value in (solution.values or {}).items():
                assert plain_value(start.after(move)) == pytest.approx(value, abs=1e-6), seed
    assert exact >= least_exact


def test_a_proof_search_keeps_the_limit_on_plies():
    for seed in range(60):
        start = random_maze(ShortMaze, seed)
        with by_proof(), mock.patch.object(ProofSearch, "suits", lambda _rules: True):
            solution = pf.solve(start, all_moves=True)
        assert (solution.exact, solution.method) == (True, "proof search")
        assert solution.values == {move: plain_value(start.after(move)) for move in start.moves}, seed


def test_earlier_repetitions_count():
    exact = 0
    for seed in range(80):
        start = random_maze(Maze, seed)
        for _ in range(2):
            start = start if start.over else start.play(start.codes[0])
        solution = pf.solve(start, minutes=0.01)
        exact += solution.exact
        assert not solution.exact or solution.value == own(start, plain_value(start)), seed
    assert exact >= 75


@pytest.mark.parametrize("game", [SMALL_FOUR, SMALL_KALAH, SMALL["reversi"]])
def test_a_proof_search_agrees_with_the_list_of_all_positions(game):
    for start in random_line(game, 3)[:-1:3]:
        listed = pf.solve(start, all_moves=True)
        with by_proof():
            proven = pf.solve(start, all_moves=True)
        assert (listed.method, proven.method) == ("retrograde analysis", "proof search")
        assert listed.exact and proven.exact
        assert (proven.value, proven.values) == (listed.value, listed.values)
        assert listed.values[proven.move] == listed.value


@pytest.mark.parametrize(
    ("game", "value"),
    [
        (f"{CONNECT_FOUR}:columns=6,rows=4", -1),
        (f"{KALAH}:pits=4,seeds=3", 6),
        (f"{KALAH}:pits=4,seeds=3,lone_capture=true", 8),
        (f"{SMALL['domineering']}:size=5", -1),
        (SMALL["reversi"], -8),
    ],
)
def test_known_values(game, value):
    solution = pf.solve(game)
    assert (solution.value, solution.exact) == (value, True)


def test_tic_tac_toe():
    solution = pf.solve(SMALL["tic_tac_toe"])
    assert (solution.value, solution.exact, solution.positions, solution.plies) == (0, True, 5478, 9)
    lost = pf.solve(position(SMALL["tic_tac_toe"], moves="0 1 4"))
    assert (lost.value, lost.plies, lost.move) == (-1, 4, "8")


def test_the_winning_openings_of_hex():
    solution = pf.solve(f"{HEX}:size=3", all_moves=True)
    assert {move for move, value in solution.values.items() if value > 0} == {"c1", "a2", "b2", "c2", "a3"}


def test_pig_to_two_has_its_closed_form(tmp_path):
    """Any roll but a 1 wins, so p = 5/6 + (1 - p) / 6."""
    game = variant(PIG, tmp_path, {"GOAL = 100": "GOAL = 2"})
    solution = pf.solve(game)
    assert solution.exact and solution.win_chance == pytest.approx(6 / 7, abs=1e-7)
    rolling = pf.solve(position(game, moves="roll 1 roll"), all_moves=True)
    assert (rolling.move, rolling.exact) == (None, True)
    assert rolling.value == pytest.approx(-5 / 7, abs=1e-7) and rolling.values["2"] == -1


def test_a_chess_ending_heeds_the_fifty_moves():
    solution = pf.solve(position("chess", "7K/6Q1/8/8/2k5/8/8/8 w - - 0 1"))
    assert (solution.value, solution.exact, solution.plies) == (1, True, 19)
    late = pf.solve(position("chess", "7K/6Q1/8/8/2k5/8/8/8 w - - 96 80"))
    assert (late.value, late.exact) == (0, True)


def test_a_mate_is_found_where_the_positions_do_not_fit():
    with mock.patch.object(solving, "OWN_MEGABYTES", 390):
        solution = pf.solve(position("chess", moves="f3 e5 g4"), megabytes=400)
    assert (solution.value, solution.exact, solution.move, solution.method) == (1, True, "d8h4", "deepening search")


def test_a_game_with_dice_that_does_not_fit_gets_an_estimate():
    with mock.patch.object(solving, "OWN_MEGABYTES", 395):
        solution = pf.solve("backgammon", megabytes=400, minutes=0.05)
    assert not solution.exact and abs(solution.value) < 0.3 and "do not fit" in str(solution)


@pytest.mark.parametrize("method", ["retrograde analysis", "proof search"])
def test_it_goes_on_from_its_file(method, tmp_path):
    whole = pf.solve(SMALL_FOUR, all_moves=True)
    nodes = 200_000 if method == "retrograde analysis" else 8_000
    with mock.patch.object(solving, "QUICK_POSITIONS", math.inf if nodes > 50_000 else 0):
        calls = (solved_in_short(nodes, SMALL_FOUR, tmp_path / "table") for _ in range(100))
        unfinished = list(itertools.takewhile(lambda solution: not solution.exact, calls))
        solution = pf.solve(SMALL_FOUR, all_moves=True, out=tmp_path / "table")
    assert 2 <= len(unfinished) < 100 and unfinished[0].positions < solution.positions
    assert (solution.exact, solution.values, solution.method) == (True, whole.values, method)


def test_a_finished_file_answers_for_other_positions_and_stays_as_it_is(tmp_path):
    table = tmp_path / "table"
    later = position(SMALL["tic_tac_toe"], moves="0 1")
    pf.solve(later.parent, out=table)
    stored = table.read_bytes()
    assert pf.solve(later, out=table).value == 1
    with pytest.raises(pf.PlyforgeError, match="lacks this position"):
        pf.solve(SMALL["tic_tac_toe"], out=table)
    assert table.read_bytes() == stored


def test_a_file_of_another_kind_or_of_changed_rules_is_refused_and_kept(tmp_path):
    notes = tmp_path / "notes.txt"
    notes.write_text("mine")
    with pytest.raises(pf.PlyforgeError, match="no Plyforge table"):
        pf.solve(SMALL["tic_tac_toe"], out=notes)
    assert notes.read_text() == "mine"
    pf.solve(SMALL["tic_tac_toe"], out=tmp_path / "table")
    misere = variant(SMALL["tic_tac_toe"], tmp_path, {"(0, 1, -1)[": "(0, -1, 1)["})
    with pytest.raises(pf.PlyforgeError, match="no longer plays as it did"):
        pf.analyse(misere, pf.player("best", tables=tmp_path / "table"))
    with pytest.raises(pf.PlyforgeError, match="belongs to TicTacToe"):
        pf.solve(CONNECT_FOUR, out=tmp_path / "table")


@pytest.mark.parametrize(
    ("game", "settings", "words"),
    [
        (EXAMPLES / "rolit.py", {}, "one or two players"),
        (PIG, {"minutes": 0}, "more than 0"),
        (PIG, {"megabytes": 10}, "at least 400"),
        (PIG, {"out": EXAMPLES}, "is a folder"),
    ],
)
def test_a_bad_request_gets_one_clear_error(game, settings, words):
    with pytest.raises(pf.PlyforgeError, match=words):
        pf.solve(game, **settings)


@pytest.mark.parametrize("kind", ["random", "mcts", "puct", "alphabeta", "best", "mgss"])
@pytest.mark.parametrize("is_proof", [False, True])
def test_any_player_keeps_the_value_with_a_solution_as_its_tables(kind, is_proof, tmp_path):
    with mock.patch.object(solving, "QUICK_POSITIONS", 0 if is_proof else math.inf):
        value = pf.solve(SMALL_KALAH, out=tmp_path / "table").value
    perfect = pf.player(kind, nodes=20, tables=tmp_path / "table")
    points = pf.match(SMALL_KALAH, perfect, "mcts:nodes=300", 8, openings="none").points
    assert min(points[::2]) >= value and min(points[1::2]) >= -value


@pytest.mark.parametrize("kind", ["alphabeta", "pvs", "minimax", "puct"])
def test_a_search_asks_the_tables_below_its_root(kind, tmp_path):
    start = position(SMALL["tic_tac_toe"], moves="0 1")
    pf.solve(start.after("4"), out=tmp_path / "table")
    analysis = pf.analyse(start, pf.player(kind, depth=2, nodes=2000, tables=tmp_path / "table"))
    assert (analysis.value, analysis.exact, analysis.lines[0].plies_to_result) == (1, True, None)


def test_a_fault_in_the_rules_is_told_with_its_line(tmp_path):
    """Random games seldom begin so."""
    rare = (
        "        if list(self.board[0]) == [1, 2, 1, 2] and self.board.sum() == 6:\n            self.board[9, 9] = 1\n"
    )
    game = variant(
        SMALL["tic_tac_toe"], tmp_path, {"        row, column = divmod": f"{rare}        row, column = divmod"}
    )
    with pytest.raises(pf.GameError, match=r"variant_0.py.*\d"):
        pf.solve(f"{game}:size=4,line=4", all_moves=True)
