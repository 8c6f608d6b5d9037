"""`.density` documents: an experiment and its view as versioned JSON. Any thread may call these."""

import io
import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from explorer.core.estimator import Estimator
from explorer.core.estimators import estimator_types
from explorer.core.gallery import source_named
from explorer.core.samples import Samples
from explorer.core.sources import Source
from explorer.files import codec, packing
from explorer.files.atomic import replacing
from explorer.files.checks import checked
from explorer.files.codec import Json
from explorer.files.table_packing import pack_table, unpack_table
from explorer.model.data import Data
from explorer.model.experiment import Experiment
from explorer.model.source_edits import OWN
from explorer.model.table import Table
from explorer.model.view import Document
from explorer.text import InputError, Message

SUFFIX = ".density"
FORMAT = "density-explorer"
VERSION = 2  # adds `tables` and some optional keys, so version 1 decodes as it is
MAX_BYTES = 1 << 30


def among(paths: Sequence[Path]) -> Path | None:
    """The document among files that are opened together, if there is one."""
    found = [path for path in paths if path.suffix.lower() == SUFFIX]
    if found and len(paths) > 1:
        raise InputError("The document {name} must be opened on its own.", name=found[0].name)
    return found[0] if found else None


def save(document: Document, path: Path, draws: bool = True) -> None:
    write_json({"format": FORMAT, "version": VERSION, **to_json(document, draws)}, path)


def load(path: Path) -> Document:
    content = read_json(path, FORMAT, VERSION)
    with reading(path):
        return from_json(content)


def to_json(document: Document, draws: bool = True) -> Json:
    """With `draws`, samples drawn from a source are kept as well as their seed.

    Another numpy, or another processor, may draw other samples from the same seed.
    """
    encoder = _Encoder(draws)
    content = encoder.encode(document)
    content["samples"] = [packing.pack(samples) for samples in encoder.samples]
    if encoder.tables:
        content["tables"] = [pack_table(table, data) for table, data in encoder.tables.items()]
    return content


def from_json(value: Json, place: str = "") -> Document:
    """The inverse of `to_json`, which also takes the short forms that people write by hand.

    >>> data = {"placed": [3.2, 3.6]}  # or {"source": "ripley", "n": 50}
    >>> short = {"experiment": {"data": data, "chosen": "knn", "estimators": {"knn": {"k": 2}}}}
    >>> from_json(short).experiment.estimator.k
    2
    """
    content = codec.entries(value, ("experiment", "view", "samples", "tables"), place)
    decoder = _Decoder()
    for key, cls in (("samples", Samples), ("tables", Table)):
        items = content.pop(key, [])
        if not isinstance(items, list):
            raise codec.damaged(f"{place}.{key}", Message("There should be a list here."))
        for index, item in enumerate(items):
            decoder.shared[cls].append(decoder.decode(item, cls, f"{place}.{key}[{index}]"))
    document: Document = decoder.decode(content, Document, place)
    return document


def write_json(value: Json, path: Path) -> None:
    with replacing(path) as file:
        text = io.TextIOWrapper(file, "ascii", newline="\n")
        try:
            text.writelines(_lines(value))
        finally:
            text.detach()


def read_json(path: Path, kind: str, newest: int) -> dict[str, Json]:
    """The entries of a file whose `format` is `kind`, less that and its `version`."""
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError("{name} is larger than the limit of 1 GB.", name=path.name)
        # The hook returns to Python at each block of samples, which lets other threads run.
        content = json.loads(path.read_bytes(), object_hook=lambda entries: entries)
    except FileNotFoundError as error:
        raise InputError("There is no file called {name}.", name=str(path)) from error
    except OSError as error:
        raise InputError(
            "{name} could not be read: {cause}", name=path.name, cause=error.strerror
        ) from error
    except InputError:
        raise
    except (ValueError, RecursionError) as error:
        raise InputError(
            "{name} is damaged or cut short: it cannot be read from line {line} on.",
            name=path.name,
            line=getattr(error, "lineno", 1),
        ) from error
    if not isinstance(content, dict) or content.pop("format", None) != kind:
        raise InputError("{name} is not a Density Explorer file of this kind.", name=path.name)
    with reading(path):
        version = codec.decode(content.pop("version", None), int, "version")
    if version > newest:
        raise InputError(
            "{name} was saved by a newer Density Explorer. Update the program to open it.",
            name=path.name,
        )
    return content


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turn a refusal of some part of a file into one that names the file."""
    try:
        yield
    except (InputError, RecursionError) as error:
        deep = Message("Its entries are nested too deeply.")
        cause = error.message if isinstance(error, InputError) else deep
        raise InputError("{name} is damaged. {cause}", name=path.name, cause=cause) from error


def _lines(value: Json, indent: str = "\n") -> Iterator[str]:
    """JSON with an entry a line, and lists of plain values kept on one."""
    if isinstance(value, dict) and value:
        brackets, items = "{}", [(json.dumps(key) + ": ", item) for key, item in value.items()]
    elif isinstance(value, list) and value and _holds_entries(value[0]):
        brackets, items = "[]", [("", item) for item in value]
    else:
        yield json.dumps(value, allow_nan=False)
        return
    for index, (key, item) in enumerate(items):
        yield f"{',' if index else brackets[0]}{indent} {key}"
        yield from _lines(item, indent + " ")
    yield indent + brackets[1]


def _holds_entries(value: Json) -> bool:
    return isinstance(value, dict) or (isinstance(value, list) and any(map(_holds_entries, value)))


class _Encoder(codec.Encoder):
    def __init__(self, draws: bool) -> None:
        self.draws = draws
        self.samples: dict[Samples, int] = {}  # each set once, however many pins share it
        self.tables: dict[Table, Data] = {}  # likewise, each with the first data that uses it

    def encode(self, value: Any, hint: Any = None) -> Json:
        if isinstance(value, Samples):
            return self.samples.setdefault(value, len(self.samples))
        if isinstance(value, Table):
            return list(self.tables).index(value)
        if isinstance(value, Data):
            for table in filter(None, (value.table, value.test_table)):
                self.tables.setdefault(table, value)
        content = super().encode(value, hint)
        if isinstance(value, Estimator):
            return {value.name: content}
        if isinstance(value, Experiment):
            content["estimators"] = {k: v for one in content["estimators"] for k, v in one.items()}
        if isinstance(value, Data) and value.placed is None and self.draws:
            content["drawn"] = self.encode(value.stored)
        return content


class _Decoder(codec.Decoder):
    def __init__(self) -> None:
        self.shared: dict[type, list[Any]] = {Samples: [], Table: []}  # referred to by index

    def decode_one(self, value: Json, hint: Any, place: str, records: list[type]) -> Any:
        if hint in self.shared and type(value) is int:
            if not 0 <= value < len(self.shared[hint]):
                raise InputError("There is no set of samples with this number.")
            return self.shared[hint][value]
        if hint is Table:
            return unpack_table(value, place)
        if hint is Samples:
            return packing.unpack(value, place)
        if hint is Source and isinstance(value, str):
            return source_named(value)
        if hint is Source and isinstance(value, dict):
            value = {"name": OWN, **value}
        if hint is Estimator:
            estimators = list(_estimators(value, place).values())
            if len(estimators) != 1:
                raise InputError("There should be one estimator here.")
            return estimators[0]
        if hint is Data and isinstance(value, dict):
            return self._data(dict(value), place)
        if hint is Experiment and isinstance(value, dict):
            return self._experiment(value, place)
        return checked(super().decode_one(value, hint, place, records))

    def _experiment(self, value: dict[str, Json], place: str) -> Experiment:
        given = _estimators(value.get("estimators", {}), f"{place}.estimators")
        every = tuple(given.get(name) or kind() for name, kind in estimator_types().items())
        experiment: Experiment = checked(self.record(value, Experiment, place, estimators=every))
        codec.entries({experiment.chosen: {}}, estimator_types(), f"{place}.chosen")
        return experiment

    def _data(self, value: dict[str, Json], place: str) -> Data:
        saved = self.decode(value.pop("drawn", None), Samples | None, f"{place}.drawn")
        data: Data = checked(self.record(value, Data, place))
        if "dimensions" not in value:
            owner = data.source if data.placed is None else data.placed
            assert owner is not None
            data = replace(data, dimensions=owner.dimensions)
        if saved is None or data.placed is not None or _same(saved, data.stored):
            return data
        notice = Message(
            "These are the samples as they were saved. "
            "This computer would draw other ones from the same seed."
        )
        origin = replace(data.origin, notices=(*data.origin.notices, notice))
        kept: Data = checked(replace(data, placed=saved, origin=origin))
        return kept


def _estimators(value: Json, place: str) -> dict[str, Estimator]:
    """Estimators from their values by name. Each checks its own."""
    found = {}
    for name, values in codec.entries(value, estimator_types(), place).items():
        kind = estimator_types()[name]
        with codec.at(f"{place}.{name}"):
            found[name] = kind(**codec.entries(values, kind.parameters(), f"{place}.{name}"))
    return found


def _same(first: Samples, second: Samples) -> bool:
    return np.array_equal(first.points, second.points) and np.array_equal(first.codes, second.codes)
