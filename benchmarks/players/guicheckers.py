"""GuiCheckers 1.05 at depth 12, with its endgame databases and without its book: `pip install samuel`."""

import sysconfig
import threading
from pathlib import Path

from samuel import engine

DEPTH = 12
SECONDS = 600  # so long that the depth is the only limit that it meets
CUSTOM_LEVEL = 3
CLEAR_BOOK = 7
FILES = ("opening.gbk", "2pc.cdb", "3pc.cdb", "4pc.cdb")

# The library has one board for the whole process, and this file may be run once for each worker.
LOCK = vars(engine).setdefault("plyforge_lock", threading.Lock())


def listed(position) -> str:
    """The FEN without ranges, which the library does not read."""
    return position.text.replace("21-32", ",".join(map(str, range(21, 33)))).replace(
        "1-12", ",".join(map(str, range(1, 13)))
    )


class GuiCheckers:
    def __init__(self):
        paths = [Path(sysconfig.get_path("data"), "share", "samuel", "data", name) for name in FILES]
        if missing := [path for path in paths if not path.is_file()]:
            raise FileNotFoundError(f"{missing[0]} is missing: install samuel in this environment")
        with LOCK:
            if not hasattr(engine, "plyforge_started"):
                engine.init(*map(str, paths))
                engine.openingbook(CLEAR_BOOK, "")
                engine.plyforge_started = True

    def choose(self, position):
        if len(position.moves) == 1:
            return position.moves[0]
        colour = position.turn + 1
        with LOCK:
            engine.newgame()
            engine.setposfromFEN(f"{listed(position)}.")
            engine.setlevel(CUSTOM_LEVEL, DEPTH, SECONDS)
            engine.setcomputercolour(colour)
            engine.cmove(str(colour))
            text = engine.getFEN()
        reached = type(position).parse(position.rules, text)
        for move in position.moves:
            if position.after(move) == reached:
                return move
        raise ValueError(f"no legal move leads from {position.text} to {reached.text}")
