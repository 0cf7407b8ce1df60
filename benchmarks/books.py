"""What a book costs: building from a tenth of a file's games and from all, and looking up among a million positions.

python benchmarks/books.py checkers oca.pdn.gz

Times are CPU time. The book is filled up to a million positions with random keys, which is what real keys look like.
"""

import argparse
import itertools
import random
import resource
import statistics
import tempfile
import time
from pathlib import Path

import plyforge as pf
from plyforge.games.record_files import readable
from plyforge.memory.book.book import Book

POSITIONS = 1_000_000
LOOKUPS = 5000


def build(game: str, file: Path, book: Path, plies: int) -> tuple[pf.BookReport, float]:
    began = time.process_time()
    report = pf.book_build(game, file, out=book, plies=plies)
    seconds = time.process_time() - began
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    size = f"{report.positions:,} positions, {book.stat().st_size / 1e6:.1f} MB"
    print(f"{report.games:,} games: {seconds:.2f} s, peak memory {peak:.0f} MB; {size}", flush=True)
    return report, seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("game")
    parser.add_argument("file", type=Path)
    parser.add_argument("--plies", type=int, default=30)
    asked = parser.parse_args()
    generator = random.Random(0)
    rules = pf.position(asked.game).rules
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        whole, seconds = build(asked.game, asked.file, folder / "all.book", asked.plies)
        tenth = list(itertools.islice(readable(rules, [asked.file]), -(-whole.games // 10)))
        pf.write_records(rules, tenth, part := folder / f"tenth{''.join(asked.file.suffixes)}")
        print(f"ratio: {seconds / build(asked.game, part, folder / 'tenth.book', asked.plies)[1]:.1f}")
        with Book(rules, whole.book, writable=True) as book, book.database.transaction():
            keys = sorted(generator.getrandbits(64) - (1 << 63) for _ in range(POSITIONS - whole.positions))
            book.database.run_many("INSERT OR IGNORE INTO moves VALUES (?, 'none', 1, 0, 0)", ((key,) for key in keys))
        times = []
        with Book(rules, whole.book) as book:
            for record in generator.choices(tenth, k=LOOKUPS):
                position = generator.choice(record.end.line()[: asked.plies])
                began = time.process_time()
                book.moves(position)
                times.append(1000 * (time.process_time() - began))
        slow = statistics.quantiles(times, n=100)[-1]
        print(f"look-up: mean {statistics.fmean(times):.3f} ms, 99th percentile {slow:.3f} ms")


if __name__ == "__main__":
    main()
