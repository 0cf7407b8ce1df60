import numpy as np
import pytest
from support import package, position, published_perft, random_line

from plyforge import MoveError, Position, PositionError
from plyforge.game import hooks
from plyforge.game.perft import perft
from plyforge.games.othello.rules import Othello

BEFORE_A_PASS = "e6 f6 c4 e7 e8 d8 g6 f8"


def at(text=None, moves=""):
    return position("othello", text, moves)


def terms(each):
    values = np.zeros(len(Othello.term_names), np.float32)
    each.rules.routine(hooks.WRITE_TERMS)(each.state, values)
    return dict(zip(Othello.term_names, values.tolist(), strict=True))


def test_published_perft():
    rows = [row for row in published_perft("othello") if row[1] <= 10]
    assert len(rows) == 10 and [(text, depth, perft(at(text), depth).leaves) for text, depth, _ in rows] == rows


@pytest.mark.native_oracle
def test_rust_reversi_agrees():
    rust_reversi = package("rust_reversi")
    passes = 0
    for seed in range(60):
        board = rust_reversi.Board()
        line = random_line("othello", seed)
        for each, after in zip(line, line[1:], strict=False):
            assert not board.is_game_over()
            if board.is_pass():
                assert each.moves == ["pass"]
                board.do_pass()
                passes += 1
            else:
                assert sorted(each.codes) == sorted(board.get_legal_moves_vec())
                board.do_move(after.last_code)
            assert after.text[:64] == board.get_board_line()
        black = board.black_piece_num()
        white = board.white_piece_num()
        assert board.is_game_over() and line[-1].result == np.sign(black - white) * (64 - 2 * min(black, white))
    assert passes > 5


def test_a_side_without_a_move_must_pass():
    stuck = at(moves=BEFORE_A_PASS)
    assert (stuck.turn, stuck.moves) == (0, ["pass"])
    assert sorted(stuck.after("pass").moves) == ["e3", "g5"]


def test_a_side_with_a_move_may_not_pass():
    with pytest.raises(MoveError, match="Legal: d3, c4, f5, e6"):
        at(moves="pass")


def test_a_wipe_out_ends_the_game_with_all_64_squares():
    end = at(moves="f5 f6 d3 e3 f3 f4 g7 f2 f1")
    assert (end.over, end.result) == (True, 64)


@pytest.mark.parametrize(("marks", "result"), [("X-O", 0), ("X--OO", -62), ("XX--O", 62)])
def test_empty_squares_go_to_the_winner(marks, result):
    assert at(f"{marks:-<64} X").result == result


def test_position_spellings():
    marks = at().text[:64]
    rows = "/".join(marks[start : start + 8] for start in range(0, 64, 8))
    for text in (f"{marks.lower()}x", f"{rows.replace('-', '.').replace('X', '*')} black"):
        assert at(text) == at()


@pytest.mark.parametrize(("text", "reason"), [("-" * 64, "side to move"), ("-" * 63 + "Q X", "not 'Q'")])
def test_impossible_positions_are_refused(text, reason):
    with pytest.raises(PositionError, match=reason):
        at(text)


def test_terms_of_a_corner():
    each = at("XXXO----" + "--------" * 5 + "------O-" + "-------- X")
    wanted = {"discs": 1, "corners": 1, "stable_edges": 3, "mobility": 1, "open_x_squares": -1, "must_pass": -1}
    assert wanted.items() <= terms(each).items()


def test_knowledge_is_blind_to_colour_and_symmetry():
    for each in random_line("othello", 1)[3::4]:
        images = [at(each.text.translate(str.maketrans("XO", "OX")))]
        for symmetry in range(Othello.symmetry_count):
            each.rules.reflect(record := each.rules.record(each.state), symmetry)
            images.append(Position(each.rules, record.memory.tobytes()))
        assert len(set(images)) == 9
        for image in images:
            assert terms(image) == terms(each)
            assert each.rules.evaluate(image.state) == pytest.approx(each.rules.evaluate(each.state))
