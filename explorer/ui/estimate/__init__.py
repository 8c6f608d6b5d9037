"""The estimate on the canvas, and the controls that every estimator gets from its declarations."""

from explorer.compute.pieces import has_bumps
from explorer.model.experiment import Experiment
from explorer.text import Message
from explorer.ui.estimate.layers import Bumps, Notices, Parts, SampleMarkers
from explorer.ui.estimate.legend_place import LegendPlace
from explorer.ui.estimate.panels import Estimators, Parameters, Show
from explorer.ui.estimate.picture import Estimate
from explorer.ui.estimate.tidying import Tidying
from explorer.ui.feature import Feature, Toggle


def _several(experiment: Experiment) -> bool:
    return len(experiment.data.classes) > 1


def _flat(experiment: Experiment) -> bool:
    return experiment.data.dimensions == 1


FEATURE = Feature(
    layers=[Estimate, SampleMarkers, Bumps, Parts, Notices, LegendPlace],
    panels=[Estimators, Parameters, Show],
    services=[Tidying],
    toggles=[
        Toggle(
            "regions",
            Message("Decision regions"),
            Message("Colour each place by the class with the largest posterior. Ties are hatched."),
            _several,
            order=10,
        ),
        Toggle(
            "bumps",
            Message("One window per sample"),
            Message("Draw what each sample adds. The estimate is the sum of these."),
            has_bumps,
            order=11,
        ),
        Toggle(
            "posteriors",
            Message("Posteriors"),
            Message("Plot each class's posterior probability under the densities."),
            lambda e: _several(e) and _flat(e),
            order=12,
        ),
        Toggle(
            "contours",
            Message("Density contours"),
            Message("Draw each class's density at 10, 30, 50, 70 and 90% of its peak in view."),
            lambda e: not _flat(e),
            order=13,
        ),
        Toggle(
            "density_map",
            Message("Density map of this class"),
            Message("Shade the plane by the density of the class chosen above the plot."),
            lambda e: _several(e) and not _flat(e),
            order=14,
            listed=False,
        ),
        Toggle(
            "parts",
            Message("Fitted normals"),
            Message("Draw a mixture's components; in 2-D, ellipses at two standard deviations."),
            lambda e: e.estimator.parametric,
            order=15,
            listed=False,
        ),
        Toggle(
            "no_estimate",
            Message("Hide the estimate"),
            Message("Show the samples without it, to ask for a guess first."),
            order=60,
            listed=False,
        ),
        Toggle(
            "log_axis",
            Message("Logarithmic density axis"),
            Message("Show the tails: each step up the axis is ten times the density."),
            _flat,
            order=70,
        ),
    ],
)
