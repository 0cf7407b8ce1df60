"""Every method and setting that Plyforge looks for in a game's class.

To add a hook, state it here, and use it where it is wanted: `rules.has(HOOK)`, and `rules.routine(HOOK)` for its
compiled form. Its signature is then verified, a misspelling is noticed, `check` runs it both ways, and a fault in it is
traced to its line.
"""

from __future__ import annotations

import itertools
import math
from collections import Counter
from collections.abc import Callable, Iterator
from numbers import Integral, Real
from typing import Any

import numpy as np

from plyforge.errors import MoveError, PositionError
from plyforge.game import notation
from plyforge.game.contract import Answers, Buffer, Cycle, Hook, Setting, Trial
from plyforge.game.game import Game, fields_of
from plyforge.game.move_codes import default_name, move_of
from plyforge.game.turns import CHANCE, MOST_PLAYERS, players_of
from plyforge.jit import Float32s, Floats, Ints, Words

Calls = list[tuple[Any, ...]]

TACTICAL = 1000
"""A `move_priority` of this or more marks a move that changes the material, or the like."""
LONGEST_GAME = 100_000  # plies
ERROR_BUCKETS = 256
TD_GAMMON_INPUTS = 198
MOST_CYCLES = 12  # tried in a position
MOST_NAMES = 50  # of moves, read back in a position
MOST_STEPS = 100  # in a move


# Settings


def _whole(least: int, most: int) -> Callable[[Any], bool]:
    return lambda value: isinstance(value, Integral) and least <= int(value) <= most


REPETITIONS = Setting(
    "repetitions",
    Game.repetitions,
    "Which occurrence of a position ends the game. Unless stated, the third, or none in a game of chance.",
    lambda value: value is None or (_whole(0, 1000)(value) and value != 1),
    "0, or from 2 to 1,000",
)
PLAYERS = Setting(
    "players",
    2,
    "How many play. Anything but a whole number is taken for a member of the class's own.",
    lambda value: not isinstance(value, Integral) or _whole(1, MOST_PLAYERS)(value),
    f"from 1 to {MOST_PLAYERS}",
)
MAX_PLIES = Setting(
    "max_plies", Game.max_plies, "A game this long is drawn.", _whole(1, LONGEST_GAME), f"from 1 to {LONGEST_GAME:,}"
)
MAX_RESULT = Setting(
    "max_result",
    Game.max_result,
    "The greatest size of a result. Unless stated, it is sampled.",
    lambda value: value is None or (isinstance(value, Real) and 0 < float(value) < math.inf),
    "more than 0",
)
MAX_MOVES = Setting(
    "max_moves", Game.max_moves, "The most moves in a position.", _whole(1, 1_000_000), "from 1 to 1,000,000"
)
GAME_NAME = Setting(
    "game_name",
    None,
    "What models and books record. Unless stated, the class's name.",
    lambda value: value is None or isinstance(value, str),
    "text",
    inherited=False,
)
VERSION = Setting(
    "version",
    Game.version,
    "Models and books of another version are refused.",
    lambda value: isinstance(value, int | float | str),
    "a number or text",
)
RUNTIME_CHECKS = Setting("runtime_checks", True, "Whether compiled code tests indices and ranges.", inherited=False)
COMPILED = Setting("compiled", True, "If it is False itself, and not a field or a method, the class runs as Python.")
ARRIVAL_BITS = Setting(
    "arrival_bits",
    -1,
    "The bits of a move's code that tell what arrives where. Searches learn together of moves that agree in them.",
    lambda value: isinstance(value, int) and -(2**63) <= value < 2**63,
    "a mask of bits",
)
EVALUATION_SCALE = Setting("evaluation_scale", None, "The estimate at odds of e to 1. Unless stated, it is fitted.")
TERM_NAMES = Setting("term_names", (), "The names of what `write_terms` writes.")
MATERIAL_NAMES = Setting("material_names", (), "The names of what `write_material` writes.")
INPUT_WORDS = Setting("input_words", 0, "How many 64-bit words `write_inputs` fills.")
INPUT_HEADS = Setting("input_heads", 1, "How many output heads the network has.")
INPUT_FAMILIES = Setting("input_families", None, "For each input bit a number, shared by those that learn together.")
POSSIBLE_RESULTS = Setting(
    "possible_results",
    (),
    "In a game of chance, every result that a player can get, least first. A network then learns the chance of each.",
    lambda results: isinstance(results, tuple | list) and list(results) == sorted({-each for each in results}),
    "numbers in rising order, each with its negative",
    inherited=False,
)
JUDGED_AS = Setting(
    "judged_as", None, "A simpler game with the same inputs, whose networks serve through `value_from_chances`."
)
KEY_WORD = Setting("key_word", 0, "The word of the inputs that has a bit for the key piece, such as the king.")
KEY_BUCKETS = Setting(
    "key_buckets",
    (),
    "For each bit of the key word, which set of weights the network then uses.",
    lambda buckets: len(buckets) in (0, 64) and all(bucket in range(64) for bucket in buckets),
    "64 numbers from 0 to 63",
)
PATTERN_SHAPES = Setting("pattern_shapes", None, "The cells that pattern tables read.")
PATTERN_WIDTH = Setting("pattern_width", None, "The cells in a row of a flat board or a bitboard.")
PATTERN_STAGES = Setting("pattern_stages", 1, "How many sets of pattern tables there are.")
SYMMETRY_COUNT = Setting("symmetry_count", 1, "How many indices `apply_symmetry` takes.")
PLAYER_NAMES = Setting(
    "player_names",
    (),
    "What the players are called. Unless stated, by their numbers.",
    lambda names: isinstance(names, tuple | list) and all(type(name) is str for name in names),
    "a name for each player",
)
SPACES_IN_MOVES = Setting("spaces_in_moves", False, "Whether only commas separate the names of moves.")
PERFT_COUNTS_ENDINGS = Setting("perft_counts_endings", False, "Whether `perft` counts an early ending as a leaf.")


def player_names(game: type[Game]) -> tuple[str, ...]:
    return tuple(PLAYER_NAMES.of(game) or (f"Player {seat}" for seat in range(players_of(game))))


# Defaults


def _zero(_state: Any) -> int:
    return 0


def _zero_for_move(_state: Any, _move: int) -> int:
    return 0


def _zero_for_cycle(_state: Any, _cycle: Any, _length: int) -> int:
    return 0


def _first_player(_state: Any) -> int:
    return 0


# Where a hook is tried, and with which arguments. These follow the searches: what they never ask is never tried.


def _once(asked: Any) -> Calls:
    return [()] if asked else []


def _everywhere(_trial: Trial) -> Calls:
    return [()]


def _unfinished(trial: Trial) -> Calls:
    return _once(trial.moves)


def _at_decisions(trial: Trial) -> Calls:
    return _once(trial.at_decision)


def _where_judged(trial: Trial) -> Calls:
    return _once(trial.at_decision or (trial.at_chance and NEXT_MOVER.of(trial.game)))


def _for_each(moves: list[int]) -> Calls:
    return [(move,) for move in moves]


# Rules


def _check_moves(trial: Trial, answers: Answers) -> str | None:
    moves = answers[()].value
    if trial.at_decision and len(set(moves)) < len(moves):
        return f"The move {move_of(trial.game, Counter(moves).most_common(1)[0][0])} is listed twice. List each once."
    if set(moves) != set(trial.moves):
        return "moves and write_moves must give the same moves. Searches ask write_moves alone."
    return None


_MOVE_BUFFER = Buffer(Ints, MAX_MOVES.of)

SETUP = Hook("setup", "", None, "Arranges the start, the same every time.", compiled=False, changes_state=True)
WRITE_MOVES = Hook(
    "write_moves",
    "out",
    list,
    "Puts the moves in `out`, and returns how many.",
    buffer=_MOVE_BUFFER,
    entry="moves",
    calls=_everywhere,
    check=_check_moves,
    on_first_use=True,
)
MOVES = Hook(
    "moves",
    "",
    list,
    "Yields the legal moves, or at a chance node the outcomes. A finished game has none.",
    required=True,
    replaced_by=WRITE_MOVES,
    entry="moves",
    calls=_everywhere,
    check=_check_moves,
    on_first_use=True,
)
RESULT = Hook(
    "result",
    "",
    float,
    "Of a game without moves, for player 0: positive if won, 0 if drawn, negative if lost. Alone, the score. "
    "With three or more players, a number for each.",
    required=True,
    entry="result",
    entry_for_all="results",
    calls=lambda trial: _once(not trial.moves),
    on_first_use=True,
)
DRAWN = Hook(
    "drawn",
    "",
    bool,
    "Whether a draw rule ends a position that has moves.",
    default=_zero,
    entry="drawn",
    calls=_unfinished,
    on_first_use=True,
)


def _check_probabilities(trial: Trial, answers: Answers) -> str | None:
    chances = [answers[move,].value for move in trial.moves]
    if min(chances) < 0 or not math.isclose(sum(chances), 1, abs_tol=1e-4):
        return f"Probabilities must be at least 0 and add up to 1; these add up to {sum(chances):g}."
    return None


PROBABILITY = Hook(
    "probability",
    "outcome",
    float,
    "Of an outcome at a chance node. Without it, all are equally likely.",
    entry="chances",
    calls=lambda trial: _for_each(trial.moves if trial.at_chance else []),
    check=_check_probabilities,
    on_first_use=True,
)
PLAY = Hook(
    "play",
    "move",
    None,
    "Makes the move in place, and sets `turn`.",
    required=True,
    changes_state=True,
    entry="make",
    calls=lambda trial: _for_each(trial.sample),
    on_first_use=True,
)


def _cycles(trial: Trial) -> Iterator[tuple[Cycle, int]]:
    """Once round, as a search judges a cycle, and as often as ends a game."""
    if trial.at_leisure and trial.rules.repetitions:
        for cycle in itertools.islice(trial.cycles(), MOST_CYCLES):
            for rounds in sorted({1, trial.rules.repetitions - 1}):
                states = Cycle((cycle[0], *cycle[1:] * rounds)[:-1] + (trial.state,))
                yield states, len(states) - 1


def _check_repeated(trial: Trial, answers: Answers) -> str | None:
    greatest = max(abs(answer.value) for answer in answers.values())
    if greatest > (MAX_RESULT.of(trial.game) or math.inf):
        return f"repeated gives a result of size {greatest:g}. Raise `max_result`."
    return None


REPEATED = Hook(
    "repeated",
    "cycle, length",
    float,
    "The result for player 0 when a position has come `repetitions` times.",
    default=_zero_for_cycle,
    entry="repeated",
    calls=_cycles,
    check=_check_repeated,
)


# Knowledge


def _returns_below(count: Callable[[type], int], rule: str) -> Callable[[Trial, Answers], str | None]:
    def check(trial: Trial, answers: Answers) -> str | None:
        value = answers[()].value
        return None if 0 <= value < count(trial.game) else f"{rule}, but it returned {value}."

    return check


NEXT_MOVER = Hook(
    "next_mover",
    "",
    int,
    "At a chance node, the player who is about to move. With it, positions are also judged there.",
    default=_first_player,
    entry="viewer",
    calls=lambda trial: _once(trial.at_chance),
    check=_returns_below(players_of, "next_mover must return a player, counted from 0"),
)
EVALUATE = Hook(
    "evaluate",
    "",
    float,
    "An estimate for the side to move. With three or more players it may give one for each.",
    default=_zero,
    entry="evaluate",
    entry_for_all="estimates",
    calls=_where_judged,
    on_first_use=True,
)
MATERIAL_BALANCE = Hook(
    "material_balance",
    "",
    float,
    "An estimate from material alone.",
    default=_zero,
    entry="material",
    calls=_where_judged,
    on_first_use=True,
)


def _check_finite(_trial: Trial, answers: Answers) -> str | None:
    for index, value in enumerate(answers[()].out or ()):
        if not math.isfinite(value):
            return f"Every item of `out` must be a finite number, but out[{index}] is {value}."
    return None


WRITE_TERMS = Hook(
    "write_terms",
    "out",
    None,
    "Writes the named terms, for the side to move.",
    buffer=Buffer(Float32s, lambda game: len(TERM_NAMES.of(game)), zeroed=True),
    needs=TERM_NAMES,
    calls=_where_judged,
    check=_check_finite,
)
WRITE_MATERIAL = Hook(
    "write_material",
    "out",
    None,
    "Writes the counts of material. Without it, material is one term, `material_balance`.",
    buffer=Buffer(Float32s, lambda game: len(MATERIAL_NAMES.of(game)), zeroed=True),
    needs=MATERIAL_NAMES,
    calls=_where_judged,
    check=_check_finite,
)
WRITE_INPUTS = Hook(
    "write_inputs",
    "out",
    int,
    "Writes the network's input bits, and returns which head to use. Without it, the fields are the inputs.",
    buffer=Buffer(Words, INPUT_WORDS.of),
    entry="inputs",
    calls=_unfinished,
    check=_returns_below(INPUT_HEADS.of, "write_inputs must return a head's number, below `input_heads`"),
    on_first_use=True,
)
WRITE_SIDES = Hook(
    "write_sides",
    "out",
    int,
    "Does what `write_inputs` does, and then fills as many words again as the opponent sees the position.",
    buffer=Buffer(Words, lambda game: 2 * INPUT_WORDS.of(game)),
    needs=INPUT_WORDS,
    calls=_where_judged,
    check=_returns_below(INPUT_HEADS.of, "write_sides must return a head's number, below `input_heads`"),
    verified_on_loading=False,
)
VALUE_FROM_CHANCES = Hook(
    "value_from_chances",
    "chances",
    float,
    "The estimate, given for each of the simpler game's results but the best the chance of doing better.",
    buffer=Buffer(Floats, lambda game: len(POSSIBLE_RESULTS.of(JUDGED_AS.of(game))) - 1),
    needs=JUDGED_AS,
    verified_on_loading=False,
)
TYPICAL_STAKE = Hook(
    "typical_stake",
    "",
    float,
    "About how much hangs on the play from here. Without it, the size of a typical result.",
    needs=JUDGED_AS,
    calls=_at_decisions,
    verified_on_loading=False,
)
DEPTH_FROM_HERE = Hook(
    "depth_from_here",
    "depth",
    int,
    "How deep `best` searches a position for which it has so many decisions left. It is asked only if there are any.",
    needs=JUDGED_AS,
    calls=lambda trial: [(1,)] if trial.moves else [],
    verified_on_loading=False,
)
WRITE_TD_GAMMON_INPUTS = Hook(
    "write_td_gammon_inputs",
    "out",
    None,
    "Writes a backgammon board as TD-Gammon's network reads it.",
    buffer=Buffer(Float32s, lambda _game: TD_GAMMON_INPUTS),
    calls=_where_judged,
    check=_check_finite,
    verified_on_loading=False,
)
PATTERN_STAGE = Hook(
    "pattern_stage",
    "",
    int,
    "Which set of pattern tables to use. Without it, there is one for each player.",
    calls=_where_judged,
    check=_returns_below(
        lambda game: max(PATTERN_STAGES.of(game), 1), "pattern_stage must return a number below `pattern_stages`"
    ),
    verified_on_loading=False,
)
ERROR_BUCKET = Hook(
    "error_bucket",
    "",
    int,
    "Selective searches measure the evaluator's errors apart for each bucket.",
    calls=_where_judged,
    check=_returns_below(lambda _game: ERROR_BUCKETS, "error_bucket must return a number from 0 to 255"),
    verified_on_loading=False,
)


def _prospects(trial: Trial, state: bytes) -> list[tuple[str, float]]:
    """What the viewer faces here and after each move, in terms that neither names of moves nor sides affect."""
    rules = trial.rules
    viewer = rules.viewer(state)

    def standing(state: bytes) -> tuple[str, float]:
        count = len(rules.legal(state))
        if not count:
            return "over", round(rules.result(state) * (1 - 2 * viewer), 6)
        if rules.drawn(state):
            return "over", 0
        return "chance" if rules.turn_of(state) == CHANCE else "own" if state[0] == viewer else "other", count

    return [standing(state), *sorted(map(standing, trial.children(state) if trial.at_leisure else ()))]


def _as_good(trial: Trial, changed: Any, what: str) -> str | None:
    if _prospects(trial, changed) == _prospects(trial, trial.state):
        return None
    return (
        f"{what} must give a position that is as good for the mover, but {trial.rules.instance(changed)!r} has "
        "another number of moves, or moves that lead elsewhere. If it is a helper of your own, give it another name."
    )


def _check_symmetries(trial: Trial, answers: Answers) -> str | None:
    if answers[0,].state != trial.state:
        return "apply_symmetry must change nothing for index 0."
    faults = (_as_good(trial, answer.state, f"apply_symmetry({index})") for (index,), answer in answers.items())
    return next(filter(None, faults), None)


APPLY_SYMMETRY = Hook(
    "apply_symmetry",
    "index",
    None,
    "Turns the position into an equally good one. Index 0 changes nothing.",
    default=_zero_for_move,
    changes_state=True,
    needs=SYMMETRY_COUNT,
    entry="reflect",
    calls=lambda trial: _for_each(list(range(SYMMETRY_COUNT.of(trial.game))) if _where_judged(trial) else []),
    check=_check_symmetries,
)


def _check_swap(trial: Trial, answers: Answers) -> str | None:
    swapped = answers[()].state
    if trial.rules.viewer(swapped) == trial.rules.viewer(trial.state):
        return "swap_sides must give the turn to the other player."
    return _as_good(trial, swapped, "swap_sides")


SWAP_SIDES = Hook(
    "swap_sides",
    "",
    None,
    "Exchanges the players, so that the mover stands as well as before.",
    changes_state=True,
    calls=_where_judged,
    check=_check_swap,
    verified_on_loading=False,
)


def _check_noisy(trial: Trial, answers: Answers) -> str | None:
    return None if set(answers[()].value) <= set(trial.moves) else "Every noisy move must be a legal move."


WRITE_NOISY_MOVES = Hook(
    "write_noisy_moves",
    "out",
    list,
    "Puts the noisy moves in `out`, and returns how many.",
    buffer=_MOVE_BUFFER,
    entry="noisy",
    calls=_at_decisions,
    check=_check_noisy,
    on_first_use=True,
)
NOISY_MOVES = Hook(
    "noisy_moves",
    "",
    list,
    "Yields the moves, such as captures, that quiescence search follows. Without it, there are none.",
    replaced_by=WRITE_NOISY_MOVES,
    entry="noisy",
    calls=_at_decisions,
    check=_check_noisy,
    on_first_use=True,
)
MUST_RESPOND = Hook(
    "must_respond",
    "",
    bool,
    "Whether the mover is in check or bound to capture, so that the static value means nothing.",
    default=_zero,
    entry="must_respond",
    calls=_at_decisions,
    on_first_use=True,
)
MOVE_PRIORITY = Hook(
    "move_priority",
    "move",
    int,
    "A hint for ordering: high is searched first.",
    default=_zero_for_move,
    entry="priorities",
    calls=lambda trial: _for_each(trial.moves if trial.at_decision else []),
    on_first_use=True,
)


def _check_hinted_moves(trial: Trial, answers: Answers) -> str | None:
    count, out, _ = answers[()]
    if count != len(trial.moves) or set((out or [])[:count]) != set(trial.moves):
        return "write_hinted_moves must write the same moves as moves does, and return how many there are."
    return None


WRITE_HINTED_MOVES = Hook(
    "write_hinted_moves",
    "out",
    int,
    "Puts the moves in `out` and after them a priority for each, and returns how many moves there are.",
    buffer=Buffer(Ints, lambda game: 2 * MAX_MOVES.of(game)),
    calls=_at_decisions,
    check=_check_hinted_moves,
)
EXCHANGE_VALUE = Hook(
    "exchange_value",
    "move",
    float,
    "The material that a move wins once the captures on its square are over.",
    default=_zero_for_move,
    entry="exchange",
    calls=lambda trial: _for_each(trial.sample if trial.at_decision else []),
)


def _check_draw_nearness(_trial: Trial, answers: Answers) -> str | None:
    nearness = answers[()].value
    return None if 0 <= nearness <= 1 else f"draw_nearness must be from 0 to 1, but it returned {nearness:g}."


DRAW_NEARNESS = Hook(
    "draw_nearness",
    "",
    float,
    "The share of a count towards a draw, such as of fifty moves, that has run out.",
    calls=_unfinished,
    check=_check_draw_nearness,
)


def _check_null_move(trial: Trial, answers: Answers) -> str | None:
    passed, _, state = answers[()]
    if passed and state and state[0] == trial.state[0]:
        return "null_move must pass the turn whenever it returns true."
    return None


NULL_MOVE = Hook(
    "null_move",
    "",
    bool,
    "Passes the turn and returns true, if passing is a safe test of the position.",
    default=_zero,
    changes_state=True,
    entry="skip",
    calls=lambda trial: _once(trial.at_decision and not trial.rules.must_respond(trial.state)),
    check=_check_null_move,
)


def _was_move(position: Any) -> bool:
    """Whether the ply that led here was surely no pass: it was chosen, and changed the board."""
    before = position.parent
    if before.turn == CHANCE or len(before.codes) < 2:
        return False
    fields = fields_of(position.rules.game)
    boards = [name for name, field in fields.items() if field.kinds or field.is_bitboard]
    names = boards or [name for name, field in fields.items() if field.hashed and name != "turn"]
    return any(np.any(getattr(before.game, name) != getattr(position.game, name)) for name in names)


def _check_plies_to_end(trial: Trial, answers: Answers) -> str | None:
    promised = answers[()].value
    if promised < 0:
        return f"plies_to_end must not be negative, but it returned {promised}."
    position = trial.position
    left, claim = trial.memory.get(PLIES_TO_END, (math.inf, "")) if position.parent else (math.inf, "")
    if position.parent and _was_move(position):
        left -= 1
    if left < 0:
        return f"plies_to_end must never be too small, but the game has gone on for longer than the {claim}."
    if 0 < promised < left:  # 0 stands for unknown
        left = promised
        claim = f"{promised} that it gave in {position.game!r}"
    trial.memory[PLIES_TO_END] = left, claim
    return None


PLIES_TO_END = Hook(
    "plies_to_end",
    "",
    int,
    "The most moves, passes aside, that the game can still last.",
    default=_zero,
    entry="plies_left",
    calls=_everywhere,
    check=_check_plies_to_end,
)


# Speed


def _check_count(trial: Trial, answers: Answers) -> str | None:
    count = answers[()].value
    return None if count == len(trial.moves) else f"There are {len(trial.moves)} moves, not {count:g}."


LEGAL_MOVE_COUNT = Hook(
    "legal_move_count",
    "",
    int,
    "How many moves there are. Without it, they are generated.",
    entry="count",
    calls=_everywhere,
    check=_check_count,
    on_first_use=True,
)


def _check_has_move(trial: Trial, answers: Answers) -> str | None:
    if answers[()].value == bool(trial.moves):
        return None
    if trial.moves:
        return "There is a legal move, but this says that there is none."
    return "There is no legal move, but this says that there is one."


HAS_LEGAL_MOVE = Hook(
    "has_legal_move",
    "",
    bool,
    "Whether there is a move. Without it, one is generated.",
    entry="can_move",
    calls=_everywhere,
    check=_check_has_move,
    on_first_use=True,
)


def _check_key(trial: Trial, answers: Answers) -> str | None:
    """Positions may share a key only if they play alike, as they do if they differ in a field that no rule reads."""
    rules = trial.rules
    key = answers[()].value
    other = trial.memory.setdefault((POSITION_KEY, key), trial.state)

    def future(state: bytes) -> Any:
        keys = sorted(map(rules.key, trial.children(state)))
        return (state[0], keys) if keys else rules.result(state)

    if trial.identity(other) != trial.identity(trial.state) and future(other) != future(trial.state):
        return (
            f"position_key gives the same key here as in {rules.instance(other)!r}, which plays differently. "
            "Mix every field into the key, or remove the method."
        )
    earlier = trial.memory.setdefault((POSITION_KEY, trial.identity(trial.state)), key)
    if earlier != key and rules.repetitions and rules.facts.cycles:
        return "position_key gives two keys for one position, so searches would miss a repetition. Use hashed fields."
    return None


POSITION_KEY = Hook(
    "position_key",
    "",
    int,
    "A 64-bit hash of the position. Without it, the fields are hashed.",
    entry="key",
    calls=_everywhere,
    check=_check_key,
)


# Notation and pictures. These run as Python, and their checks call them as the rest of Plyforge does.


def _at_leisure(trial: Trial) -> Calls:
    return _once(trial.at_leisure)


def _check_move_names(trial: Trial, _answers: Answers) -> str | None:
    position = trial.position
    for code in trial.generator.sample(trial.moves, min(len(trial.moves), MOST_NAMES)):
        name = position.name_of(code)
        try:
            is_read_back = position.code_of(name) == code
        except MoveError:
            is_read_back = False
        if not is_read_back:
            advice = "Give each legal move a name of its own, which parse_move reads if there is one."
            return f"{name!r} is not read back as the move {move_of(trial.game, code)}. {advice}"
    return None


MOVE_NAME = Hook(
    "move_name",
    "move",
    str,
    "What a move is called.",
    default=default_name,
    compiled=False,
    calls=_at_leisure,
    check=_check_move_names,
)
PARSE_MOVE = Hook(
    "parse_move",
    "text, legal",
    int,
    "The one of `legal` that the text means. Without it, the text must be a move's name.",
    compiled=False,
    calls=lambda trial: _once(trial.at_leisure and not MOVE_NAME.of(trial.game)),
    check=_check_move_names,
)


def _check_position_text(trial: Trial, _answers: Answers) -> str | None:
    position = trial.position
    try:
        is_read_back = position.parse(trial.rules, position.text) == position
        fault = "" if is_read_back else "It is read as another position."
    except PositionError as error:
        fault = str(error)
    return fault and f"position_text and parse_position must undo each other, but fail on {position.text!r}. {fault}"


POSITION_TEXT = Hook(
    "position_text",
    "",
    str,
    "The position on one line.",
    default=notation.position_text,
    compiled=False,
    calls=_at_leisure,
    check=_check_position_text,
)
PARSE_POSITION = Hook(
    "parse_position",
    "text",
    None,
    "Fills in a blank game, or raises ValueError.",
    default=notation.parse_position,
    compiled=False,
    changes_state=True,
    calls=lambda trial: _once(trial.at_leisure and not POSITION_TEXT.of(trial.game)),
    check=_check_position_text,
)


def _check_board_text(trial: Trial, _answers: Answers) -> str | None:
    text = BOARD_TEXT.of(trial.game)(trial.position.game)
    return "board_text must return the text, but it returned None." if text is None else None


BOARD_TEXT = Hook(
    "board_text",
    "",
    str,
    "The position for a terminal.",
    default=notation.board_text,
    compiled=False,
    calls=_at_leisure,
    check=_check_board_text,
)


def _check_status_text(trial: Trial, _answers: Answers) -> str | None:
    text = trial.rules.instance(trial.state).status_text()
    return None if isinstance(text, str | None) else f"status_text must return text, not {text!r}."


STATUS_TEXT = Hook(
    "status_text",
    "",
    str,
    "A sentence on why the game has ended, or on what the mover faces, such as a check. It may be empty.",
    compiled=False,
    calls=lambda trial: _once(trial.at_leisure or not trial.moves),
    check=_check_status_text,
    verified_on_loading=False,
)


def _check_picture(trial: Trial, _answers: Answers) -> None:
    for flipped in (False, True):
        trial.picture(flipped).svg()


BOARD_PICTURE = Hook(
    "board_picture",
    "picture",
    None,
    "Draws the position. Without it, each field of cells is a board.",
    compiled=False,
    calls=_at_leisure,
    check=_check_picture,
    verified_on_loading=False,
)


def _fault_of_step(trial: Trial, taken: tuple[Any, ...], step: Any) -> str | None:
    if not isinstance(step, tuple | list) or len(step) != 2:
        return f"A step is a spot's name or a pair of names, not {step!r}."
    spots = trial.picture(False, taken).spots
    missing = [name for name in step if name is not None and name not in spots]
    return f"A step names the spot {missing[0]!r}, which the picture lacks." if missing else None


def _check_move_steps(trial: Trial, _answers: Answers) -> str | None:
    taken: tuple[Any, ...] = ()
    move = move_of(trial.game, trial.generator.choice(trial.moves))
    for given in MOVE_STEPS.of(trial.game)(trial.position.game, move) or ():
        step = (None, given) if isinstance(given, str) else given
        if fault := _fault_of_step(trial, taken, step):
            return fault
        taken += (tuple(step),)
    return None


MOVE_STEPS = Hook(
    "move_steps",
    "move",
    list,
    "The gestures that make a move on the picture. Without it, they are guessed from the cells that change.",
    compiled=False,
    calls=lambda trial: _once(trial.at_leisure and trial.at_decision),
    check=_check_move_steps,
    verified_on_loading=False,
)


def _check_next_steps(trial: Trial, _answers: Answers) -> str | None:
    taken: tuple[Any, ...] = ()
    legal = tuple(move_of(trial.game, code) for code in trial.moves)
    while len(taken) < MOST_STEPS:
        complete, following = map(list, NEXT_STEPS.of(trial.game)(trial.position.game, taken, legal))
        if not set(complete) <= set(legal):
            return f"next_steps must give only moves of `legal`, but after {taken} it gives {complete}."
        if complete:
            return None
        if not following:
            break
        step = trial.generator.choice(following)
        if fault := _fault_of_step(trial, taken, step):
            return fault
        taken += (tuple(step),)
    return f"The steps that next_steps offers must lead to a move, but {taken[:6]} do not."


NEXT_STEPS = Hook(
    "next_steps",
    "taken, legal",
    tuple,
    "The moves that the steps taken complete, and the steps that may follow. Without it, steps have one order.",
    compiled=False,
    calls=lambda trial: _once(trial.at_leisure and trial.at_decision),
    check=_check_next_steps,
    verified_on_loading=False,
)
POLYGLOT = Hook(
    "__polyglot__", "", object, "Gives what reads and writes Polyglot books.", compiled=False, verified_on_loading=False
)
STAKE = Hook("__stake__", "", int, "What a resignation costs, if not 1.", compiled=False, verified_on_loading=False)

# In the order in which they are tried: a hook's check may rely on those before it.
HOOKS = {value.name: value for value in list(globals().values()) if isinstance(value, Hook)}
SETTINGS = {value.name: value for value in list(globals().values()) if isinstance(value, Setting)}
