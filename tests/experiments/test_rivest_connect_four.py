from support import CONNECT_FOUR, position, random_line

from plyforge.evaluation import load_model
from plyforge.experiments.rivest_connect_four import SegmentsConnectFour
from plyforge.search.selective.error_plot import plot_errors

LINES = [
    [7 * (column + step * across) + row + step * up for step in range(4)]
    for column in range(7)
    for row in range(6)
    for across, up in ((0, 1), (1, 0), (1, 1), (1, -1))
    if column + 3 * across < 7 and 0 <= row + 3 * up < 6
]


def test_rivests_game_is_connect_four_judged_line_by_line():
    assert len(LINES) == 69
    for seed in range(10):
        for example in random_line(CONNECT_FOUR, seed):
            ours = position(SegmentsConnectFour).after(*example.history)
            assert (ours.codes, ours.result) == (example.codes, example.result)
            if not ours.over:
                discs = [ours.game.discs[side] for side in (ours.turn, 1 - ours.turn)]
                counts = [[sum(side >> cell & 1 for cell in line) for side in discs] for line in LINES]
                total = sum((0, 1, 10, 50)[max(pair)] * (1 if pair[0] else -1) for pair in counts if 0 in pair)
                assert load_model(ours.rules).value_of(ours) == min(max(total + 16, -510), 510)


def test_the_error_plot_says_what_was_measured(tmp_path):
    plot_errors(load_model(position(SegmentsConnectFour).rules), tmp_path / "errors.svg")
    assert "leaves: mean" in (tmp_path / "errors.svg").read_text()
