"""Endgame tables against known counts and mates, against `solve`, and against their own moves."""

import random
import shutil

import chess
import pytest
from support import CONNECT_FOUR, position

import plyforge as pf
from plyforge.endgames.lookup import NO_POSITION
from plyforge.players.table_files import load_tables
from plyforge.solving.tables import bounds_by_move


@pytest.fixture(scope="module")
def checkers(tmp_path_factory):
    return pf.tables("checkers", 4, tmp_path_factory.mktemp("checkers"))


@pytest.fixture(scope="module")
def chess_tables(tmp_path_factory):
    return pf.tables("chess", 3, tmp_path_factory.mktemp("chess"))


def random_checkers(generator, pieces):
    while True:
        squares = generator.sample(range(5, 29), pieces)
        cut = generator.randint(1, pieces - 1)
        white, black = (
            ",".join(generator.choice(["", "K"]) + str(each) for each in side)
            for side in (squares[:cut], squares[cut:])
        )
        found = position("checkers", f"{generator.choice('BW')}:W{white}:B{black}")
        if not found.over:
            return found


def random_chess(generator):
    while True:
        board = chess.Board.empty()
        board.turn = generator.random() < 0.5
        letters = ["K", "k", generator.choice("QRPqrp")]
        for square, letter in zip(generator.sample(range(64), 3), letters, strict=True):
            board.set_piece_at(square, chess.Piece.from_symbol(letter))
        if board.is_valid() and not board.is_game_over():
            return position("chess", board.fen())


def test_the_counts_in_checkers_are_the_published_ones(checkers):
    assert checkers.counts == {1: 120, 2: 6_972, 3: 261_224, 4: 7_092_774}


def test_the_longest_mates_are_the_published_ones(chess_tables):
    assert chess_tables.longest == {"KvK": 0, "KQvK": 19, "KRvK": 31, "KBvK": 0, "KNvK": 0, "KPvK": 55}


def test_checkers_agrees_with_solve(checkers):
    generator = random.Random(1)
    who = pf.player("random", tables=checkers.folder)
    values = set()
    for _ in range(12):
        start = random_checkers(generator, 3)
        solution = pf.solve(start, all_moves=True)
        assert solution.exact and pf.analyse(start, who, all_moves=True).values == solution.values, start.text
        values.add(solution.value)
    assert values == {-1, 0, 1}


@pytest.mark.parametrize("game", ["checkers", "chess"])
def test_each_position_is_worth_its_best_move(game, checkers, chess_tables):
    generator = random.Random(2)
    tables = load_tables(position(game).rules, str((checkers if game == "checkers" else chess_tables).folder))
    for _ in range(400):
        start = random_checkers(generator, 4) if game == "checkers" else random_chess(generator)
        own = tables.bounds(start).seen_by(start)
        best = next(iter(bounds_by_move(tables, start).values()))
        assert own.is_exact and own.low == best.low, start.text
        assert not own.low or own.plies == best.plies + 1, start.text


@pytest.mark.parametrize("kind", ["best:nodes=50", "mcts:nodes=10", "random"])
def test_a_won_ending_is_won_against_the_best_defence(kind, checkers, chess_tables):
    endings = [
        (position("chess", "8/8/2R5/3k4/8/8/8/1K6 w - - 0 1"), chess_tables),
        (position("chess", "8/8/8/8/8/4k3/4p3/1K6 b - - 0 1"), chess_tables),
        (position("checkers", "B:WK1:BK18,K23"), checkers),
    ]
    for start, built in endings:
        winner = pf.player(kind, tables=built.folder)
        end = start
        while not end.over:
            end = end.after(pf.analyse(end, winner).move)
        assert end.result == 1 - 2 * start.turn, start.text


def test_a_mate_has_its_distance_unless_fifty_moves_come_first(chess_tables):
    who = pf.player("best", nodes=2000, tables=chess_tables.folder)
    analysis = pf.analyse(position("chess", "8/8/2R5/3k4/8/8/8/1K6 w - - 0 1"), who)
    assert (analysis.value, analysis.exact, analysis.lines[0].plies_to_result) == (1, True, 31)
    late = pf.analyse(position("chess", "8/8/2R5/3k4/8/8/8/1K6 w - - 80 90"), who)
    assert not (late.exact and late.value == 1)


def test_a_search_proves_a_win_that_leads_into_the_tables(chess_tables):
    start = position("chess", "8/8/8/3k4/8/8/6n1/K5R1 w - - 0 1")
    assert not pf.analyse(start, "pvs:depth=3").exact
    analysis = pf.analyse(start, pf.player("pvs", depth=3, tables=chess_tables.folder))
    assert (analysis.value, analysis.exact, analysis.lines[0].plies_to_result) == (1, True, None)


def test_castling_lies_outside_the_tables(chess_tables):
    start = position("chess", "4k3/8/8/8/8/8/8/4K2R w K - 0 1")
    tables = load_tables(start.rules, str(chess_tables.folder))
    assert tables.byte_of(start.state) == NO_POSITION
    assert pf.analyse(start, pf.player("best", nodes=500, tables=chess_tables.folder)).value == 1


def test_building_goes_on_and_gives_the_same_files(checkers, tmp_path):
    pf.tables("checkers", 2, tmp_path, workers=1)
    (tmp_path / "KvM.safetensors").unlink()
    with pytest.raises(pf.PlyforgeError, match="not finished"):
        pf.analyse("checkers", pf.player("best", tables=tmp_path))
    pf.tables("checkers", 3, tmp_path, workers=1)
    files = list(tmp_path.glob("*.safetensors"))
    assert len(files) == 18 and all(file.read_bytes() == (checkers.folder / file.name).read_bytes() for file in files)


def test_bad_requests_and_damaged_files_get_one_clear_error(chess_tables, tmp_path):
    with pytest.raises(pf.PlyforgeError, match="use solve"):
        pf.tables(CONNECT_FOUR, 3, tmp_path)
    with pytest.raises(pf.PlyforgeError, match="from 2 to 4 pieces"):
        pf.tables("chess", 5, tmp_path)
    with pytest.raises(pf.PlyforgeError, match="holds no endgame tables"):
        pf.analyse("chess", pf.player("best", tables=tmp_path))
    with pytest.raises(pf.PlyforgeError, match="belongs to chess"):
        pf.analyse("checkers", pf.player("best", tables=chess_tables.folder))
    copy = shutil.copytree(chess_tables.folder, tmp_path / "copy")
    (copy / "KRvK.safetensors").write_bytes((copy / "KRvK.safetensors").read_bytes()[:-1] + b"\x55")
    with pytest.raises(pf.PlyforgeError, match="KRvK.safetensors is damaged"):
        pf.analyse("chess", pf.player("best", tables=copy))
