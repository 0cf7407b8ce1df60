"""Seconds as nodes. A search of so many nodes gives the same answer every time, however busy the machine is."""

from __future__ import annotations

import math
import random
import time

from plyforge.games.positions import after_random_moves
from plyforge.jit.digest import digest_of
from plyforge.players.seat import Seat
from plyforge.search.agent import Request
from plyforge.storage.cache import read_cache, write_cache

TRIAL_SECONDS = 0.04
TRIAL_PLIES = 12
FEWEST_NODES = 50


def _nodes_a_second(seat: Seat) -> float:
    """By processor time, in the first positions of a random game."""
    end = after_random_moves(seat.rules, TRIAL_PLIES, random.Random(0))
    request = Request(time=TRIAL_SECONDS, always_search=True)
    began = time.thread_time()
    nodes = sum(seat.think(each, request).nodes for each in end.line()[::-3] if each.is_decision)
    return nodes / max(time.thread_time() - began, TRIAL_SECONDS / 100)


def nodes_for(seat: Seat, kind: str, seconds: float) -> int:
    """The pace is measured once on a machine, and kept in its cache."""
    name = f"{digest_of(seat.rules.play_digest, kind, seat.model and seat.model.fingerprint)}.pace"
    if not (pace := read_cache(name)):
        pace = str(2 ** round(math.log2(max(_nodes_a_second(seat), 1)))).encode()
        write_cache(name, pace)
    return max(int(int(pace) * seconds), FEWEST_NODES)
