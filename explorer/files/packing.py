"""Samples as JSON, exactly: readable lists for a few, blocks of Base64 for many."""

import base64
from typing import Any

import numpy as np
from numpy.typing import NDArray

from explorer.core.arrays import Floats, blocks
from explorer.core.samples import Samples
from explorer.files.codec import Json, decode, entries
from explorer.model.data import class_name
from explorer.text import InputError

MAX_LISTED = 2000
_COORDINATE = np.dtype("<f8")


def pack(samples: Samples) -> Json:
    classes = [str(name) for name in samples.classes]
    points, codes = samples.points, samples.codes
    if len(samples) <= MAX_LISTED:
        listed = {"points": (points[:, 0] if samples.dimensions == 1 else points).tolist()}
        listed["labels"] = codes.tolist()
    else:
        # Each call into C is short, so a save on a worker leaves the window's thread free.
        listed = {
            "blocks": [
                {
                    "points": encode_base64(points[block].astype(_COORDINATE)),
                    "labels": encode_base64(codes[block].astype(np.uint8)),
                }
                for block in blocks(len(samples), 4)
            ]
        }
    return {"classes": classes, "dimensions": samples.dimensions, **listed}


def unpack(value: Json, place: str) -> Samples:
    """The inverse of `pack`. A bare list of points is one class, and only `points` is needed."""
    given = {"points": value} if isinstance(value, list) else value
    packed = isinstance(given, dict) and "blocks" in given
    keys = ("blocks",) if packed else ("points", "labels")
    given = entries(given, ("classes", "dimensions", *keys), place)
    dimensions = decode(given.get("dimensions"), int | None, f"{place}.dimensions")
    if dimensions not in (None, 1, 2):
        raise InputError("Samples must have one or two coordinates.")
    if packed:
        points, codes = _from_blocks(given["blocks"], dimensions or 1, f"{place}.blocks")
    else:
        points = _from_list(given.get("points"), dimensions, f"{place}.points")
        labels = decode(given.get("labels", [0] * len(points)), tuple[int, ...], f"{place}.labels")
        codes = np.array([min(max(label, -1), 255) for label in labels], np.intp)
    unnamed = [class_name(index) for index in range(int(codes.max(initial=0)) + 1)]
    classes = decode(given.get("classes", unnamed), tuple[str, ...], f"{place}.classes")
    if len(set(classes)) < len(classes):
        raise InputError("Two classes have the same name.")
    if len(codes) and not 0 <= codes.min() <= codes.max() < len(classes):
        raise InputError("Each label must be the number of a class, counted from 0.")
    return Samples.coded(points, codes, classes)


def encode_base64(array: NDArray[Any]) -> str:
    return base64.b64encode(array.tobytes()).decode()


def _from_list(value: Json, dimensions: int | None, place: str) -> Floats:
    listed = decode(value, tuple[float | tuple[float, ...], ...], place)
    rows = [row if isinstance(row, tuple) else (row,) for row in listed]
    width = dimensions or (len(rows[0]) if rows else 1)
    if any(len(row) != width for row in rows):
        raise InputError("All samples must have the same number of coordinates.")
    return np.array(rows, np.float64).reshape(len(rows), width)


def _from_blocks(value: Json, dimensions: int, place: str) -> tuple[Floats, NDArray[np.intp]]:
    try:
        points = [
            decode_base64(block["points"], _COORDINATE).reshape(-1, dimensions) for block in value
        ]
        codes = [decode_base64(block["labels"], np.dtype(np.uint8)) for block in value]
        return np.concatenate(points), np.concatenate(codes, dtype=np.intp)
    except (ValueError, TypeError, KeyError) as error:
        raise InputError("A block of samples is incomplete or garbled.") from error


def decode_base64(text: str, kind: np.dtype[Any]) -> NDArray[Any]:
    return np.frombuffer(base64.b64decode(text, validate=True), kind)
