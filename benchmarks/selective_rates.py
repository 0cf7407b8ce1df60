"""Nodes a second of each best-first search, in small trees and in large ones: `python benchmarks/selective_rates.py`.

Searches that would stop early are given settings that keep them going. Times are the processor's.
"""

import time

import plyforge as pf

SEARCHES = (
    "mgss-sets:cost=0",
    "mgss:cost=0,fallback=true",
    "mgss2:cost=0,fallback=true",
    "bstar:width=4",
    "pbstar:width=9,threshold=0",
    "rivest",
    "conspiracy",
)
SIZES = {10_000: 20, 1_000_000: 1}  # nodes, and how many searches
OPENING = "f5 d6 c3 d3 c4 f4 f6 f3 e6 e7"


def main() -> None:
    position = pf.position("othello", moves=OPENING)
    for search in SEARCHES:
        figures = []
        for nodes, repeats in SIZES.items():
            with pf.player(search, nodes=nodes).start(position.rules) as seat:
                seat.think(position)  # the first search also pays for its memory
                began = time.process_time()
                made = sum(seat.think(position).nodes for _ in range(repeats))
                figures.append((made // repeats, made / (time.process_time() - began) / 1e6))
        rates = "".join(f"{rate:7.2f} M/s at {made:>9,}" for made, rate in figures)
        print(f"{search:28}{rates}   ratio {figures[1][1] / figures[0][1]:.2f}", flush=True)


if __name__ == "__main__":
    main()
