import numpy as np
import pytest
from scipy.stats import cauchy, multivariate_normal

from explorer.compute.likelihood import as_guess, likelihood
from explorer.core import Samples
from explorer.core.estimators.ml import MaximumLikelihood
from explorer.model.data import Data
from explorer.model.experiment import Setup
from explorer.model.working import Guess

POINTS = np.random.default_rng(0).normal(size=(30, 2)) @ [[1, 0.5], [0, 2]]
SAMPLES = Samples(POINTS, np.arange(30) % 2)
GUESS = Guess((0.3, -1.0), ((2.0, 0.7), (0.7, 1.5)))


def of_class(index, samples=SAMPLES, d=2, **values):
    return likelihood(Setup(Data(d, samples), MaximumLikelihood(**values)), index)


@pytest.mark.parametrize("kind", ["full", "diagonal", "shared", "known"])
@pytest.mark.parametrize("d", [1, 2])
def test_it_is_the_sum_over_samples_and_greatest_at_the_estimate(kind, d):
    found = of_class(1, d=d, covariance=kind, sigma=1.3)
    guess = as_guess(np.array(GUESS.mean)[:d], np.array(GUESS.covariance)[:d, :d])
    mean, covariance = found.guessed(guess)
    own, other = POINTS[1::2, :d], POINTS[::2, :d]
    expected = multivariate_normal(mean, covariance).logpdf(own).sum()
    if kind == "shared":
        expected += multivariate_normal(other.mean(axis=0), covariance).logpdf(other).sum()
    assert found.at(mean, covariance) == pytest.approx(expected)
    for nudge in np.random.default_rng(1).normal(size=(20, d + 1, d)) / 50:
        tilted = found.covariance + nudge[1:] + nudge[1:].T
        assert found.at(*found.guessed(as_guess(found.mean + nudge[0], tilted))) < found.highest


def test_a_guess_keeps_to_the_model():
    assert of_class(0).guessed(GUESS)[1] == pytest.approx(np.array(GUESS.covariance))
    assert of_class(0, covariance="diagonal").guessed(GUESS)[1] == pytest.approx(np.diag([2, 1.5]))
    assert of_class(0, covariance="known", sigma=3).guessed(GUESS)[1] == pytest.approx(
        9 * np.eye(2)
    )


@pytest.mark.parametrize(
    "guess",
    [None, Guess((1.0,), ((1.0,),)), Guess((0.0, 0.0), ((-1.0, 9.0), (9.0, 0.0))), Guess((), ())],
)
def test_an_unusable_guess_gives_way(guess):
    found = of_class(0)
    assert found.at(*found.guessed(guess)) < found.highest


def test_the_cauchy_curve_passes_through_its_roots():
    x = np.array([-6, -5.6, 0, 0.4, 0.8, 6.5, 6.9])
    found = of_class(0, Samples(x), d=1, family="cauchy", sigma=1)
    locations, heights = found.curve(*found.bounds[0], found.covariance)
    assert heights == pytest.approx(cauchy.logpdf(x, locations[:, None]).sum(axis=1))
    assert locations[heights.argmax()] == pytest.approx(0.398, abs=5e-4)
    assert heights.max() == pytest.approx(found.highest)


def test_an_empty_class_has_none():
    assert of_class(1, Samples.coded(POINTS, np.zeros(30, np.intp), ["a", "b"])) is None
