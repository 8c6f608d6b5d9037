import numpy as np
import pytest
from scipy import optimize, stats

from explorer.core import Samples
from explorer.core.decision import losses
from explorer.core.estimators.histogram import Histogram
from explorer.core.estimators.parzen import Parzen

RULES = [Parzen("silverman"), Parzen("sj"), Parzen("cv"), *map(Histogram, ["scott", "fd", "cv"])]
every_rule = pytest.mark.parametrize("rule", RULES, ids=lambda rule: f"{rule.name}-{rule.h}")


def two_peaks(n, d=1):
    labels = np.arange(n) % 2
    return np.random.default_rng(n).normal(size=(n, d)) + 3 * labels[:, None], labels


def test_rules_of_thumb():
    x = two_peaks(200)[0][:, 0]
    s, samples = x.std(ddof=1), Samples(x)
    silverman = 0.9 * min(s, stats.iqr(x) / 1.34) * 200**-0.2
    assert Parzen().fit(samples).h == pytest.approx(silverman)
    assert Parzen(window="box").fit(samples).h == pytest.approx(silverman * 3.480, rel=1e-3)
    assert Histogram().fit(samples).h == pytest.approx(3.4908 * s * 200 ** (-1 / 3), rel=1e-4)
    assert Histogram("fd").fit(samples).h == pytest.approx(2 * stats.iqr(x) * 200 ** (-1 / 3))
    plane = Parzen().fit(Samples(two_peaks(64, 2)[0] * [1, 99]), standardize=True)
    assert plane.h == pytest.approx(np.sqrt(64 / 63) / 2)


@pytest.mark.parametrize("last", [0.0, 1e9])
def test_sheather_jones_solves_its_equation(last):
    x = np.append(two_peaks(149)[0], last)
    n, gaps, scale = 150, x[:, None] - x, min(x.std(ddof=1), stats.iqr(x) / 1.349)

    def psi(coefficients, g, power):
        total = (np.polyval(coefficients, (gaps / g) ** 2) * stats.norm.pdf(gaps / g)).sum()
        return total / (n * (n - 1) * g**power)

    fourth, sixth = [1, -6, 3], [1, -15, 45, -15]
    ratio = psi(fourth, 1.24 * scale * n ** (-1 / 7), 5) / -psi(
        sixth, 1.23 * scale / n ** (1 / 9), 7
    )

    def excess(h):
        pilot = 1.357 * ratio ** (1 / 7) * h ** (5 / 7)
        return (2 * np.sqrt(np.pi) * n * psi(fourth, pilot, 5)) ** -0.2 - h

    assert Parzen("sj").fit(Samples(x)).h == pytest.approx(optimize.brentq(excess, 0.1, 2), 1e-4)


@pytest.mark.parametrize("d", [1, 2])
def test_one_class_gets_the_best_likelihood(d):
    fit = Parzen("cv").fit(Samples(two_peaks(120, d)[0]))
    widths = [fit.h, *np.geomspace(0.03, 3, 40)]
    found = [fit.with_smoothing(h).held_out_log_density(np.arange(120)).mean() for h in widths]
    assert found[0] >= max(found) - 1e-4


@pytest.mark.parametrize("priors", [None, [0.9, 0.1]])
def test_several_classes_get_few_errors(priors):
    points, labels = two_peaks(300, 2)
    fit = Parzen("cv").fit(Samples(np.abs(points - 1), labels), priors)
    weights = fit.problem.priors[labels] / 150
    widths = [fit.h, *np.geomspace(0.05, 3, 12)]
    found = [
        losses(own, labels) @ weights for own in fit.sweep_held_out_scores(widths, np.arange(300))
    ]
    assert found[0] <= min(found) + 0.005


@every_rule
@pytest.mark.parametrize("labelled", [False, True])
def test_a_rule_scales_with_the_data_and_ignores_row_order(rule, labelled):
    points, labels = two_peaks(90)
    labels = labels * labelled
    moved = rule.with_values(origin=0.5) if rule.name == "histogram" else rule
    other = moved.fit(Samples(points[::-1] * 1e-6 + 0.5, 1 - labels[::-1]))
    assert other.h == pytest.approx(rule.fit(Samples(points, labels)).h * 1e-6, rel=1e-6)


@every_rule
@pytest.mark.parametrize(
    "x", [[5.0] * 9, [5.0] * 40 + [4, 6, 7], np.repeat([1.0, 2, 3, 4], 200), [0.0, 1.0]]
)
def test_tied_samples_get_a_usable_width(rule, x):
    assert 0.05 < rule.fit(Samples(x)).h < 5


def test_a_rule_that_fails_says_what_was_used():
    for samples in (Samples([5.0] * 40 + [4, 6]), Samples(two_peaks(30, 2)[0])):
        fit = Parzen("sj").fit(samples)
        assert fit.h == Parzen("silverman").fit(samples).h
        assert "Silverman" in str(fit.notices[0])


def test_many_samples_are_validated_on_a_subsample(monkeypatch):
    monkeypatch.setattr("explorer.core.width_search.MAX_WINDOW_SAMPLES", 600)
    x = np.random.default_rng(0).normal(size=20_000)
    fit = Parzen("cv").fit(Samples(x))
    assert 0.5 < fit.h / (1.06 * 20_000**-0.2) < 2
    assert "600 samples" in str(fit.notices[0])
    assert Parzen("cv").fit(Samples(x[::-1])).h == pytest.approx(fit.h)
