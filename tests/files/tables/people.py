"""A made-up class list, and helpers that read loaded data."""

import numpy as np

_RNG = np.random.default_rng(7)
SEXES = ["female", "male"] * 8
HEIGHTS = (_RNG.normal(163, 4, 16) + np.arange(16) % 2 * 12).round(1).tolist()
WEIGHTS = (_RNG.normal(52, 4, 16) + np.arange(16) % 2 * 14).round(1).tolist()
POINTS = [[*pair] for pair in zip(HEIGHTS, WEIGHTS, strict=True)]
FEMALE, MALE = POINTS[::2], POINTS[1::2]


def build_rows(columns, has_header=True):
    """Rows from a dictionary of columns."""
    return [[*columns]] * has_header + [[*row] for row in zip(*columns.values(), strict=True)]


def get_points_by_class(samples):
    return {name: samples.of_class(i).tolist() for i, name in enumerate(samples.classes)}


def get_labels(samples):
    return [samples.classes[code] for code in samples.codes]


def get_notices(data):
    return " ".join(map(str, (*data.reading_notices, *data.origin.notices)))
