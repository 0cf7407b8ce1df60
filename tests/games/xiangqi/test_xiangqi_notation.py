import pytest
from support import package, position, random_line

from plyforge import MoveError
from plyforge.errors import AmbiguousMoveError

TWO_ROOKS = "3k5/9/9/9/1R7/9/9/1R7/9/4K4 w"
BLACK_ROOKS = "3k5/9/1r7/9/9/1r7/9/9/9/4K4 b"
FOUR_PAWNS = "3k5/6P2/6P2/6P2/6P2/9/9/9/9/4K4 w"
THREE_PAWNS = "3k5/9/6P2/6P2/6P2/9/9/9/9/4K4 w"
TWO_PAIRS = "3k5/9/9/2P3P2/2P3P2/9/9/9/9/4K4 w"
TWO_GUARDS = "4k4/9/9/9/9/9/9/3A5/9/3A1K3 w"


@pytest.mark.parametrize(
    ("text", "move", "spellings"),
    [
        (None, "h2e2", "h2e2 H2-E2 C2=5 c2.5 Ｃ２＝５ 炮二平五 砲二平五 炮2平5 C2=5!?"),
        (None, "b0c2", "H8+7 N8+7 马八进七 傌八進七"),
        (None, "c0e2", "E7+5 B7+5 相七进五 象七進五"),
        (None, "e0e1", "K5+1 帅五进一 帥五進一"),
        (TWO_ROOKS, "b5e5", "+R=5 R+=5 ＋Ｒ＝５ 前车平五 前俥平五"),
        (TWO_ROOKS, "b2b1", "-R-1 R--1 后车退一 後車退一"),
        (TWO_ROOKS, "b5b8", "R8+3 车八进三"),
        (BLACK_ROOKS, "b4c4", "+R=3 前车平３"),
        (BLACK_ROOKS, "b7b6", "-R+1 後車進１"),
        (THREE_PAWNS, "g6f6", "中兵平四 二兵平四 23=4 Pb.4"),
        (FOUR_PAWNS, "g6h6", "三兵平二 33=2"),
        (FOUR_PAWNS, "g5h5", "后兵平二 四兵平二"),
        (TWO_PAIRS, "c6c7", "前七进一 前兵七进一 +7+1 17+1 三兵进一"),
        (TWO_PAIRS, "g5f5", "后三平四 后兵平四 二兵平四"),
        (TWO_GUARDS, "d0e1", "仕六进五 A6+5"),
        (TWO_GUARDS, "d2e1", "仕六退五 前仕退五"),
    ],
)
def test_spellings(text, move, spellings):
    at = position("xiangqi", text)
    assert {name: at.name_of(at.code_of(name)) for name in spellings.split()} == dict.fromkeys(spellings.split(), move)


@pytest.mark.parametrize(
    ("text", "name", "meanings"), [(TWO_ROOKS, "R8=5", "b2e2 or b5e5"), (TWO_PAIRS, "前兵进一", "c6c7 or g6g7")]
)
def test_ambiguous_moves_name_their_meanings(text, name, meanings):
    with pytest.raises(AmbiguousMoveError, match=meanings):
        position("xiangqi", text).after(name)


@pytest.mark.parametrize("name", ["", "h3e3", "h10g8", "C3=5", "前炮平五", "马二平三", "炮二平十", "e5"])
def test_bad_moves_are_refused(name):
    with pytest.raises(MoveError, match="not a legal move"):
        position("xiangqi").after(name)


@pytest.mark.native_oracle
def test_the_wxf_that_pyffish_writes_is_read():
    pyffish = package("pyffish")
    for at in random_line("xiangqi", 5, 150)[1:]:
        name = at.parent.name_of(at.last_code)
        theirs = f"{name[0]}{int(name[1]) + 1}{name[2]}{int(name[3]) + 1}"
        wxf = pyffish.get_san("xiangqi", at.parent.text, theirs, False, pyffish.NOTATION_XIANGQI_WXF)
        assert at.parent.code_of(wxf) == at.last_code
