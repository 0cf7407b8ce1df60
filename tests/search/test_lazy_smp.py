"""One search on several threads."""

from search_support import think
from support import position


def test_threads_find_the_mate_and_count_all_their_nodes():
    mate = position("chess", "r1b1kb1r/pppp1ppp/5q2/4n3/3KP3/2N3PN/PPP4P/R1BQ1B1R b kq - 0 1")
    found = think("pvs:threads=3", mate, nodes=3_000_000)
    assert (found.move, found.lines[0].plies_to_result) == ("f8c5", 5)
    assert 300_000 < think("pvs:threads=2", position("chess"), nodes=600_000).nodes <= 600_000
