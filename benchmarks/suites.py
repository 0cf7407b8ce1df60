"""Test suites. Each gives a figure, a remark, and whether its target is met."""

import dataclasses
import itertools
from collections.abc import Iterator
from pathlib import Path

import plyforge as pf
from plyforge.games import load_rules
from plyforge.players.player import Player
from plyforge.records.record import Record
from plyforge.search.agent import Analysis

WAC_TARGET = 280
WAC_SIZE = 300
FFO_FILES = ("fforum-1-19.obf", "fforum-20-39.obf", "fforum-40-59.obf")
FFO_LAST = 44
FFO_HARD = 40
FFO_NODES = 1_500_000_000
CHECKERS_BOOKS = ("beginner", "gould", "gem", "boland-bridges")
CLEAR_CHANCE = 0.75  # an estimate beyond this counts as a claim to win

Outcome = tuple[str, str, bool | None]


def answers(game: str, files: list[Path], who: Player, most: int | None) -> Iterator[tuple[Record, Analysis]]:
    records = (each for file in files for each in pf.read_records(game, file) if isinstance(each, Record))
    with who.start(load_rules(game)) as seat:
        seat.warm_up()
        for record in itertools.islice((record for record in records if not record.end.over), most):
            seat.new_game(0)
            yield record, seat.think(record.end, dataclasses.replace(seat.request, always_search=True))


def win_at_chess(data: Path, who: Player, most: int | None) -> Outcome:
    found = answers("chess", [data / "chess" / "wac.epd"], pf.player(who, time=1), most)
    right = [analysis.move in record.best for record, analysis in found]
    return f"{sum(right)} of {len(right)}", "1 s each", sum(right) >= WAC_TARGET if len(right) == WAC_SIZE else None


def ffo(data: Path, who: Player, most: int | None) -> Outcome:
    files = [data / "othello" / name for name in FFO_FILES]
    solver = pf.player(who, nodes=4 * FFO_NODES)
    found = list(answers("othello", files, solver, min(most or FFO_LAST, FFO_LAST)))
    right = sum(
        analysis.exact and analysis.value == max(record.scores.values()) == record.scores.get(analysis.move)
        for record, analysis in found
    )
    nodes = sum(analysis.nodes for _, analysis in found[FFO_HARD - 1 :])
    met = right == FFO_LAST and nodes <= FFO_NODES if len(found) == FFO_LAST else None
    return f"{right} of {len(found)} exact", f"40-44: {nodes / 1e6:,.0f} million nodes", met


def checkers_book(name: str, data: Path, who: Player, most: int | None) -> Outcome:
    """The books give results without solutions, so it is our verdict that is compared."""
    judged = agreed = proven = 0
    for record, analysis in answers(
        "checkers", [data / "checkers" / f"problems-{name}.pdn"], pf.player(who, time=1), most
    ):
        if record.result is not None:
            chance = analysis.win_chance
            ours = ((chance >= CLEAR_CHANCE) - (chance <= 1 - CLEAR_CHANCE)) * (1 - 2 * record.end.turn)
            judged += 1
            agreed += ours == record.result
            proven += ours == record.result and analysis.exact
    return f"{agreed} of {judged} as published", f"1 s each; {proven} proven", None
