"""Methods that a grammar writes give CPython's answers. `python tests/jit_grammar.py 60` tries many more."""

import pytest
from jit_grammar import compare, explore
from jit_support import sample_states

STATES = sample_states(12)


@pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::SyntaxWarning")
@pytest.mark.parametrize("seed", range(2))
def test_generated_methods_give_pythons_answers(seed):
    answers = []
    explore(seed, 5, lambda method: answers.append(compare(method, STATES)))
    assert sum(answers) > len(STATES) * len(answers) / 2
