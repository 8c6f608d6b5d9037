"""Changes to the source of an experiment, and to how samples are drawn from it."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from explorer.core.arrays import Bounds
from explorer.core.components import Component, Normal, Uniform
from explorer.core.gallery import equally_likely
from explorer.core.lattice import GOLDEN
from explorer.core.sources import Source
from explorer.model import edits
from explorer.model.data import MAX_DRAWN
from explorer.model.experiment import Experiment
from explorer.text import InputError

OWN = "own"  # the name of a source that the user built or changed
_SUM_TOLERANCE = 1e-14  # round-off in a sum of priors


def set_n(experiment: Experiment, n: int) -> Experiment:
    """Take the first n samples of the draw, in place of any that were placed or loaded."""
    data = experiment.data
    if not 1 <= n <= MAX_DRAWN:
        raise InputError("N must be a whole number from 1 to 1,000,000.")
    redrawn = edits.set_data(
        experiment,
        n=n,
        placed=None,
        priors=data.priors if _source(experiment).classes == data.classes else None,
        origin=replace(data.origin, skipped_rows=(), notices=(), doubts=(), count=None),
        table=None,
    )
    return edits.mark_edited(redrawn)


def resample(experiment: Experiment) -> Experiment:
    """As many samples again, from the next seed."""
    data = experiment.data
    return edits.set_data(
        set_n(experiment, min(len(data), MAX_DRAWN) or data.n), seed=data.seed + 1
    )


def adopt(experiment: Experiment, source: Source) -> Experiment:
    """Make `source` the truth behind the samples, which stay as they are."""
    data = experiment.data
    n = min(len(data), MAX_DRAWN) or data.n
    return edits.set_data(experiment, source=source, placed=data.stored, n=n)


def starter(dimensions: int) -> Source:
    """Two round normals, to build a source from."""
    means = [(-1.5, -0.5), (1.5, 0.5)]
    return equally_likely(OWN, *([Normal.round(mean[:dimensions], 1.0)] for mean in means))


def set_component(experiment: Experiment, index: int, which: int, part: Component) -> Experiment:
    """Replace component `which` of class `index`."""
    mixture = _source(experiment).components[index]
    return _set_mixture(experiment, index, (*mixture[:which], part, *mixture[which + 1 :]))


def set_share(experiment: Experiment, index: int, which: int, share: float) -> Experiment:
    """Give a component this share of its class. The others keep their proportions."""
    mixture = _source(experiment).components[index]
    if not 0 < share < 1:
        raise InputError("A component's weight must lie between 0 and 1.")
    others = sum(part.weight for at, part in enumerate(mixture) if at != which) or 1.0
    weighted = replace(mixture[which], weight=others * share / (1 - share))
    return set_component(experiment, index, which, weighted)


def add_component(
    experiment: Experiment, index: int, kind: type[Normal | Uniform], view: Bounds
) -> Experiment:
    """Add a component of average weight to a class, where it can be seen."""
    source = _source(experiment)
    mixture = source.components[index]
    weight = sum(part.weight for part in mixture) / len(mixture)
    return _set_mixture(experiment, index, (*mixture, _new_part(source, kind, weight, view)))


def remove_component(experiment: Experiment, index: int, which: int) -> Experiment:
    mixture = _source(experiment).components[index]
    if len(mixture) == 1:
        raise InputError("A class needs at least one component.")
    return _set_mixture(experiment, index, mixture[:which] + mixture[which + 1 :])


def add_source_class(experiment: Experiment, view: Bounds) -> Experiment:
    """Add a class of average prior to the source and the samples, with one normal component."""
    source, grown = _source(experiment), edits.add_class(experiment)
    larger = Source(
        OWN,
        grown.data.classes,
        (*source.components, (_new_part(source, Normal, 1.0, view),)),
        (*source.priors, 1 / len(source.classes)),
    )
    placed = None if experiment.data.placed is None else grown.data.placed
    return edits.set_data(grown, source=larger, placed=placed)


def set_prior(
    experiment: Experiment,
    priors: tuple[float, ...],
    index: int,
    prior: float,
    fixed_indices: Sequence[int] = (),
) -> Experiment:
    """Set `priors[index]` to exactly `prior`, and adjust other classes so that the sum is 1.

    `fixed_indices` lists the classes whose priors were typed, oldest first. They keep their values,
    and the remaining classes share the remainder in their existing proportions. The oldest are
    released only if no class would remain, or if the remainder would be negative.
    """
    if not 0 <= prior <= 1:
        raise InputError("A prior must lie between 0 and 1.")
    values = np.array(priors)
    values[index] = prior
    fixed = [*(other for other in fixed_indices if other != index), index]
    while len(fixed) == len(values) or values[fixed].sum() > 1 + _SUM_TOLERANCE:
        del fixed[0]
    if abs(values.sum() - 1) > _SUM_TOLERANCE:
        is_free = ~np.isin(np.arange(len(values)), fixed)
        weights = values[is_free] if values[is_free].any() else np.ones(is_free.sum())
        remainder = max(round(1 - math.fsum(values[fixed]), 15), 0.0)
        values[is_free] = remainder * (weights / weights.sum())
    return edits.set_data(experiment, priors=tuple(values.tolist()))


def _source(experiment: Experiment) -> Source:
    assert experiment.data.source is not None
    return experiment.data.source


def _set_mixture(experiment: Experiment, index: int, mixture: tuple[Component, ...]) -> Experiment:
    source = _source(experiment)
    components = (*source.components[:index], mixture, *source.components[index + 1 :])
    return edits.set_data(experiment, source=Source(OWN, source.classes, components, source.priors))


def _new_part(
    source: Source, kind: type[Normal | Uniform], weight: float, view: Bounds
) -> Component:
    """A component in the middle part of the view, as far as may be from those already there."""
    low, high = np.array([*view, *source.bounds()[len(view) :]][: source.dimensions]).T
    steps = np.arange(64) + 0.5
    places = 0.2 + 0.6 * np.stack([steps / 64, steps * GOLDEN % 1], axis=1)[:, : len(low)]
    taken = (np.array([p.centre for each in source.components for p in each]) - low) / (high - low)
    room = np.linalg.norm(places[:, None] - taken, axis=2).min(axis=1)
    centre, spread = low + places[room.argmax()] * (high - low), (high - low) / 14
    if kind is Normal:
        return Normal.of(weight, centre, np.diag(spread**2))
    corners = (centre + np.outer([-1.5, 1.5], spread)).tolist()
    return Uniform(weight, tuple(corners[0]), tuple(corners[1]))
