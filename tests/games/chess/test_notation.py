import contextlib
import random

import pytest
from chess_support import sample
from support import position

from plyforge import MoveError, PositionError
from plyforge.errors import AmbiguousMoveError
from plyforge.game.perft import perft

BUSY = "r3k2r/1P6/8/3pP3/8/2n5/1P1B4/R3K2R w KQkq d6 0 9"


def test_python_chess_spellings_are_read():
    for at, board in sample()[::4]:
        for move in board.legal_moves:
            assert {at.name_of(at.code_of(text)) for text in (board.san(move), board.lan(move))} == {move.uci()}


@pytest.mark.parametrize(
    ("name", "spellings"),
    [
        ("e1g1", "O-O 0-0 o-o OO e1h1 E1G1 Ke1-g1 0–0+"),
        ("b7a8n", "bxa8=N bxa8N ba8(N) b7xa8=n B7A8N"),
        ("e5d6", "exd6 exd6e.p. e5:d6 EXD6"),
        ("b2c3", "bxc3 B2C3 Pxc3"),
        ("d2c3", "Bxc3 Bc3!? ♗xc3"),
        ("d2f4", "bf4 BF4"),
        ("a1a8", "Rxa8+ rxa8 Ra1×a8"),
    ],
)
def test_spellings(name, spellings):
    at = position("chess", BUSY)
    assert {at.name_of(at.code_of(text)) for text in spellings.split()} == {name}


@pytest.mark.parametrize(
    "text", ["d6", "c3", "Kg1", "Bb3", "B2c3", "e6=Q", "b8=K", "Re1h1", "--", "0000", "", "e6" * 99]
)
def test_moves_that_do_not_fit(text):
    at = position("chess", BUSY.replace("1P1B4", "1P6") if text == "B2c3" else BUSY)
    with pytest.raises(MoveError, match="not a legal move"):
        at.after(text)


def test_black_castles_on_the_queenside():
    at = position("chess", "r3k3/8/8/8/8/8/8/4K3 b q")
    assert {at.after(text).history[0] for text in ("O-O-O", "0-0-0", "e8a8")} == {"e8c8"}


def test_an_ambiguous_move_names_its_readings():
    with pytest.raises(AmbiguousMoveError, match="b7b8q, b7b8r, b7b8b, b7b8n"):
        position("chess", BUSY, "b7b8")
    with pytest.raises(AmbiguousMoveError, match="b1d2, f3d2"):
        position("chess", moves="d4 d5 Nf3 Nf6 Nd2")


@pytest.mark.parametrize(
    ("text", "clean"),
    [
        ("4k3/8/8/8/8/8/8/4K2R w KQkq - 3 7", "4k3/8/8/8/8/8/8/4K2R w K - 3 7"),
        ("r4rk1/8/8/8/8/8/8/R3K2R b KQkq -", "r4rk1/8/8/8/8/8/8/R3K2R b KQ - 0 1"),
        ("r3k3/8/8/8/8/8/8/4K2R  B  Ha  -  0  0", "r3k3/8/8/8/8/8/8/4K2R b Kq - 0 1"),
        ("4k3/8/8/4P3/8/8/8/4K3 w - d6", "4k3/8/8/4P3/8/8/8/4K3 w - - 0 1"),
        ("4k3/8/3n4/3pP3/8/8/8/4K3 w - d6", "4k3/8/3n4/3pP3/8/8/8/4K3 w - - 0 1"),
        ("4k3/8/8/8/3pP3/8/8/4K3 b - E3", "4k3/8/8/8/3pP3/8/8/4K3 b - e3 0 1"),
    ],
)
def test_odd_fens_are_tidied(text, clean):
    assert position("chess", text).text == clean


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("4k3/8/8/8/8/8/8/K3R3 w", "Black is in check"),
        ("8/8/8/8/8/8/8/Kk6 b", "White is in check"),
        ("8/8/8/8/8/8/8/K7 w", "Black must have one king, not 0"),
        ("k7/8/8/8/8/8/8/K6K w", "White must have one king, not 2"),
        ("k6P/8/8/8/8/8/8/K7 w", "first or last rank"),
        ("k7/8/8/8/8/P7/PPPPPPPP/K7 w", "over 8 pawns"),
        ("k7/8/8/8/8/NNNNNNNN/NNNNNNNN/K7 w", "over 16 pieces"),
        ("k7/8/8/8/8/8/K7 w", "8 ranks"),
        ("k7/8/8/8/8/8/8/K6 w", "rank 1 has 7 squares"),
        ("k7/8/8/8/8/8/8/K6X w", "'X' is no piece"),
        ("k7/8/8/8/8/8/8/K7", "side to move"),
        ("k7/8/8/8/8/8/8/K7 w yes", "castling rights"),
        ("k7/8/8/8/8/8/8/K7 w - e9", "en passant"),
        ("k7/8/8/8/8/8/8/K7 w - - -1 1", "move counter"),
        ("k7/8/8/8/8/8/8/K7 w - - 0 99999", "move counter"),
        ("k7/8/8/8/8/8/8/K7 w - - 0 1 more", "six fields"),
        ("k7/8/8/8/8/8/8/K7[Qp] w", "Crazyhouse"),
        ("k7/8/8/8/8/8/8/1RK5 w B", "Chess960"),
    ],
)
def test_unplayable_fens_are_refused(text, reason):
    with pytest.raises(PositionError, match=reason):
        position("chess", text)


def test_whatever_fen_is_read_can_be_played():
    generator = random.Random(0)
    read = 0
    for _ in range(2000):
        text = list(BUSY)
        for _ in range(2):
            text[generator.randrange(len(text))] = generator.choice("KkQqRrPpn12 /-wb²٣")
        with contextlib.suppress(PositionError):
            at = position("chess", "".join(text))
            assert perft(at, 2).leaves == sum(len(position("chess", at.play(code).text).codes) for code in at.codes)
            read += 1
    assert read > 20


def test_the_diagram_keeps_white_at_the_bottom():
    rows = str(position("chess", moves="e4")).splitlines()
    assert (rows[0], rows[4]) == ("8  r n b q k b n r", "4  . . . . P . . .")
