"""Elo ratings for many players at once: the Bradley-Terry model, with a draw as half a win.

Intervals come from fitting again and again, with each match's score drawn from that match's own interval. So they
hold for short matches too, and stay lopsided where one player won every game.
"""

from __future__ import annotations

import math
from collections.abc import Mapping

import numpy as np

from plyforge.arena.result import MatchResult
from plyforge.arena.statistics import Z95, head_to_head

ELO = 400 / math.log(10)  # for a unit of log odds
SAMPLES = 2000
MOST_STEPS = 60


def _fit(signs: np.ndarray, games: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """Newton's method for each row of `scores`. A row of `signs` is a match: +1 for A, and -1 for B."""
    edge = 0.5 / (games + 1)  # as in a match, a sweep counts as half a point short of one
    scores = np.clip(scores, edge, 1 - edge)
    strengths = np.zeros((len(scores), signs.shape[1]))
    products = np.einsum("mi,mj->mij", signs, signs)
    for _ in range(MOST_STEPS):
        expected = 1 / (1 + np.exp(-strengths @ signs.T))
        slope = (games * (scores - expected)) @ signs
        curvature = np.tensordot(games * expected * (1 - expected), products, 1) + 1  # the 1 holds the mean at 0
        step = np.linalg.solve(curvature, slope[..., None])[..., 0]
        size = np.abs(step).max(axis=1, keepdims=True)
        strengths += step / np.maximum(size, 1)
        if size.max() < 1e-7:
            break
    return ELO * strengths


def _scores(result: MatchResult, generator: np.random.Generator) -> np.ndarray:
    """The match's score, and then those that it might have had, as if against one rival."""
    from scipy.special import ndtri

    shares = ndtri((generator.permutation(SAMPLES) + 0.5) / SAMPLES) / Z95  # of the way to the interval's ends
    reach = np.where(shares > 0, result.score_high - result.score, result.score - result.score_low)
    drawn = np.clip(result.score + shares * reach, 0, 1)
    return np.asarray(head_to_head(np.append(result.score, drawn), result.seats))


def ratings_of(
    players: int, matches: Mapping[tuple[int, int], MatchResult], anchor: int | None = None
) -> list[tuple[float, float, float]]:
    """Each player's Elo, least and most, from the average or else from the player `anchor`."""
    signs = np.zeros((len(matches), players))
    generator = np.random.default_rng(0)
    for row, pairing in enumerate(matches):
        signs[row, list(pairing)] = 1, -1
    results = matches.values()
    scores = np.transpose([_scores(result, generator) for result in results])
    fitted = _fit(signs, np.array([result.games for result in results]), scores)
    if anchor is not None:
        fitted -= fitted[:, [anchor]]
    low, high = np.percentile(fitted[1:], [2.5, 97.5], axis=0)
    rows = np.transpose([fitted[0], np.minimum(low, fitted[0]), np.maximum(high, fitted[0])]).round(6) + 0.0
    return [(elo, least, most) for elo, least, most in rows.tolist()]
