"""The models that learn by gradient from positions and targets: their settings, and a fitter for each."""

from __future__ import annotations

from typing import Any

from plyforge.errors import PlyforgeError
from plyforge.evaluation import load_model
from plyforge.evaluation.inputs import describe_inputs, describe_options
from plyforge.evaluation.local.model import LocalNetwork
from plyforge.evaluation.network import TILE, Network
from plyforge.evaluation.patterns import Patterns
from plyforge.evaluation.polynomial import MaterialPolynomial, Polynomial
from plyforge.evaluation.term_inputs import describe_term_inputs
from plyforge.evaluation.terms import terms_of
from plyforge.game import hooks
from plyforge.game.rules import Rules
from plyforge.jit import program_of
from plyforge.jit.random_numbers import derive_seed
from plyforge.learning.fitting.factorised import FactorisedFitter
from plyforge.learning.fitting.fitter import Fitter
from plyforge.learning.fitting.linear import PatternFitter, PolynomialFitter
from plyforge.learning.fitting.local import LocalFitter
from plyforge.learning.fitting.network import NetworkFitter
from plyforge.learning.learner import Recipe
from plyforge.settings import check_choices, check_limits

LAST_RATE = 0.02  # of the first
MODELS = ("network", "local", "patterns", "polynomial", "material")
POLYNOMIALS = {"polynomial": Polynomial, "material": MaterialPolynomial}
CHOICES = {"inputs": ("board", "terms"), "start": ("material", "equal", "zero"), "loss": ("entropy", "squared")}
LIMITS = {"hidden": (TILE, 4096), "batch": (1, 10**5), "rate": (0, 1), "decay": (0, 10), "slope": (1e-9, 1e9)}


def annealed(rate: float, share: float) -> float:
    """The learning rate once that share of the work is done."""
    return rate * (1 - (1 - LAST_RATE) * share)


def has_fixed_material(rules: Rules) -> bool:
    """Whether the game's own count of material can be trusted once the captures are over, and need not be learned."""
    return rules.has(hooks.MATERIAL_BALANCE) and rules.has_quiescence


def classic_model(rules: Rules) -> str:
    """The model that published programs use for a game of this kind."""
    if rules.facts.has_chance:
        return "network"
    if rules.has_quiescence and rules.has(hooks.WRITE_TERMS):
        return "polynomial"
    return "patterns" if hooks.PATTERN_SHAPES.is_stated(rules.game) else "network"


def model_defaults(rules: Rules, model: str) -> dict[str, Any]:
    facts = rules.facts
    if model == "network":
        return {
            "inputs": "board",
            "hidden": TILE,
            "batch": 256,
            "rate": 0.001,
            "decay": 0.01 if facts.has_chance else 0.03,
            "loss": "entropy",
        }
    if model == "local":
        return {"batch": 64, "rate": 0.005, "decay": 0.0, "loss": "entropy"}
    if model == "patterns":
        return {"batch": 64, "rate": 0.04, "decay": 0.0, "loss": "entropy"}
    if model == "polynomial":
        start = "material" if has_fixed_material(rules) else "zero"
    else:
        start = "equal" if rules.has(hooks.WRITE_MATERIAL) and terms_of(rules, True).count > 1 else "zero"
    settings = {"start": start, "batch": 64, "rate": 0.001, "decay": 0.0, "loss": "entropy"}
    if not facts.has_chance:  # with chance, the sum is an expected result
        scale = hooks.EVALUATION_SCALE.of(rules.game) or 0
        settings["slope"] = round(1 / (2 * scale or facts.typical_result), 6)
    return settings


def starting_polynomial(rules: Rules, model: str, start: str) -> Polynomial:
    if start == "material":
        if not rules.has(hooks.MATERIAL_BALANCE):
            raise PlyforgeError(f"start=material needs `material_balance`, which {rules.name} lacks. Use start=zero.")
        return POLYNOMIALS[model].from_material(rules)
    polynomial = POLYNOMIALS[model](rules)
    polynomial.weights[list(polynomial.terms.material)] = start == "equal"
    return polynomial


def starting_network(rules: Rules, recipe: Recipe) -> Network:
    settings = recipe.settings
    if settings["hidden"] % TILE:
        raise PlyforgeError(f"The setting hidden must be a multiple of {TILE}, not {settings['hidden']}.")
    inputs = describe_term_inputs(rules) if settings.get("inputs") == "terms" else describe_inputs(rules)
    inputs |= describe_options(rules, settings.get("sides", False), settings.get("buckets", False))
    results = hooks.POSSIBLE_RESULTS.of(rules.game) if settings.get("chances") else ()
    if settings.get("chances") and not (results and rules.facts.has_chance):
        raise PlyforgeError(f"chances=true needs a game of chance with `possible_results`, which {rules.name} is not.")
    network = Network.untrained(rules, settings["hidden"], derive_seed("weights", recipe.seed), inputs, results)
    return network.taught_by(load_model(rules, settings["teacher"])) if settings.get("teacher") else network


def new_fitter(rules: Rules, recipe: Recipe) -> Fitter:
    """A fitter that holds the untrained model. Both are compiled now, so that learning is not charged for it."""
    settings = recipe.settings
    seed = ("batches", recipe.seed)
    fitter: Fitter
    check_limits(settings, LIMITS)
    check_choices(settings, CHOICES)
    if recipe.model == "network":
        kind = FactorisedFitter if settings.get("families") else NetworkFitter
        fitter = kind(starting_network(rules, recipe), settings["decay"], *seed)
    elif recipe.model == "local":
        fitter = LocalFitter(
            LocalNetwork.untrained(rules, derive_seed("weights", recipe.seed)), settings["decay"], *seed
        )
    elif recipe.model == "patterns":
        fitter = PatternFitter(Patterns.untrained(rules), settings["decay"], *seed)
    else:
        start = starting_polynomial(rules, recipe.model, settings["start"])
        slope = settings.get("slope")
        fitter = PolynomialFitter(start, slope or 1 / rules.facts.max_result, settings["decay"], *seed)
    fitter.squared = settings.get("loss") == "squared"
    fitter.model().evaluator()
    program_of(type(fitter))
    return fitter
