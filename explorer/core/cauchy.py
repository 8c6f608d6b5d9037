"""The likelihood of a Cauchy density's location, which can have many peaks.

See Barnett (1966), "Evaluation of the maximum-likelihood estimator where the likelihood equation
has multiple roots", Biometrika 53. Searches measure lengths in scales: u = (x − θ)/scale.
"""

import math
from dataclasses import dataclass

import numpy as np

from explorer.core.arrays import ROUND_OFF, Floats, Indices, Mask, blocks

EXACT_COUNT = 2000  # more samples than this are merged with their close neighbours for a search
_MERGED_WIDTH = 1 / 64
_REFIT_COUNT = 30  # up to here, leaving a sample out repeats the whole search
_MAX_RIVAL_PEAKS = 3  # a larger class ascends from this many of its highest peaks
_TERMS_PER_LEVEL = 1_000_000
_SHARPEST_BEND = 1.46  # the largest second derivative of u/(1 + u²)


def log_cauchy(x: Floats, location: Floats | float, scale: float) -> Floats:
    """The log density, which broadcasts."""
    return np.asarray(math.log(scale / math.pi) - 2 * np.log(np.hypot(x - location, scale)))


@dataclass(frozen=True, eq=False)
class Roots:
    """Where the log-likelihood is level, in ascending order."""

    locations: Floats
    is_peak: Mask
    best: int  # the index of the maximum; the first, if several are equally high
    unique: bool  # whether no other peak is as high
    complete: bool  # false if there were too many to follow and only the likeliest were


class CauchyLikelihood:
    """The log-likelihood of the location θ, for at least one sample and a known scale.

    >>> roots = CauchyLikelihood(np.array([-6, -5.6, 0, 0.4, 0.8, 6.5, 6.9]), 1.0).roots
    >>> roots.locations.round(3).tolist(), roots.best
    ([-5.369, -3.967, 0.398, 4.833, 6.276], 2)
    """

    def __init__(self, x: Floats, scale: float) -> None:
        self._x = np.sort(x)
        self._origin = float(self._x[len(x) // 2])
        # Peaks narrower than this cannot be told from their samples in floating point.
        self._unit = max(scale, 1e-12 * float(self._x[-1] - self._x[0]))
        self._scale = scale
        self._locations: dict[float, float] = {}  # θ̂ at other scales
        exact = (self._x - self._origin) / self._unit
        keys = exact if len(x) <= EXACT_COUNT else np.round(exact / _MERGED_WIDTH)
        starts = np.flatnonzero(np.diff(keys, prepend=-np.inf))
        self._weights = np.diff(starts, append=len(x)).astype(np.float64)
        self._u = np.add.reduceat(exact, starts) / self._weights
        self.roots = self._find_roots(exact)

    @property
    def nbytes(self) -> int:
        return self._x.nbytes + 2 * self._u.nbytes

    @property
    def location(self) -> float:
        """θ̂."""
        return float(self.roots.locations[self.roots.best])

    @property
    def held_out_cost(self) -> float:
        """Roughly how many terms one sample of `held_out_locations` sums."""
        return 1e5 if len(self._x) <= _REFIT_COUNT else 20.0 * len(self._u)

    def at(self, locations: Floats) -> Floats:
        """The log-likelihood at each θ, (n,), from the merged samples where there are many."""
        merged = self._origin + self._unit * self._u
        result = np.empty(len(locations))
        for block in blocks(len(locations), len(merged)):
            result[block] = log_cauchy(merged, locations[block, None], self._scale) @ self._weights
        return result

    def locate(self, scale: float) -> float:
        """Return θ̂ at a `scale` close to the fitted one."""
        if scale == self._scale:
            return self.location
        if scale not in self._locations:
            if self._needs_search(scale):
                self._locations[scale] = CauchyLikelihood(self._x, scale).location
            else:
                self._locations[scale] = float(self._ascend(scale, None)[0])
        return self._locations[scale]

    def held_out_locations(self, left_out: Floats, scale: float | None = None) -> Floats:
        """Return θ̂ without each of the values `left_out`, (n,), at `scale` or the fitted one.

        There must be two samples or more.
        """
        scale = scale or self._scale
        values, inverse = np.unique(left_out, return_inverse=True)
        if self._needs_search(scale):
            subsets = (np.delete(self._x, row) for row in np.searchsorted(self._x, values))
            locations = [CauchyLikelihood(subset, scale).location for subset in subsets]
        else:
            slices = blocks(len(values), _MAX_RIVAL_PEAKS * len(self._u))
            locations = [x for block in slices for x in self._ascend(scale, values[block]).tolist()]
        return np.array(locations)[inverse]

    def compute_quartile_range(self) -> float:
        return float(self._interpolate_quartile_ranges(np.array([len(self._x)]), len(self._x))[0])

    def compute_held_out_quartile_ranges(self, left_out: Floats) -> Floats:
        """Return the interquartile range without each of the values `left_out`, (n,)."""
        if len(self._x) < 2:
            return np.zeros(len(left_out))
        return self._interpolate_quartile_ranges(self._x.searchsorted(left_out), len(self._x) - 1)

    def _interpolate_quartile_ranges(self, skipped_ranks: Indices, size: int) -> Floats:
        """Return the range of the `size` sorted values that remain without each skipped rank."""
        quartiles = []
        for position in (0.25 * (size - 1), 0.75 * (size - 1)):
            ranks = math.floor(position), math.ceil(position)
            below, above = (self._x[rank + (rank >= skipped_ranks)] for rank in ranks)
            quartiles.append(below + position % 1 * (above - below))
        return np.asarray(quartiles[1] - quartiles[0])

    def _needs_search(self, scale: float) -> bool:
        """Whether a small change of the samples or `scale` can create a new highest peak."""
        return len(self._x) <= _REFIT_COUNT or not 0.8 < scale / self._scale < 1.25

    def _ascend(self, scale: float, left_out: Floats | None) -> Floats:
        """Return the best peak reached from the highest fitted ones, without each `left_out`."""
        unit = self._unit * scale / self._scale
        u = self._u * (self._unit / unit)
        peaks = (self.roots.locations[self.roots.is_peak] - self._origin) / unit
        excluded = None if left_out is None else (left_out[:, None] - self._origin) / unit

        def compute_log_likelihoods(locations: Floats) -> Floats:
            result = -(np.log1p((u - locations[..., None]) ** 2) @ self._weights)
            return np.asarray(
                result if excluded is None else result + np.log1p((excluded - locations) ** 2)
            )

        order = np.argsort(-compute_log_likelihoods(peaks[None]), axis=1)
        reached = _climb(u, self._weights, peaks[order[:, :_MAX_RIVAL_PEAKS]], excluded)
        best = compute_log_likelihoods(reached).argmax(axis=1)
        return np.asarray(self._origin + unit * reached[np.arange(len(reached)), best])

    def _find_roots(self, exact: Floats) -> Roots:
        low, high, is_peak, complete = self._brackets()
        found = self._refined(low, high, is_peak)
        if not is_peak.any():  # a search cut short may have kept none
            found, is_peak = _climb(self._u, self._weights, np.zeros(1)), np.ones(1, np.bool_)
        heights = np.where(is_peak, self._heights(found), -np.inf)
        rounding = ROUND_OFF * (abs(self._origin) / self._unit + abs(heights.max()))
        highest = np.flatnonzero(heights >= heights.max() - 1e-10 - 4 * rounding)
        best = highest[:1]
        if len(exact) > EXACT_COUNT:
            found[best] = _climb(exact, np.ones(len(exact)), found[best])
        locations = self._origin + self._unit * found
        return Roots(locations, is_peak, int(best[0]), len(highest) == 1, complete)

    def _brackets(self) -> tuple[Floats, Floats, Mask, bool]:
        """Intervals that hold one root each, whether it is a peak, and whether that is all.

        An interval is split until bounds show that the slope keeps its sign or is monotonic
        there, so no pair of close roots slips between two trial points.
        """
        edges = np.linspace(self._u[0] - 0.7, self._u[-1] + 0.9, 9)
        low, high = edges[:-1], edges[1:]
        cuts, complete = [edges], True
        most = max(16, _TERMS_PER_LEVEL // len(self._u))
        while len(low):
            if len(low) > most:
                kept = np.argsort(-self._heights((low + high) / 2))[: most // 2]
                low, high, complete = low[kept], high[kept], False
            middle, reach = (low + high) / 2, (high - low) / 2
            slope, fall = self._slopes(middle)
            least, greatest, bend = self._limits(low, high)
            one_sign = (least > 0) | (greatest < 0)
            one_sign |= np.abs(slope) > (np.abs(fall) + bend * reach / 2) * reach
            tiny = reach < 1e-4 + ROUND_OFF * np.abs(middle)
            split = ~(one_sign | (np.abs(fall) > bend * reach) | tiny)
            cuts.append(middle[split])
            low, high = np.append(low[split], middle[split]), np.append(middle[split], high[split])
        edges = np.sort(np.concatenate(cuts))
        rising = self._slopes(edges)[0] > 0
        turns = np.flatnonzero(rising[:-1] != rising[1:])
        return edges[turns], edges[turns + 1], rising[turns], complete

    def _refined(self, low: Floats, high: Floats, is_peak: Mask) -> Floats:
        """Newton's method, with a halving wherever it would leave its bracket."""
        root = (low + high) / 2
        for _ in range(100):
            slope, fall = self._slopes(root)
            is_below = (slope > 0) == is_peak
            low, high = np.where(is_below, root, low), np.where(is_below, high, root)
            newton = root + slope / np.where(fall == 0, 1.0, fall)
            last, root = (
                root,
                np.where((low <= newton) & (newton <= high), newton, (low + high) / 2),
            )
            if np.all(np.abs(root - last) <= 1e-11 * (1 + np.abs(root))):
                break
        return root

    def _heights(self, at: Floats) -> Floats:
        result = np.empty(len(at))
        for block in blocks(len(at), len(self._u)):
            result[block] = -(np.log1p((self._u - at[block, None]) ** 2) @ self._weights)
        return result

    def _slopes(self, at: Floats) -> Floats:
        """Half the log-likelihood's slope, and how fast that falls, (2, n)."""
        result = np.empty((2, len(at)))
        for block in blocks(len(at), 4 * len(self._u)):
            result[:, block] = _sums(self._u - at[block, None], self._weights)[:2]
        return result

    def _limits(self, low: Floats, high: Floats) -> Floats:
        """The least and greatest slope on each interval, and the most that it can bend, (3, n)."""
        result = np.empty((3, len(low)))
        for block in blocks(len(low), 8 * len(self._u)):
            near, far = self._u - high[block, None], self._u - low[block, None]
            # u/(1 + u²) turns at ±1, so its extremes lie there or at the interval's ends.
            trials = [near, far, np.clip(-1, near, far), np.clip(1, near, far)]
            terms = np.array([u / (1 + u * u) for u in trials])
            gap = np.maximum(np.maximum(near, -far), 1.0)
            bends = np.minimum(2 / (gap * gap * gap), _SHARPEST_BEND)
            result[:, block] = np.array([terms.min(0), terms.max(0), bends]) @ self._weights
        return result


def _sums(u: Floats, weights: Floats) -> Floats:
    """Half the slope, its fall, and the most that it can fall, from offsets (..., n): (3, ...)."""
    nearness = 1 / (1 + u * u)
    total = nearness @ weights
    return np.array([(u * nearness) @ weights, 2 * (nearness**2 @ weights) - total, total])


def _climb(u: Floats, weights: Floats, start: Floats, without: Floats | None = None) -> Floats:
    """The peak above each start, perhaps with one sample taken away from each."""
    at = start
    for _ in range(200):
        sums = _sums(u - at[..., None], weights)
        if without is not None:
            sums -= _sums((without - at)[..., None], np.ones(1))
        slope, fall, total = sums
        # Newton's step where it is short; otherwise a reweighted mean, which never descends.
        step = slope / np.where(fall > 4 * np.abs(slope), fall, np.maximum(total, 1e-300))
        at = at + np.clip(step, u[0] - at, u[-1] - at)
        if np.all(np.abs(step) <= 1e-9 * (1 + np.abs(at))):
            break
    return at
