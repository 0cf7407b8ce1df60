import random
from itertools import product

import numpy as np
import pytest
from backgammon_support import oracle, placed, sides_of
from support import position

from plyforge import CHANCE
from plyforge.game.facts import random_move
from plyforge.games import load_rules
from plyforge.games.backgammon import inputs
from plyforge.games.backgammon.board import survey
from plyforge.games.backgammon.features import shots
from plyforge.games.backgammon.rules import Backgammon
from plyforge.jit import Float32s
from plyforge.jit.kinds import signature_of
from plyforge.jit.program import load_program


@pytest.fixture(scope="module")
def positions():
    return oracle.sample(200, seed=6)


def with_seats_swapped(at):
    board, _, player = at.text.split()
    return position("backgammon", f"{board} - {1 - int(player)}")


def input_bits(at):
    words = np.zeros(inputs.WORDS, np.uint64)
    return at.rules.inputs(at.state, words), words.tolist()


def test_knowledge_ignores_seats_and_dice(positions):
    for at in positions:
        rules = at.rules
        swapped = with_seats_swapped(at)
        assert -3 < rules.evaluate(at.state) == rules.evaluate(swapped.state) < 3
        assert -1 < rules.material(at.state) == rules.material(swapped.state) < 1
        assert input_bits(at) == input_bits(swapped)
        assert rules.viewer(swapped.state) == 1 - at.turn


def test_races_are_judged_with_their_gammons():
    def value(mover, opponent):
        at = placed(mover, opponent)
        return at.rules.evaluate(at.state)

    assert 0 < value({6: 7, 5: 7}, {19: 7, 20: 7}) < 0.5
    assert value({1: 2}, {19: 14}) == pytest.approx(1, abs=0.01)
    assert value({1: 2}, {12: 15}) == pytest.approx(2, abs=0.01)
    assert value({13: 15}, {24: 2}) == pytest.approx(-2, abs=0.01)


def by_value(rules, state, moves):
    return int(np.argmin([rules.evaluate(rules.child(state, move)) for move in moves]))


def by_priority(rules, state, moves):
    out = np.zeros(len(moves), np.int64)
    rules.priorities(state, np.array(moves, np.int64), len(moves), out)
    return int(out.argmax())


@pytest.mark.parametrize("choose", [by_value, by_priority])
def test_greedy_play_makes_points_and_beats_random_play(choose):
    rules = load_rules("backgammon")
    generator = random.Random(7)
    points = 0
    for roll, best in (("31", "8/5 6/5"), ("42", "8/4 6/4"), ("61", "13/7 8/7")):
        at = position("backgammon", moves=roll)
        assert at.moves[choose(rules, at.state, at.codes)] == best
    for _ in range(40):
        state = rules.start
        while moves := rules.legal(state):
            ours = rules.turn_of(state) not in (1, CHANCE)
            move = moves[choose(rules, state, moves)] if ours else random_move(rules, state, moves, generator)
            state = rules.child(state, move)
        points += rules.result(state)
    assert points > 40


def test_shots_match_a_count_of_rolls(positions):
    for at in positions:
        own, other = sides_of(at)
        if own[25]:
            continue
        enemy = {25 - point: other[point] for point in range(1, 25)}
        hitting = {
            (first, second)
            for source, first, second in product(range(1, 25), range(1, 7), range(1, 7))
            for a, b in ((first, second), (second, first))
            if own[source]
            and (enemy.get(source - a) == 1 or enemy.get(source - a) == 0 and enemy.get(source - a - b) == 1)
        }
        occupied, _, enemy_occupied, enemy_made = survey(at.game, at.turn)
        assert shots(occupied, enemy_occupied, enemy_made) == len(hitting)


def test_input_bits_count_the_checkers(positions):
    for at in positions:
        words = input_bits(at)[1]
        for shift, row in zip((0, 32), sides_of(at), strict=True):
            half = [word >> shift & 0xFFFFFFFF for word in words]
            assert half[:7] == [sum(1 << p for p in range(1, 26) if row[p] > level) for level in range(7)]
            assert half[7] == sum(1 << 8 * n + p - 1 for n in range(4) for p in range(1, 9) if row[p] >= 8 + n)
            assert half[8] & 0x7FFF == 2 ** row[0] - 1
            assert half[10] >> 12 == 2 ** sum(row[7:]) - 1


def test_input_heads():
    assert input_bits(position("backgammon"))[0] == inputs.CONTACT
    assert input_bits(placed({12: 15}, {13: 15}))[0] == inputs.RACE
    assert input_bits(placed({6: 15}, {1: 2, 19: 13}))[0] == inputs.LATE_CONTACT


def td_inputs(at):
    out = np.full(198, -1, np.float32)
    at.game.write_td_gammon_inputs(out)
    return out


def test_td_gammon_inputs_give_the_position_back(positions):
    for at in positions:
        out = td_inputs(at)
        for row, side in zip(at.game.checkers.tolist(), out[:196].reshape(2, 98), strict=True):
            points = side[:96].reshape(24, 4) @ [1, 1, 1, 2]
            assert [side[97] * 15, *points, side[96] * 2] == pytest.approx(row[:26])
        assert out[196:].tolist() == [at.turn == 0, at.turn == 1]
    assert td_inputs(position("backgammon"))[20:32].tolist() == [1, 1, 1, 1, 0, 0, 0, 0, 1, 1, 1, 0]


def test_td_gammon_inputs_mirror_and_compile(positions):
    entry = Backgammon.write_td_gammon_inputs, signature_of([Backgammon, Float32s], None)
    program = load_program("td_gammon_inputs", {"write": entry})
    for at in positions[::10]:
        out = td_inputs(at)
        compiled = np.ones(198, np.float32)
        program["write"](with_seats_swapped(at).state, compiled)
        assert compiled.tolist() == [*out[98:196], *out[:98], out[197], out[196]]
