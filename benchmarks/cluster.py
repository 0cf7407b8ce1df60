"""What a game costs the coordinator and the scheduler of a Dask cluster, and so how many workers they can feed.

All figures are CPU time, with compiling left out. The matches are between quick players, since a game costs the
coordinator the same however long its players think.
"""

import argparse
import functools
import tempfile
import time

import psutil
from common import CONNECT_FOUR
from loopback import loopback_cluster

import plyforge as pf
from plyforge.cli.output import table
from plyforge.learning import train


def match(game, games, **options):
    return pf.match(game, "alphabeta:depth=2", "alphabeta:depth=2", games, **options)


def learn(game, games, **options):
    return pf.train(game, model="network", games=games, **options)


# The job, and its number of games.
JOBS = {
    "Match, checkers": (functools.partial(match, "checkers"), 300),
    "Match, Connect Four": (functools.partial(match, CONNECT_FOUR), 300),
    "Self-play, checkers": (functools.partial(learn, "checkers"), 5000),
    "Self-play, Connect Four": (functools.partial(learn, CONNECT_FOUR), 10_000),
}


def cpu(process):
    return sum(psutil.Process(process.pid).cpu_times()[:2])


def measure(cluster, job, games):
    """Seconds a game in the coordinator, the scheduler and the workers."""
    marks = []

    def progress(share, _words):
        if not marks or (share >= 1 and len(marks) == 1):
            marks.append((share, time.process_time(), cpu(cluster.scheduler), sum(map(cpu, cluster.workers))))

    with tempfile.TemporaryDirectory() as folder:
        job(8, out=f"{folder}/compiling", cluster=cluster.address)
        job(games, out=f"{folder}/measured", cluster=cluster.address, progress=progress)
    share, *seconds = (last - first for first, last in zip(*marks, strict=True))
    return [each / (share * games) for each in seconds]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1, help="play so many times the usual number of games")
    scale = parser.parse_args().scale
    rows = []
    # The curve's matches are no part of learning.
    train.MEASURING_SHARE = 1e-9
    train.GAIN_GAMES = 2
    with loopback_cluster() as cluster:
        for name, (job, games) in JOBS.items():
            coordinator, scheduler, workers = measure(cluster, job, max(int(games * scale), 20))
            is_match = job.func is match
            fed = f"{(1 if is_match else workers) / max(coordinator, scheduler):.1f}" + " at 1 s a game" * is_match
            rows.append([name, *(f"{1000 * each:.2f}" for each in (coordinator, scheduler, workers)), fed])
    print(table(["Milliseconds a game", "Coordinator", "Scheduler", "Workers", "Workers fed"], rows))


if __name__ == "__main__":
    main()
