"""What each rule of book learning gains against one fixed opponent, and what that costs in variety and elsewhere."""

from __future__ import annotations

import math
import random
import shlex
import shutil
import statistics
from pathlib import Path
from typing import Any

from plyforge.arena.player import Player, player
from plyforge.arena.referee import play_game
from plyforge.arena.result import MatchResult
from plyforge.core.chance import derive_seed
from plyforge.core.position import Position
from plyforge.core.rules import Rules
from plyforge.experiments.intervals import Interval, interval, score_of
from plyforge.experiments.lab import Lab
from plyforge.games import load_rules
from plyforge.games.records import readable
from plyforge.memory.book.book import Book
from plyforge.memory.book.building import Counter, new_book
from plyforge.memory.book.entries import set_shares
from plyforge.memory.book.graph import for_mover, game_score
from plyforge.memory.book.learning import RULES
from plyforge.search.agent import Request

NONE = "no learning"
LEARNER, OPPONENT = "alphabeta:depth=4", "alphabeta:depth=6"
CHESS_LEARNER, STOCKFISH_DEPTH = "alphabeta:depth=3", 3
AIMS = {"crafty": 5, "mchess": 5, "lower": 5, "romi": 25, "buro": 25}  # points of score
BOOK_PLIES, MADE_UP_PLIES, MADE_UP_ODDS = 30, 12, (4, 2, 1)
VARIETY_PLIES, RAREST_LINE = 16, 0.002


def _made_up(rules: Rules, who: Player, count: int) -> list[Position]:
    """Openings in which each move is one of a shallow search's best three."""
    generator, ends, best = random.Random(0), [], dict[Position, list[int]]()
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


def _build(rules: Rules, path: Path, sources: tuple[Path, ...], who: Player, made_up: int) -> int:
    games = 0
    with new_book(rules, path, keeps_learning=False, force=True) as book:
        counter = Counter(book, BOOK_PLIES)
        on_record = ((record.end, record.result) for record in readable(rules, sources))
        for end, result in on_record if sources else ((end, None) for end in _made_up(rules, who, made_up)):
            counter.add(end, result, (0, 1))
            games += 1
        counter.finish(1)
    return games


def variety(book: Book) -> float:
    """How many equally likely openings the book's choices amount to, if the opponent plays as the records do."""
    rule = book.rule

    def entropy(position: Position, side: int, reach: float) -> float:
        if position.ply >= VARIETY_PLIES or reach < RAREST_LINE:
            return 0.0
        moves, total = book.lookup(position), 0.0
        set_shares(moves, rule)
        given = sum(move.given_weight for move in moves)
        for move in moves:
            if share := move.share if position.turn == side else move.given_weight / max(given, 1):
                total -= reach * share * math.log(share) * (position.turn == side)
                total += entropy(position.play(move.code), side, reach * share)
        return total

    return math.exp(statistics.fmean(entropy(Position(book.rules), side, 1.0) for side in (0, 1)))


def had_alternative(book: Book, end: Position, side: int) -> bool:
    """Whether the side played a book move somewhere that the book had another."""
    for after in end.line():
        if after.parent and after.parent.turn == side:
            moves = {move.code: move for move in book.lookup(after.parent)}
            played = moves.pop(after.last_code, None)
            if played and played.weight and any(move.playable for move in moves.values()):
                return True
    return False


def learning_curve(
    rules: Rules, first: Path, path: Path, rule: str, pair: tuple[str, Player], games: int, block: int, seed: int
) -> dict[str, Any]:
    """A copy of the book `first` learns at `path`. Sides alternate, and every game begins from the start."""
    path.parent.mkdir(exist_ok=True)
    path.with_name(f"{path.name}-journal").unlink(missing_ok=True)
    shutil.copyfile(first, path)
    learner, start = player(pair[0], book=path, learn=None if rule == NONE else rule), Position(rules)
    scores, lost, repeated, avoidable = [], set(), 0, 0
    with learner.start(rules) as own, pair[1].start(rules) as other, Book(rules, path) as book:
        varieties = [variety(book)]
        for number in range(games):
            side = number % 2
            played = play_game([own, other][:: 1 - 2 * side], start, derive_seed(seed, number))
            scores.append(for_mover(game_score(played.result), side))
            if not scores[-1]:
                if (game := (side, *(each.last_code for each in played.end.line()))) in lost:
                    repeated, avoidable = repeated + 1, avoidable + had_alternative(book, played.end, side)
                lost.add(game)
            if len(scores) % block == 0:
                varieties.append(variety(book))
    means = [statistics.fmean(scores[at : at + block]) for at in range(0, games, block)]
    return {
        "scores": means,
        "variety": varieties,
        "lost": scores.count(0),
        "repeated": repeated,
        "avoidable": avoidable,
    }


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


def _othello(lab: Lab) -> None:
    rules, first, opponent = load_rules("othello"), lab.folder / "othello.book", player(OPPONENT)
    games, block, tests, others = lab.size((600, 50, 1000, 100), (40, 10, 20, 6))
    count = lab.step("othello book", _build, rules, first, lab.sources, opponent, lab.size(2000, 200))
    rivals = {
        "fixed opponent": (opponent, tests),
        "depth 5": (player("alphabeta:depth=5"), others),
        "depth 6 with the book": (player(OPPONENT, book=first), others),
    }
    curves: dict[str, list[dict[str, Any]]] = {}
    results: dict[tuple[str, str], list[MatchResult]] = {}
    for rule in (NONE, *RULES):
        for seed in lab.seeds(3, 1):
            path, name = (
                lab.folder / "books" / f"othello-{rule.split()[0]}-{seed}.book",
                f"othello, {rule}, seed {seed}",
            )
            curve = lab.step(name, learning_curve, rules, first, path, rule, (LEARNER, opponent), games, block, seed)
            curves.setdefault(rule, []).append(curve)
            for title, (rival, number) in rivals.items():
                frozen, later = player(LEARNER, book=path), derive_seed("frozen", seed)
                result = lab.match(f"{name}, {title}", rules, frozen, rival, number, seed=later)
                results.setdefault((rule, title), []).append(result)
    _plot(lab, "othello-curves", "Othello: depth 4 with a book, against depth 6", curves, block)

    scores = {key: score_of(*matches).times(100) for key, matches in results.items()}
    lines = {rule: interval(run["variety"][-1] for run in runs).within(1, math.inf) for rule, runs in curves.items()}
    distinct = {rule: statistics.fmean(m.distinct_games for m in results[rule, "fixed opponent"]) for rule in curves}
    rows = [
        {"rule": rule, **{f"% against {title}": scores[rule, title] for title in rivals}}
        | {"distinct games against the fixed opponent": distinct[rule], "variety": lines[rule]}
        for rule in curves
    ]
    lab.table("othello-frozen", f"Othello: each book after {games} games, learning no more", rows)
    for rule, aim in AIMS.items():
        gain = _difference(scores[rule, "fixed opponent"], scores[NONE, "fixed opponent"])
        claim = f"{rule} gains against a fixed opponent"
        lab.claim(claim, f"no figure; our aim is {aim} points of score", f"{gain:+.1f} points", gain.mean >= aim)
    lab.claim(
        "Lowering narrows a book, while MChess keeps it broad",
        "lowering leaves fewer lines; MChess keeps variety",
        f"variety {lines['lower']:.1f} and {lines['mchess']:.1f}, from {lines[NONE].mean:.1f}",
        lines["lower"].high < min(lines["mchess"].low, lines[NONE].low),
    )
    elsewhere = {rule: _mean([scores[rule, title] for title in list(rivals)[1:]]) for rule in curves}
    cost = _difference(elsewhere["lower"], elsewhere[NONE])
    lab.claim(
        "Lowering fits one opponent at the cost of others",
        "it may",
        f"against the others, lowering changes the score by {cost:+.1f} points, "
        f"and MChess by {_difference(elsewhere['mchess'], elsewhere[NONE]):+.1f}",
        cost.high < 0,
    )
    source = "games on record" if lab.sources else "made-up openings, since no file was given with --from"
    lab.note(f"The Othello book is from {count:,} {source}. Intervals are 95%, over seeds.")
    lab.note("A fixed opponent repeats itself, so a gain against it means remembered games, not better openings.")


def _difference(one: Interval, other: Interval) -> Interval:
    margin = math.hypot(*(max(each.high - each.mean, each.mean - each.low) for each in (one, other)))
    return Interval(one.mean - other.mean, one.mean - other.mean - margin, one.mean - other.mean + margin)


def _mean(parts: list[Interval]) -> Interval:
    mean = statistics.fmean(part.mean for part in parts)
    margin = math.hypot(*(max(part.high - part.mean, part.mean - part.low) for part in parts)) / len(parts)
    return Interval(mean, mean - margin, mean + margin)


def _chess(lab: Lab, stockfish: str) -> None:
    rules, first = load_rules("chess"), lab.folder / "chess.book"
    opponent = player("uci", cmd=shlex.quote(stockfish), depth=STOCKFISH_DEPTH)
    games, block = lab.size((100, 20), (4, 2))
    lab.step("chess book", _build, rules, first, (), opponent, lab.size(500, 30))
    curves = {}
    for rule in (NONE, *RULES):
        path, pair = lab.folder / "books" / f"chess-{rule.split()[0]}.book", (CHESS_LEARNER, opponent)
        curves[rule] = [
            lab.step(f"chess, {rule}", learning_curve, rules, first, path, rule, pair, games, block, lab.seed)
        ]
    _plot(
        lab, "chess-curves", f"Chess: depth 3 with a book, against Stockfish at depth {STOCKFISH_DEPTH}", curves, block
    )
    titles = {"lost": "games lost", "repeated": "lost again", "avoidable": "of those, with an alternative in the book"}
    rows = [{"rule": rule, **{title: run[key] for key, title in titles.items()}} for rule, (run,) in curves.items()]
    lab.table("chess-repeats", f"Chess: the losses in {games} games", rows)
    (crafty,), (plain,) = curves["crafty"], curves[NONE]
    lab.claim(
        "With Crafty's learning, no lost game is repeated while the book has an alternative",
        "never",
        f"{crafty['avoidable']} such repeats in {crafty['lost']} losses to Stockfish; "
        f"without learning, {plain['avoidable']} in {plain['lost']}",
        crafty["avoidable"] == 0,
    )
    lab.note("The chess book is from openings in which Stockfish chose among its best three moves.")


def run(lab: Lab) -> None:
    _othello(lab)
    if stockfish := shutil.which("stockfish") or shutil.which("stockfish", path="/usr/games"):
        _chess(lab, stockfish)
    else:
        lab.note("Chess is left out, since no `stockfish` is installed.")
