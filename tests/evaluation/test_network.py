"""The network as it is played, in integers, against its definition in floats."""

import platform
import subprocess
import sys

import numpy as np
import pytest
from support import CONNECT_FOUR, KALAH, PIG, position, random_line

from plyforge import PlyforgeError
from plyforge.evaluation.inputs import describe_inputs, describe_options
from plyforge.evaluation.network import Network, NetworkEvaluator
from plyforge.jit import program_of
from plyforge.jit.compiler.linking import assembly_of
from plyforge.jit.machine import processor
from plyforge.learning.fitting.network import NetworkFitter

GAMES = [CONNECT_FOUR, KALAH, PIG, "checkers", "othello", "chess", "xiangqi", "backgammon"]


def plain_output(network, start):
    encoder = network.encoder
    words = np.zeros((encoder.sides, encoder.words), np.uint64)
    tensors = network.tensors()
    head = encoder.bits_of(start.rules.record(start.state), words)
    hidden = []
    for side in words:
        inputs = np.unpackbits(side.view(np.uint8), bitorder="little")
        bucket = encoder.key_buckets[inputs[64 * encoder.key_word :].argmax()] if encoder.buckets > 1 else 0
        weights = np.split(tensors["weights"], encoder.buckets)[bucket]
        hidden.extend(np.clip(inputs @ weights + tensors["bias"], 0, 1) ** 2)
    rows = slice(head * network.outputs, (head + 1) * network.outputs)
    return (tensors["heads"][rows] @ hidden + tensors["head_bias"][rows]).squeeze()


def chess_network(sides, buckets, hidden=128):
    rules = position("chess").rules
    network = Network.untrained(rules, hidden, 0, describe_inputs(rules) | describe_options(rules, sides, buckets))
    tensors = network.tensors()
    noise = np.random.default_rng(0).normal(0, 0.02, tensors["weights"].shape)  # so that the buckets differ
    return network.with_tensors(tensors | {"weights": (tensors["weights"] + noise).astype(np.float32)})


@pytest.mark.parametrize(("sides", "buckets"), [(True, False), (False, True), (True, True)])
def test_sides_and_buckets_agree_with_floats(sides, buckets):
    network = chess_network(sides, buckets)
    evaluator = network.evaluator()
    fitter = NetworkFitter(network, 0.0)
    for start in random_line("chess", 1, 200)[:-1]:
        state = start.rules.record(start.state)
        output = plain_output(network, start)
        assert evaluator.compute(evaluator, state) == pytest.approx(output, abs=0.02)
        assert fitter.forward(state) == pytest.approx(output, abs=1e-5)


def test_a_larger_pupil_begins_with_its_teachers_values():
    teacher = chess_network(False, False)
    pupil = chess_network(True, True, 256).taught_by(teacher)
    assert all(pupil.value_of(start) == teacher.value_of(start) for start in random_line("chess", 2, 60)[:-1])
    with pytest.raises(PlyforgeError, match="no more hidden units"):
        teacher.taught_by(pupil)


def test_the_chances_of_results_agree_with_floats_and_give_the_value():
    results = (-3, -2, -1, 1, 2, 3)
    network = Network.untrained(position("backgammon").rules, 256, 0, results=results)
    for start in random_line("backgammon", 0, 60)[:-1]:
        chances = network.chances_in(start)
        assert chances == pytest.approx((1 + np.tanh(plain_output(network, start))) / 2, abs=0.01)
        assert network.value_of(start) == pytest.approx(results[0] + np.diff(results) @ chances)


@pytest.mark.parametrize("game", GAMES)
def test_updates_equal_a_fresh_start_and_floats_agree(game):
    line = random_line(game, 0, 150)[:-1]
    rules = line[0].rules
    network = Network.untrained(rules, 256, 0)
    evaluator = network.evaluator()
    fitter = NetworkFitter(network, 0.0)
    for start in [*line, *line[::-7]]:  # forwards, then back in jumps
        value = evaluator.compute(evaluator, rules.record(start.state))
        output = plain_output(network, start)
        assert value == network.value_of(start)
        assert fitter.forward(rules.record(start.state)) == pytest.approx(output, abs=1e-5)
        most = rules.facts.max_result
        assert value == pytest.approx(
            most * np.tanh(output) if rules.facts.has_chance else output, abs=0.02 * min(most, 3)
        )


def test_flipping_the_colours_keeps_the_value():
    white = position("chess", "r3k2r/pp3ppp/2n5/3q4/8/2N2N2/PP1Q1PPP/R4RK1 w - - 0 1")
    black = position("chess", "r4rk1/pp1q1ppp/2n2n2/8/3Q4/2N5/PP3PPP/R3K2R b - - 0 1")
    network = Network.untrained(white.rules, 128, 0)
    assert network.value_of(white) == network.value_of(black) != network.value_of(position("chess"))


def test_it_uses_vector_instructions():
    assembly = assembly_of(program_of(NetworkEvaluator).entries)
    wanted = {"x86_64": ("pmaddwd", "vpdpwssd"), "AMD64": ("pmaddwd", "vpdpwssd")}.get(platform.machine(), (".8h",))
    assert any(name in assembly for name in wanted)
    assert ("ymm" in assembly or "zmm" in assembly) == ("+avx2" in processor()[1])


def test_the_oldest_processor_gives_the_same_value(monkeypatch):
    script = (
        "import plyforge as pf; from plyforge.evaluation.network import Network; start = pf.position('othello');"
        "print(Network.untrained(start.rules, 128, 0).value_of(start.after('f5')))"
    )
    start = position("othello", moves="f5")
    expected = Network.untrained(start.rules, 128, 0).value_of(start)
    monkeypatch.setenv("PLYFORGE_CPU", "x86-64" if platform.machine() in ("x86_64", "AMD64") else "generic")
    assert float(subprocess.check_output([sys.executable, "-c", script])) == pytest.approx(expected)
