"""Learners and fitters with their default settings, without a run's folder."""

from pathlib import Path

import numpy as np

from plyforge.games import load_rules
from plyforge.learning.learner import Recipe, learner_class
from plyforge.learning.trainable import model_defaults, new_fitter


def fitter_for(game, model, **settings):
    rules = load_rules(game)
    return new_fitter(rules, Recipe("td", model, 0, (), model_defaults(rules, model) | settings))


def learner_for(game, method, model=None, sources=(), **settings):
    rules = load_rules(game)
    kind = learner_class(method)
    model = model or kind.default_model(rules)
    return kind.for_recipe(rules, Recipe(method, model, 0, sources, kind.defaults(rules, model) | settings), Path())


def learn(learner, budget, stop_at=None):
    steps = learner.learn(budget)
    for _ in steps:
        if learner.games >= (stop_at or budget.games or np.inf):
            break
    steps.close()
    return learner
