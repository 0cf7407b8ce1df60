"""Games in and out, as text."""

import contextlib
import itertools
import re
import tempfile
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter
from pydantic import Base64Bytes, Field

from plyforge.errors import PlyforgeError
from plyforge.game.rules import Rules
from plyforge.games.othello.wthor import PLAYERS, TOURNAMENTS
from plyforge.games.positions import position
from plyforge.games.record_files import read_records, record_suffix, writer_for
from plyforge.records.archives import ZIP_STARTS
from plyforge.records.record import Record, Skipped
from plyforge.web import limits
from plyforge.web.jobs import Job
from plyforge.web.lines import line_of
from plyforge.web.players import RequestBody, ShortText
from plyforge.web.sheets import RecordedLine
from plyforge.web.site import CurrentSite

PACKED = (b"\x1f\x8b", b"\x28\xb5\x2f\xfd", b"BZh", *ZIP_STARTS)  # a small one may unpack to any size
NAME_LISTS = (PLAYERS[0], TOURNAMENTS[0])  # which a WTHOR file needs beside it

router = APIRouter()


class Upload(RequestBody):
    game: ShortText
    name: ShortText = ""  # only its ending counts; pasted text has none
    content: Base64Bytes
    beside: dict[ShortText, Base64Bytes] = {}  # lists of names
    find: ShortText = ""  # words that a game's names and tags must all hold, or # and its number
    first: Annotated[int, Field(ge=0)] = 0  # how many of the games found to pass over


def _described(record: Record) -> dict[str, Any]:
    tags = {key.lower(): value for key, value in record.tags.items()}
    about = [tags[key] for key in ("event", "date", "id") if tags.get(key, "").strip("?. -")]
    result = record.end.result if record.result is None else record.result
    return line_of(record.end) | {
        "players": record.players,
        "result": result,
        "about": ", ".join(about),
        "comments": record.comments,
        "ratings": record.ratings,
        "tags": record.tags,
        "number": record.number,
        "dropped": record.dropped,
    }


def _is_wanted(record: Record, words: str) -> bool:
    text = " ".join([*record.players, *record.tags.values()]).casefold()
    return words.strip() == f"#{record.number}" or all(word in text for word in words.casefold().split())


def _pasted(rules: Rules, text: str) -> tuple[Record | None, str]:
    """A position, or moves from the start; and if it is neither, why it is not the first."""
    try:
        return Record(position(rules, text)), ""
    except PlyforgeError as error:
        with contextlib.suppress(PlyforgeError):
            if text.strip():
                return Record(position(rules, moves=text)), ""
        return None, str(error)


def _read(rules: Rules, upload: Upload, folder: Path, job: Job) -> list[Record | Skipped]:
    """The readers take files, so the upload is one for a moment, inside the runs folder."""
    ending = re.search(r"\.(?!gz$)[a-z]{2,5}$", upload.name.lower())
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".upload-", dir=folder) as scratch:
        file = Path(scratch) / f"games{ending[0] if ending else record_suffix(rules)}"
        file.write_bytes(upload.content)
        lists = {path.name.lower(): path.read_bytes() for path in folder.iterdir() if path.name.lower() in NAME_LISTS}
        lists |= {name.lower(): content for name, content in upload.beside.items() if name.lower() in NAME_LISTS}
        for name, content in lists.items():
            (file.parent / name).write_bytes(content)
        try:
            # The reader may be left part-way, and Windows cannot delete the file until it is closed.
            with contextlib.closing(read_records(rules, file)) as reader:
                return list(itertools.takewhile(lambda _: not job.control.stopped, reader))
        except PlyforgeError as error:
            raise PlyforgeError(str(error).replace(str(file), upload.name or "The text")) from None


@router.post("/records/read")
def read(site: CurrentSite, upload: Upload) -> dict[str, Any]:
    if len(upload.content) > limits.UPLOAD_BYTES:
        raise PlyforgeError(f"A file may have {limits.UPLOAD_BYTES:,} bytes. Load a part of this one.")
    if upload.content.startswith(PACKED):
        raise PlyforgeError("The file is compressed. Unpack it first.")

    def work(job: Job) -> dict[str, Any]:
        rules = site.games.rules(upload.game)
        text = upload.content.decode(errors="replace")
        is_short = not upload.name and len(text) <= limits.TEXT and "\n" not in text.strip()
        pasted, fault = _pasted(rules, text) if is_short else (None, "")
        items = [pasted] if pasted else _read(rules, upload, site.folder.root, job)
        games = [item for item in items if isinstance(item, Record)]
        skipped = [f"Game {item.game}, line {item.line}: {item.reason}" for item in items if isinstance(item, Skipped)]
        if not games:
            raise PlyforgeError(
                " ".join(["No game could be read.", *(f"{s.rstrip('.')}." for s in skipped[:1]), fault])
            )
        found = [game for game in games if _is_wanted(game, upload.find)]
        last = upload.first + limits.UPLOAD_GAMES
        listed = list(map(_described, found[upload.first : last]))
        return {
            "games": listed,
            "skipped": skipped,
            "more": len(found) > last,
            "found": len(found),
            "total": len(games),
        }

    return site.jobs.run(work)


@router.post("/records/write")
def write(site: CurrentSite, asked: RecordedLine) -> dict[str, str]:
    end = site.games.position(asked)
    name = f"{end.rules.name}{record_suffix(end.rules)}"
    if any(each and len(each) != end.rules.players for each in (asked.players, asked.ratings)):
        raise PlyforgeError(f"{asked.game} has {end.rules.players} sides. Give a name for each, or none.")
    result = end.result if asked.result is None else asked.result
    result = int(result) if isinstance(result, float) and result.is_integer() else result
    record = Record(end, result, asked.players, asked.ratings, asked.tags, asked.comments)
    return {"name": name, "text": writer_for(end.rules, Path(name))(record)}
