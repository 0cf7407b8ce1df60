"""The board as a picture. The player at the bottom, X unless it is flipped, bears off at the lower right."""

from __future__ import annotations

from plyforge.drawing.picture import BLACK, WHITE, Picture
from plyforge.games.backgammon.board import BAR, OFF, BackgammonState
from plyforge.games.backgammon.steps import Part, dice_of, part_played, spot_name

POINT = 76
LENGTH = 350
EDGE = 36
MIDDLE = 110
RADIUS = 35
STACK = 5
HALF = 6 * POINT
HEIGHT = 2 * (EDGE + LENGTH) + MIDDLE
BAR_X = EDGE / 2 + HALF + POINT / 2
TRAY_X = EDGE + 2 * HALF + 1.5 * POINT
COLOURS = (WHITE, BLACK)
SIDES = ("White (X)", "Black (O)")
NAMES = ("X", "O")
FELT = "#2c6654"
INK = "#ecd9b8"
PIPS = {1: "4", 2: "26", 3: "246", 4: "0268", 5: "02468", 6: "023568"}  # places in a grid of three by three


def _down(top: bool, distance: float) -> float:
    return EDGE + distance if top else HEIGHT - EDGE - distance


def _point_x(point: int) -> float:
    """By the number that the player at the bottom gives it."""
    column = point - 13 if point > 12 else 12 - point
    return EDGE / 2 + POINT * (column + 0.5 + (column >= 6))


def _draw_board(picture: Picture, near: int, footer: float) -> None:
    picture.frame(TRAY_X + POINT / 2 + EDGE / 2, HEIGHT + footer, "#4a3122")
    for left in (EDGE / 2, EDGE / 2 + HALF + POINT):
        picture.shape("rect", x=left, y=EDGE, width=HALF, height=HEIGHT - 2 * EDGE, fill=FELT)
    for point in range(1, BAR):
        x = _point_x(point)
        top = point > 12
        outline = f"M{x - POINT / 2 + 2} {_down(top, 0)}h{POINT - 4}L{x} {_down(top, LENGTH - 10)}z"
        picture.shape("path", d=outline, fill="#d9bf8f" if point % 2 else "#b5533a")
        picture.text(x, _down(top, -EDGE / 2), point, 22, fill=INK)
        picture.spot(spot_name(near, point), x, _down(top, LENGTH / 2), POINT, LENGTH, f"point {point}")
    for side in range(2):
        top = side != near
        y = min(_down(top, 0), _down(top, LENGTH))
        picture.shape("rect", x=TRAY_X - POINT / 2, y=y, width=POINT, height=LENGTH, rx=6, fill="#6d4c35")
        picture.spot(spot_name(side, OFF), TRAY_X, _down(top, LENGTH / 2), POINT, LENGTH, f"{NAMES[side]}'s tray")
        picture.spot(spot_name(side, BAR), BAR_X, _down(not top, LENGTH / 2), POINT, LENGTH, f"{NAMES[side]}'s bar")


def _draw_checkers(picture: Picture, side: int, row: tuple[int, ...], near: int) -> None:
    for place, count in enumerate(row[: BAR + 1]):
        name = spot_name(side, place)
        x = picture.spots[name].x
        top = picture.spots[name].y < HEIGHT / 2
        for index in range(count):
            height = RADIUS * (2 * min(index, STACK - 1) + 1)
            distance = 14 + 23 * index if place == OFF else LENGTH - height if place == BAR else height
            with picture.piece(name, f"checker of {NAMES[side]}", (x, _down(top, distance))):
                if place == OFF:
                    picture.shape("rect", x=-33, y=-10, width=66, height=20, rx=6, fill=COLOURS[side])
                elif index < STACK:
                    picture.disc(COLOURS[side], RADIUS - 1)
                    picture.ring(25)
                else:
                    picture.shape("circle", r=RADIUS - 2, fill=COLOURS[side])
                    picture.text(0, 0, index + 1, 34, fill=COLOURS[1 - side], font_weight=600)
    pips = sum(place * count for place, count in enumerate(row))
    picture.text(TRAY_X, _down(side != near, LENGTH + 24), pips, 24, fill=INK)


def _draw_dice(picture: Picture, roll: int, part: Part, near: int) -> None:
    dice = dice_of(roll)
    unused = list(part.dice)
    centre = BAR_X + (HALF + POINT) / 2 * (1 if part.side == near else -1)
    for index, die in reversed(list(enumerate(dice))):
        x = centre + 88 * (index - (len(dice) - 1) / 2)
        opacity = 1 if die in unused else 0.3
        if die in unused:
            unused.remove(die)
        box = {"x": x - 36, "y": HEIGHT / 2 - 36, "width": 72, "height": 72, "rx": 14}
        picture.shape("rect", **box, fill=COLOURS[part.side], opacity=opacity, data_die=die)
        for row, column in (divmod(int(place), 3) for place in PIPS[die]):
            pip = {"cx": x + 19 * (column - 1), "cy": HEIGHT / 2 + 19 * (row - 1), "r": 7}
            picture.shape("circle", **pip, fill=COLOURS[1 - part.side], opacity=opacity)


def draw(game: BackgammonState, picture: Picture, footer: float = 0) -> None:
    """`footer` is room to leave below the board."""
    picture.facing = True
    picture.colours = COLOURS
    picture.sides = SIDES
    part = part_played(game, picture.taken)
    near = int(picture.flipped)
    assert part is not None
    _draw_board(picture, near, footer)
    _draw_checkers(picture, part.side, part.own, near)
    _draw_checkers(picture, 1 - part.side, part.other, near)
    _draw_dice(picture, game.roll, part, near)
