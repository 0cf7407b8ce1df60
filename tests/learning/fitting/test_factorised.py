import numpy as np
import pytest
from support import CONNECT_FOUR, KALAH, random_line

import plyforge as pf
from plyforge.evaluation.network import Network
from plyforge.evaluation.terms import sample_states
from plyforge.games import load_rules
from plyforge.learning.fitting.factorised import FactorisedFitter
from plyforge.learning.fitting.network import NetworkFitter


@pytest.mark.parametrize("game", [CONNECT_FOUR, KALAH, "xiangqi", "chess"])
def test_a_step_is_adams_on_own_and_family_weights(game):
    network = Network.untrained(load_rules(game), 128, 0)
    fitter = FactorisedFitter(network, 0.0)
    families = network.encoder.factors()
    start = random_line(game, 0, 6)[-1]
    fitter.forward(start.rules.record(start.state))
    fitter.backward(1.0)
    before = network.tensors()["weights"]
    own = fitter.gradient[: before.size].reshape(before.shape).copy()
    shared = np.array([own[families == family].sum(0) * (family >= 0) for family in families])
    fitter.step(0.01, 1)
    expected = sum(slope / (abs(slope) + 1e-8 / 0.001**0.5) for slope in (own, shared))  # Adam's first step
    assert (shared != own).any()
    assert before - fitter.network().tensors()["weights"] == pytest.approx(0.01 * expected, abs=1e-4)


def test_a_disc_keeps_its_worth_on_a_square_where_it_was_never_seen():
    rules = load_rules("othello")
    corners = 0x8100000000000081
    errors = []
    states = sample_states(rules)
    network = Network.untrained(rules, 128, 0)
    words = np.zeros((len(states), 2), np.uint64)
    for state, out in zip(states, words, strict=True):
        network.encoder.bits_of(rules.record(state.tobytes()), out)
    leads = np.array([own.bit_count() - other.bit_count() for own, other in words.tolist()], np.float32) / 40
    rare = np.array([own & corners != 0 for own, _ in words.tolist()])
    for kind in (NetworkFitter, FactorisedFitter):
        fitter = kind(network, 0.0)
        fitter.fit(states[~rare], np.tanh(leads[~rare]), int((~rare).sum()), 1500, 64, 0.001)
        errors.append(abs(np.mean(fitter.outputs(states[rare]) - leads[rare])))
    assert errors[1] < 0.7 * errors[0]


def test_families_that_do_not_fit_the_inputs_are_refused(monkeypatch):
    rules = load_rules("xiangqi")
    monkeypatch.setattr(rules.game, "input_families", (0, 1))
    with pytest.raises(pf.PlyforgeError, match="input_families must hold .* each of the 768 input bits"):
        pf.train("xiangqi", games=1)
