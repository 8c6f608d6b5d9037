"""Maximum likelihood and the mixture, from new samples to posteriors on the grid."""

import numpy as np
from scipy.special import softmax
from sklearn import mixture
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis

from explorer.core import Grid, Samples
from explorer.core.estimators.mixture import GaussianMixture
from explorer.core.estimators.ml import MaximumLikelihood
from tests.benchmarks.harness import race, worst

ROUNDS = 3


def draw(rng, n, d):
    """Three classes of two clusters each."""
    labels = np.arange(n) % 3
    angles = np.pi / 3 * labels + np.pi * rng.integers(2, size=n) - 0.9
    centres = 3 * np.column_stack([np.cos(angles), np.sin(angles)])
    return (centres + rng.normal(size=(n, 2)) * [0.6, 0.8])[:, :d], labels


def quadratic(points, labels, cells):
    return QuadraticDiscriminantAnalysis().fit(points, labels).predict_proba(cells).T


def mixtures(points, labels, cells):
    """At scikit-learn's own tolerance, which stops far sooner than the product's."""
    fits = [mixture.GaussianMixture(2, random_state=0).fit(points[labels == i]) for i in range(3)]
    return softmax([fit.score_samples(cells) for fit in fits], axis=0)


def compare(rng, estimator, peer, n, d):
    grid = Grid([(-5, 5)] * d, 512 if d == 2 else 2048)
    cells, draws = grid.points(), [draw(rng, n, d) for _ in range(ROUNDS + 1)]
    return race(
        f"{estimator.title}, {d}-D, N = {n:,}",
        lambda turn: estimator.fit(Samples(*draws[turn])).posterior(grid),
        {"scikit-learn": lambda turn: peer(*draws[turn], cells)},
        lambda ours, theirs: np.abs(ours.reshape(3, -1) - theirs).mean() < 0.01,
        target=2,
        rounds=ROUNDS,
    )


def run(rng):
    for estimator, peer in ((MaximumLikelihood(), quadratic), (GaussianMixture(), mixtures)):
        for d, sizes in (2, (300, 10_000, 1_000_000)), (1, (300, 100_000)):
            yield worst([compare(rng, estimator, peer, n, d) for n in sizes])
