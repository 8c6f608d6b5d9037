"""An estimate turned into a source, so that placed or loaded samples get a truth of their own."""

from dataclasses import dataclass

import numpy as np

from explorer.core.arrays import ROUND_OFF, Floats, Indices
from explorer.core.components import Component, Normal, Uniform
from explorer.core.estimators.histogram import HistogramFit
from explorer.core.estimators.ml import CauchyFit
from explorer.core.estimators.parzen import ParzenFit
from explorer.core.fit import Fit
from explorer.core.neighbours.base import NeighbourFit
from explorer.core.sources import Source
from explorer.core.subsampling import select_rows
from explorer.core.windows import BOX, GAUSSIAN, Window
from explorer.text import InputError, Message

FITTED = "fitted"  # the name of such a source
MAX_PARTS = 360  # over all classes: every integral and picture of the source pays for each


@dataclass(frozen=True, eq=False)
class Bumps:
    """An estimate as the mean of one window for each sample."""

    centres: Floats  # (N, d)
    window: Window
    widths: Floats  # (d,), h in the data's own units


def bumps_of(fit: Fit, points: Floats) -> Bumps | None:
    """The bumps of some of its samples. A histogram's is a box centred on the sample's bin."""
    if isinstance(fit, ParzenFit):
        return Bumps(points, fit.window, fit.widths)
    if isinstance(fit, HistogramFit):
        bins = np.column_stack([fit.bins(values, axis) for axis, values in enumerate(points.T)])
        return Bumps(fit.origin + (bins + 0.5) * fit.widths, BOX, fit.widths)
    return None


def fitted_source(fit: Fit) -> Source:
    """The source, with the fit's priors, and a notice of each way that it differs from the fit."""
    classes = fit.samples.classes
    mixtures: list[list[Component]] = [[] for _ in classes]
    notices: list[Message] = []
    for part in fit.parts():
        if part.weight > ROUND_OFF:
            mixtures[part.class_index].append(Normal.of(part.weight, part.mean, part.covariance))
    for name, mixture, count in zip(classes, mixtures, fit.samples.counts, strict=True):
        if not mixture and not count:
            raise InputError("Class {name} has no samples, so it has no density to use.", name=name)
    if isinstance(fit, CauchyFit):
        mixtures = [_like_cauchy(each.location, fit.scale) for each in fit.likelihoods.values()]
        notices.append(Message("Normals of many widths stand in for the Cauchy density, to 1%."))
    elif not any(mixtures):
        mixtures = _windows(fit, notices)
    priors = tuple(fit.problem.priors.tolist())
    return Source(FITTED, classes, tuple(map(tuple, mixtures)), priors, tuple(notices))


def _like_cauchy(location: float, scale: float) -> list[Component]:
    """A Cauchy variable is a normal one divided by another, z. This leaves out |z| < 0.008."""
    divisors = np.geomspace(0.01, 4, 16)
    return [Normal.round((location,), scale / z, z * np.exp(-z * z / 2)) for z in divisors]


def _windows(fit: Fit, notices: list[Message]) -> list[list[Component]]:
    bumps, samples = bumps_of(fit, fit.samples.points), fit.samples
    if bumps is None:
        assert isinstance(fit, NeighbourFit)
        bumps = Bumps(samples.points, GAUSSIAN, _cell_deviations(fit))
        notices.append(
            Message(
                "The source gives each sample a normal window with the spread of a typical cell,"
                " since k/(NV) is no density."
            )
        )
    elif bumps.window not in (BOX, GAUSSIAN):
        notices.append(Message("Normal windows of the same variance stand in for this window."))

    keys = np.column_stack([samples.codes, bumps.centres])
    groups = _group(keys)
    merged = groups.max() >= MAX_PARTS
    if merged:
        groups = _nearby_groups(samples.codes, bumps)
        notices.append(
            Message(
                "Neighbouring windows or bins were merged into {count} normal components.",
                count=int(groups.max()) + 1,
            )
        )
    variance = np.diag(bumps.window.variances[samples.dimensions - 1] * bumps.widths**2)
    mixtures: list[list[Component]] = [[] for _ in samples.classes]
    for rows in np.split(np.argsort(groups), np.cumsum(np.bincount(groups))[:-1]):
        own, weight = bumps.centres[rows], float(len(rows))
        part: Component
        if bumps.window is BOX and not merged:
            low, high = own[0] - bumps.widths / 2, own[0] + bumps.widths / 2
            part = Uniform(weight, tuple(low.tolist()), tuple(high.tolist()))
        else:
            mean = own[0] + (own - own[0]).mean(axis=0)
            part = Normal.of(weight, mean, variance + (own - mean).T @ (own - mean) / weight)
        mixtures[samples.codes[rows[0]]].append(part)
    return mixtures


def _group(keys: Floats) -> Indices:
    """For each row, the rank of its value among the distinct rows."""
    ranks = np.zeros(len(keys), np.intp)
    for column in keys.T:
        values, within = np.unique(column, return_inverse=True)
        ranks = np.unique(ranks * len(values) + within, return_inverse=True)[1]
    return ranks


def _nearby_groups(codes: Indices, bumps: Bumps) -> Indices:
    """Group each class's windows by the finest square cells that leave few enough groups."""
    places = (bumps.centres - bumps.centres.min(axis=0)) / bumps.widths
    side = max(0.25, float(places.max()) / 2**40)
    cells = np.column_stack([codes, np.floor(places / side)])
    groups = np.arange(len(cells))
    while True:
        ranks = _group(cells)
        groups = ranks[groups]
        if ranks.max() < MAX_PARTS:
            return groups
        distinct = np.empty((ranks.max() + 1, cells.shape[1]))
        distinct[ranks] = cells
        distinct[:, 1:] //= 2
        cells = distinct


def _cell_deviations(fit: NeighbourFit) -> Floats:
    """The standard deviations, (d,), of a box as large as the median k-NN cell."""
    samples, scale, d = fit.samples, fit.problem.scale, fit.samples.dimensions
    rows = select_rows(samples, 500)
    densities = np.exp(fit.held_out_log_density(rows))
    pooled = (fit.problem.held_out_counts(rows) * densities).sum(axis=0)  # k/V
    pooled = pooled[np.isfinite(pooled) & (pooled > 0)]
    if not len(pooled):
        return scale * samples.typical_length(fit.problem.standardize) / 10
    volume = fit.k / np.median(pooled)
    return np.asarray(scale * (volume / scale.prod()) ** (1 / d) / np.sqrt(12))
