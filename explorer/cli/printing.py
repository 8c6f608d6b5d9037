"""A report as JSON, or as tables for people."""

import json
import math
from typing import Any

from explorer.cli.console import aligned, printable
from explorer.compute.error_names import get_error_name
from explorer.compute.report import describe_settings, shown_value
from explorer.model.experiment import Setup
from explorer.text import tr

Rows = list[list[str]]


def as_json(report: dict[str, Any]) -> str:
    """In ASCII, so that it parses whatever encoding the reader assumes."""
    return json.dumps(_finite(report), indent=2, allow_nan=False)


def as_tables(report: dict[str, Any], setup: Setup) -> str:
    sections = [
        (tr("N = {n}, in {d}-D", n=report["n"], d=report["dimensions"]), _classes(report)),
        (tr("Columns"), [[axis, name] for axis, name in report["columns"].items() if name]),
        (str(setup.estimator.title), [list(pair) for pair in describe_settings(setup)]),
        (tr("Fitted normal densities"), _normals(report)),
        *((_heading(point), _point(point)) for point in report["at"]),
        (tr("Errors"), _errors(report)),
        (tr("Notices"), [[notice] for notice in report["notices"]]),
    ]
    return "\n\n".join(
        "\n".join([printable(title), *aligned(rows, "  ")]) for title, rows in sections if rows
    )


def _classes(report: dict[str, Any]) -> Rows:
    priors = report["settings"]["priors"]
    rows = [[name, str(n), shown_value(priors[name])] for name, n in report["classes"].items()]
    return [[tr("class"), tr("samples"), tr("prior")], *rows]


def _normals(report: dict[str, Any]) -> Rows:
    spread = tr("variance") if report["dimensions"] == 1 else tr("covariance")
    rows = [
        [
            normal["class"],
            shown_value(normal["weight"]),
            shown_value(normal["mean"], 9),
            shown_value(normal["covariance"]),
        ]
        for normal in report["normals"]
    ]
    return rows and [[tr("class"), tr("weight"), tr("mean"), spread], *rows]


def _heading(point: dict[str, Any]) -> str:
    x = shown_value(point["x"], 15)
    if len(point["density"]) == 1:
        return tr("At x = {x}", x=x)
    if point["decision"] is None:
        return tr("At x = {x}: undecided", x=x)
    return tr("At x = {x}: decide {name}", x=x, name=point["decision"])


def _point(point: dict[str, Any]) -> Rows:
    posterior = point["posterior"] or {}
    rows = [
        [name, shown_value(density), shown_value(posterior.get(name, math.nan))]
        for name, density in point["density"].items()
    ]
    return [[tr("class"), tr("density"), tr("posterior")], *rows]


def _errors(report: dict[str, Any]) -> Rows:
    def shown(value: float | list[float]) -> str:
        if isinstance(value, list):
            return tr("{low} to {high}", low=value[0], high=value[1])
        return shown_value(value, 4)

    return [
        [str(get_error_name(key, report["folds"])), shown(value)]
        for key, value in report["errors"].items()
        if value is not None
    ]


def _finite(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_finite(item) for item in value]
    return str(value) if isinstance(value, float) and math.isinf(value) else value
