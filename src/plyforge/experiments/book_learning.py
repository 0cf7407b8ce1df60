"""What each rule of book learning gains against one fixed opponent, and what that costs in variety and elsewhere."""

from __future__ import annotations

import collections
import math
import random
import shlex
import shutil
import statistics
from pathlib import Path
from typing import Any

from plyforge.experiments.book_games import CachedMatches, Contestant
from plyforge.experiments.intervals import Interval, interval
from plyforge.experiments.lab import Lab
from plyforge.experiments.verdicts import above, all_of, below, counted
from plyforge.game.position import Position
from plyforge.game.rules import Rules
from plyforge.games import load_rules
from plyforge.games.record_files import readable
from plyforge.jit.random_numbers import derive_seed
from plyforge.memory.book.building import MoveCounter, new_book
from plyforge.memory.book.learning import RULES
from plyforge.players.engines.child import find_program
from plyforge.players.player import Player, player
from plyforge.search.agent import Request

NONE = "no learning"
FIXED = "the fixed opponent"
LEARNER = "alphabeta:depth=4"
OPPONENT = "alphabeta:depth=6"
CHESS_LEARNER = "alphabeta:depth=2"
STOCKFISH_DEPTH = 4
AIMS = {"crafty": 5, "mchess": 5, "lower": 5, "romi": 25, "buro": 25}  # points of score
BOOK_PLIES = 30
MADE_UP_PLIES = 12
MADE_UP_ODDS = (4, 2, 1)


def _made_up(rules: Rules, who: Player, count: int, seed: int) -> list[Position]:
    """Openings in which each move is one of a shallow search's best three."""
    generator = random.Random(seed)
    ends = []
    best: dict[Position, list[int]] = {}
    with who.start(rules) as seat:
        for _ in range(count):
            position = Position(rules)
            while position.ply < MADE_UP_PLIES and not position.over:
                if position not in best:
                    lines = seat.think(position, Request(depth=3, lines=len(MADE_UP_ODDS))).lines
                    best[position] = [line.codes[0] for line in lines]
                position = position.play(generator.choices(best[position], MADE_UP_ODDS[: len(best[position])])[0])
            ends.append(position)
    return ends


def _build(rules: Rules, path: Path, sources: tuple[Path, ...], who: Player, made_up: int, seed: int = 0) -> int:
    games = 0
    with new_book(rules, path, keeps_learning=False, force=True) as book:
        counter = MoveCounter(book, BOOK_PLIES)
        on_record = ((record.end, record.result) for record in readable(rules, sources))
        for end, result in on_record if sources else ((end, None) for end in _made_up(rules, who, made_up, seed)):
            counter.add(end, result, (0, 1))
            games += 1
        counter.finish(1)
    return games


def _learn(
    matches: CachedMatches, first: Path, learner: Contestant, opponent: Player, games: int, block: int, seed: int
) -> dict[str, Any]:
    """The learner's book begins as a copy of `first`."""
    assert learner.book
    learner.book.parent.mkdir(exist_ok=True)
    Path(f"{learner.book}-journal").unlink(missing_ok=True)
    shutil.copyfile(first, learner.book)
    return matches.curve(learner, Contestant(opponent), games, block, seed)


def _learner(lab: Lab, who: str, name: str, rule: str) -> Contestant:
    path = lab.folder / "books" / f"{name}-{rule.replace(' ', '-')}.book"
    return Contestant(player(who), path, None if rule == NONE else rule)


def _plot(lab: Lab, name: str, title: str, curves: dict[str, list[dict[str, Any]]], block: int) -> None:
    rows = []
    with lab.plot(name, title, columns=2) as (left, right):
        for index, (rule, runs) in enumerate(curves.items()):
            scores, varieties = (
                [statistics.fmean(each) for each in zip(*(run[key] for run in runs), strict=True)]
                for key in ("scores", "variety")
            )
            games = [block * at for at in range(len(varieties))]
            style = {"color": "grey", "linestyle": "--"} if rule == NONE else {"color": f"C{index - 1}"}
            left.plot(games[1:], [100 * score for score in scores], marker=".", label=rule, **style)
            right.plot(games, varieties, marker=".", **style)
            points = zip(games[1:], scores, varieties[1:], strict=True)
            rows += [
                {"rule": rule, "games": at, "score %": 100 * score, "variety": lines} for at, score, lines in points
            ]
        left.set(xlabel="games played", ylabel=f"score in the last {block} games, %", ylim=(-2, 102), xlim=0)
        right.set(xlabel="games played", ylabel="variety: equally likely openings", ylim=0)
        left.figure.legend(loc="outside lower center", ncols=len(curves), frameon=False)
    lab.table(name, title, rows)


def _trials(lab: Lab) -> list[tuple[Path, ...]]:
    """The files of each book. Made-up openings need none."""
    return [(source,) for source in lab.sources] or [()] * lab.size(3, 1)


def _othello(lab: Lab) -> None:
    rules = load_rules("othello")
    opponent = player(OPPONENT)
    games, block, tests, others = lab.size((600, 50, 400, 40), (40, 10, 20, 6))
    matches = CachedMatches(rules)
    curves = collections.defaultdict(list)
    results = collections.defaultdict(list)
    counts = []
    # What a rule gains depends far more on the book than on the seed, so each trial has a book of its own.
    for seed, sources in zip(lab.seeds(1000, 1000), _trials(lab), strict=False):
        first = lab.folder / f"othello-{seed}.book"
        counts.append(lab.step(first.name, _build, rules, first, sources, opponent, lab.size(2000, 200), seed))
        rivals = {
            FIXED: (Contestant(opponent), tests),
            "depth 5": (Contestant(player("alphabeta:depth=5")), others),
            "depth 6 with the book": (Contestant(opponent, first), others),
        }
        for rule in (NONE, *RULES):
            learner = _learner(lab, LEARNER, f"othello-{seed}", rule)
            name = f"othello, {rule}, book {seed}"
            curves[rule].append(lab.step(name, _learn, matches, first, learner, opponent, games, block, seed))
            frozen = Contestant(learner.player, learner.book)
            later = derive_seed("frozen", seed)
            for title, (rival, number) in rivals.items():
                results[rule, title].append(lab.step(f"{name}, {title}", matches.contest, frozen, rival, number, later))
    _plot(lab, "othello-curves", "Othello: depth 4 with a book, against depth 6", curves, block)

    def gain(rule: str, *titles: str) -> Interval:
        """In points of score, book by book."""
        by_title = (zip(results[rule, title], results[NONE, title], strict=True) for title in titles)
        by_seed = zip(*by_title, strict=True)
        return interval(100 * statistics.fmean(a["score"] - b["score"] for a, b in pairs) for pairs in by_seed)

    def narrowing(rule: str) -> Interval:
        return interval(a["variety"][-1] - b["variety"][-1] for a, b in zip(curves[rule], curves["lower"], strict=True))

    scores = {key: interval(100 * run["score"] for run in runs).within(0, 100) for key, runs in results.items()}
    lines = {rule: interval(run["variety"][-1] for run in runs).within(1, math.inf) for rule, runs in curves.items()}
    distinct = {rule: statistics.fmean(run["distinct"] for run in results[rule, FIXED]) for rule in curves}
    rows = [
        {"rule": rule, **{f"% against {title}": scores[rule, title] for title in rivals}}
        | {"distinct games against the fixed opponent": distinct[rule], "variety": lines[rule]}
        for rule in curves
    ]
    lab.table("othello-frozen", f"Othello: each book after {games} games, learning no more", rows)
    for rule, aim in AIMS.items():
        claim = f"{rule} gains against a fixed opponent"
        found = gain(rule, FIXED)
        lab.claim(claim, "no figure", f"{found:+.1f} points of score", above("the gain", found, aim))
    lab.claim(
        "Lowering narrows a book, while MChess keeps it broad",
        "lowering leaves fewer lines; MChess keeps variety",
        f"variety {lines['lower']:.1f} and {lines['mchess']:.1f}, from {lines[NONE].mean:.1f}",
        all_of(*(above(f"lowering's loss of variety against {rule}", narrowing(rule), 0) for rule in ("mchess", NONE))),
    )
    cost, mchess = (gain(rule, *list(rivals)[1:]) for rule in ("lower", "mchess"))
    lab.claim(
        "Lowering fits one opponent at the cost of others",
        "it may",
        f"against the others, lowering changes the score by {cost:+.1f} points, and MChess by {mchess:+.1f}",
        below("that change", cost, 0),
    )
    source = "games on record" if lab.sources else "made-up openings, since no file was given with --from"
    lab.note(f"The Othello books are from {sum(counts):,} {source}. Intervals are 95%, over {len(counts)} books.")
    if len(counts) < 3:
        lab.note("Each file makes one book, so give at least three to settle a claim.")
    lab.note("A fixed opponent repeats itself, so a gain against it means remembered games, not better openings.")


def _chess(lab: Lab, stockfish: str) -> None:
    rules = load_rules("chess")
    first = lab.folder / "chess.book"
    opponent = player("uci", cmd=shlex.quote(stockfish), depth=STOCKFISH_DEPTH)
    games, block = lab.size((100, 20), (4, 2))
    lab.step("chess book", _build, rules, first, (), opponent, lab.size(500, 30))
    matches = CachedMatches(rules)
    curves = {}
    for rule in (NONE, *RULES):
        learner = _learner(lab, CHESS_LEARNER, "chess", rule)
        curves[rule] = [lab.step(f"chess, {rule}", _learn, matches, first, learner, opponent, games, block, lab.seed)]
    _plot(
        lab, "chess-curves", f"Chess: depth 2 with a book, against Stockfish at depth {STOCKFISH_DEPTH}", curves, block
    )
    titles = {"lost": "games lost", "repeated": "lost again", "avoidable": "of those, with an alternative in the book"}
    rows = [{"rule": rule, **{title: run[key] for key, title in titles.items()}} for rule, (run,) in curves.items()]
    lab.table("chess-repeats", f"Chess: the losses in {games} games", rows)
    [crafty] = curves["crafty"]
    [plain] = curves[NONE]
    lab.claim(
        "With Crafty's learning, no lost game is repeated while the book has an alternative",
        "never",
        f"{crafty['avoidable']} such repeats in {crafty['lost']} losses to Stockfish; "
        f"without learning, {plain['avoidable']} in {plain['lost']}",
        counted("it loses some games, and repeats none of them needlessly", crafty["lost"] and not crafty["avoidable"]),
    )
    lab.note("The chess book is from openings in which Stockfish chose among its best three moves.")


def run(lab: Lab) -> None:
    _othello(lab)
    if stockfish := find_program("stockfish"):
        _chess(lab, stockfish)
    else:
        lab.note("Chess is left out, since no `stockfish` is installed.")
