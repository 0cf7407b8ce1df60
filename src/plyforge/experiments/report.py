"""What an experiment found: claims beside measurements, tables and plots."""

from __future__ import annotations

import csv
import dataclasses
import html
import io
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from plyforge.experiments.intervals import Interval
from plyforge.experiments.verdicts import overall

FORMAT = 1
SHOWN = ("claim", "published", "rule", "measured", "verdict")


@dataclasses.dataclass(frozen=True)
class Claim:
    claim: str
    published: str
    measured: str
    holds: bool  # whether that is the verdict
    verdict: str  # "holds", "fails" or "inconclusive"
    rule: str  # what must be so, over the whole interval, for it to hold


@dataclasses.dataclass(frozen=True)
class Table:
    """Rows of text, numbers and `Interval`s. A row may lack a column."""

    title: str
    rows: Sequence[Mapping[str, Any]]

    def markdown(self) -> str:
        columns = _columns(self.rows)
        lines = [[_shown(name) for name in columns], ["---"] * len(columns)]
        lines += [[_shown(row.get(name)) for name in columns] for row in self.rows]
        return "".join(f"| {' | '.join(line)} |\n" for line in lines)

    def csv(self) -> str:
        """An interval takes three columns."""
        rows = [dict(cell for item in row.items() for cell in _cells(*item)) for row in self.rows]
        text = io.StringIO()
        writer = csv.DictWriter(text, _columns(rows), lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)
        return text.getvalue()


def _columns(rows: Sequence[Mapping[str, Any]]) -> list[str]:
    return list(dict.fromkeys(name for row in rows for name in row))


def _cells(name: str, value: Any) -> list[tuple[str, Any]]:
    if isinstance(value, Interval):
        return list(zip((name, f"{name} low", f"{name} high"), value, strict=True))
    is_formula = isinstance(value, str) and re.match(r"[=@\t\r]|[-+](?![\d.])", value)
    return [(name, f"'{value}" if is_formula else value)]


def _shown(value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int):
        return f"{value:,}"
    if isinstance(value, float | Interval):
        size = abs(value.mean if isinstance(value, Interval) else value)
        if size >= 100:
            return format(value, ",.0f")
        return format(value, ".1f" if size >= 10 else ".3g")
    return re.sub(r"([|<\\])", r"\\\1", " ".join(str(value).split()))


@dataclasses.dataclass
class Report:
    """One experiment's findings. `folder` holds them as report.md, claims.json, CSV files and pictures."""

    name: str
    title: str
    folder: Path
    quick: bool
    claims: list[Claim] = dataclasses.field(default_factory=list)
    tables: dict[str, Table] = dataclasses.field(default_factory=dict)
    plots: dict[str, str] = dataclasses.field(default_factory=dict)  # a file's name, and its title
    notes: list[str] = dataclasses.field(default_factory=list)

    @property
    def verdict(self) -> str:
        """It holds if all its claims do, and fails if any does."""
        return overall(claim.verdict for claim in self.claims)

    def as_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        claims = [dataclasses.asdict(claim) for claim in self.claims]
        about = {"name": self.name, "quick": self.quick, "folder": str(self.folder)}
        return about | {"verdict": self.verdict, "claims": claims}

    def markdown(self) -> str:
        claims = Table("", [{key.title(): getattr(claim, key) for key in SHOWN} for claim in self.claims])
        parts = [f"# {self.name}: {self.title}\n", claims.markdown(), *(f"{note}\n" for note in self.notes)]
        parts += [f"## {table.title}\n\n{table.markdown()}" for table in self.tables.values()]
        parts += [f"![{title}]({name})\n" for name, title in self.plots.items()]
        return "\n".join(parts)

    def __str__(self) -> str:
        lines = [f"{self.name}: {self.title}"]
        for claim in self.claims:
            lines.append(f"  {claim.verdict.capitalize()}: {claim.claim}")
            lines += [f"    {key + ':':<11}{getattr(claim, key)}" for key in SHOWN[1:-1]]
        return "\n".join([*lines, *(f"  {note}" for note in self.notes), f"  Tables and plots: {self.folder}"])


@dataclasses.dataclass(frozen=True)
class Reproduction:
    """The experiments that ran, and for each that was left out, why."""

    reports: tuple[Report, ...]
    left_out: Mapping[str, str]

    @property
    def claims(self) -> list[Claim]:
        return [claim for report in self.reports for claim in report.claims]

    def __str__(self) -> str:
        return "\n\n".join([*map(str, self.reports), *(f"Left out: {why}" for why in self.left_out.values())])

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(str(self))}</pre>"
