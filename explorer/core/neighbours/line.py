"""Neighbours in 1-D, where the k nearest are a run of the sorted samples."""

import numpy as np

from explorer.core.arrays import Floats, Indices
from explorer.core.neighbours.metrics import Array, Metric, cleared, slack
from explorer.core.neighbours.search import Search
from explorer.core.samples import Samples


class Line(Search):
    def __init__(self, samples: Samples, scale: Floats) -> None:
        super().__init__(samples, scale)
        order = samples.points[:, 0].argsort()
        self.values: Floats = samples.points[order, 0]  # in the data's own units
        self.codes = samples.codes.astype(np.uint8)[order]
        self._x = self.placed(self.values, 0)
        self._before = np.zeros((self.classes, self.size + 1), np.int32)
        for code, running in enumerate(self._before):
            np.cumsum(self.codes == code, out=running[1:])

    @property
    def nbytes(self) -> int:
        return 2 * self.values.nbytes + self._before.nbytes

    def cost(self, k: int) -> float:
        return 60.0 + 6 * self.classes

    def crowded(self, k: int) -> Floats:
        centres, radii = self.runs(k)
        return np.unique(centres[radii == 0])[:, None]

    def runs(self, k: int) -> tuple[Floats, Floats]:
        """The centre and the radius of each run of k samples, in the data's own units.

        The cell is smallest at these centres, and passes from one run to the next at the centres
        of the runs of k + 1.
        """
        first, last = self.values[: max(0, self.size - k + 1)], self.values[k - 1 :]
        centres = (first + last) / 2
        return centres, cleared((last - first) / 2, np.abs(centres))

    def _split(self, axes: Floats, ks: Indices, metric: Metric) -> tuple[Array, Array, Floats]:
        inside, tied, radii = self._blank(ks, axes.shape[1])
        order = axes[0].argsort()  # ascending searches stay in the processor's cache
        x, places = axes[0][order], self._x
        for index, k in enumerate(ks):
            first = (places[: self.size - k] + places[k:]).searchsorted(2 * x)
            radius = np.maximum(x - places[first], places[first + k - 1] - x)
            room = slack(radius, np.abs(x))
            near, far = radius - room, radius + room
            start = places.searchsorted(x - near, "right")
            within = self._between(start, np.maximum(start, places.searchsorted(x + near)))
            reached = self._between(
                places.searchsorted(x - far), places.searchsorted(x + far, "right")
            )
            inside[:, index, order], tied[:, index, order] = within, reached - within
            radii[index, order] = radius
        return inside, tied, radii

    def _between(self, start: Indices, stop: Indices) -> Array:
        return self._before.take(stop, axis=1) - self._before.take(start, axis=1)
