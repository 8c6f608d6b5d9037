"""Every number of a setup in one place, for the command line and for exports."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from explorer.compute.error_names import get_error_name
from explorer.compute.errors import errors
from explorer.core import decision
from explorer.core.arrays import Point
from explorer.core.error_rates import Measure
from explorer.core.estimators import estimator_types
from explorer.core.gallery import title_of
from explorer.core.parameters import Value
from explorer.model.data import Data
from explorer.model.experiment import Setup
from explorer.model.resolve import notices, resolve
from explorer.text import number, tr


def report(setup: Setup, points: Sequence[Point] = ()) -> dict[str, Any]:
    """The documented keys. None stands for a value that does not apply; one may be infinite."""
    data, fit = setup.data, resolve(setup)
    at = [_at(setup, point) for point in points]
    rates, origin = errors(setup), data.origin
    unused = {name: None for kind in estimator_types().values() for name in kind.parameters()}
    return {
        "n": len(data),
        "dimensions": data.dimensions,
        "classes": dict(zip(data.classes, fit.samples.counts.tolist(), strict=True)),
        "columns": {
            "x": origin.x,
            "y": origin.y if data.dimensions == 2 else None,
            "label": origin.label,
        },
        "skipped_rows": list(origin.skipped_rows),
        "settings": {
            "estimator": fit.estimator.name,
            **unused,
            **effective_values(setup),
            "standardize": setup.standardize,
            "priors": dict(zip(data.classes, fit.problem.priors.tolist(), strict=True)),
            "source": data.truth.name if data.truth else None,
            "seed": data.seed if data.placed is None else None,
        },
        "notices": [str(notice) for notice in (*notices(setup), *rates.notices)],
        "normals": [
            {
                "class": data.classes[part.class_index],
                "weight": float(part.weight),
                "mean": part.mean.tolist(),
                "covariance": part.covariance.tolist(),
            }
            for part in fit.parts()
        ],
        "at": at,
        "errors": rates.figures(),
        "folds": rates.fold_count,
    }


def effective_values(setup: Setup) -> dict[str, Value]:
    """The parameters that have an effect, with every rule turned into its number."""
    fit = resolve(setup)
    values = fit.estimator.values().items()
    return {name: value for name, value in values if fit.estimator.offers(name, fit.problem)}


def error_table(setup: Setup) -> tuple[list[str], list[list[object]]]:
    """A header and a row for each figure that applies, with its interval where it has one."""
    rates = errors(setup)
    rows: list[list[object]] = []
    for key, value in rates.figures().items():
        name, measure = str(get_error_name(key, rates.fold_count)), getattr(rates, key)
        if isinstance(measure, Measure):
            rows.append([name, value, measure.low, measure.high, measure.judged])
        elif isinstance(value, list):
            rows.append([name, None, *value, None])
        elif value is not None:
            rows.append([name, value, None, None, None])
    return [tr("figure"), tr("value"), tr("low"), tr("high"), tr("samples judged")], rows


def describe_settings(setup: Setup) -> list[tuple[str, str]]:
    """Each setting that has an effect, as its control words it, and its value."""
    data, fit = setup.data, resolve(setup)
    estimator, described = fit.estimator, []
    for name, value in effective_values(setup).items():
        options = estimator.parameters()[name].options
        shown = str(options[value].label) if isinstance(value, str) else shown_value(value)
        if value is not None and value is not False:
            described.append((str(estimator.label(name, data.dimensions)), shown))
    if setup.standardize:
        described.append((tr("Standardised axes"), shown_value(True)))
    return described + describe_data(data)


def describe_data(data: Data) -> list[tuple[str, str]]:
    described = []
    if data.priors is not None:
        described.append((tr("Priors"), ", ".join(map(number, data.priors))))
    if data.truth is not None:
        described.append((tr("Source"), str(title_of(data.truth))))
    if data.placed is None:
        described.append((tr("Seed"), str(data.seed)))
    return described


def shown_value(value: object, digits: int = 6) -> str:
    if isinstance(value, bool):
        return tr("yes") if value else tr("no")
    if isinstance(value, tuple | list):
        shown = ", ".join(shown_value(each, digits) for each in value)
        return shown if len(value) == 1 else f"({shown})"
    return number(value, digits) if isinstance(value, float) else str(value)


def _at(setup: Setup, point: Point) -> dict[str, Any]:
    fit, classes = resolve(setup), setup.data.classes
    where = fit.checked_points([point])
    scores, winner = fit.scores(where), int(fit.decide(where)[0])
    posterior = dict(zip(classes, decision.posterior(scores)[:, 0].tolist(), strict=True))
    return {
        "x": list(point),
        "density": dict(zip(classes, fit.density(where)[:, 0].tolist(), strict=True)),
        "posterior": None if np.isneginf(scores).all() else posterior,
        "decision": None if winner == decision.UNDECIDED else classes[winner],
    }
