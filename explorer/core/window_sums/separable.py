"""The normal window is a product of one factor an axis, so its sums are matrix products."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from explorer.core.arrays import Floats, blocks, hold_above, short_rows
from explorer.core.window_sums.cloud import Cloud, power_of_two, ranks, squared_gaps
from explorer.core.windows import GAUSSIAN

SPLINE_FLOOR = 1e-6  # as a part of the peak
_SPLINE_REACH = 7.0
_MOST_NODES = 2200  # along an axis
_ORDER = 26  # Chebyshev nodes across a box of side 4h give 13 digits
_ONE_THREAD = 1 << 18  # multiplications, up to which OpenBLAS uses no other
_SHALLOW = 256  # terms in a sum, up to which small products are as quick as a large one
_BAND = 64  # grid lines in one matrix product


@dataclass(frozen=True, eq=False)
class Lattice:
    """Weights on a product of ascending nodes, which are measured from the cloud's centre."""

    nodes: tuple[Floats, ...]
    weights: NDArray[Any]
    steps: Floats
    heaviest: float = 0.0  # of the boxes of an expansion

    @property
    def nbytes(self) -> int:
        return self.weights.nbytes


@dataclass(frozen=True)
class Precision:
    """Each factor is raised by e^lift, so that terms down to e^−deepest survive their product."""

    dtype: type[np.floating[Any]]
    lift: float
    deepest: float
    floor: float  # smaller sums are spoilt by the terms that were held at e^−deepest
    error: float


DOUBLE = Precision(np.float64, 300, 640, math.exp(-600), 0.0)
SINGLE = Precision(np.float32, 35, 78, math.exp(-58), 5e-5)


@short_rows()
def product_sums(
    cloud: Cloud, widths: Floats, axes: list[Floats], precision: Precision = DOUBLE
) -> NDArray[Any]:
    """Every term of the sums on a 2-D grid."""
    reach, dtype = math.sqrt(2 * precision.deepest), precision.dtype
    places = cloud.in_widths(cloud.axes, widths)
    x, y = ((axis - c) / w for axis, c, w in zip(axes, cloud.centre, widths, strict=True))

    def lifted(lines: Floats, samples: Floats) -> NDArray[Any]:
        decay = GAUSSIAN.decay(squared_gaps(np.clip(lines, -1e140, 1e140)[None], samples[None]))
        np.subtract(precision.lift, decay, out=decay)
        return np.asarray(
            np.exp(hold_above(decay, precision.lift - precision.deepest), dtype=dtype)
        )

    sums: NDArray[Any] = np.zeros((len(x), len(y)), dtype)
    for part in blocks(len(cloud), 1, 1024):
        along, across = places[:, part]
        rising = lifted(y, across).T * cloud.weights[part, None].astype(dtype)
        band = _BAND if x[-1] - x[0] > 4 * reach else len(x)
        for rows in blocks(len(x), 1, band):
            near = slice(*along.searchsorted([x[rows][0] - reach, x[rows][-1] + reach]))
            if near.start < near.stop:
                _add_product(lifted(x[rows], along[near]), rising[near], sums[rows])
    # Subnormal numbers are very slow.
    hold_above(sums, math.exp(2 * precision.lift - precision.deepest))
    sums *= math.exp(-2 * precision.lift)
    return sums


def spline_lattice(cloud: Cloud, widths: Floats) -> Lattice | None:
    """The 2-D samples spread over nodes at most h/3 apart by cubic B-splines, if few enough.

    The weights are positive, and every sample gains the same variance, which the window gives back.
    """
    steps = np.array([power_of_two(width / 3) for width in widths])

    def make() -> Lattice | None:
        places = cloud.in_widths(cloud.axes, steps)
        cells = np.floor(places)
        nodes, starts = [], []
        for axis in cells:
            occupied, rank = ranks(axis)
            own = np.unique(occupied[:, None] + np.arange(-1, 3))
            if len(own) > _MOST_NODES or np.abs(own).max() > 1e15:
                return None
            nodes.append(own)
            starts.append(own.searchsorted(occupied - 1).take(rank))
        width = len(nodes[1])
        weights = np.zeros(len(nodes[0]) * width)
        for part in blocks(len(cloud), 16):
            along, across = (_cubic(axis) for axis in places[:, part] - cells[:, part])
            corner = starts[0][part] * width + starts[1][part]
            for i, share in enumerate(along * cloud.weights[part]):
                for j in range(4):
                    np.add.at(weights[i * width + j :], corner, share * across[j])
        weights[weights < 1e-12] = 0  # subnormal numbers are very slow
        placed = tuple(own * step for own, step in zip(nodes, steps, strict=True))
        return Lattice(placed, weights.reshape(-1, width).astype(np.float32), steps)

    return cloud.derived(("spline", *steps), make)


def _cubic(t: Floats) -> Floats:
    s = 1 - t
    t3, s3 = t * t * t, s * s * s
    return np.array([s3 / 6, 2 / 3 - t * t + t3 / 2, 2 / 3 - s * s + s3 / 2, t3 / 6])


def spline_sums(cloud: Cloud, lattice: Lattice, widths: Floats, axes: list[Floats]) -> NDArray[Any]:
    """Sums on a 2-D grid, in single precision, within 0.03% of the peak."""
    narrowed = np.sqrt(widths**2 - lattice.steps**2 / 3)
    sums = lattice.weights.T
    for j in (1, 0):
        lines, nodes = (axes[j] - cloud.centre[j]) / narrowed[j], lattice.nodes[j] / narrowed[j]
        smoothed = np.empty((len(lines), sums.shape[1]), np.float32)
        band = _BAND // 2 if lines[-1] - lines[0] > 20 * _SPLINE_REACH else _BAND
        for rows in blocks(len(lines), 1, band):
            ends = lines[rows][0] - _SPLINE_REACH, lines[rows][-1] + _SPLINE_REACH
            near = slice(*nodes.searchsorted(ends))
            squares = np.minimum(squared_gaps(lines[None, rows], nodes[None, near]), 60)
            factors = np.exp(squares.astype(np.float32) * np.float32(-0.5))
            factors *= np.float32(widths[j] / narrowed[j])
            _small_products(factors, sums[near], smoothed[rows])
        sums = smoothed.T
    return sums.T


def _small_products(left: NDArray[Any], right: NDArray[Any], out: NDArray[Any]) -> None:
    """`left @ right` in pieces that BLAS keeps on one thread: waking a second can take 10 ms."""
    width = max(16, _ONE_THREAD // max(1, left.size) // 16 * 16)
    count = right.shape[1] // width
    whole = count * width
    pieces, results = (
        each[:, :whole].reshape(len(each), count, width).swapaxes(0, 1) for each in (right, out)
    )
    np.matmul(left, pieces, out=results)
    np.matmul(left, right[:, whole:], out=out[:, whole:])


def _add_product(left: NDArray[Any], right: NDArray[Any], sums: NDArray[Any]) -> None:
    if len(right) > _SHALLOW:
        sums += left @ right
        return
    right, found = np.ascontiguousarray(right), np.empty((_BAND, sums.shape[1]), sums.dtype)
    for rows in blocks(len(left), 1, _BAND):
        _small_products(left[rows], right, found[: rows.stop - rows.start])
        sums[rows] += found[: rows.stop - rows.start]


def expansion_size(cloud: Cloud, widths: Floats) -> Floats:
    """About how many nodes an expansion has along each axis, outliers aside."""
    spans = np.minimum(np.diff(cloud.bounds)[:, 0], 16 * cloud.breadth)
    return np.asarray(_ORDER * (spans / _box_sides(widths) + 1))


def _box_sides(widths: Floats) -> Floats:
    return np.array([power_of_two(4 * width) for width in widths])


def expansion(cloud: Cloud, widths: Floats) -> Lattice | None:
    """Each box of samples replaced by weights on Chebyshev nodes (Fong and Darve, 2009)."""
    sides = _box_sides(widths)

    def make() -> Lattice | None:
        places = cloud.in_widths(cloud.axes, sides)
        cells = np.floor(places)
        occupied, rank = zip(*map(ranks, cells), strict=True)
        shape = [len(each) for each in occupied]
        max_nodes = min(_MOST_NODES**2, cloud.max_expansion_nodes)
        if math.prod(shape) * _ORDER ** len(shape) > max_nodes or np.abs(cells).max() > 1e12:
            return None
        box = np.ravel_multi_index(rank, shape)
        order = np.argsort(box.astype(np.uint16) if len(shape) == 2 else box, kind="stable")
        box, inner = box[order], (2 * (places - cells) - 1).take(order, axis=1)
        weights = cloud.weights[order]
        moments = np.zeros((math.prod(shape), *[_ORDER] * len(shape)))
        for part in blocks(len(box), 1, 4096):
            powers = np.polynomial.chebyshev.chebvander(inner[:, part], _ORDER - 1)
            present, starts = np.unique(box[part], return_index=True)
            weighted = powers[0] * weights[part, None]
            if len(shape) == 1:
                moments[present] += np.add.reduceat(weighted, starts)
                continue
            for each, a, b in zip(present, starts, [*starts[1:], None], strict=True):
                moments[each] += weighted[a:b].T @ powers[1, a:b]
        roots = np.polynomial.chebyshev.chebpts1(_ORDER)
        to_nodes = np.polynomial.chebyshev.chebvander(roots, _ORDER - 1) * (2 / _ORDER)
        to_nodes[:, 0] /= 2
        table = moments @ to_nodes.T
        if len(shape) == 2:
            table = (to_nodes @ table).reshape(*shape, _ORDER, _ORDER).transpose(0, 2, 1, 3)
        nodes = tuple(
            ((each[:, None] + (roots + 1) / 2) * side).ravel()
            for each, side in zip(occupied, sides, strict=True)
        )
        heaviest = float(np.bincount(box, weights).max())
        return Lattice(nodes, table.reshape([len(each) for each in nodes]), sides, heaviest)

    return cloud.derived(("expansion", *sides), make)


@short_rows()
def expanded_sums(
    cloud: Cloud, lattice: Lattice, widths: Floats, points: Floats
) -> tuple[Floats, Floats]:
    """Sums at points (n, d), and the size of their error."""
    queries = cloud.in_widths(points.T, widths)
    nodes = [own / width for own, width in zip(lattice.nodes, widths, strict=True)]
    # Queries go in compact groups, each of which needs only the boxes nearby.
    side = 4.0 if len(points) > 2000 else 12.0
    cells = np.floor(queries / side)
    order = np.lexsort(cells)
    cuts = np.flatnonzero(np.diff(cells.take(order, axis=1)).any(axis=0)) + 1
    sums = np.zeros(len(points))
    for group in np.split(order, cuts):
        low = cells[:, group[0]] * side
        spans = [own.searchsorted([a - 8, a + side + 8]) for own, a in zip(nodes, low, strict=True)]
        near = tuple(slice(*span) for span in spans)
        weights = lattice.weights[near]
        if not weights.size:
            continue
        for part in blocks(len(group), len(weights), 1 << 15):
            at = group[part]
            factors = [
                GAUSSIAN.at_square(squared_gaps(axis[None, at], own[None, span]))
                for axis, own, span in zip(queries, nodes, near, strict=True)
            ]
            found = factors[0] @ weights
            sums[at] = found if len(nodes) == 1 else np.einsum("ij,ij->i", found, factors[1])
    return sums, lattice.heaviest * (3e-14 + 1e-16 * np.abs(queries).max(axis=0))
