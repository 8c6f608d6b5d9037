import numpy as np
import pytest

from explorer.compute.bayesian import learning
from explorer.core import Samples
from explorer.core.estimators.bayes import BayesianMean
from explorer.model.data import Data
from explorer.model.experiment import Setup

X = np.random.default_rng(0).normal(size=1000) + 2


def after(seen, index=0):
    estimator = BayesianMean(sigma=1, mu0=0, sigma0=1, seen=seen)
    return learning(Setup(Data(1, Samples(X, np.arange(1000) % 2)), estimator), index)


@pytest.mark.parametrize("seen", [0, 1, 4, 9, None])
def test_every_belief_is_the_sum_over_n_plus_one(seen):
    found = after(seen, index=1)
    assert found.seen == (500 if seen is None else seen)
    assert found.course.counts[[0, -1]].tolist() == [0, 500]
    for beliefs in (found.so_far, found.course):
        sums = np.array([X[1::2][:count].sum() for count in beliefs.counts])
        assert beliefs.means[:, 0] == pytest.approx(sums / (beliefs.counts + 1))
        assert beliefs.variances[:, 0] == pytest.approx(1 / (beliefs.counts + 1))


def test_it_knows_which_samples_were_seen():
    found = after(3)
    assert found.so_far.counts.tolist() == [0, 1, 2, 3]
    assert found.first_unseen.tolist() == [6, 7]
    assert found.newest.tolist() == [X[4]]
    assert after(None).first_unseen.tolist() == [1000, 1000]
