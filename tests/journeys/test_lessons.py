"""Every step of every lesson, by keyboard alone, with what it claims checked on the way."""

import math

import numpy as np
import pytest
from PySide6.QtWidgets import QLineEdit

from explorer.compute import comparison, region
from explorer.compute.live_figures import State, live_figures, quoted, shown
from explorer.core.estimators import estimator_types
from explorer.files import lessons
from explorer.model import edits
from explorer.model.resolve import resolve
from explorer.text import set_language
from explorer.ui.lessons.guide import Guide
from explorer.ui.shell.appearance import presenter_look
from tests.clipping import clipped


class Seen:
    """A state's live figures as attributes, and the states that its text asks the user to try."""

    def __init__(self, experiment):
        self.experiment, self.fit = experiment, resolve(experiment.setup)

    def __getattr__(self, name):
        state = State(self.experiment, self.experiment.setup, self.experiment.data)
        return live_figures(frozenset([name]), state)[name]

    def at(self, x):
        return self.fit.density([x])[0, 0]

    def set(self, **values):
        return Seen(edits.set_values(self.experiment, **values))

    def drawn(self, **changes):
        return Seen(edits.set_data(self.experiment, **changes))

    def adding(self, *xs):
        return Seen(edits.add_samples(self.experiment, np.array(xs)[:, None], 0))

    def parzen(self, n, h):
        return self.drawn(n=n).set(h=h, shrink=True)

    @property
    def total(self):
        return self.bias + self.noise

    @property
    def merits(self):
        setups = {name: edits.choose(self.experiment, name).setup for name in estimator_types()}
        return {name: list(comparison.merits(s, resolve(s)))[-1] for name, s in setups.items()}


def near(value, expected, tolerance=1e-3):
    return abs(value - expected) <= tolerance


def unbiased_only_with_n_minus_1(q, _):
    draws = [q.drawn(seed=seed) for seed in range(600)]
    means = [
        np.mean([each.variance for each in draws]),
        np.mean([d.variance_unbiased for d in draws]),
    ]
    return near(means[0], 2 / 3, 0.1) and near(means[1], 1, 0.15)


def empty_share(seen):
    points = np.floor(seen.fit.samples.points / seen.h)
    return 1 - len(np.unique(points, axis=0)) / np.prod(np.ptp(points, axis=0) + 1)


def shape_matters_less_than_width(q, _):
    x = np.linspace(-1, 8, 200)
    others = q.set(window="gaussian", h=0.7), q.set(h=0.1)
    shape, width = (np.abs(o.fit.density(x) - q.fit.density(x)).sum() for o in others)
    return shape < width / 2


def mixture_wins_without_samples(q, _):
    found = q.merits
    close = {name for name, each in found.items() if each.value < q.bayes + 0.012}
    return close == {"mixture", "parzen", "knn"} and found["mixture"].stored_numbers < 30


def em_never_falls(q, _):
    fits = [q.set(steps=step).fit for step in range(12)]
    heights = [fit.log_density(fit.samples.points).sum() for fit in fits]
    return q.stored == 8 and np.all(np.diff(heights) > 0)


# For each step: what must hold of the state asked about (q) and the state after Reveal (a).
CLAIMS = {
    "parametric-or-not": [
        lambda q, a: a.at(a.mean) > a.at(1.5) and np.mean(abs(q.fit.samples.points) < 0.3) < 0.03,
        lambda q, a: q.stored == q.n and min(q.at(-1.5), q.at(1.5)) > 5 * q.at(0),
        lambda q, a: near(q.threshold, 0, 0.2),
        lambda q, a: np.allclose(sorted(p.mean[0] for p in a.fit.parts()), [-1.5, 1.5], atol=0.2),
    ],
    "maximum-likelihood": [
        lambda q, a: q.guess_likelihood < a.guess_likelihood and near(a.best_location, 19.4 / 6),
        lambda q, a: q.guess_likelihood < a.guess_likelihood == pytest.approx(a.best_likelihood),
        lambda q, a: (
            near(q.drawn(n=50_000).variance, 1, 0.02) and near(q.drawn(n=50_000).mean, 0, 0.02)
        ),
    ],
    "several-roots": [
        lambda q, a: q.guess_likelihood < a.best_likelihood - 1 and near(a.best_location, 0.398),
        lambda q, a: (
            q.roots == 5 and q.adding(6.3, 6.7).best_location > 6 and q.set(sigma=8).roots == 1
        ),
    ],
    "n-or-n-minus-1": [
        unbiased_only_with_n_minus_1,
        lambda q, a: near(q.variance / q.variance_unbiased, 299 / 300, 1e-12),
        lambda q, a: (
            near(q.covariance / q.covariance_unbiased, 4 / 5, 1e-12)
            and q.set(covariance="diagonal").fit.parts()[0].covariance[0, 1] == 0
        ),
    ],
    "bayesian-mean": [
        lambda q, a: q.mu_n == 0 and near(a.mu_n, 8.4 / 5) and near(a.sample_weight, 0.8),
        lambda q, a: q.mu_n < q.mean / 4 and near(a.mu_n, a.mean, 0.01),
    ],
    "bayesian-learning": [
        lambda q, a: (
            (q.seen, a.seen) == (1, 4) and near(q.sigma_n, 0.5**0.5) and near(a.sigma_n, 0.2**0.5)
        ),
        lambda q, a: q.seen == 9 and near(q.sigma_n, 0.1**0.5),
        lambda q, a: near(q.at(q.mu_n), 1 / math.sqrt(2 * math.pi * 1.5)),
    ],
    "histograms": [
        lambda q, a: (
            q.at(-0.4) < min(q.at(-1), q.density) and q.set(h=4).at(0.4) == q.set(h=4).density
        ),
        lambda q, a: near(q.at(2.2), 2 * a.at(2.2)),
        lambda q, a: empty_share(q) < 0.2 and empty_share(a) > 0.5,
    ],
    "k-over-nv": [
        lambda q, a: near(q.region_probability, 0.3829) and near(a.region_share, 0.3829, 0.02),
        lambda q, a: near(q.region_estimate, 0.9545 / 4, 0.005),
        lambda q, a: (
            region.SCHEDULES[a.experiment.convergence.schedule].conditions == (True, False, True)
        ),
    ],
    "six-bumps": [
        lambda q, a: near(q.density, 3 / 6),
        lambda q, a: near(q.density, 0.40122, 1e-5) and a.density > 0.5,
        shape_matters_less_than_width,
    ],
    "grid-normal": [
        lambda q, a: all(q.parzen(100_000, h).squared_error < 0.005 for h in (0.25, 1, 4)),
        lambda q, a: q.h == 0.25 and q.drawn(n=10_000).squared_error < q.squared_error / 5,
    ],
    "grid-two-uniforms": [
        lambda q, a: q.parzen(16, 0.25).at(-1) < 1e-3 < q.parzen(16, 4).at(-1),
        lambda q, a: near(a.density, 0.125, 0.01),
    ],
    "choosing-h": [
        lambda q, a: near(q.bias, 2.4e-4, 1e-5) and q.noise > 10 * q.bias and a.bias > 10 * a.noise,
        lambda q, a: (
            min(q.bias, q.noise) > 0 and q.total < min(q.set(h=h).total for h in (0.2, 0.7))
        ),
        lambda q, a: 0.25 < q.h < 0.55,
    ],
    "knn-density": [
        lambda q, a: near(q.density, 0.5),
        lambda q, a: near(q.at(2000) / q.at(1000), 0.5, 0.01) and a.at(6) == math.inf,
        lambda q, a: q.at(-1) > 0.01,
    ],
    "knn-rule": [
        lambda q, a: near(q.posterior * 9, round(q.posterior * 9), 1e-9),
        lambda q, a: q.training == 0 and a.bayes < a.true < q.true < a.set(k=180).true,
        lambda q, a: a.threshold > q.threshold + 0.5,
    ],
    "cover-hart": [
        lambda q, a: q.bayes < q.nn_limit < q.cover_hart_upper < 2 * q.bayes,
        lambda q, a: near(q.nn_limit, 0.25) and near(q.bayes, 0.25),
        lambda q, a: (
            near(q.bayes, 0.2) and near(q.nn_limit, 0.32) and near(q.cover_hart_upper, 0.32)
        ),
        lambda q, a: (
            min(q.true, q.leave_one_out) > q.cover_hart_upper and near(a.true, a.nn_limit, 0.015)
        ),
    ],
    "which-method": [
        lambda q, a: min(q.merits, key=lambda name: q.merits[name].value) in ("ml", "bayes"),
        mixture_wins_without_samples,
        em_never_falls,
    ],
}


def test_the_course_has_sixteen_lessons_in_order():
    assert list(lessons.bundled()) == list(CLAIMS)
    assert len(CLAIMS) == 16


@pytest.mark.parametrize("name", CLAIMS)
def test_each_step_claims_what_is_true(name):
    for number, (step, claim) in enumerate(
        zip(lessons.find(name).steps, CLAIMS[name], strict=True)
    ):
        states = (Seen(each.experiment) for each in (step.document, step.revealed or step.document))
        assert claim(*states), f"step {number + 1}"


def check_paragraph(paragraph, words, experiment):
    values = live_figures(quoted(words), State(experiment, experiment.setup, experiment.data))
    assert not any(map(math.isnan, values.values()))
    assert "{" not in paragraph.text()
    for name in values:
        assert f"<b>{shown(name, values)}</b>" in paragraph.text()


def check_controls(app, step):
    """Exactly the controls that the step names are there, and each name means something."""
    workspace, estimator = app.window.workspace, step.document.experiment.estimator
    active = {name for name, panel in workspace.panels.items() if panel.active}
    controls = workspace.panels["parameters"].controls
    there = {name for name, control in controls.items() if control.isVisible()}
    there |= {f"{name}_is" for name in estimator.values() if app.visible(f"{name}_is")}
    assert (active | there) - {"lesson", "keys", "parameters"} == step.controls


@pytest.mark.parametrize(
    ("language", "size", "presenting"),
    [
        ("en", (1024, 768), True),
        ("zh", (1024, 768), True),
        ("en", (1366, 700), False),
        ("zh", (1366, 768), True),
    ],
)
def test_page_down_walks_the_whole_course(open_window, language, size, presenting):
    set_language(language)
    app = open_window(size=size)
    if presenting:
        app.window.restyle(presenter_look(*size))
        app.keys("PgDown")
    else:
        app.menu("lessons", "lesson_parametric-or-not")
    guide, card = app.window.service(Guide), app.panel("lesson")
    for name, lesson in lessons.bundled().items():
        for step in lesson.steps:
            assert guide.step is step, name
            assert getattr(step.text, language)
            assert quoted(step.text.en + step.answer.en) == quoted(step.text.zh + step.answer.zh)
            check_paragraph(card.text, step.text.shown(), step.document.experiment)
            check_controls(app, step)
            assert card.formula.isVisible() == bool(step.formula)
            assert not card.answer.isVisible()
            if step.asks:
                app.keys("PgDown")
                assert card.answer.isVisible()
                check_paragraph(card.text, step.text.shown(), step.document.experiment)
                check_paragraph(card.answer, step.answer.shown(), app.experiment)
            assert not clipped(app.window, scrolling=not presenting), name
            assert app.window.size().toTuple() == size
            app.keys("PgDown")
    app.keys("PgUp")
    assert guide.step is lesson.steps[-2]


def test_a_lesson_sets_the_users_work_aside_and_reset_restores_the_step(app):
    app.click_at(app.spot(5))
    mine = app.experiment
    app.menu("lessons", "lesson_six-bumps")
    start = app.experiment
    assert "<b>0.5</b>" in app.find("lesson_text").text()
    app.type("h_value", "2")
    assert "<b>0.3333</b>" in app.find("lesson_text").text()
    app.click("lesson_reset")
    assert app.experiment == start
    app.click("lesson_leave")
    assert app.experiment == mine
    app.keys("Ctrl+Z")
    assert len(app.experiment.data) == 6


def test_a_lecturer_writes_reorders_and_hands_out_a_lesson(app, open_window, tmp_path):
    app.menu("lessons", "write_lesson")
    app.type("edit_title", "Mine")
    app.click("edit_add")
    app.find("edit_text").setPlainText("<img src='x.png'> h is {h}, {unknown}")
    app.click("estimator_knn").click("edit_add")
    app.find("edit_text").setPlainText("k is {k}")
    app.type("edit_formula", r"\frac{")
    app.click("edit_up").click("edit_save")
    dialog = app.find("save_dialog")
    dialog.findChild(QLineEdit).setText(str(tmp_path / "mine.lesson"))
    dialog.accept()

    student = open_window(folder=tmp_path / "student")
    student.window.open([tmp_path / "mine.lesson"])
    assert student.settle().find("lesson_text").text() == "k is <b>2</b>"
    assert "not valid LaTeX" in student.find("lesson_formula_fault").text()
    assert not student.click("lesson_next").visible("lesson_formula_fault")
    assert student.find("lesson_text").text() == (
        "&lt;img src=&#x27;x.png&#x27;&gt; h is <b>0.5</b>, {unknown}"
    )


def test_a_copy_of_a_lesson_opens_at_the_step_on_show(app):
    app.menu("lessons", "lesson_choosing-h").click("lesson_next").menu("lessons", "adapt_lesson")
    assert app.find("edit_steps").currentRow() == 1


def test_an_unsaved_draft_is_there_at_the_next_start(app, open_window):
    app.menu("lessons", "write_lesson").click("edit_add")
    app.find("edit_text").setPlainText("Half written")
    app.window.close()
    assert (
        open_window().menu("lessons", "write_lesson").find("edit_text").toPlainText()
        == "Half written"
    )


@pytest.mark.parametrize(
    "damage",
    [lambda text: text[:300], lambda text: text.replace('"steps"', '"stops"'), lambda _: ""],
)
def test_a_damaged_lesson_is_named_and_changes_nothing(app, tmp_path, damage):
    path, before = tmp_path / "bad.lesson", app.experiment
    lessons.save(lessons.find("9"), path)
    path.write_text(damage(path.read_text()))
    app.window.open([path])
    assert "bad.lesson is damaged" in app.message()
    assert app.experiment == before
    assert not app.session.in_lesson
