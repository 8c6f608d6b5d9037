"""Expectation-maximisation for mixtures of normal densities, on a batch of mixtures at once.

Dempster, Laird and Rubin (1977), JRSS B 39, accelerated by SQUAREM (Varadhan and Roland 2008).

A *state* has shape (m, F). Each row is one component: [weight, x, xx] in 1-D, or
[weight, x, y, xx, xy, yy] in 2-D, with the covariance as it is before the variance floor.
"""

from collections.abc import Iterator

import numpy as np

from explorer.core.arrays import ROUND_OFF, Floats, Mask, blocks, hold_above
from explorer.core.normals import LOG_ROOT_TWO_PI

PLAIN_STEPS = 20  # textbook EM; after these, every third step may extrapolate
TOLERANCE = 1e-7  # the gain in mean log-likelihood at which EM has converged
MIN_DECORRELATION = 1e-11  # the least 1 − ρ² that a covariance can represent reliably
_MAX_MOMENT_RATIO = 1e10  # of max z² to the floor, for raw moments to keep enough digits
_BLOCK_CELLS = 1 << 16


class EMSolver:
    """EM on standardised `coordinates` (d, n), with no variance below `floor` in any direction.

    Where raw moments are precise enough, each half of a step is one matrix product. Otherwise
    every component is evaluated about its own mean, which is slower.
    """

    def __init__(self, coordinates: Floats, floor: float) -> None:
        self.coordinates, self.floor = coordinates, floor
        self.is_centred = float(np.abs(coordinates).max()) ** 2 > _MAX_MOMENT_RATIO * floor
        if not self.is_centred:
            ones = np.ones(coordinates.shape[1])
            self._features = np.array([ones, *coordinates, *_multiply_pairs(list(coordinates))])

    def run(self, starts: Floats, max_steps: int) -> tuple[Floats, Floats]:
        """Return every state (steps, B, m, F) and mean log-likelihood (steps, B) from `starts`."""
        states, log_likelihoods = zip(*self._iterate(starts, max_steps), strict=True)
        return np.array(states), np.array(log_likelihoods)

    def _iterate(self, states: Floats, max_steps: int) -> Iterator[tuple[Floats, Floats]]:
        """Yield the batch at step 0, 1, … A mixture that has converged repeats its last state."""
        likelihoods, proposed = self._step(states)
        yield states, likelihoods
        active, previous = np.arange(len(states)), states
        for step in range(1, max_steps + 1):
            accepted = proposed
            reached, proposed = self._step(accepted)
            if step > PLAIN_STEPS and step % 3 == 0:
                extrapolated = self._extrapolate(previous[active], states[active], accepted)
                alternative, successor = self._step(extrapolated)
                is_better = (alternative > reached)[:, None, None]
                accepted = np.where(is_better, extrapolated, accepted)
                proposed = np.where(is_better, successor, proposed)
                reached = np.fmax(alternative, reached)
            gains = reached - likelihoods[active]
            min_gain = gains.min()
            if min_gain <= 0:  # by round-off alone; such a mixture keeps its state
                mask = gains > 0
                if not mask.any():
                    return
                active, accepted, proposed = active[mask], accepted[mask], proposed[mask]
                reached, gains = reached[mask], gains[mask]
            previous, states, likelihoods = states, states.copy(), likelihoods.copy()
            states[active], likelihoods[active] = accepted, reached
            yield states, likelihoods
            if min_gain < TOLERANCE:
                active, proposed = active[gains >= TOLERANCE], proposed[gains >= TOLERANCE]
                if not len(active):
                    return

    def _step(self, states: Floats) -> tuple[Floats, Floats]:
        """Return the mean log-likelihood of each state (B,) and the states after one step."""
        size = self.coordinates.shape[1]
        slices = blocks(size, states.shape[0] * states.shape[1], _BLOCK_CELLS)
        step = self._step_centred if self.is_centred else self._step_by_moments
        log_likelihoods, updated = step(states, slices)
        updated[..., 0] /= size
        return log_likelihoods / size, updated

    def _step_by_moments(self, states: Floats, slices: Iterator[slice]) -> tuple[Floats, Floats]:
        """Return the total log-likelihoods, and states whose weights are sample counts."""
        coefficients = _compute_coefficients(states, clip_covariances(states, self.floor))
        coefficients = coefficients.reshape(-1, states.shape[-1])
        log_likelihoods, sums = np.zeros(len(states)), np.zeros(coefficients.shape)
        for block in slices:
            features = self._features[:, block]
            terms = (coefficients @ features).reshape(*states.shape[:2], -1)
            log_likelihoods += _normalise_inplace(terms)
            sums += terms.reshape(len(sums), -1) @ features.T
        d = len(self.coordinates)
        sums[:, 1:] /= sums[:, :1]
        for column, product in enumerate(_multiply_pairs(list(sums.T[1 : 1 + d])), 1 + d):
            sums[:, column] -= product
        return log_likelihoods, sums.reshape(states.shape)

    def _step_centred(self, states: Floats, slices: Iterator[slice]) -> tuple[Floats, Floats]:
        """The same as `_step_by_moments`, without cancellation."""
        d = len(self.coordinates)
        covariances = clip_covariances(states, compute_floors(states, self.floor))
        xx, *others = (entry[..., None] for entry in covariances)
        constant = np.log(states[..., :1]) - np.log(xx) / 2 - d * LOG_ROOT_TWO_PI
        log_likelihoods, block_states = np.zeros(len(states)), []
        for block in slices:
            coordinates = self.coordinates[:, block]
            dx = coordinates[0] - states[..., 1:2]
            terms = constant - dx * dx / (2 * xx)
            if others:
                slope = others[0] / xx
                residual_variance = others[1] - slope * others[0]
                residuals = coordinates[1] - states[..., 2:3] - slope * dx
                terms -= residuals * residuals / (2 * residual_variance)
                terms -= np.log(residual_variance) / 2
            log_likelihoods += _normalise_inplace(terms)
            block_states.append(_compute_weighted_moments(list(coordinates), terms))
        # The law of total covariance merges the blocks.
        stacked = np.moveaxis(np.array(block_states), 0, -1)
        counts = stacked[:, :, 0]
        merged = _compute_weighted_moments([stacked[:, :, 1 + j] for j in range(d)], counts)
        within = (stacked[:, :, 1 + d :] * counts[:, :, None]).sum(axis=-1)
        merged[..., 1 + d :] += within / merged[..., :1]
        return log_likelihoods, merged

    def _extrapolate(self, first: Floats, second: Floats, third: Floats) -> Floats:
        """Extrapolate three successive states, shortening the step until the result is valid."""
        velocity, acceleration = second - first, third - 2 * second + first
        metric = np.ones(third.shape)
        metric[..., 1:] = third[..., :1]  # a light component must not set the step length
        velocity_norm, acceleration_norm = (
            np.square(metric * difference).sum(axis=(1, 2), keepdims=True)
            for difference in (velocity, acceleration)
        )
        length = np.clip(np.sqrt(velocity_norm / np.maximum(acceleration_norm, 1e-30)), 1, 200)
        variances = compute_min_variances(third)
        min_variances = np.minimum(variances / 2, variances - self.floor)
        for _ in range(6):
            result = first + 2 * length * velocity + length**2 * acceleration
            is_valid = result[..., 0] > third[..., 0] / 2
            is_valid &= compute_min_variances(result) >= min_variances
            is_valid = is_valid.all(axis=1)[:, None, None]
            if is_valid.all():
                break
            length = np.where(is_valid, length, (length + 1) / 2)
        return np.where(is_valid, result, third)


def compute_floors(states: Floats, floor: float) -> Floats:
    """Return `floor` for each component, raised to what its mean and covariance can resolve."""
    if states.shape[-1] == 3:
        return np.maximum(floor, (4 * ROUND_OFF * states[..., 1]) ** 2)
    resolution = (4 * ROUND_OFF * np.hypot(states[..., 1], states[..., 2])) ** 2
    smaller_variance = np.minimum(states[..., 3], states[..., 5])
    return np.maximum(floor, np.maximum(resolution, MIN_DECORRELATION * smaller_variance))


def find_collapsed(states: Floats, floor: float) -> Mask:
    """Return which components lie on their variance floor."""
    return np.asarray(compute_min_variances(states) <= compute_floors(states, floor))


def compute_min_variances(states: Floats) -> Floats:
    """Return each component's least variance in any direction, before the floor."""
    if states.shape[-1] == 3:
        return states[..., 2]
    return _compute_eigenvalues(states[..., 3], states[..., 4], states[..., 5])[0]


def clip_covariances(states: Floats, floor: float | Floats) -> list[Floats]:
    """Return [xx] or [xx, xy, yy] with the eigenvalues raised to `floor`.

    That is the M step's exact maximum under the floor. Unlike a ridge, it cannot lower the
    likelihood.
    """
    if states.shape[-1] == 3:
        return [np.maximum(states[..., 2], floor)]
    xx, xy, yy = states[..., 3], states[..., 4], states[..., 5]
    smaller, larger = _compute_eigenvalues(xx, xy, yy)
    if (smaller >= floor).all():
        return [xx, xy, yy]
    minor, major = np.maximum(floor - smaller, 0), np.maximum(floor - larger, 0)
    half_difference = (xx - yy) / 2
    radius = np.maximum(np.hypot(half_difference, xy), 1e-300)
    cosine, sine = half_difference / radius, xy / radius  # of twice the major axis's angle
    mean, tilt = (major + minor) / 2, (major - minor) / 2
    return [xx + (mean + tilt * cosine), xy + tilt * sine, yy + (mean - tilt * cosine)]


def _compute_eigenvalues(xx: Floats, xy: Floats, yy: Floats) -> tuple[Floats, Floats]:
    """Return the smaller and larger eigenvalue, even where xx and yy differ by many orders."""
    half_difference = np.abs(xx - yy) / 2
    shift = xy * xy / (np.hypot(half_difference, xy) + half_difference + 1e-300)
    return np.minimum(xx, yy) - shift, np.maximum(xx, yy) + shift


def _multiply_pairs(axes: list[Floats]) -> list[Floats]:
    """Return [xx] or [xx, xy, yy]."""
    return [first * second for index, first in enumerate(axes) for second in axes[index:]]


def _compute_weighted_moments(axes: list[Floats], weights: Floats) -> Floats:
    """Return the total weight, mean and covariance along the last axis, in a state's layout."""
    totals = weights.sum(axis=-1)
    means = [np.vecdot(weights, axis) / totals for axis in axes]
    offsets = [axis - mean[..., None] for axis, mean in zip(axes, means, strict=True)]
    covariances = [np.vecdot(weights, product) / totals for product in _multiply_pairs(offsets)]
    return np.stack([totals, *means, *covariances], axis=-1)


def _compute_coefficients(states: Floats, covariances: list[Floats]) -> Floats:
    """Return the coefficients of 1, x, x² or 1, x, y, x², xy, y² in log(weight × density)."""
    result, x = np.empty(states.shape), states[..., 1]
    if len(covariances) == 1:
        determinant, constant = covariances[0], LOG_ROOT_TWO_PI
        result[..., 1], result[..., 2] = x / determinant, -0.5 / determinant
        squared_distance = result[..., 1] * x
    else:
        y, (xx, xy, yy) = states[..., 2], covariances
        determinant, constant = xx * yy - xy * xy, 2 * LOG_ROOT_TWO_PI
        result[..., 1], result[..., 2] = yy * x - xy * y, xx * y - xy * x
        result[..., 0], result[..., 3], result[..., 4], result[..., 5] = 0, -yy / 2, xy, -xx / 2
        result /= determinant[..., None]
        squared_distance = result[..., 1] * x + result[..., 2] * y
    result[..., 0] = np.log(states[..., 0] / np.sqrt(determinant)) - squared_distance / 2 - constant
    return result


def _normalise_inplace(terms: Floats) -> Floats:
    """Turn log(weight × density), shape (B, m, n), into responsibilities. Return Σ log p, (B,)."""
    maximum = terms.max(axis=1, keepdims=True)
    terms -= maximum
    # The lower limit keeps a component without samples defined, and avoids slow underflow.
    np.exp(hold_above(terms, -200.0), out=terms)
    totals = terms.sum(axis=1, keepdims=True)
    terms /= totals
    return np.asarray((maximum + np.log(totals)).sum(axis=(1, 2)))
