import runpy

import numpy as np
import pytest
from support import ROOT, package, position, published_perft, random_line

from plyforge import Position, PositionError
from plyforge.game import hooks
from plyforge.game.perft import perft
from plyforge.games import load_rules
from plyforge.games.xiangqi.rules import Xiangqi


def at(text=None, moves=""):
    return position("xiangqi", text, moves)


@pytest.fixture(scope="module")
def positions():
    return [each for seed in range(12) for each in random_line("xiangqi", seed, 300)]


def test_published_perft():
    rows = [row for row in published_perft("xiangqi") if row[2] < 5_000_000]
    assert len({text for text, _, _ in rows}) == 11
    assert [(text, depth, perft(at(text), depth).leaves) for text, depth, _ in rows] == rows


@pytest.mark.native_oracle
def test_pyffish_agrees():
    package("pyffish")
    assert runpy.run_path(ROOT / "benchmarks/oracles/xiangqi_rules.py")["compare"](300, seed=1) == []


def test_generals_may_not_face():
    assert sorted(at("4k4/9/9/9/9/4N4/9/9/9/4K4 w").moves) == ["e0d0", "e0e1", "e0f0"]


def test_stalemate_loses():
    assert at("3k5/R8/9/9/9/9/9/9/9/4K4 b").result == 1


def test_nothing_may_become_the_screen_of_a_cannon_that_faces_the_general():
    moves = at("3k5/9/9/4c4/9/9/R8/9/9/4K4 w").moves
    assert "a3e3" not in moves and "a3f3" in moves


def test_sixty_quiet_moves_draw_unless_the_last_captures_or_mates():
    text = "3k5/9/9/9/9/9/R7p/9/9/4K4 w - - 119 90"
    assert [at(text, move).result for move in ("a3a4", "a3i3", "a3d3")] == [0, None, 1]


def test_a_board_without_attackers_is_drawn():
    assert at("2bak4/9/9/9/9/9/9/9/4A4/3K2B2 w").result == 0
    assert at("2bak4/9/9/9/9/9/P8/9/4A4/3K2B2 w").result is None


def turned(text):
    """The same position with the colours exchanged."""
    placement, turn, *_ = text.split()
    return f"{placement[::-1].swapcase()} {'b' if turn == 'w' else 'w'}"


def turned_moves(moves):
    return moves.translate(str.maketrans("abcdefghi0123456789", "ihgfedcba9876543210"))


SHUTTLE = "a3b3 b6a6 b3a3 a6b6"
CYCLES = {
    "perpetual check": ("3k5/9/9/9/3R5/9/9/9/9/5K3 b", "d9e9 d5e5 e9d9 e5d5", -1),
    "a rook chases a loose cannon": ("3k5/9/9/1c7/9/9/R8/9/9/5K3 w", SHUTTLE, -1),
    "idle moves": ("3k5/9/9/1c7/9/9/R8/9/9/5K3 w", "a3a2 b6c6 a2a3 c6b6", 0),
    "the cannon is protected": ("3k5/9/9/1c6r/9/9/R8/9/9/5K3 w", SHUTTLE, 0),
    "its protector is pinned": ("3k5/9/9/1c1r5/9/9/R8/9/3R5/5K3 w", SHUTTLE, -1),
    "the chaser is pinned": ("3k1r3/9/9/9/1c7/5R3/9/9/9/5K3 w", "f4f5 b5b4 f5f4 b4b5", 0),
    "rooks offer an exchange": ("3k5/9/9/1r7/9/9/R8/9/9/5K3 w", SHUTTLE, 0),
    "a cannon chases a protected rook": ("3k5/9/9/1r6r/PP7/9/9/9/C8/4K4 w", "a1b1 b6a6 b1a1 a6b6", -1),
    "a pawn may chase": ("3k5/9/9/1c7/P8/9/9/9/9/5K3 w", "a5b5 b6a6 b5a5 a6b6", 0),
    "a crossed pawn is chased": ("3k5/9/9/9/9/1p7/9/R8/9/5K3 w", "a2b2 b4a4 b2a2 a4b4", -1),
    "two pieces are chased in turn": ("3k5/9/9/cc7/9/9/R8/9/9/5K3 w", "a3b3 d9d8 b3a3 d8d9", 0),
    "one check and one idle move": ("3k5/9/9/9/4R4/9/9/9/9/5K3 w", "e5e9 d9d8 e9e5 d8d9", 0),
}


@pytest.mark.parametrize(("text", "cycle", "result"), CYCLES.values(), ids=CYCLES)
def test_repetitions_are_judged(text, cycle, result):
    assert at(text, cycle).result is None
    end = at(text, f"{cycle} {cycle}")
    assert end.result == result
    assert at(turned(text), turned_moves(f"{cycle} {cycle}")).result == -result
    assert end.game.repeated([each.game for each in end.line()], end.ply) == result


def test_perpetual_check_from_its_first_check():
    assert at("3k5/9/9/9/R8/9/9/9/9/5K3 w", "a5d5" + " d9e9 d5e5 e9d9 e5d5" * 2).result == -1


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("9/9/9/9/9/9/9/9/9/4K4 w", "Black has no general"),
        ("4k4/9/9/9/9/9/9/9/9/4K4 w", "face"),
        ("3k5/9/9/3R5/9/9/9/9/9/4K4 w", "Black is in check"),
        ("3k5/9/9/9/9/9/9/9/9/K8 w", "general cannot stand on a0"),
        ("3k5/9/9/9/9/9/9/9/9/B3K4 w", "minister cannot stand on a0"),
        ("3k5/9/9/9/9/9/9/9/3A5/4K4 w", "guard cannot stand on d1"),
        ("3k5/9/9/1p7/9/9/9/9/9/4K4 w", "pawn cannot stand on b6"),
        ("3k5/9/9/9/9/9/9/9/9/RRR1K4 w", "3 rooks"),
        ("3k5/9/9/9/9/9/9/9/9/4K5 w", "rank 0 has 10"),
        ("3k5/9/9/9/9/9/9/9/9/Q3K4 w", "no piece"),
        ("3k5/9/9/9/9/9/9/9/9/4K4 x", "side to move"),
        ("3k5/9/9/9/9/9/9/9/9/4K4 w - - -3 1", "may follow"),
        ("rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w", "10 ranks"),
    ],
)
def test_impossible_positions_are_refused(text, reason):
    with pytest.raises(PositionError, match=reason):
        at(text)


@pytest.mark.parametrize("ending", ["", " r", " W - -", " w 0 1", " w - - 0 0"])
def test_fen_dialects(ending):
    assert at("rheakaehr/9/1c5c1/p1p1p1p1p/9/9/P1P1P1P1P/1C5C1/9/RHEAKAEHR" + ending).text == at().text


def test_quick_answers_agree_with_the_move_list(positions):
    rules = load_rules("xiangqi")
    out = np.zeros(Xiangqi.max_moves, np.int64)
    for each in positions:
        assert (rules.count(each.state, out), rules.can_move(each.state, out)) == (len(each.codes), bool(each.codes))
        board = each.game.board.tolist()
        captures = [code for code in each.codes if board[code & 127]]
        assert out[: rules.noisy(each.state, out)].tolist() == captures
        rules.priorities(each.state, np.array([*each.codes, 0]), len(each.codes), out)
        assert [code for code, hint in zip(each.codes, out, strict=False) if hint >= 1000] == captures


def inputs(each):
    words = np.zeros(Xiangqi.input_words, np.uint64)
    return each.rules.inputs(each.state, words), words.tolist()


def terms(each):
    values = np.zeros(len(Xiangqi.term_names), np.float32)
    each.rules.routine(hooks.WRITE_TERMS)(each.state, values)
    return values.tolist()


def test_knowledge_is_blind_to_colour_and_mirroring(positions):
    rules = load_rules("xiangqi")
    for each in positions[::7]:
        other = at(turned(each.text))
        mirrored = rules.record(each.state)
        assert (inputs(other), terms(other)) == (inputs(each), terms(each))
        rules.reflect(mirrored, 1)
        mirror = Position(rules, mirrored.memory.tobytes())
        assert mirror == at("/".join(row[::-1] for row in each.text.split()[0].split("/")) + " " + "wb"[each.turn])
        assert rules.evaluate(mirror.state) == pytest.approx(rules.evaluate(each.state))


def test_each_piece_on_each_point_has_an_input_of_its_own(positions):
    owners = {}
    for each in positions:
        head, words = inputs(each)
        board = each.game.board.tolist()
        present = {(each.turn, piece, square) for square, piece in enumerate(board) if piece}
        bits = {
            (each.turn, 64 * index + bit) for index, word in enumerate(words) for bit in range(64) if word >> bit & 1
        }
        assert len(bits) == len(present) and 0 <= head < Xiangqi.input_heads
        for bit in bits:
            owners[bit] = owners.get(bit, present) & present
    assert all(owners.values())


def test_the_first_terms_count_material():
    each = at("3k5/9/9/p1p6/9/9/9/1C5c1/4A4/RNB1K3R b")
    assert Xiangqi.term_names[:6] == ("rook", "knight", "cannon", "minister", "guard", "pawn")
    assert terms(each)[:6] == [-2, -1, 0, -1, -1, 2]
    assert each.rules.material(each.state) == -26


@pytest.mark.parametrize(
    ("text", "move", "value"),
    [
        ("3k5/9/9/n8/9/9/R8/9/9/4K4 w", "a3a6", 4),
        ("r2k5/9/9/n8/9/9/R8/9/9/4K4 w", "a3a6", -6),
        ("r2k5/9/9/n8/9/9/R8/9/R8/4K4 w", "a3a6", 4),
        ("c2k5/9/9/n8/9/9/R8/9/9/4K4 w", "a3a6", 4),  # the cannon has no screen
        ("c2k5/9/b8/n8/9/9/R8/9/9/4K4 w", "a3a6", -6),
        ("r2k5/9/9/9/9/9/8R/9/9/4K4 w", "i3a3", -10),
    ],
)
def test_static_exchange(text, move, value):
    each = at(text)
    assert each.rules.exchange(each.state, each.code_of(move)) == value


def test_null_moves_need_a_major_piece_and_no_check():
    texts = ("start", "3k5/9/9/9/P8/9/9/9/9/4K4 w", "3k5/9/9/4r4/R8/9/9/9/9/4K4 w")
    assert [at(text).game.null_move() for text in texts] == [True, False, False]
