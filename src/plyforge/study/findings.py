"""The figures in plain sentences. A sentence claims a difference only if the intervals show it."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence

from plyforge.game.options import listed, values_of
from plyforge.study.games import RANDOM, TOP
from plyforge.study.measures import Estimate, Measures, distinct

MOST_NAMED = 6  # moves in one sentence
NEARLY_BEST = 0.03
SMALL_GAIN = 0.1  # above par
DECISIVE_SEAT = 0.8
USEFUL_MARGIN = 0.15  # a wider interval cannot call a game fair


def percent(estimate: Estimate) -> str:
    return f"{estimate.mean:.0%} ({estimate.low:.0%} to {estimate.high:.0%})"


def amount(estimate: Estimate) -> str:
    form = ",.0f" if abs(estimate.mean) >= 100 else ".1f"
    return f"{estimate.mean:{form}} ({estimate.low:{form}} to {estimate.high:{form}})"


def named(moves: Sequence[str]) -> str:
    if len(moves) > MOST_NAMED:
        return f"{', '.join(moves[: MOST_NAMED - 1])} and {len(moves) - MOST_NAMED + 1} more"
    return " and ".join(filter(None, (", ".join(moves[:-1]), moves[-1])))


def _balance(measures: Measures) -> Iterator[str]:
    scores = measures.seat_scores()
    names = measures.rules.player_names
    at_random = measures.seat_scores(RANDOM)
    if measures.players == 1:
        yield f"The strongest player's mean result is {amount(scores[0])}, and random play's is {amount(at_random[0])}."
        return
    among = f"in {len(measures.games)} games between the strongest players"
    unit = "" if measures.players == 2 else f" of first places, where {measures.par:.0%} would be fair,"
    favoured = [seat for seat, score in enumerate(scores) if score.low > measures.par]
    hindered = [seat for seat, score in enumerate(scores) if score.high < measures.par and measures.players > 2]
    for seat in favoured + hindered:
        standing = "has the advantage" if seat in favoured else "is at a disadvantage"
        yield f"{names[seat]} {standing}, and scores {percent(scores[seat])}{unit} {among}."
        if at_random[seat].high < scores[seat].low or at_random[seat].low > scores[seat].high:
            yield f"That depends on skill: in random play {names[seat]} scores {percent(at_random[seat])}."
    if not favoured and not hindered:
        seat = 0 if measures.players == 2 else max(range(measures.players), key=lambda each: scores[each].mean)
        is_known = all(max(each.high - measures.par, measures.par - each.low) < USEFUL_MARGIN for each in scores)
        verdict = "No seat was found to be favoured" if is_known else "These games cannot tell whether it is fair"
        yield f"{verdict}: {names[seat]} scores {percent(scores[seat])}{unit} {among}."
        if not is_known and not measures.survey.treats_seats_alike:
            yield (
                "The player may have learned one seat better, which widens that interval. "
                f"Between two plain UCT players {names[seat]} scores {percent(measures.witnessed[seat])}."
            )


def _shape(measures: Measures) -> Iterator[str]:
    games = measures.games
    drawn = "are drawn" if measures.players == 2 else "end with first place shared"
    if measures.draws.low > 0.5:
        yield f"Strong play seldom has a winner: {percent(measures.draws)} of its games {drawn}."
    elif measures.draws.mean:
        yield f"Of those games, {percent(measures.draws)} {drawn}."
    if cut_short := sum(game.is_cut_short for game in games):
        yield f"{cut_short} of {len(games)} games did not end by the rules within {measures.rules.max_plies:,} plies."
    yield f"A game lasts about {measures.plies:,.0f} plies, and a turn offers {measures.branching:.1f} moves."
    if 2 * distinct(games) <= len(games):
        yield f"Strong play keeps to a few lines: only {distinct(games)} of its {len(games)} games differ."


def _skill(measures: Measures) -> Iterator[str]:
    top = measures.ladder[-1]
    steps = sum(step.low > measures.par for step in measures.ladder)
    share = measures.nodes[TOP - 1] / measures.nodes[TOP]
    found = f"the strongest player scores {percent(top)} against one that searches {share:.0%} as much"
    if measures.players > 2:
        found += f", where an equal would score {measures.par:.0%}"
    if top.low > measures.par:
        yield f"More thought still pays at the top: {found}."
    elif top.high < measures.par + SMALL_GAIN:
        yield f"More thought brings little at the top: {found}."
    else:
        yield f"It is not clear whether more thought still pays at the top: {found}."
    yield f"The gain is clear at {steps} of the {TOP} steps from random play to the strongest player."
    if measures.players > 1 and max(score.low for score in measures.seat_scores()) > DECISIVE_SEAT:
        yield "A seat that is so much better hides differences of skill, since it wins for the weaker player too."
    if luck := measures.luck:
        yield (
            f"The share of luck is {percent(luck)}: the strongest player fares against one that hardly looks ahead "
            "as if a coin decided so many of their games."
        )


def _course(measures: Measures) -> Iterator[str]:
    if (changes := measures.lead_changes) and not changes.mean:
        yield "By the player's own estimates, the lead never changed."
    elif changes:
        times = amount(changes._replace(low=max(changes.low, 0)))
        yield f"By the player's own estimates, the lead changes {times} times a game."
    if (share := measures.decided_after) is not None:
        when = f"after {share:.0%} of their length" if share else "from the first move"
        yield f"Half of the games that are won look decided {when}."


def _moves(measures: Measures) -> Iterator[str]:
    values = measures.first_moves
    if len(values) > 1:
        best = max(values.values())
        worst = min(values.values())
        if measures.first_moves_are_proven:
            keeping = [move for move, value in values.items() if value == best]
            if best == worst:
                yield "With best play, every first move has the same result."
            else:
                yield f"Of the {len(values)} first moves, only {named(keeping)} can get the result of best play."
        elif measures.players > 1 and best - worst > NEARLY_BEST:
            strong = [move for move, value in values.items() if value >= best - NEARLY_BEST]
            after = measures.survey.first_moves["after"]
            when = f" once chance has given {named(after)}" if after else ""
            yield (
                f"The player rates {named(strong)} highest of the first moves{when}, with an expected score of up to "
                f"{best:.0%}, and {list(values)[-1]} lowest, with {worst:.0%}. Those are its estimates, not results."
            )
    if unused := measures.unused_moves:
        yield f"Strong play never chose {named(unused)}, though it often could."


def findings_of(measures: Measures) -> list[str]:
    survey = measures.survey
    sentences = [f"The game is solved. {survey.solution['verdict']}"] if survey.solution else []
    for topic in (_balance, _shape, _skill, _course, _moves):
        sentences += topic(measures)
    if survey.training["search"] == "mcts":
        sentences.append("The player learned too little to beat plain UCT, so UCT played these games.")
    elif survey.training["verdict"] != "stronger" and not survey.solution:
        sentences.append("The player is not proven stronger than plain UCT, so a longer study may find otherwise.")
    return sentences


def label_of(measures: Measures, varied: Sequence[str]) -> str:
    values = values_of(measures.rules.game)
    return listed({name: values[name] for name in varied}).replace(",", ", ") or measures.rules.name


def _value_of(measures: Measures, option: str) -> float:
    return float(values_of(measures.rules.game)[option])


def _crossing(variants: Sequence[Measures], option: str) -> float:
    """Where a line through the first seat's scores passes a half. The first and the last lie on either side of it."""
    points = [(_value_of(each, option), each.seat_scores()[0].mean - 0.5) for each in variants]
    (left, lead), (right, next_lead) = next(pair for pair in itertools.pairwise(points) if pair[0][1] * pair[1][1] <= 0)
    return left + (right - left) * lead / (lead - next_lead)


def comparison_of(variants: Sequence[Measures], varied: Sequence[str]) -> Iterator[str]:
    """What only the variants together show."""
    for each in variants if len(variants) > 1 else ():
        if solution := each.survey.solution:
            yield f"The variant with {label_of(each, varied)} is solved. {solution['verdict']}"
    rivals = [each for each in variants if each.players > 1]
    if len(rivals) < 2:
        return

    def leaning(measures: Measures) -> int:
        score = measures.seat_scores()[0]
        return (score.low > measures.par) - (score.high < measures.par)

    def bias(measures: Measures) -> float:
        return max(abs(score.mean - measures.par) for score in measures.seat_scores())

    def scored(measures: Measures) -> str:
        return f"{percent(measures.seat_scores()[0])} with {label_of(measures, varied)}"

    is_a_scale = len(varied) == 1 and type(values_of(rivals[0].rules.game)[varied[0]]) in (int, float)
    if is_a_scale and all(each.players == 2 for each in rivals):
        in_order = sorted(rivals, key=lambda each: _value_of(each, varied[0]))
        for one, other in itertools.pairwise(filter(leaning, in_order)):
            if leaning(one) != leaning(other):
                yield (
                    f"The balance turns between {label_of(one, varied)} and {label_of(other, varied)}: "
                    f"{one.rules.player_names[0]} scores {scored(one)}, and {scored(other)}. "
                    f"The scores pass 50% at roughly {varied[0]}="
                    f"{_crossing(in_order[in_order.index(one) : in_order.index(other) + 1], varied[0]):.3g}."
                )
    fair = [each for each in rivals if all(score.low <= each.par <= score.high for score in each.seat_scores())]
    fairest = min(fair or rivals, key=bias)
    if not fair:
        yield f"Every variant favoured a seat in the players' own games, and {label_of(fairest, varied)} did so least."
    elif len(fair) == len(rivals):
        yield "In the players' own games, no variant was found to favour a seat."
    else:
        labels = " or with ".join(label_of(each, varied) for each in sorted(fair, key=bias))
        yield f"In the players' own games, no bias was found with {labels}. Every other variant favoured a seat."
