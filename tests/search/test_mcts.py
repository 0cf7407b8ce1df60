"""Monte Carlo tree search."""

from search_support import think
from support import PIG, position


def test_uct_banks_a_large_lead():
    assert think("mcts", position(PIG, "turn=0 banked=60,0 at_risk=35 roller=0"), nodes=20_000).move == "hold"
