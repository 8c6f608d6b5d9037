"""Estimates kept on the canvas while another is tried."""

from explorer.compute.comparison import pinned_pictures
from explorer.compute.picture import Curves, Map, Picture
from explorer.model.experiment import Setup
from explorer.text import tr
from explorer.ui.canvas.canvas import Canvas
from explorer.ui.feature import Layer
from explorer.ui.look import blend
from explorer.ui.plots.marks import Dash
from explorer.ui.plots.sheet import Key
from explorer.ui.worker import Job, Lane


class Pins(Layer):
    name = "pins"
    z = 25

    def __init__(self, canvas: Canvas) -> None:
        super().__init__(canvas)
        self._job: Job[tuple[Picture, ...]] = self.job(self._draw, Lane.NUMBERS)

    def _pins(self) -> tuple[Setup, ...]:
        experiment = self.session.experiment
        return tuple(p for p in experiment.pins if p.data.dimensions == experiment.data.dimensions)

    def applies(self) -> bool:
        return bool(self._pins())

    def refresh(self) -> None:
        cell = (0.5 if self.canvas.dimensions == 1 else 2.0) / self.canvas.sharpness
        self._job.request(pinned_pictures, self._pins(), self.canvas.grid(cell))

    def _draw(self, pictures: tuple[Picture, ...]) -> None:
        sheet, look = self.sheet, self.look
        styles: list[tuple[str, Dash]] = [
            (look.muted, "dotted"),
            (look.gold, "dashed"),
            (look.colour(2), "dotted"),
            (look.colour(3), "dashed"),
        ]
        sheet.clear()
        for index, found in enumerate(pictures):
            colour, dash = styles[index % len(styles)]
            text = tr("{estimate} (pinned)", estimate=found.fit.estimator.caption())
            if any(key.text == text for key in sheet.keys):
                text += f" {index + 1}"
            sheet.key(Key(text, line=(colour, 2 * look.scale, dash)))
            if isinstance(found, Curves):
                lean = 0.6 if len(found.curve.density) > 1 else 0.0  # towards its class's colour
                for own, density in enumerate(found.curve.density):
                    sheet.line(
                        found.curve.x, density, blend(colour, look.colour(own), lean), 2, dash
                    )
            elif isinstance(found, Map):
                for lines in (found.boundary, *found.contours):
                    sheet.line(lines[:, 0], lines[:, 1], colour, 2, dash)
