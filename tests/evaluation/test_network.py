"""The network as it is played, in integers, against its definition in floats."""

import platform
import subprocess
import sys

import numpy as np
import pytest
from support import CONNECT_FOUR, KALAH, PIG, position, random_line

from plyforge.evaluation.network import Network, NetworkEvaluator
from plyforge.jit import program_of
from plyforge.jit.compiler.linking import assembly_of
from plyforge.jit.machine import processor
from plyforge.learning.fitting.network import NetworkFitter

GAMES = [CONNECT_FOUR, KALAH, PIG, "checkers", "othello", "chess", "xiangqi", "backgammon"]


def plain_output(network, start):
    words = np.zeros(network.encoder.words, np.uint64)
    tensors = network.tensors()
    head = network.encoder.bits_of(start.rules.record(start.state), words)
    inputs = np.unpackbits(words.view(np.uint8), bitorder="little")
    hidden = np.clip(inputs @ tensors["weights"] + tensors["bias"], 0, 1) ** 2
    return hidden @ tensors["heads"][head] + tensors["head_bias"][head]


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
