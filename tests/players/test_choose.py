"""A player in a user's own loop."""

import pickle

import pytest
from support import CONNECT_FOUR

import plyforge as pf


class Pairs(pf.Game):
    heaps = pf.numbers(2)

    def setup(self):
        self.heaps[:] = 3, 5

    def moves(self):
        return [(heap, count) for heap in range(2) for count in range(1, self.heaps[heap] + 1)]

    def play(self, move):
        self.heaps[move[0]] -= move[1]
        self.turn = 1 - self.turn

    def result(self):
        return 1 if self.turn else -1


def test_a_loop_over_an_instance():
    game = Pairs()
    bot = pf.player("best:nodes=5000")
    assert bot.choose(game) == "1:2"
    while game.moves():
        at = pf.position(game)
        game.play(at.move_of(bot.choose(at)))
    assert game.result() == 1 and pf.position(game).over


def test_a_position_does_not_change_with_its_instance():
    game = Pairs()
    at = pf.position(game)
    game.heaps[0] = 0
    assert at == pf.position(Pairs) != pf.position(game)


@pytest.mark.parametrize("as_instance", [False, True])
def test_the_tree_is_kept_between_calls(as_instance):
    bot = pf.player("puct:nodes=2000")
    at = pf.position(CONNECT_FOUR)
    at = at.after(bot.choose(at), "4")
    bot.choose(at.game if as_instance else at)
    assert bot._companion._seat.agent.tree.nodes[0].visits > 2010


def test_it_stays_a_value():
    bot = pf.player("random")
    assert bot.choose(pf.position("othello")) and bot.choose(pf.position("chess"))
    assert bot == pf.player("random") == pickle.loads(pickle.dumps(bot))
    bot.close()
    assert bot.choose(pf.position("chess")) and pf.match("othello", bot, bot, 2).games == 2


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (lambda: "chess", "takes a position"),
        (lambda: pf.position("backgammon"), "Chance decides"),
        (lambda: pf.position("chess", moves="f3 e5 g4 Qh4"), "game is over"),
    ],
)
def test_what_has_no_move_is_refused(given, message):
    with pytest.raises(pf.PlyforgeError, match=message):
        pf.player("random").choose(given())
