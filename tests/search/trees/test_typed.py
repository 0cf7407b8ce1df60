import random

import pytest
from selective_support import random_tree, true_value

from plyforge import PositionError
from plyforge.players.player import player
from plyforge.search.trees import typed


@pytest.mark.parametrize(
    ("text", "value", "moves"),
    [
        ("[[3, 12, 8], [2, 4, 6], [14, 5, 2]]", 3, "a b c"),
        ("MAX(min(3 -1.5) max(−2; .5))", 0.5, "a b"),
        ("max(safe=2 é=chance(1/4: 12, 0.5: -2, 6))", 3.5, "safe é"),
        ("(chance(50%: (1 4), 50%: (3 9)) b=0)", 2, "a b"),
        ("(b=1 2)", 2, "b b_0"),
        ("max(min~4±2(3 5) min~-1+-2(0 9))", 3, "a b"),
    ],
)
def test_reading(text, value, moves):
    position, _ = typed(text)
    assert (true_value(position), position.moves) == (value, moves.split())
    assert true_value(typed(position.text).position) == pytest.approx(value)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "a number"),
        ("3", "the root"),
        ("min(1 2)", "the root"),
        ("(1 2", "closing"),
        ("(1 2]", "closing"),
        ("(1 2) 3", "already ended"),
        ("()", "a number"),
        ("(1 nan)", "a number"),
        ("(1 1e400)", "a number"),
        ("(1 99999)", "within"),
        ("(a=1 a=2)", "same name"),
        ("(0.5: 1, 0.5: 2)", "only the outcomes"),
        ("(chance(0.5: 1, 0.2: 2))", "add up"),
        ("(chance(1/0: 1))", "probability"),
        ("(" * 500, "plies"),
        ("(" + "1 " * 300 + ")", "255 nodes"),
        ("(" + " " * 30_000 + "1)", "characters"),
    ],
    ids=lambda item: item[:20],
)
def test_faults_are_named(text, cause):
    with pytest.raises(PositionError, match=cause):
        typed(text)


def test_damaged_text_is_read_or_refused():
    generator = random.Random(0)
    read = 0
    for seed in range(150):
        text = list(random_tree(seed, depth=2, dice=0.3))
        text[generator.randrange(len(text))] = generator.choice(["", *"()[],:=~±/%-.0 x\0\ud800"])
        try:
            read += bool(typed("".join(text)).position.moves)
        except PositionError:
            pass
    assert 10 < read < 140


@pytest.mark.parametrize(("kind", "dice"), [("alphabeta", 0), ("star2", 0.3), ("pvs:probcut=0", 0)])
def test_searches_find_the_value_and_nothing_is_compiled_again(kind, dice):
    programs = set()
    for seed in range(10):
        position, _ = typed(random_tree(seed, dice=dice))
        analysis = player(kind, depth=20).start(position.rules).think(position)
        assert true_value(position.after(analysis.move)) == pytest.approx(true_value(position))
        assert analysis.value == pytest.approx(true_value(position))
        programs.add(position.rules.program)
    assert len(programs) == 1
