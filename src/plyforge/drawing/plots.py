"""One look for every plot. Matplotlib is imported on first use, and needs no screen."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from plyforge.errors import PlyforgeError
from plyforge.storage.files import FilePath, replacing

SUFFIXES = (".png", ".svg", ".pdf")


def plain(text: str) -> str:
    """Text that Matplotlib will not take for a formula."""
    return text.replace("$", r"\$")


def new_figure(title: str, columns: int = 1, rows: int = 1) -> tuple[Any, list[Any]]:
    """A figure, and its axes row by row."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(1.5 + 4.6 * columns, 0.5 + 3.6 * rows), layout="constrained")
    figure.suptitle(plain(title), fontweight="bold")
    axes = list(figure.subplots(rows, columns, squeeze=False).flat)
    for each in axes:
        each.grid(alpha=0.25)
        each.spines[["top", "right"]].set_visible(False)
        each.title.set_fontsize(10)
    return figure, axes


def picture_path(file: FilePath) -> Path:
    if (path := Path(file).expanduser()).suffix.lower() not in SUFFIXES:
        raise PlyforgeError(f"Cannot tell which format to write to {file}. End its name in {', '.join(SUFFIXES)}.")
    return path


def save_figure(figure: Any, path: Path) -> None:
    with replacing(path) as file:
        figure.savefig(file, format=path.suffix.lstrip("."), dpi=120)
