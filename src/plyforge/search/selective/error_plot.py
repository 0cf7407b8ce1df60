"""An evaluator's one-ply errors, drawn against the normal that the searches take them to follow."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from plyforge.drawing.plots import new_figure, picture_path, save_figure
from plyforge.errors import PlyforgeError
from plyforge.evaluation import Model
from plyforge.search.selective.errors import fit
from plyforge.search.selective.normal import PEAK
from plyforge.search.selective.sampling import sample_errors
from plyforge.storage.files import FilePath

SHOWN = 5.0  # standard deviations


def draw_errors(axes: Sequence[Any], model: Model) -> None:
    """On two axes: the errors as they are, and each standardised by its bucket, with the tails in view."""
    samples = sample_errors(model)
    if not len(samples):
        raise PlyforgeError(f"Every game of {model.rules.name} ends at once, so there are no errors to plot.")
    found = fit(samples, model.rules)
    errors = found.errors(samples)
    buckets = found.buckets(samples)
    standard = (errors - np.take(found.means, buckets)) / np.take(found.deviations, buckets)
    z = np.linspace(-SHOWN, SHOWN, 101)
    fits = (errors, errors.mean(), errors.std() or 1.0), (standard, 0.0, 1.0)
    for each, (values, mean, deviation) in zip(axes, fits, strict=True):
        weight = 1 / (len(values) * deviation * (z[1] - z[0]))
        each.hist(values, mean + deviation * z, weights=np.full(len(values), weight), alpha=0.6, label="measured")
        each.plot(mean + deviation * z, PEAK * np.exp(-z * z / 2) / deviation, label="fitted normal")
    title = f"{len(errors):,} leaves: mean {errors.mean():+.3g}, deviation {errors.std():.3g}"
    axes[0].set(title=title, xlabel="Value after one ply, less the static value", ylabel="Density")
    title = f"By bucket: {np.mean(np.abs(standard) > 3):.1%} beyond 3 deviations (normal: 0.3%)"
    axes[1].set(title=title, xlabel="Deviations from the bucket's mean", yscale="log", ylim=(1e-4, None))
    axes[0].legend()


def plot_errors(model: Model, file: FilePath) -> None:
    path = picture_path(file)
    figure, axes = new_figure(f"One-ply errors in {model.rules.name}", columns=2)
    draw_errors(axes, model)
    save_figure(figure, path)
