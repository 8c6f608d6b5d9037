"""The states that the app starts from."""

import numpy as np

from explorer.core.samples import Samples
from explorer.model import edits
from explorer.model.data import Data, class_name
from explorer.model.experiment import Experiment
from explorer.model.view import Document, View


def six_samples() -> Document:
    """The course's first worked example."""
    points = np.array([3.2, 3.6, 3.0, 6.0, 2.5, 1.1])
    samples = Samples.coded(points, np.zeros(len(points), np.intp), [class_name(0)])
    experiment = Experiment(Data(placed=samples), "parzen", probe=(3.0,))
    experiment = edits.set_values(experiment, h=0.5, window="gaussian")
    return Document(experiment, View().showing("bumps"))
