"""The analyse command."""

import dataclasses
from pathlib import Path
from typing import Annotated, Any

import typer

import plyforge as pf
from plyforge.cli.common import (
    DEFAULT_PLAYER,
    Encoding,
    Game,
    Json,
    Moves,
    PlayerText,
    PositionText,
    WorkerCount,
    command,
)
from plyforge.cli.output import emit, say, table
from plyforge.errors import PlyforgeError


def _number(value: float | None, form: str = "+.3f") -> str:
    if value is None:
        return ""
    return f"{value:+d}" if isinstance(value, int) and "%" not in form else format(value, form)


def _cube_text(cube: dict[str, Any]) -> str:
    choices = {"No double": "no_double", "Double, take": "take", "Double, drop": "drop"}
    parts = [table(("Cube", "Equity"), ((name, _number(cube[key])) for name, key in choices.items()))]
    parts.append(f"Proper action: {cube['action']}.")
    if "outcomes" in cube:
        wording = (
            "The player on roll wins {:.1%} (gammon {:.1%}, backgammon {:.1%}), and loses a gammon {:.1%} ({:.1%})."
        )
        parts.append(wording.format(*cube["outcomes"].values()))
    return "\n".join(parts)


def _described(analysis: "pf.Analysis", terms: dict[str, float] | None) -> str:
    rows = []
    for line in analysis.lines:
        names = line.names(analysis.position)
        value = _number(line.value) + (" exact" if line.exact else "")
        rows.append((names[0], value, _number(line.win_chance, ".0%"), ", ".join(names[1:])))
    work = f"Depth {analysis.depth}, {analysis.nodes:,} nodes in {analysis.seconds:.3f} s"
    parts = [table(("Move", "Value", "Chance", "Then"), rows, left=4), f"{work}: {analysis.reason or 'done'}."]
    if analysis.cube:
        parts += ["", _cube_text(analysis.cube)]
    if terms:
        shares = sorted(((name, share) for name, share in terms.items() if share), key=lambda item: -abs(item[1]))
        parts += ["", table(("Term", "Share"), ((name, f"{share:+.4f}") for name, share in shares))]
    return "\n".join(parts)


def _review_text(review: "pf.Review") -> str:
    record = review.record
    rows = []
    for finding in review.findings:
        analysis = finding.analysis
        row = [analysis.move, _number(analysis.value), _number(analysis.win_chance, ".0%")]
        if finding.played is None:
            verdict = {None: "", True: "  correct", False: f"  wrong ({', '.join(record.best) or 'to be avoided'})"}
            values = "".join(f"  {move} {_number(value)}" for move, value in list(analysis.values.items())[1:])
            return f"{record.number}. {analysis.position.text}  {' '.join(row)}{verdict[finding.correct]}{values}"
        lost = _number(-finding.loss) if finding.loss else ""
        remark = "worst" if finding.worst else ""
        rows.append([analysis.position.ply + 1, finding.played + finding.mark, *row, lost, remark])
    title = f"Game {record.number}" + (": {} - {}".format(*record.players) if any(record.players) else "")
    return f"{title}\n{table(('Ply', 'Played', 'Best', 'Value', 'Chance', 'Lost', ''), rows, left=3)}\n"


def _analyse_file(game: str, file: Path, player: "pf.Player", all_moves: bool, workers: int | None, json: bool) -> None:
    count = 0
    answers = []
    for review in pf.analyse_file(game, file, player, all_moves=all_moves, workers=workers):
        for finding in review.findings:
            count += 1
            if finding.correct is not None:
                answers.append(finding.correct)
            if json:
                where = {"game": review.record.number, "ply": finding.analysis.position.ply}
                emit(json, finding.as_dict() | where | _values(finding.analysis, all_moves), "")
        if not review.findings:
            print(f"{file}:{review.record.line}: game {review.record.number} has no move to choose")
        elif not json:
            say(_review_text(review))
    if not count:
        raise PlyforgeError(f"{file} holds no position with a move to choose. Give unfinished positions, or games.")
    if answers and not json:
        say(f"{sum(answers)} of {len(answers)} correct.")


def _values(analysis: "pf.Analysis", all_moves: bool) -> dict[str, Any]:
    return {"values": analysis.values} if all_moves else {}


@command()
def analyse(
    game: Game,
    position: PositionText = None,
    moves: Moves = "",
    file: Annotated[Path | None, typer.Option(help="Analyse every game or position in this file.")] = None,
    player: PlayerText = DEFAULT_PLAYER,
    all_moves: Annotated[bool, typer.Option("--all-moves", help="Give a true value for every move.")] = False,
    explain: Annotated[bool, typer.Option("--explain", help="Show a polynomial's value term by term.")] = False,
    tree: Annotated[Path | None, typer.Option(help="Write the searched tree to this .json or .svg file.")] = None,
    tree_nodes: Annotated[int, typer.Option(help="The most nodes that --tree keeps.")] = 500,
    seed: Annotated[int | None, typer.Option(help="The player's seed.")] = None,
    workers: WorkerCount = None,
    encoding: Encoding = None,
    json: Json = False,
) -> None:
    """Find the best move in a position, or the worst moves of games."""
    from plyforge.analysis.cube import with_cube
    from plyforge.search.agent import ALL_MOVES

    analyst = pf.player(player, seed=seed)
    if file is not None:
        if position is not None or moves or tree or explain:
            raise PlyforgeError("--position, --moves, --tree and --explain are for one position. Leave out --file.")
        return _analyse_file(game, file, analyst, all_moves, workers, json)
    start = pf.position(game, position, moves)
    with analyst.start(start.rules) as seat:
        seat.check(start)
        terms = seat.model.explain(start) if seat.model else None
        if explain and terms is None:
            raise PlyforgeError("Only a polynomial has terms to explain. Train one with --model polynomial, as eval.")
        request = dataclasses.replace(seat.request, lines=ALL_MOVES if all_moves else 1)
        if tree:
            from plyforge.search.trees import traced
            from plyforge.search.trees.finished import check_suffix

            check_suffix(tree)
            analysis, searched = traced(seat.agent, start, request, tree_nodes, str(analyst))
            searched.save(tree)
        else:
            analysis = with_cube(seat, request, seat.think(start, request))
    content = analysis.as_dict() | _values(analysis, all_moves) | ({"terms": terms} if terms is not None else {})
    emit(json, content, _described(analysis, terms if explain else None))
