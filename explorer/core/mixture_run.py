"""One class's mixture: its standardisation, seeded starts, variance floor and every EM step."""

import hashlib
import math

import numpy as np

from explorer.core import em
from explorer.core.arrays import ROUND_OFF, Floats, Mask
from explorer.core.memo import remember
from explorer.core.normals import log_normal, log_sum

MAX_COMPONENTS = 12
MAX_STEPS = 600
FLOOR = 1e-6  # the least variance, as a fraction of the class's or of its narrowest cluster's
_MIN_FLOOR, _MAX_FLOOR_REDUCTIONS = 1e-40, 4
_MIN_CLUSTER_SIZE = 8  # a smaller cluster must also be isolated, or it may be narrow by chance
_MIN_ISOLATION = 0.5  # in standardised units
_MIN_LENGTH = 1e-140  # its square must not underflow
_START_COUNT, _TRIAL_STEPS, _TRIAL_SIZE = 8, 20, 1000
_START_QUANTILES = np.random.default_rng(0).random((MAX_COMPONENTS, _START_COUNT))

type RunKey = tuple[bytes, tuple[float, ...]]


def compute_run_key(points: Floats, axis_lengths: Floats) -> RunKey:
    """Return a digest of `points`, and for each axis 0 if it varies, or else its given length."""
    is_constant = [np.ptp(axis) <= ROUND_OFF * abs(axis[0]) + _MIN_LENGTH for axis in points.T]
    lengths = np.where(is_constant, np.maximum(axis_lengths, _MIN_LENGTH), 0.0)
    return hashlib.sha256(points.tobytes()).digest(), tuple(lengths.tolist())


def get_run(points: Floats, key: RunKey, components: int) -> MixtureRun:
    """Return the run, cached by content so that dragging a sample refits only its own class."""
    return remember((MixtureRun, key, components), lambda: MixtureRun(points, key[1], components))


class MixtureRun:
    """EM on `points` (n, d). `constant_lengths` is the unit of each constant axis, and else 0."""

    def __init__(
        self, points: Floats, constant_lengths: tuple[float, ...], components: int
    ) -> None:
        self.centre, self.unit = np.transpose([_measure_axis(axis) for axis in points.T])
        is_constant = np.array(constant_lengths) > 0
        self.unit = np.where(is_constant, constant_lengths, self.unit)
        z = ((points - self.centre) / self.unit * ~is_constant).T
        # Sorting makes the result independent of row order; an irrational slope avoids ties.
        keys = z[0] + math.pi * z[-1]
        order = np.argsort(keys)
        z, keys = z.take(order, axis=1), keys[order]
        self._offset = float(np.abs(self.centre / self.unit * ~is_constant).max())
        resolution = 8 * ROUND_OFF * (self._offset + np.abs(z[:, 1:]).max(axis=0))
        components = min(components, 1 + int(np.count_nonzero(np.diff(keys) > resolution)))
        min_floor = max(_MIN_FLOOR, (1e-150 / float(self.unit.min())) ** 2)
        self.floor = FLOOR
        for reduction in range(_MAX_FLOOR_REDUCTIONS + 1):
            may_reduce = reduction < _MAX_FLOOR_REDUCTIONS and self.floor > min_floor
            if (cluster_variance := self._run(z, components, may_reduce)) is None:
                break
            self.floor = max(FLOOR * cluster_variance, min_floor)
        # A constant axis keeps one width in every class, or it would sway the decision.
        self.unit = np.where(is_constant, self.unit * math.sqrt(FLOOR / self.floor), self.unit)
        self.log_likelihoods = len(points) * (self._mean_likelihoods - np.log(self.unit).sum())
        self.nbytes = self.states.nbytes

    def get_state(self, step: int | None) -> Floats:
        """Return the state after `step` steps, or the last one."""
        return np.asarray(self.states[-1 if step is None else min(step, len(self.states) - 1)])

    def get_parameters(self, step: int | None) -> tuple[Floats, Floats, Floats]:
        """Return weights (m,), means (m, d) and covariances (m, d, d) in the data's units."""
        weights, means, covariances = _unpack_state(self.get_state(step), self.floor)
        return (
            weights,
            self.centre + self.unit * means,
            covariances * self.unit * self.unit[:, None],
        )

    def compute_log_density(self, points: Floats, step: int | None) -> Floats:
        return log_sum(_compute_log_terms(points, *self.get_parameters(step)))

    def _run(self, z: Floats, components: int, may_reduce: bool) -> float | None:
        """Run short trials, then the best one on all samples, and store its steps.

        With `may_reduce`, stop if the floor flattens a real cluster, and return its variance.
        """
        size = z.shape[1]
        trial_z = z
        if size > _TRIAL_SIZE:
            trial_z = z[:, (2 * np.arange(_TRIAL_SIZE) + 1) * size // (2 * _TRIAL_SIZE)]
        starts = _create_starts(trial_z, components)[: 1 if components == 1 else None]
        states, likelihoods = em.EMSolver(trial_z, self.floor).run(starts, _TRIAL_STEPS)
        if may_reduce and (variance := self._find_flattened_variance(trial_z, states[-1])):
            return variance
        collapse_counts = em.find_collapsed(states[-1], self.floor).sum(axis=1)
        final = np.where(collapse_counts == collapse_counts.min(), likelihoods[-1], -np.inf)
        best = int(np.argmax(final >= final.max() - 1e-5))
        last_step = int(likelihoods[:, best].argmax())
        if size > _TRIAL_SIZE or last_step == _TRIAL_STEPS:
            states, likelihoods = em.EMSolver(z, self.floor).run(starts[[best]], MAX_STEPS)
            best, last_step = 0, len(states) - 1
            if may_reduce and (variance := self._find_flattened_variance(z, states[-1])):
                return variance
        self.states = states[: last_step + 1, best].copy()
        self._mean_likelihoods = likelihoods[: last_step + 1, best].copy()
        return None

    def _find_flattened_variance(self, z: Floats, states: Floats) -> float | None:
        """Return the least variance of any real cluster that the floor widens in `states`."""
        is_on_floor = em.compute_min_variances(states) <= self.floor
        variances = []
        for index in np.flatnonzero(is_on_floor.any(axis=1)).tolist():
            terms = _compute_log_terms(z.T, *_unpack_state(states[index], self.floor))
            owners = np.argmax(terms, axis=0)
            for component in np.flatnonzero(is_on_floor[index]).tolist():
                variances.append(self._measure_cluster(z, np.equal(owners, component)))
        return min((variance for variance in variances if variance < self.floor), default=None)

    def _measure_cluster(self, z: Floats, is_member: Mask) -> float:
        """Return the members' least variance above round-off; ∞ if they are no real cluster."""
        members = z[:, is_member]
        size = members.shape[1]
        if size <= len(z):
            return math.inf
        if size < _MIN_CLUSTER_SIZE:
            distances = np.abs(z[:, ~is_member] - members[:, :1]).max(axis=0)
            if distances.min(initial=math.inf) < _MIN_ISOLATION:
                return math.inf
        offsets = members - members[:, :1]
        offsets -= offsets.mean(axis=1, keepdims=True)
        deviations = np.linalg.svdvals(offsets) / math.sqrt(size)
        resolution = 8 * ROUND_OFF * (self._offset + float(np.abs(members).max()))
        # Below this, the members are collinear as far as a covariance matrix can tell.
        collinear = math.sqrt(10 * em.MIN_DECORRELATION) * float(offsets.std(axis=1).min())
        return float(deviations[deviations > max(resolution, collinear)].min(initial=math.inf)) ** 2


def _measure_axis(values: Floats) -> tuple[float, float]:
    """Return the median, and a deviation that an outlier cannot inflate."""
    ordered = np.sort(values)
    low, median, high = ordered[(len(values) - 1) * np.array([1, 2, 3]) // 4]
    deviation, robust = float((ordered - median).std()), (high - low) / 1.349
    return median, min(deviation, robust) if robust > 1e-12 * deviation else deviation


def _create_starts(z: Floats, components: int) -> Floats:
    """Return states (starts, m, F) of equal, spherical components at k-means++ seeds.

    See Arthur and Vassilvitskii (2007).
    """
    d, odds = len(z), np.ones((_START_COUNT, z.shape[1]))
    squared_distances, seeds = np.full(odds.shape, np.inf), []
    for quantiles in _START_QUANTILES[:components]:
        cumulative = odds.cumsum(axis=1)
        seeds.append((cumulative < quantiles[:, None] * cumulative[:, -1:]).sum(axis=1))
        to_seed = np.square(z[:, None] - z[:, seeds[-1], None]).sum(axis=0)
        odds = squared_distances = np.minimum(squared_distances, to_seed)
    states = np.zeros((_START_COUNT, components, 3 * d))
    states[..., 0] = 1 / components
    states[..., 1 : 1 + d] = z.T[np.sort(np.transpose(seeds), axis=1)]
    states[..., [2] if d == 1 else [3, 5]] = squared_distances.mean(axis=1)[:, None, None] / d
    return states


def _unpack_state(state: Floats, floor: float) -> tuple[Floats, Floats, Floats]:
    """Return weights (m,), means (m, d) and floored covariances (m, d, d)."""
    d = state.shape[1] // 3
    entries = np.stack(em.clip_covariances(state, em.compute_floors(state, floor)), axis=-1)
    return state[:, 0], state[:, 1 : 1 + d], entries[:, [[0]] if d == 1 else [[0, 1], [1, 2]]]


def _compute_log_terms(
    points: Floats, weights: Floats, means: Floats, covariances: Floats
) -> list[Floats]:
    """Return log(weight × density) of each component at `points` (n, d)."""
    components = zip(weights.tolist(), means, covariances, strict=True)
    return [math.log(weight) + log_normal(points, *normal) for weight, *normal in components]
