"""Positions with a cube as text: GNU Backgammon's two IDs, and eXtreme Gammon's XGID.

Neither can say that the player on roll has chosen not to double. A ` -` after the match ID says so.
"""

from __future__ import annotations

import base64

from plyforge.game.turns import CHANCE
from plyforge.games.backgammon import position_id
from plyforge.games.backgammon.cube_state import CENTRED, MOST_POINTS, CubeState
from plyforge.games.backgammon.cubeful import MOST_CUBE
from plyforge.games.backgammon.position_id import BORNE_OFF, DROPPED, MATCH_FIELDS, NO_OWNER, PLAYING, Written

MATCH_ID_BYTES = 9


def match_id(game: CubeState) -> str:
    ending = DROPPED if all(game.pips) else BORNE_OFF
    fields = {
        "doublings": game.cube.bit_length() - 1,
        "owner": NO_OWNER if game.owner == CENTRED else game.owner,
        "on_roll": game.on_roll,
        "crawford": game.is_crawford,
        "stage": PLAYING if game.has_legal_move() else ending,
        "decider": game.on_roll ^ game.is_doubled(),
        "doubled": game.is_doubled(),
        "resigned": 0,
        "die": game.roll // 10,
        "other_die": game.roll % 10,
        "length": game.length,
        "first": game.score[0],
        "second": game.score[1],
        "no_jacoby": not game.jacoby,
    }
    bits = 0
    for name, width in reversed(MATCH_FIELDS.items()):
        bits = bits << width | int(fields[name])
    return base64.b64encode(bits.to_bytes(MATCH_ID_BYTES, "little")).decode()


def position_text(game: CubeState) -> str:
    has_declined = game.turn == CHANCE and game.has_access(game.on_roll) and game.has_legal_move()
    return f"{position_id.position_id(game)}:{match_id(game)}{' -' if has_declined and not game.is_opening() else ''}"


def xgid(game: CubeState) -> str:
    fields = (
        position_id.board_letters(game, 1),
        game.cube.bit_length() - 1,
        0 if game.owner == CENTRED else 2 * game.owner - 1,
        2 * game.on_roll - 1,
        "D" if game.is_doubled() else f"{game.roll:02}",
        game.score[1],
        game.score[0],
        game.is_crawford | game.jacoby,
        game.length,
        MOST_CUBE.bit_length() - 1,
    )
    return "XGID=" + ":".join(map(str, fields))


def _check(written: Written, length: int) -> None:
    if written.length not in (None, length):
        found = f"a match to {written.length}" if written.length else "a money game"
        game = f"backgammon:match={written.length}" if written.length else "backgammon:cube=true"
        raise ValueError(f"it is from {found}, so give {game} as the game")
    if 1 << written.doublings > MOST_CUBE:
        raise ValueError(f"its cube is at {1 << written.doublings}, and ours stops at {MOST_CUBE}")
    if written.beavered:
        raise ValueError("beavers are not played; give the position after the cube has been taken")
    if written.stage > PLAYING and not max(length, 1) <= max(written.score) < length + MOST_POINTS + 1:
        raise ValueError("its game is over; give a position of a game in play")
    if length and written.stage <= PLAYING and max(written.score) >= length:
        raise ValueError(f"a score of {max(written.score)} has already won the match")
    if written.crawford and length - 1 not in written.score and written.stage <= PLAYING:
        raise ValueError("it is marked as the Crawford game, but neither player needs just one point")


def parse_position(game: CubeState, text: str, length: int, jacoby: bool) -> None:
    """What the text leaves out is as at the start. A money session's score is ignored."""
    written = position_id.read_position(text)
    _check(written, length)
    position_id.set_position(game, written.sides, written.on_roll, written.roll)
    game.length = length
    game.jacoby = jacoby if written.jacoby is None else written.jacoby
    game.cube = 1 << written.doublings
    game.owner = CENTRED if written.owner is None else written.owner
    game.is_crawford = written.crawford
    if length or written.stage > PLAYING:
        game.score = written.score
    if not game.has_legal_move():
        game.roll = 0
        game.turn = CHANCE
    elif not all(game.pips):
        game.roll = 0
        game.end_by_bearing_off()
    elif written.doubled:
        if game.roll or not game.has_access(game.on_roll):
            raise ValueError("it has a double by a player who may not double now")
        game.turn = 1 - game.on_roll
    elif not game.roll and not written.is_rolling:
        game.begin_turn()
