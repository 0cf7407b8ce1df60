"""Games in and out, as text."""

import contextlib
import itertools
import re
import tempfile
from pathlib import Path
from typing import Any

from fastapi import APIRouter
from pydantic import Base64Bytes

from plyforge.errors import PlyforgeError
from plyforge.game.rules import Rules
from plyforge.games.positions import position
from plyforge.games.record_files import read_records, record_suffix, writer_for
from plyforge.records.record import Record, Skipped
from plyforge.web import limits
from plyforge.web.catalogue import Line, line_of
from plyforge.web.jobs import Job
from plyforge.web.players import RequestBody, ShortText
from plyforge.web.site import CurrentSite

GZIP = b"\x1f\x8b"

router = APIRouter()


class Upload(RequestBody):
    game: ShortText
    name: ShortText = ""  # only its ending counts; pasted text has none
    content: Base64Bytes


class Download(Line):
    players: tuple[ShortText, ShortText] = ("", "")
    result: float | None = None


def _described(record: Record) -> dict[str, Any]:
    tags = {key.lower(): value for key, value in record.tags.items()}
    about = [tags[key] for key in ("event", "date", "id") if tags.get(key, "").strip("?. -")]
    result = record.end.result if record.result is None else record.result
    return line_of(record.end) | {
        "players": record.players,
        "result": result,
        "about": ", ".join(about),
        "comments": record.comments,
    }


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
        try:
            # The reader may be left part-way, and Windows cannot delete the file until it is closed.
            with contextlib.closing(read_records(rules, file)) as reader:
                items = itertools.takewhile(lambda _: not job.control.stopped, reader)
                return list(itertools.islice(items, limits.UPLOAD_GAMES + 1))
        except PlyforgeError as error:
            raise PlyforgeError(str(error).replace(str(file), upload.name or "The text")) from None


@router.post("/records/read")
def read(site: CurrentSite, upload: Upload) -> dict[str, Any]:
    if len(upload.content) > limits.UPLOAD_BYTES:
        raise PlyforgeError(f"A file may have {limits.UPLOAD_BYTES:,} bytes. Load a part of this one.")
    if upload.content.startswith(GZIP):
        raise PlyforgeError("The file is compressed. Unpack it first.")

    def work(job: Job) -> dict[str, Any]:
        rules = site.games.rules(upload.game)
        text = upload.content.decode(errors="replace")
        is_short = not upload.name and len(text) <= limits.TEXT and "\n" not in text.strip()
        pasted, fault = _pasted(rules, text) if is_short else (None, "")
        items = [pasted] if pasted else _read(rules, upload, site.folder.root, job)
        games = [item for item in items[: limits.UPLOAD_GAMES] if isinstance(item, Record)]
        skipped = [f"Game {item.game}, line {item.line}: {item.reason}" for item in items if isinstance(item, Skipped)]
        if not games:
            raise PlyforgeError(
                " ".join(["No game could be read.", *(f"{s.rstrip('.')}." for s in skipped[:1]), fault])
            )
        return {"games": list(map(_described, games)), "skipped": skipped, "more": len(items) > limits.UPLOAD_GAMES}

    return site.jobs.run(work)


@router.post("/records/write")
def write(site: CurrentSite, asked: Download) -> dict[str, str]:
    end = site.games.position(asked)
    name = f"{end.rules.name}{record_suffix(end.rules)}"
    result = end.result if asked.result is None else int(asked.result) if asked.result.is_integer() else asked.result
    return {"name": name, "text": writer_for(end.rules, Path(name))(Record(end, result, asked.players))}
