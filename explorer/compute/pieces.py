"""What an estimate is the sum of: one window a sample, or a model's normal densities."""

from dataclasses import dataclass

import numpy as np

from explorer.core.arrays import Bounds, Floats
from explorer.core.estimators.parzen import Parzen, ParzenFit
from explorer.core.normals import ellipse
from explorer.model.experiment import Experiment, Setup
from explorer.model.resolve import resolve
from explorer.text import Message

MOST_BUMPS = 200


@dataclass(frozen=True, eq=False)
class Pieces:
    lines: tuple[tuple[int, Floats, Floats], ...] = ()  # a class, with x and y (lines, n)
    centres: tuple[tuple[int, Floats, Floats], ...] = ()
    remark: Message | None = None


def has_bumps(experiment: Experiment) -> bool:
    return isinstance(experiment.estimator, Parzen) and experiment.data.dimensions == 1


def bumps(setup: Setup, bounds: Bounds) -> Pieces:
    fit = resolve(setup)
    assert isinstance(fit, ParzenFit)
    count = len(fit.samples)
    if not count:
        return Pieces()
    rows = np.unique(np.linspace(0, count - 1, min(count, MOST_BUMPS)).round().astype(np.intp))
    x, y = fit.bumps(rows, *bounds[0])
    codes = fit.samples.codes[rows]
    lines = tuple((i, x[codes == i], y[codes == i]) for i in np.unique(codes).tolist())
    remark = Message("{shown} of the windows are drawn.", shown=len(rows))
    return Pieces(lines, remark=remark if len(rows) < count else None)


def parts(setup: Setup, bounds: Bounds) -> Pieces:
    """In 1-D, each component of a mixture. In 2-D, the ellipse at two standard deviations."""
    found = resolve(setup).parts()
    lines, centres = [], []
    for index in sorted({part.class_index for part in found}):
        own = [part for part in found if part.class_index == index]
        means = np.array([part.mean for part in own])
        if len(bounds) == 2:
            x, y = np.stack([ellipse(part.mean, part.covariance, 2).T for part in own], axis=1)
            lines.append((index, x, y))
            centres.append((index, means[:, 0], means[:, 1]))
        elif len(own) > 1:
            u = np.linspace(-5, 5, 161)
            sigmas = np.sqrt([part.covariance[0] for part in own])
            weights = np.array([[part.weight] for part in own])
            heights = weights / (sigmas * np.sqrt(2 * np.pi))
            lines.append((index, means + sigmas * u, heights * np.exp(-u * u / 2)))
    return Pieces(tuple(lines), tuple(centres))
