"""The turns and mirrors under which the rules stay the same, with or without an exchange of the colours.

A symmetry holds if sampled games can be played again in its mirror: at every ply some legal move must lead to the
mirrored boards, with as many moves to follow, and the games must end alike. So the rules are only ever asked about
positions that play has reached, and nothing need be known about how a ko point or a column's height would turn.
"""

from __future__ import annotations

import dataclasses
import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np

from plyforge.errors import GameError
from plyforge.game.game import game_score
from plyforge.game.rules import Rules
from plyforge.game.turns import CHANCE
from plyforge.geometry.boards import layouts
from plyforge.geometry.description import IDENTITY, Exchange, Geometry, Matrix, turned
from plyforge.geometry.reader import Reader, bits_of
from plyforge.geometry.sample import Sample, table_of

MIRRORED_PLIES = 500
MIRRORED_GAMES = 4  # at least
MOST_IMAGES = 24  # moves that change no board leave several positions that may be the mirrored one
MOST_EXCHANGES = 200  # ways to exchange the kinds, for each turn of the board
MOST_UNPAIRED = 6  # kinds that are paired in every way
SAME_RESULTS = 0.6  # after an exchange; komi spoils some, which does no harm since the mover is an input
SAME_UNDER_HANDICAP = 0.3  # on a small board it spoils more, but always in favour of the same player


def product(first: Matrix, second: Matrix) -> Matrix:
    (a, c), (b, d) = turned((second[0], second[2]), first), turned((second[1], second[3]), first)
    return a, b, c, d


def generated(*matrices: Matrix) -> list[Matrix]:
    """All that the matrices give when they are applied one after another."""
    group = [IDENTITY]
    for member in group:
        group += {product(member, matrix) for matrix in matrices}.difference(group)
    return [IDENTITY, *sorted(group[1:])]


TRANSPOSE = (0, 1, 1, 0)
MIRROR = (1, 0, 0, -1)
SQUARE = generated(TRANSPOSE, MIRROR)
RISING_HEXAGON = generated(TRANSPOSE, (0, -1, 1, 1))  # hexagons in a square array, skewed one way or the other
FALLING_HEXAGON = generated(TRANSPOSE, (0, 1, -1, 1))
TILINGS = (SQUARE, RISING_HEXAGON, FALLING_HEXAGON)
MATRICES = tuple(dict.fromkeys(itertools.chain(*TILINGS)))


def _pairings(kinds: list[int]) -> Iterator[dict[int, int]]:
    """Ways in which kinds may change places, two by two. Those that pair the most come first."""
    if len(kinds) > MOST_UNPAIRED:
        half = len(kinds) // 2
        for pairs in (zip(kinds[::2], kinds[1::2], strict=False), zip(kinds[:half], kinds[half:], strict=False), ()):
            yield {one: other for pair in pairs for one, other in (pair, pair[::-1])}
    elif not kinds:
        yield {}
    else:
        first, *rest = kinds
        for partner in rest:
            for others in _pairings([kind for kind in rest if kind != partner]):
                yield {first: partner, partner: first} | others
        yield from _pairings(rest)


class _Mirror:
    """Plays sampled games again, in the mirror."""

    def __init__(self, rules: Rules, geometry: Geometry, sample: Sample) -> None:
        self.rules = rules
        self.geometry = geometry
        self.reader = Reader(rules, geometry)
        self.sizes = [len(board.cells) for board, _ in geometry.planes]
        self.cells = sum(self.sizes)
        numbers = enumerate(geometry.numbers, self.cells)
        self.plain_numbers = [source for source, number in numbers if not number.names]
        self.numbers_turn = False
        plies = np.cumsum([len(game) for game in sample.games])
        self.games = sample.games[: max(int(np.searchsorted(plies, MIRRORED_PLIES)), MIRRORED_GAMES)]

    def fits(self, matrix: Matrix) -> bool:
        is_one_row = all(row == 0 for row, _ in self.geometry.boards[0].places)
        if is_one_row and matrix not in (IDENTITY, MIRROR):  # the others would only repeat these two
            return False
        return all(board.cell_map(matrix) for board in self.geometry.boards)

    def levels(self, states: list[bytes], exchange: Exchange | None = None) -> np.ndarray:
        reader = self.reader
        if exchange:
            reader = Reader(self.rules, dataclasses.replace(self.geometry, exchange=exchange), seen_by=1)
        return reader.read(table_of(states))

    def unchanged_kinds(self, matrix: Matrix) -> Exchange:
        return Exchange(matrix, tuple(tuple(range(plane.kinds)) for _, plane in self.geometry.planes))

    def turned_start(self, matrix: Matrix) -> bytes:
        bits = np.unpackbits(np.frombuffer(self.rules.start, np.uint8), bitorder="little")
        for board, plane in self.geometry.planes:
            for layer in plane.layers:
                items = [
                    bits_of(self.rules.game, layer.field, layer.first + cell * layer.stride) for cell in board.cells
                ]
                places = np.array(items)
                bits[places[board.cell_map(matrix)]] = bits[places]
        return np.packbits(bits, bitorder="little").tobytes()

    def exchanges(self, matrix: Matrix) -> Iterator[Exchange]:
        """The exchanges of kinds that, with the turn of the board, leave the start as it is."""
        borders = np.cumsum(self.sizes)
        start = np.split(self.levels([self.rules.start])[0], borders)
        image = np.split(self.levels([self.rules.start], self.unchanged_kinds(matrix))[0], borders)
        choices = []
        for index, (_, plane) in enumerate(self.geometry.planes):
            pairs = {(0, 0), *zip(image[index].tolist(), start[index].tolist(), strict=True)}
            known = dict(pairs | {pair[::-1] for pair in pairs})
            if any(known[one] != other or known[other] != one for one, other in pairs):
                return
            ways = _pairings([kind for kind in range(plane.kinds) if kind not in known])
            choices.append([tuple((known | way).get(kind, kind) for kind in range(plane.kinds)) for way in ways])
        for kinds in itertools.islice(itertools.product(*choices), MOST_EXCHANGES):
            yield Exchange(matrix, kinds)

    def mirrored_ends(self, game: list[bytes], start: bytes, mapping: Exchange, swaps: bool) -> list[bytes]:
        """The positions in which the mirrored game may end. There are none if it cannot be followed."""
        rules = self.rules
        wanted = self.levels(game, mapping)
        own_numbers = self.levels(game)[:, self.plain_numbers]
        children = [start]
        images: list[bytes] = []
        numbers_turn = False
        for ply, state in enumerate(game):
            turn = rules.turn_of(state)
            turn = 1 - turn if swaps and turn != CHANCE else turn
            count = len(rules.legal(state))
            levels = self.levels(children)
            alike = np.flatnonzero((levels[:, : self.cells] == wanted[ply, : self.cells]).all(axis=1))
            moves_of = {children[index]: rules.legal(children[index]) for index in alike}
            # Some games leave the turn with the winner, and others with a fixed player.
            images = [
                image
                for image, moves in moves_of.items()
                if len(moves) == count and (rules.turn_of(image) == turn or not count)
            ]
            same_numbers = [image for image in images if self.has_numbers(image, own_numbers[ply])]
            if rules.turn_of(state) == CHANCE or (ply and rules.turn_of(game[ply - 1]) == CHANCE):
                images = self.with_the_same_luck(images, own_numbers[ply])
            numbers_turn |= not same_numbers
            if not 0 < len(images) <= MOST_IMAGES:
                return []
            children = [rules.child(image, move) for image in images for move in moves_of[image]]
        self.numbers_turn |= numbers_turn and not swaps
        return images

    def has_numbers(self, state: bytes, numbers: np.ndarray) -> bool:
        return bool((self.levels([state])[0, self.plain_numbers] == numbers).all())

    def with_the_same_luck(self, images: list[bytes], numbers: np.ndarray) -> list[bytes]:
        """Dice change no board, so all their falls would stay in the running. The likest are kept."""
        if not images:
            return []
        likeness = (self.levels(images)[:, self.plain_numbers] == numbers).sum(axis=1)
        return [images[index] for index in np.flatnonzero(likeness == likeness.max())]

    def score(self, state: bytes) -> Any:
        if self.rules.players != 2:
            return None if self.rules.legal(state) else self.rules.final_numbers(state)
        return 0.5 if self.rules.legal(state) else game_score(self.rules.result(state))  # type: ignore[arg-type]

    def holds(self, start: bytes, mapping: Exchange, swaps: bool) -> bool:
        same_results = 0
        leanings = set()  # whether the games that end otherwise favour player 0
        for game in self.games:
            try:
                ends = self.mirrored_ends(game, start, mapping, swaps)
                scores = [self.score(end) for end in ends]
            except GameError:  # the mirrored start is none that the rules can play from
                return False
            if not ends:
                return False
            score = self.score(game[-1])
            is_same = (1 - score if swaps else score) in scores
            same_results += is_same
            if swaps and not is_same:
                leanings.add(score + scores[0] > 1)
        least = SAME_UNDER_HANDICAP if len(leanings) == 1 else SAME_RESULTS
        return same_results >= len(self.games) * (least if swaps else 1)

    def symmetries(self) -> list[Matrix]:
        group = [IDENTITY]
        for matrix in filter(self.fits, MATRICES):
            if matrix in group or not any({matrix, *group} <= set(tiling) for tiling in TILINGS):
                continue
            start = self.turned_start(matrix)
            # Without checks, a start that the game's author never made might crash the process.
            is_safe = self.rules.checked or start == self.rules.start
            if is_safe and self.holds(start, self.unchanged_kinds(matrix), swaps=False):
                group = generated(*group, matrix)
        return group

    def exchange(self) -> Exchange | None:
        turn = self.rules.turn_of(self.rules.start)
        if turn == CHANCE or self.rules.players != 2:
            return None
        start = bytes([1 - turn]) + self.rules.start[1:]
        matrices = filter(self.fits, MATRICES)
        exchanges = (exchange for matrix in matrices for exchange in self.exchanges(matrix))
        return next((exchange for exchange in exchanges if self.holds(start, exchange, swaps=True)), None)


def with_symmetries(rules: Rules, geometry: Geometry, sample: Sample) -> Geometry:
    """Of the ways to lay out the largest board, take the one under which the rules have the most symmetries."""
    found = []
    for board in layouts(geometry.boards[0]):
        laid_out = dataclasses.replace(geometry, boards=(board, *geometry.boards[1:]))
        mirror = _Mirror(rules, laid_out, sample)
        symmetries = tuple(mirror.symmetries())
        changes = {"symmetries": symmetries, "numbers_turn": mirror.numbers_turn, "exchange": mirror.exchange()}
        found.append(dataclasses.replace(laid_out, **changes))  # type: ignore[arg-type]
        if len(symmetries) >= len(SQUARE):
            break
    return max(found, key=lambda each: len(each.symmetries) * each.views)
