"""Small random games whose graphs lie in their states, so that one compiled class serves any number of them."""

import random

from support import ROOT

import plyforge as pf
from plyforge.game.game import pack

SMALL = {file.stem: str(file) for file in (ROOT / "benchmarks" / "small").glob("*.py")}
PLACES = 8
ENDS = 3  # the last places
NOWHERE = -1


class Maze(pf.Game):
    """A token moves along arrows. Each place says who moves there, or what the game's result is."""

    place = pf.number(high=PLACES)
    arrows = pf.numbers(PLACES, 3, low=NOWHERE, high=PLACES)
    movers = pf.numbers(PLACES, high=2)
    results = pf.numbers(PLACES, low=-3, high=3)
    repetitions = 2
    max_result = 3

    def setup(self):
        self.arrows[:] = NOWHERE
        self.arrows[0] = 1, 5, 6
        self.arrows[1] = 0, 7, NOWHERE
        self.results[5:] = 1, -3, 2

    def moves(self):
        for arrow in range(3):
            if self.arrows[self.place, arrow] != NOWHERE:
                yield arrow

    def play(self, arrow):
        self.place = self.arrows[self.place, arrow]
        self.turn = self.movers[self.place]

    def result(self):
        return self.results[self.place]


class ShortMaze(Maze):
    repetitions = 0
    max_plies = 4


class IdleMaze(Maze):
    """It is drawn after two moves in a row along a first arrow."""

    idle = pf.number(high=3, hashed=False)
    max_plies = 40

    def play(self, arrow):
        Maze.play(self, arrow)
        self.idle = min(self.idle + 1, 3) if arrow == 0 else 0

    def drawn(self):
        return self.idle >= 2


class DiceMaze(Maze):
    repetitions = 0
    max_plies = 6

    def play(self, arrow):
        self.place = self.arrows[self.place, arrow]
        self.turn = pf.CHANCE if self.movers[self.place] == 2 else self.movers[self.place]


class LoneMaze(Maze):
    players = 1


class Harsh(Maze):
    """Whoever is to move when a position comes again loses."""

    def repeated(self, cycle, length):
        return 1 if self.turn else -1


def random_maze(game, seed, cycles=True):
    generator = random.Random(seed)
    maze = game()
    maze.arrows[:] = NOWHERE
    movers = {DiceMaze: 3, LoneMaze: 1}.get(game, 2)
    for place in range(PLACES):
        maze.results[place] = generator.randint(-3, 3)
        maze.movers[place] = generator.randrange(movers) if place else 0
        for arrow in range(generator.randint(1, 3) if place < PLACES - ENDS else 0):
            maze.arrows[place, arrow] = generator.randrange(0 if cycles else place + 1, PLACES)
    return pf.Position(pf.position(game).rules, pack(maze))


def plain_value(position):
    """Player 0's result, by every line of play, each with its history."""
    if position.over:
        return position.result
    values = [plain_value(position.play(code)) for code in position.codes]
    if position.turn == pf.CHANCE:
        return sum(chance * value for chance, value in zip(position.probabilities, values, strict=True))
    return min(values) if position.turn == 1 else max(values)
