"""Kill training, matches and book learning at random moments, and check that nothing is damaged or lost.

After each kill every file must read, and hold all that it held just before. A job that reaches its end must give
what the same job gives when it is left alone. Checkpoints are made every 0.1 s, so that many kills land in a write.
"""

import argparse
import contextlib
import itertools
import random
import sqlite3
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from common import CONNECT_FOUR

import plyforge as pf
from plyforge.arena.match import recorded_games
from plyforge.evaluation.model_file import read_model
from plyforge.memory.book.book import Book
from plyforge.storage.tensors import read_tensors

HASTY = (
    "from plyforge.learning import train; train.CHECKPOINT_SECONDS, train.GAIN_GAMES = 0.1, 20; "
    "from plyforge.cli import main; main()"
)
LONGEST_LIFE = 1.0  # seconds, from a process's first new record


def rules():
    return pf.position(CONNECT_FOUR).rules


def journal(folder):
    return [(game.codes, game.points) for game in recorded_games(folder)]


def book_count(folder, count):
    if not (path := folder / "book.db").exists():
        return 0
    with contextlib.closing(sqlite3.connect(path, timeout=60)) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        if not database.execute("SELECT * FROM sqlite_master").fetchall():  # it is only being made
            return 0
    with Book(rules(), path) as book:
        return count(book)


class Training:
    arguments = "train GAME --games 6000 --set ring=20000 --out ."

    def recorded(self, folder):
        if not (folder / "model.safetensors").exists():
            return 0
        read_tensors(folder / "checkpoint.safetensors", rules(), "checkpoint", 1)
        return read_model(rules(), folder / "model.safetensors").recipe["games"]

    def outcome(self, folder):
        return (folder / "model.safetensors").read_bytes()


class Match:
    arguments = "match GAME mcts:nodes=100 alphabeta:depth=4 --games 300 --out ."

    def recorded(self, folder):
        return len(journal(folder))

    def outcome(self, folder):
        return journal(folder), [record.end for record in pf.read_records(CONNECT_FOUR, folder / "games.jsonl")]


class BookLearning:
    """A game that was learned but not yet in the journal is played again, so the games may differ after a kill."""

    arguments = "match GAME alphabeta:depth=4,book=book.db,learn=romi mcts:nodes=100 --games 300 --out ."

    def recorded(self, folder):
        games = journal(folder)
        assert book_count(folder, Book.learned_games) >= len(set(map(str, games)))
        return len(games)

    def outcome(self, folder):
        return self.recorded(folder)


class BookGrowing:
    arguments = "book grow GAME book.db --player alphabeta:nodes=5000 --positions 300"

    def recorded(self, folder):
        return book_count(folder, Book.grown_positions)

    def outcome(self, folder):
        return self.recorded(folder), book_count(folder, Book.size)


def start(job, folder):
    folder.mkdir(exist_ok=True)
    arguments = [CONNECT_FOUR if word == "GAME" else word for word in job.arguments.split()]
    command = [sys.executable, "-c", HASTY, *arguments, "--workers", "1"]
    return subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)


def finish(job, folder):
    process = start(job, folder)
    errors = process.communicate()[1]
    assert process.returncode == 0, errors
    return job.outcome(folder)


def kill_once(job, folder, generator):
    """Gives false if the job ended before the kill."""
    before = job.recorded(folder)
    with start(job, folder) as process:
        try:
            while process.poll() is None and job.recorded(folder) == before:
                time.sleep(0.2)
            time.sleep(generator.uniform(0, LONGEST_LIFE))
            seen = job.recorded(folder)
            is_alive = process.poll() is None
        finally:
            process.kill()
        assert is_alive or process.returncode == 0, process.stderr.read()
    assert job.recorded(folder) >= seen >= before
    return is_alive


def torment(job, kills, scratch, generator):
    """Gives the number of jobs that were finished and compared."""
    expected = finish(job, scratch / "undisturbed")
    for finished in itertools.count(1):
        folder = scratch / str(finished)
        while kills and kill_once(job, folder, generator):
            kills -= 1
        assert finish(job, folder) == expected, f"{folder} differs from the undisturbed job"
        if not kills:
            return finished


JOBS = {"train": Training(), "match": Match(), "book-learn": BookLearning(), "book-grow": BookGrowing()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kills", type=int, nargs="?", default=100, help="in all")
    parser.add_argument("--jobs", nargs="+", choices=JOBS, default=list(JOBS))
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    generator = random.Random(options.seed)
    for index, name in enumerate(options.jobs):
        kills = len(range(index, options.kills, len(options.jobs)))
        with tempfile.TemporaryDirectory() as scratch:
            finished = torment(JOBS[name], kills, Path(scratch), generator)
        print(f"{name}: {kills} kills in {finished} jobs; nothing damaged, nothing lost", flush=True)


if __name__ == "__main__":
    main()
