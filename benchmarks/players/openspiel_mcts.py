"""OpenSpiel's C++ MCTS on Connect Four: 10,000 random playouts a move, with its solver and its usual exploration."""

import zlib

import pyspiel

PLAYOUTS = 10_000
EXPLORATION = 2.0
MEGABYTES = 1000


class OpenSpielMcts:
    def __init__(self):
        self.game = pyspiel.load_game("connect_four")

    def choose(self, position):
        state = self.game.new_initial_state()
        for column in position.history:
            state.apply_action(int(column))
        if len(state.history()) != position.game.height.sum():
            raise ValueError("the game must be given as moves from the empty board")
        seed = zlib.crc32(position.text.encode()) >> 1
        playouts = pyspiel.RandomRolloutEvaluator(1, seed)
        bot = pyspiel.MCTSBot(self.game, playouts, EXPLORATION, PLAYOUTS, MEGABYTES, True, seed, False)
        return str(bot.step(state))
