import copy
import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from explorer.compute.report import report
from explorer.core.estimators import estimator_types
from explorer.core.gallery import gallery, source_named
from explorer.core.samples import Samples
from explorer.core.sources import Source
from explorer.files import documents
from explorer.model import edits
from explorer.model.column_edits import rename_column
from explorer.model.data import Data, Origin
from explorer.model.examples import six_samples
from explorer.model.experiment import Experiment, Setup
from explorer.model.resolve import notices, resolve
from explorer.model.view import Document, View
from explorer.model.working import Guess, Region
from explorer.text import InputError, Message, set_language

QUICK = settings(
    derandomize=True,
    deadline=None,
    max_examples=300,
    database=None,
    suppress_health_check=list(HealthCheck),
)


def full_document():
    rng = np.random.default_rng(3)
    classes = ["=1+1", "男", "<b>x"]
    placed = Samples.coded(rng.normal(1e7, 1, (8, 2)), np.arange(8) % 2, classes)
    test = Samples.coded(rng.normal(1e7, 1, (3, 2)), np.array([0, 1, 1]), classes[:2])
    notice = Message("{count:,} of {what}", count=1234, what=Message("{x} rows", x=0.5))
    origin = Origin("a.csv", "x<y", "身高", "kind", (4, 11), (notice,))
    data = Data(2, placed, priors=(0.25, 0.5, 0.25), test=test, origin=origin)
    experiment = edits.set_values(Experiment(data, "knn", standardize=True), k=3, metric="l1")
    drawn = Data(2, source=source_named("ripley"), n=4)
    experiment = replace(
        experiment,
        pins=(experiment.setup, Setup(drawn, experiment.estimator)),
        probe=(1e7, 1e7),
        region=Region((0.0, 0.0), (1.0, 2.0)),
        guess=Guess((0.0, 1.0), ((1.0, 0.5), (0.5, 2.0))),
    )
    return Document(experiment, View(((0.0, 1.0), (-2.0, 2.0)), 0.5, current_class=2))


@pytest.fixture
def path(tmp_path):
    return tmp_path / "张 三.density"


def reopened(document, path):
    documents.save(document, path)
    return documents.load(path)


def test_everything_comes_back(path):
    before = full_document()
    after = reopened(before, path)
    assert documents.to_json(after) == documents.to_json(before)
    assert after.view == before.view
    assert after.experiment.estimators == before.experiment.estimators
    assert after.experiment.data.origin == before.experiment.data.origin
    assert after.experiment.pins[1] == before.experiment.pins[1]


@pytest.mark.parametrize("name", estimator_types())
def test_the_report_is_the_same(path, name):
    before = edits.choose(full_document().experiment, name)
    after = reopened(Document(before), path).experiment
    assert report(after.setup, [(1e7, 1e7)]) == report(before.setup, [(1e7, 1e7)])


def test_every_source_comes_back_still_drawn(path):
    for entry in gallery().values():
        data = Data(entry.source.dimensions, source=entry.source, n=5, seed=7)
        assert reopened(Document(Experiment(data)), path).experiment.data == data


@pytest.mark.parametrize("count", [0, 5, 70_000])
@pytest.mark.parametrize("dimensions", [1, 2])
def test_samples_keep_every_bit(path, count, dimensions):
    rng = np.random.default_rng(count)
    points = rng.normal(size=(count, dimensions)) * 10.0 ** rng.integers(-320, 99, (count, 1))
    points[:1] = -0.0
    placed = Samples.coded(points, rng.integers(0, 12, count), list("abcdefghijkl"))
    after = reopened(Document(Experiment(Data(dimensions, placed))), path).experiment.data.placed
    assert after.points.shape == points.shape
    assert after.points.tobytes() == points.tobytes()
    assert np.array_equal(after.codes, placed.codes)


def test_pins_share_their_samples(path):
    experiment = six_samples().experiment
    after = reopened(Document(replace(experiment, pins=(experiment.setup,) * 3)), path).experiment
    assert len(json.loads(path.read_text())["samples"]) == 1
    assert all(pin.data.placed is after.data.placed for pin in after.pins)


def test_a_draw_survives_other_random_streams(path, monkeypatch):
    source = source_named("two-normals")
    saved = source.draw(20, 987_654)
    with monkeypatch.context() as patch:
        # Saved where the same seed gave other samples.
        patch.setattr(Data, "stored", saved)
        documents.save(Document(Experiment(Data(source=source, n=20, seed=5))), path)
    after = documents.load(path).experiment
    assert np.array_equal(after.data.samples.points, saved.points)
    assert after.data.truth == source
    assert "as they were saved" in str(notices(after.setup)[0])


def test_short_forms():
    data = {"source": "ripley", "n": 50}
    short = {"experiment": {"data": data, "chosen": "knn", "estimators": {"knn": {"k": 7}}}}
    experiment = documents.from_json(short).experiment
    assert experiment.data == Data(2, source=source_named("ripley"), n=50)
    assert experiment.estimator == estimator_types()["knn"](k=7)
    assert len(experiment.estimators) == len(estimator_types())

    placed = {"points": [[0, 1], [2, 3]], "labels": [1, 0]}
    data = documents.from_json({"experiment": {"data": {"placed": placed}}}).experiment.data
    assert (data.dimensions, data.classes) == (2, ("ω₁", "ω₂"))
    assert data.samples.of_class(0).tolist() == [[2, 3]]


def test_a_view_left_over_from_other_data_is_mended(path):
    document = replace(six_samples(), view=View(((0.0, 1.0), (0.0, 1.0)), -1.0, current_class=4))
    assert reopened(document, path).view == View()


def test_handles_that_cannot_be_drawn_go_back_to_their_places(path):
    flat = Guess((0.0, 0.0), ((1.0, 1.0), (1.0, 1.0)))
    before = replace(six_samples().experiment, probe=(), region=Region((1.0,), (1.0,)), guess=flat)
    after = reopened(Document(before), path).experiment
    assert (after.probe, after.region, after.guess) == (None, None, None)


def changed(content, place, value):
    content = inner = copy.deepcopy(content)
    for key in place[:-1]:
        inner = inner[key]
    if value is KeyError:
        del inner[place[-1]]
    else:
        inner[place[-1]] = value
    return content


@pytest.mark.parametrize(
    ("place", "value", "said"),
    [
        (["version"], documents.VERSION + 1, "newer"),
        (["version"], "1", "version"),
        (["format"], "other", "not a Density Explorer file"),
        (["experiment", "chosen"], "svm", "svm.*parzen"),
        (["experiment", "data"], KeyError, "“data” is missing"),
        (["experiment", "data", "sead"], 1, "sead.*seed"),
        (["experiment", "data", "priors"], [1], "3 classes but 1 priors"),
        (["experiment", "data", "placed"], 9, r"data\.placed: .*no set of samples"),
        (["experiment", "estimators", "parzen", "h"], -1, "parzen: h must be"),
        (["samples", 0, "labels", 0], 3, "label"),
        (["samples", 0, "points", 0, 0], float("nan"), r"points\[0\]\[0\].*finite"),
    ],
)
def test_a_refusal_names_the_cause(path, place, value, said):
    documents.save(full_document(), path)
    path.write_text(json.dumps(changed(json.loads(path.read_text()), place, value)))
    with pytest.raises(InputError, match=said) as refusal:
        documents.load(path)
    assert path.name in str(refusal.value)


@pytest.mark.parametrize(
    "text",
    ["{a.__class__}", "{a[0]}", "{0}", "{}", "{b}", "{a:>999999999}", "{a:{a}}", "{a:d}", "{"],
)
def test_a_notice_may_only_fill_plain_gaps(text):
    place = ["experiment", "data", "origin", "notices", 0]
    notice = {"text": text, "values": {"a": "x", "0": "y"}}
    with pytest.raises(InputError, match="gaps"):
        documents.from_json(changed(documents.to_json(full_document()), place, notice))


@pytest.mark.parametrize("content", [b"", b"\xff\xfe\xfd", b"[" * 100_000, b"1" * 5000, b"[]"])
def test_other_files_are_refused(path, content):
    path.write_bytes(content)
    with pytest.raises(InputError, match=path.name):
        documents.load(path)


def places(value, above=()):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(min(2, len(value))):
            yield (*above, key)
            yield from places(value[key], (*above, key))


def use(document):
    """What the window asks of any document."""
    experiment = document.experiment
    for setup in (experiment.setup, *experiment.pins):
        assert not np.isnan(resolve(setup).posterior(setup.data.shown.points[:3])).any()
        assert all(str(notice) is not None for notice in notices(setup))
        assert setup.data.truth is None or isinstance(setup.data.truth, Source)
    assert experiment.data.classes[document.view.current_class] is not None
    json.dumps(documents.to_json(document), allow_nan=False)


CONTENT = documents.to_json(full_document())
ODD = [KeyError, None, True, 0, 1, -1, 3, 10**400, 1e308, 1e-320, float("nan"), "", "\ud800", "knn"]
ODD += [[], {}, [[]], [1], [0, 0], [1, 2, 3], [[1], [2, 3]], {"kind": []}, {"blocks": [{}]}]


@QUICK
@given(st.sampled_from(list(places(CONTENT))), st.sampled_from(ODD))
def test_a_damaged_entry_is_refused_or_harmless(place, value):
    try:
        document = documents.from_json(changed(CONTENT, place, value))
    except InputError as error:
        assert str(error)
    else:
        use(document)


@settings(QUICK, max_examples=60)
@given(st.floats(0, 1), st.integers(0, 10**5), st.binary(max_size=3))
def test_damaged_bytes_are_refused_or_harmless(path, where, lost, inserted):
    documents.save(full_document(), path)
    content = path.read_bytes()
    start = int(where * len(content))
    path.write_bytes(content[:start] + inserted + content[start + lost :])
    try:
        document = documents.load(path)
    except InputError as error:
        assert path.name in str(error)
    else:
        use(document)


def test_a_garbled_block_is_refused():
    many = Document(Experiment(Data(placed=Samples(np.arange(3000.0)))))
    content = documents.to_json(many)
    for text in ("", "AAAA", "ω", 5):
        with pytest.raises(InputError):
            documents.from_json(changed(content, ["samples", 0, "blocks", 0, "points"], text))


def test_a_document_of_version_1_still_opens():
    document = documents.load(Path(__file__).with_name("version-1.density"))
    experiment, expected = document.experiment, full_document()
    data = experiment.data
    assert data.samples.points[0].tolist() == [10000002.040919121, 9999997.444334969]
    assert (data.classes, data.samples.counts.tolist()) == (("=1+1", "男", "<b>x"), [4, 4, 0])
    assert (data.priors, len(data.test)) == ((0.25, 0.5, 0.25), 3)
    assert data.origin == expected.experiment.data.origin
    assert (experiment.chosen, experiment.estimator.k, experiment.standardize) == ("knn", 3, True)
    assert experiment.pins[0].data.placed is data.placed
    assert experiment.pins[1].data.truth == source_named("ripley")
    assert experiment.pins[2].data.samples.points[:, 0].tolist() == [0.1, -2.5]
    assert (experiment.region, experiment.guess) == (
        expected.experiment.region,
        expected.experiment.guess,
    )
    assert (document.view.bounds, document.view.current_class) == (expected.view.bounds, 2)
    use(document)


def test_a_loaded_table_of_version_1_keeps_its_report_and_gains_version_2(path):
    """The expected values are those that release 1.0.0 reported for this file."""
    released = documents.load(Path(__file__).with_name("version-1-table.density"))
    for document in (released, reopened(released, path)):
        result = report(document.experiment.setup, [(12.0, 3.0)])
        assert result["columns"] == {"x": "length", "y": "width", "label": "fish"}
        assert result["skipped_rows"] == [4]
        assert result["at"][0]["posterior"]["carp"] == pytest.approx(4 / 7)
        assert result["errors"]["leave_one_out"] == pytest.approx(1 / 6)
        assert result["errors"]["test"] == pytest.approx(1 / 3)
        assert result["notices"][0] == "test.csv was read as the test set."
    assert json.loads(path.read_text())["version"] == 2
    assert rename_column(released.experiment, "length", "cm").data.origin.x == "cm"
    set_language("zh")
    try:
        assert not any(str(notice).isascii() for notice in notices(released.experiment.setup))
    finally:
        set_language("en")


def test_a_source_needs_no_name():
    component = {"kind": "normal", "weight": 1, "mean": [0], "covariance": [[1]]}
    source = {"classes": ["a"], "components": [[component]], "priors": [1]}
    data = documents.from_json({"experiment": {"data": {"source": source}}}).experiment.data
    assert data.truth.density(np.zeros((1, 1))).item() == pytest.approx((2 * np.pi) ** -0.5)
