"""Small files of games to learn from, and runs that are stopped on the way."""

import random

import pytest
from support import position

import plyforge as pf
from plyforge.game.facts import random_move
from plyforge.games.record_files import record_suffix


def games_by(game, choose, count, folder, plies=60):
    """A file of games that `choose(position)` plays, but for two random plies at the start."""
    generator = random.Random(0)
    records = []
    for _ in range(count):
        at = position(game)
        while not at.over and at.ply < plies:
            by_luck = at.turn == pf.CHANCE or at.ply < 2
            at = at.play(random_move(at.rules, at.state, list(at.codes), generator) if by_luck else choose(at))
        records.append(pf.Record(at))
    pf.write_records(game, records, path := folder / f"games{record_suffix(at.rules)}")
    return path


def searched_games(game, count, folder, who="alphabeta:depth=2"):
    with pf.player(who).start(position(game).rules) as seat:
        return games_by(game, lambda at: seat.think(at).code, count, folder)


def resumed_and_straight(game, folder, stops, **options):
    """The model files of a run that is stopped after so many of its steps, again and again, and of one that is not."""
    for stop in stops:
        control = pf.Control()
        steps = []

        def count(_share, _words, control=control, steps=steps, stop=stop):
            steps.append(None)
            if len(steps) == stop:
                control.stop()

        with pytest.raises(pf.StoppedError):
            pf.train(game, folder / "resumed", workers=1, progress=count, control=control, **options)
    return [pf.train(game, folder / name, workers=1, **options).model.read_bytes() for name in ("resumed", "straight")]


@pytest.fixture
def short_matches(monkeypatch):
    monkeypatch.setattr("plyforge.learning.train.GAIN_GAMES", 2)
    monkeypatch.setattr("plyforge.learning.curve.measure", lambda *_: ({}, 0.0))
    monkeypatch.setattr("plyforge.learning.curve.plot", lambda *_: None)
