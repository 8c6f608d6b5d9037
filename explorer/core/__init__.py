"""Density estimators and the Bayes decision rule, on numpy and scipy alone."""

from explorer.core.estimators.bayes import BayesianMean
from explorer.core.estimators.histogram import Histogram
from explorer.core.estimators.knn import KNearest
from explorer.core.estimators.mixture import GaussianMixture
from explorer.core.estimators.ml import MaximumLikelihood
from explorer.core.estimators.parzen import Parzen
from explorer.core.gallery import source_named
from explorer.core.grid import Grid
from explorer.core.samples import Samples

__all__ = [
    "BayesianMean",
    "GaussianMixture",
    "Grid",
    "Histogram",
    "KNearest",
    "MaximumLikelihood",
    "Parzen",
    "Samples",
    "source_named",
]
