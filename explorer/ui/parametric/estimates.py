"""μ̂ and Σ̂ of the current class, divided by N and by N − 1."""

import numpy as np

from explorer.compute.likelihood import CauchyLocation, Likelihood, NormalLikelihood, likelihood
from explorer.core.arrays import Floats
from explorer.text import number, tr
from explorer.ui.feature import Panel
from explorer.ui.parametric.readout import Cell, Readout, caption, for_class, place
from explorer.ui.session import Session


class EstimatesPanel(Panel):
    name = "estimates"
    order = 12
    presented = True

    def __init__(self, session: Session) -> None:
        super().__init__(session, tr("Estimates"))
        self._job = self.job(self._show)
        self._readout = Readout(self.look)
        self.body.addWidget(self._readout)

    def applies(self) -> bool:
        return self.session.experiment.chosen == "ml"

    def wanted(self) -> bool:
        """A projector has no room for both this and the likelihood, unless a lesson asks."""
        crowded = self.look.presenting and self.session.shows("likelihood")
        return super().wanted() and not (crowded and self.session.only is None)

    def refresh(self) -> None:
        self.heading.setText(for_class(self.session, tr("Estimates")))
        self._job.request(likelihood, self.session.setup, self.session.view.current_class)

    def _show(self, found: Likelihood | None) -> None:
        if isinstance(found, NormalLikelihood):
            rows = _normal_rows(found)
        elif isinstance(found, CauchyLocation):
            rows = _cauchy_rows(found)
        else:
            rows = [[caption(tr("This class has no samples."))]]
        self._readout.show_rows(rows)


def _normal_rows(found: NormalLikelihood) -> list[list[Cell]]:
    mean = place(found.mean, np.sqrt(found.covariance.diagonal()))
    rows = [[caption(tr("Mean μ̂")), ("mean_estimate", mean, tr("The mean of the samples."))]]
    if not found.free_spread:
        return rows
    freedom = found.total - found.means_taken
    likeliest = found.scatter / found.total
    unbiased = found.scatter / freedom if freedom else np.full(likeliest.shape, np.nan)
    tips = (
        tr("Divided by N: the maximum-likelihood estimate. On average it is a little too small."),
        tr("Divided by N less the number of means estimated: right on average."),
    )

    def pair(name: str, text: str, values: tuple[Floats, Floats]) -> list[Cell]:
        names = (f"{name}_estimate", f"{name}_unbiased")
        return [caption(text), *zip(names, (number(float(v)) for v in values), tips, strict=True)]

    def entry(i: int, j: int) -> tuple[Floats, Floats]:
        return likeliest[i, j], unbiased[i, j]

    rows.append(
        [caption(f"N = {found.total}"), caption("÷ N"), caption(f"÷ (N − {found.means_taken})")]
    )
    if len(found.mean) == 1:
        deviations = np.sqrt(likeliest[0, 0]), np.sqrt(unbiased[0, 0])
        rows.append(pair("variance", tr("Variance σ̂²"), entry(0, 0)))
        rows.append(pair("deviation", tr("Deviation σ̂"), deviations))
    else:
        rows.append(pair("variance_x", "Σ̂₁₁", entry(0, 0)))
        rows.append(pair("covariance", "Σ̂₁₂ = Σ̂₂₁", entry(0, 1)))
        rows.append(pair("variance_y", "Σ̂₂₂", entry(1, 1)))
    return rows


def _cauchy_rows(found: CauchyLocation) -> list[list[Cell]]:
    roots, scale = found.roots, np.sqrt(found.covariance[0])
    count = ("" if roots.complete else "≥ ") + str(len(roots.locations))
    rows = [
        [
            caption(tr("Location θ̂")),
            (
                "mean_estimate",
                place(found.mean, scale),
                tr("The root with the highest likelihood."),
            ),
        ],
        [
            caption(tr("Roots of dℓ/dθ = 0")),
            ("root_count", count, tr("How many solutions the likelihood equation has.")),
        ],
    ]
    if 1 < len(roots.locations) <= 7:
        tip = tr("A place where the log-likelihood is level.")
        for index, location in enumerate(roots.locations[:, None]):
            kind = tr("local maximum") if roots.is_peak[index] else tr("local minimum")
            kind = tr("the maximum") if index == roots.best else kind
            rows.append([caption(f"   {kind}"), (f"root_{index}", place(location, scale), tip)])
    return rows
