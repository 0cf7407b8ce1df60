"""What a game costs the coordinator and the scheduler of a Dask cluster, and so how many workers they can feed.

All figures are CPU time, read while the job is in full flow, so a busy machine changes them little.
"""

import argparse
import tempfile
import time

import psutil
from common import CONNECT_FOUR
from loopback import loopback_cluster

import plyforge as pf
from plyforge.cli.output import table
from plyforge.learning import train

WARM = 0.2  # the share of a job that is not counted


def cpu(process):
    return sum(psutil.Process(process.pid).cpu_times()[:2])


def measure(cluster, job):
    """Seconds a game in the coordinator, the scheduler and the workers. `job` takes a progress function."""
    marks = []

    def progress(share, _words):
        if share >= WARM and not (marks and marks[-1][0] >= 1) and (not marks or share >= 1):
            marks.append((share, time.process_time(), cpu(cluster.scheduler), sum(map(cpu, cluster.workers))))

    games = job(progress).games
    share, *seconds = (last - first for first, last in zip(*marks, strict=True))
    return [each / (share * games) for each in seconds]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=200, help="in a match; self-play has 100 times as many")
    games = parser.parse_args().games
    train.MEASURING_SHARE, train.GAIN_GAMES = 1e-9, 2  # the curve's matches are no part of learning
    rows = []
    with loopback_cluster() as cluster, tempfile.TemporaryDirectory() as folder:

        def match(game, player):
            out = tempfile.mkdtemp(dir=folder)
            return lambda p: pf.match(game, player, player, games, out=out, cluster=cluster.address, progress=p)

        def learn(game, count):
            out = tempfile.mkdtemp(dir=folder)
            return lambda p: pf.train(game, out, games=count, cluster=cluster.address, progress=p)

        jobs = {
            "Match, checkers, 10,000 nodes a move": match("checkers", "alphabeta:nodes=10000"),
            "Match, Connect Four, 10,000 nodes a move": match(CONNECT_FOUR, "alphabeta:nodes=10000"),
            "Self-play, Connect Four": learn(CONNECT_FOUR, 100 * games),
            "Self-play, checkers": learn("checkers", 20 * games),
        }
        for name, job in jobs.items():
            seconds = measure(cluster, job)
            rows.append([name, *(f"{1000 * each:.2f}" for each in seconds), f"{seconds[2] / max(seconds[:2]):.1f}"])
    print(table(["Milliseconds a game", "Coordinator", "Scheduler", "Workers", "Workers fed"], rows))


if __name__ == "__main__":
    main()
