"""A column's words and numbers as classes."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np

from explorer.core.arrays import Mask, blocks
from explorer.files.tables.cells import fold_name
from explorer.model.table import NO_WORD, Column, ColumnType
from explorer.text import Message, format_list

_ALWAYS_CLASSES = ("none", "nil", "无", "空")  # missing in place of a number, but fair class names


def read_labels(column: Column, data_mask: Mask | None = None) -> Column:
    """The column with the words of the rows in `data_mask`, sorted and assigned to classes."""
    column = column.encode_numbers()
    assert column.codes is not None
    codes = column.codes if data_mask is None else np.where(data_mask, column.codes, NO_WORD)
    # `bincount` copies its input as larger integers, which is slow for a whole column.
    size = len(column.words) + 1
    parts = (np.bincount(codes[rows] + 1, minlength=size) for rows in blocks(len(codes), 4))
    counts: Counter[str] = Counter()
    for word, count in zip(column.words, sum(parts, np.zeros(size, int))[1:].tolist(), strict=True):
        counts[word] += count
    counts = +counts
    markers = {w for w, name in zip(column.words, column.class_names, strict=True) if name is None}
    if column.type is ColumnType.CATEGORY:  # the file declares the classes
        class_names, notices = (
            {word: word for word in counts if word not in markers},
            list[Message](),
        )
    else:
        class_names, notices = _assign_classes(counts, markers & counts.keys())
    words = sorted(counts, key=lambda word: (get_sort_key(class_names.get(word) or word), word))
    if tuple(words) != column.words:
        indices = {word: index for index, word in enumerate(words)}
        lookup = [*(indices.get(word, NO_WORD) for word in column.words), NO_WORD]
        codes = np.array(lookup, np.int16).take(codes)
    return replace(
        column,
        words=tuple(words),
        codes=codes,
        class_names=tuple(map(class_names.get, words)),
        notices=(*column.notices, *notices),
    )


def _assign_classes(
    counts: Counter[str], markers: set[str]
) -> tuple[dict[str, str], list[Message]]:
    """The class of each word that is not missing, and a notice for each merger or marker kept."""
    names = counts.keys() - markers
    accepted = {
        w for w in markers if fold_name(w) in _ALWAYS_CLASSES or (w == "-" and "+" in names)
    }
    doubtful = sorted(word for word in markers - accepted if _is_class(word, names, counts))
    notices = [Message("“{label}” was read as a class, not as missing.", label=w) for w in doubtful]
    groups: dict[str, list[str]] = {}
    for word in sorted({*names, *accepted, *doubtful}):
        groups.setdefault(fold_name(word), []).append(word)
    if len(groups) == 1:
        return {word: word for words in groups.values() for word in words}, notices
    class_names: dict[str, str] = {}
    for words in groups.values():
        name = max(words, key=lambda word: (counts[word], -len(word), word.isascii(), word))
        class_names |= dict.fromkeys(words, name)
        if len(words) > 1:
            notice = Message(
                "The labels {labels} were merged into “{name}”.",
                labels=format_list([f"“{word}”" for word in words]),
                name=name,
            )
            notices.append(notice)
    return class_names, notices


def _is_class(marker: str, names: set[str], counts: Counter[str]) -> bool:
    """Whether a missing-value marker is a code like the others (EU, NA), or the second class."""
    if len(names) == 1 and 4 * counts[marker] >= max(counts.total(), 8):
        return True
    return bool(names) and all(re.fullmatch("[A-Z]{2}", word) for word in (marker, *names))


def get_sort_key(name: str) -> tuple[float, list[str]]:
    """Sorts −1 before 1, and class 2 before class 10."""
    folded = fold_name(name)
    if re.fullmatch(r"-?[0-9]+(\.[0-9]+)?(e[-+][0-9]+)?", folded):
        return float(folded), []
    parts = re.split(r"([0-9]+)", folded)
    return np.inf, [part.zfill(30) if index % 2 else part for index, part in enumerate(parts)]
