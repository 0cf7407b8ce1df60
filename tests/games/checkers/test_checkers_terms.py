"""Samuel's terms, against a plain count over sets of squares. Black is passive there, and White active."""

import numpy as np
import pytest
from support import position, random_line

from plyforge.game import hooks
from plyforge.games.checkers import terms
from plyforge.games.checkers.board import BIT_OF, rows

PLACE = {s: ((s - 1) // 4, 2 * ((s - 1) % 4) + 1 - (s - 1) // 4 % 2) for s in range(1, 33)}
SQUARE = {place: square for square, place in PLACE.items()}
CENTRE = {10, 11, 14, 15, 18, 19, 22, 23}
WAYS = [(down, right) for down in (-1, 1) for right in (-1, 1)]
# The way that each side's men go.
ACTIVE = -1
PASSIVE = 1


def go(square, way, times=1):
    return SQUARE.get((PLACE[square][0] + times * way[0], PLACE[square][1] + times * way[1]))


def ways(square, forward, kings):
    return [way for way in WAYS if square in kings or way[0] == forward]


def moved(own, kings, source, target, forward):
    crowned = source in kings or PLACE[target][0] == (7 if forward == PASSIVE else 0)
    return own - {source} | {target}, kings - {source} | ({target} if crowned else set())


def jumps(square, own, other, kings, forward):
    """The boards after each whole jump of one piece."""
    for way in ways(square, forward, kings):
        over = go(square, way)
        target = go(square, way, 2)
        if over in other and target and target not in own | other:
            mine, crowned = moved(own, kings - {over}, square, target, forward)
            board = mine, other - {over}, crowned
            is_crowning = square not in kings and target in crowned
            yield from ([] if is_crowning else list(jumps(target, *board, forward))) or [board]


def all_jumps(own, other, kings, forward):
    return [board for square in own for board in jumps(square, own, other, kings, forward)]


def credit(pieces, kings):
    return 2 * len(pieces) + len(pieces & kings)


def step_counts(active, passive, kings, empty):
    reached = set()
    denied = set()
    exchanged = set()
    threats = set()
    for source, target in ((s, go(s, way)) for s in active for way in ways(s, ACTIVE, kings) if go(s, way) in empty):
        own, crowned = moved(active, kings, source, target, ACTIVE)
        answers = [
            (target not in left, bool(all_jumps(left, takers, now, ACTIVE)))
            for takers, left, now in all_jumps(passive, own, crowned, PASSIVE)
        ]
        reached.add(target)
        denied |= {target} if (True, False) in answers else set()
        exchanged |= {target} if answers and all(reply for _, reply in answers) else set()
        threats |= {target} if list(jumps(target, own, passive, crowned, ACTIVE)) else set()
    return {
        "CNTR": len((active | reached) & CENTRE),
        "CORN": credit(active, kings) < min(7, credit(passive, kings)) and bool(reached & {1, 5, 28, 32}),
        "DENY": len(denied),
        "EXCH": len(exchanged),
        "RECAP": len(exchanged),
        "MOB": len(reached),
        "MOBIL": len(reached) - len(denied),
        "THRET": len(threats),
    }


def raw_counts(active, passive, kings):
    empty = PLACE.keys() - active - passive
    men = passive - kings
    no_king = not active & kings
    offsets = [abs(PLACE[s][0] - PLACE[s][1]) for s in passive]

    def near(square):
        return {go(square, way) for way in WAYS} - {None}

    def forks(s, down):
        return all(go(s, (down, right)) in passive and go(s, (down, right), 2) in empty for right in (-1, 1))

    return step_counts(active, passive, kings, empty) | {
        "ADV": sum((PLACE[s][0] in (4, 5)) - (PLACE[s][0] in (2, 3)) for s in men),
        "APEX": -int(not kings and bool(active & {7, 26}) and not passive & {7, 26}),
        "BACK": no_king and passive >= {1, 3},
        "CENT": len(men & CENTRE),
        "CRAMP": 2 * (13 in passive and bool(passive & {9, 14}) and active >= {17, 21, 22, 25}),
        "DIA": offsets.count(1),
        "DIAV": sum({1: 1.5, 3: 1, 5: 0.5}.get(offset, 0) for offset in offsets),
        "DYKE": sum({go(s, way), go(s, way, 2)} <= passive for s in passive for way in WAYS[2:]),
        "EXPOS": sum(any({go(s, way), go(s, way, -1)} <= empty for way in WAYS) for s in passive),
        "FORK": sum(forks(s, ACTIVE) or (not no_king and forks(s, PASSIVE)) for s in empty),
        "GAP": sum(any(go(s, way) in passive and go(s, way, -1) in passive | {None} for way in WAYS) for s in empty),
        "GUARD": no_king and (passive >= {1, 3} or passive >= {2, 3, 7}),
        "HOLE": sum(len(near(s) & passive) >= 3 for s in empty),
        "KCENT": len(passive & kings & CENTRE),
        "NODE": sum(len(near(s) & empty) >= 3 for s in passive),
        "OREO": not passive & kings and passive >= {2, 3, 7},
        "POLE": sum(near(s) <= empty for s in men),
    }


def turned(*sets):
    return [{33 - square for square in squares} for squares in sets]


def plain_terms(at):
    game = at.game
    sets = [{s for s, bit in BIT_OF.items() if bits >> bit & 1} for bits in (game.own, game.other, game.kings)]
    active, passive, kings = sets if at.turn else turned(*sets)
    ours = raw_counts(active, passive, kings)
    theirs = raw_counts(*turned(passive, active, kings))
    values = {name: ours[name] - theirs[name] for name in ours}
    level = len(active) == len(passive) and len(active & kings) == len(passive & kings)
    is_odd = sum(PLACE[square][0] % 2 == 0 for square in active | passive) % 2
    values["MOVE"] = (1 if is_odd else -1) * (level and credit(active | passive, kings) < 24)
    for names, a, b in (
        ("DEMO DEMMO DDEMO DDMM", "DENY", "MOB"),
        ("MODE1 MODE2 MODE3 MODE4", "MOBIL", "DENY"),
        ("MOC1 MOC2 MOC3 MOC4", "MOBIL", "CENT"),
    ):
        a = values[a] > 0
        b = values[b] > 0
        values |= zip(names.split(), (a and b, a and not b, b and not a, not a and not b), strict=True)
    return values


def compiled_terms(at):
    values = np.zeros(len(terms.NAMES), np.float32)
    at.rules.routine(hooks.WRITE_TERMS)(at.state, values)
    return dict(zip(terms.NAMES, values.tolist(), strict=True))


@pytest.fixture(scope="module")
def positions():
    rare = [position("checkers", text) for text in ("W:W17,21,22,25:B9,13", "W:WK27:BK10,K11", "W:W26:B1")]
    return rare + [at for seed in range(8) for at in random_line("checkers", seed, 120)]


def test_raw_counts_at_the_start():
    counts = [0] * len(terms.NAMES)
    terms.add_counts(counts, 1, rows(5, 6, 7), rows(0, 1, 2), 0)
    wanted = {"ADV": -4, "CENT": 2, "CNTR": 4, "DIA": 5, "DIAV": 12, "DYKE": 6, "GAP": 1, "MOB": 4}
    wanted |= {"BACK": 1, "GUARD": 1, "OREO": 1}
    assert {name: counts[terms.NAMES.index(name)] for name in wanted} == wanted


def test_all_38_terms_agree_with_a_plain_count(positions):
    seen = set()
    for at in positions:
        values = compiled_terms(at)
        assert values == plain_terms(at), at.text
        seen |= {name for name, value in values.items() if value}
    assert len(seen) == 38


def test_knowledge_is_blind_to_colour(positions):
    for at in positions[::5]:
        black, white = (
            ",".join("K" * (at.game.kings >> bit & 1) + str(33 - s) for s, bit in BIT_OF.items() if side >> bit & 1)
            for side in at.game.sides()
        )
        flipped = position("checkers", f"{'WB'[at.turn]}:W{black}:B{white}")
        assert compiled_terms(flipped) == compiled_terms(at)
        assert at.rules.evaluate(flipped.state) == pytest.approx(at.rules.evaluate(at.state))
