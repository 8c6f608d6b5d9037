"""The 1-D estimate as a polyline with its true steps and peaks, and the area under it."""

from dataclasses import replace

import numpy as np

from explorer.core.arrays import Floats, Indices, blocks
from explorer.core.exhibits import Curve
from explorer.core.grid import Grid
from explorer.core.neighbours.base import NeighbourFit
from explorer.core.neighbours.line import Line
from explorer.core.neighbours.metrics import slack

_BESIDE = 4  # so many slacks from a step, its two samples no longer tie


def stepped_curve(fit: NeighbourFit, grid: Grid, steps: bool) -> Curve:
    """Through the grid, the peaks and the kinks; with `steps`, the votes change at the kinks.

    Where there are more of these than cells, a cell keeps the highest peak of each class, and
    its kinks only if they are few.
    """
    centres = grid.axes()[0]
    plain, beside = [centres], []
    for line in fit.searches:
        assert isinstance(line, Line)
        if not line.size:
            continue
        k = min(fit.k, line.size)
        x, radii, codes, cells = _runs_in_view(line, k, grid)
        if len(x) > 2 * grid.size:
            groups = cells * line.classes + codes
            least = np.full(grid.size * line.classes, np.inf)
            np.minimum.at(least, groups, radii)
            highest = np.flatnonzero(radii == least[groups])
            x = x[highest[np.unique(groups[highest], return_index=True)[1]]]
        plain.append(x)

        x, radii, _, cells = _runs_in_view(line, k + 1, grid)
        wide = radii > _BESIDE * slack(radii, np.abs(x))  # the others are spikes
        x, radii, cells = x[wide], radii[wide], cells[wide]
        room = _BESIDE * slack(radii, np.abs(x))
        kept = np.diff(x, prepend=-np.inf) > 2 * room
        if kept.sum() > 2 * grid.size:
            kept &= np.bincount(cells[kept], minlength=grid.size)[cells] <= 2
        if steps:
            beside.append((x[kept], room[kept]))
        else:
            plain.append(x[kept])

    x = np.unique(np.concatenate(plain))
    if not beside:
        return fit.curve_through(x)
    kinks, room = beside[0]
    clear = (kinks - room).searchsorted(x, "right") == (kinks + room).searchsorted(x)
    asked = np.concatenate([x[clear], kinks - room, kinks + room])
    order = asked.argsort()
    shown = np.concatenate([x[clear], kinks, kinks])[order]
    return replace(fit.curve_through(asked[order]), x=np.maximum.accumulate(shown))


def _runs_in_view(line: Line, k: int, grid: Grid) -> tuple[Floats, Floats, Indices, Indices]:
    """The centre, the radius, the first sample's class and the cell of each run of k samples."""
    low, high = grid.bounds[0]
    x, radii = line.runs(k)
    seen = slice(x.searchsorted(low), x.searchsorted(high, "right"))
    cells = np.minimum((x[seen] - low) / grid.steps[0], grid.size - 1).astype(np.intp)
    return x[seen], radii[seen], line.codes[seen].astype(np.intp), cells


def areas_between(fit: NeighbourFit, low: float, high: float) -> Floats:
    """∫ p̂(x|ω_i) dx from `low` to `high`, exactly, (M,).

    Between a peak and a kink the votes are constant and r changes as fast as x does, so
    ∫ k_i/(2 N_i r) dx = k_i/(2 N_i) · |log r₁/r₀|.
    """
    areas = []
    for line in fit.searches:
        assert isinstance(line, Line)
        area = np.zeros(line.classes)
        areas.append(area)
        if not line.size:
            continue
        k = min(fit.k, line.size)
        x, radii = np.empty((2, 2 * (line.size - k) + 1))
        x[::2], radii[::2] = line.runs(k)
        x[1::2], radii[1::2] = line.runs(k + 1)
        seen = (x > low) & (x < high)
        ends = line.count(np.array([[low], [high]]), [k], fit.metric)[1][0] * line.units
        x = np.concatenate([[low], x[seen], [high]])
        radii = np.concatenate([ends[:1], radii[seen], ends[1:]])
        pieces = np.flatnonzero(radii[1:] != radii[:-1])
        for part in blocks(len(pieces), 1):
            left, right = pieces[part], pieces[part] + 1
            votes = line.count((x[left] + x[right])[:, None] / 2, [k], fit.metric)[0][:, 0]
            with np.errstate(divide="ignore"):
                growth = np.abs(np.log(radii[right] / radii[left]))
            endless = np.isinf(growth)
            area += votes @ np.where(endless, 0.0, growth) / (2 * np.maximum(line.counts, 1))
            area[votes[:, endless].any(axis=1)] = np.inf
    return np.concatenate(areas)
