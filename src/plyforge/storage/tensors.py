"""Arrays in safetensors files, with a label and a checksum."""

from __future__ import annotations

import hashlib
import json
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
from numpy.typing import NDArray

from plyforge.exhaustion import has_room, is_out_of_memory
from plyforge.storage.files import replacing
from plyforge.storage.labels import Labelled, check_label, damaged


def _checksum(tensors: dict[str, NDArray[Any]]) -> str:
    digest = hashlib.sha256()
    for name in sorted(tensors):
        digest.update(_bytes_of(tensors[name]))
    return digest.hexdigest()


def _bytes_of(tensor: NDArray[Any]) -> memoryview:
    return np.ascontiguousarray(tensor).reshape(-1).view(np.uint8).data


def write_tensors(path: Path, tensors: dict[str, NDArray[Any]], label: dict[str, Any], notes: dict[str, Any]) -> None:
    """A safetensors file. Its metadata holds `label` as text, each of `notes` as JSON, and a checksum.

    The library's writer is not used. It copies the arrays, aborts the process if there is no memory for that, and
    orders the metadata by chance, whereas equal models must be equal files.
    """
    metadata = {name: str(value) for name, value in label.items()} | {"sha256": _checksum(tensors)}
    metadata |= {name: json.dumps(value) for name, value in notes.items()}
    names = sorted(tensors, key=lambda name: (-tensors[name].itemsize, name))  # which keeps each array aligned
    entries: dict[str, Any] = {"__metadata__": metadata}
    start = 0
    for name in names:
        tensor = tensors[name]
        dtype = "BOOL" if tensor.dtype == bool else f"{tensor.dtype.kind.upper()}{8 * tensor.itemsize}"
        entries[name] = {"dtype": dtype, "shape": tensor.shape, "data_offsets": [start, start + tensor.nbytes]}
        start += tensor.nbytes
    header = json.dumps(entries, sort_keys=True, separators=(",", ":")).encode()
    header += b" " * (-len(header) % 8)
    with replacing(path) as file:
        file.write(len(header).to_bytes(8, "little") + header)
        for name in names:
            file.write(_bytes_of(tensors[name]))


def read_tensors(
    path: Path, rules: Labelled, what: str, newest_format: int
) -> tuple[dict[str, NDArray[Any]], dict[str, str]]:
    try:
        with safetensors.safe_open(path, "numpy") as file:
            metadata = file.metadata() or {}
            check_label(metadata, rules, path, newest_format)
            if not has_room(path.stat().st_size):  # the library would panic
                raise MemoryError(f"there is no room to read {path}")
            tensors = {name: file.get_tensor(name) for name in file.keys()}
        if metadata["sha256"] != _checksum(tensors):
            raise ValueError("its checksum is wrong")
    except KeyError as error:
        raise damaged(path, what, f"it has no {error}") from None
    except (safetensors.SafetensorError, OSError, ValueError, TypeError) as error:
        if is_out_of_memory(error):
            raise MemoryError(f"there is no room to read {path}") from None
        raise damaged(path, what, error) from None
    return tensors, metadata
