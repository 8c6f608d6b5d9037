"""Error rates, the Cover–Hart diagram, error curves and repeated draws."""

from explorer.model.experiment import Experiment
from explorer.text import Message
from explorer.ui.errors.bound import BoundPanel
from explorer.ui.errors.confusion import ConfusionPanel
from explorer.ui.errors.learning_curve import LearningCurvePanel
from explorer.ui.errors.misclassified import MisclassifiedLayer
from explorer.ui.errors.rates import RatesPanel
from explorer.ui.errors.resamples import ResamplesLayer, ResamplesPanel
from explorer.ui.errors.sweep import SweepPanel
from explorer.ui.feature import Feature, Toggle


def _classifies(experiment: Experiment) -> bool:
    return len(experiment.data.classes) > 1


def _has_truth(experiment: Experiment) -> bool:
    return experiment.data.truth is not None


FEATURE = Feature(
    layers=(MisclassifiedLayer, ResamplesLayer),
    panels=(ResamplesPanel, LearningCurvePanel, ConfusionPanel, BoundPanel, SweepPanel, RatesPanel),
    toggles=(
        Toggle(
            "misclassified",
            Message("Misclassified samples"),
            Message("Ring the samples that lie in another class’s region, or in a tie."),
            _classifies,
            order=60,
        ),
        Toggle(
            "confusion",
            Message("Confusion matrix"),
            Message("Count which class is taken for which."),
            _classifies,
            order=61,
            listed=False,
        ),
        Toggle(
            "learning_curve",
            Message("Learning curve"),
            Message("Plot the true error against N, averaged over repeated draws."),
            _has_truth,
            order=62,
            listed=False,
        ),
        Toggle(
            "resamples",
            Message("Resample × 50"),
            Message("Overlay the estimates from 50 other draws, with their mean and spread."),
            _has_truth,
            order=63,
            listed=False,
        ),
    ),
)
