"""Choosing and renaming columns, also after edits and in reopened documents."""

import json

import numpy as np
import pytest

from explorer.files import documents
from explorer.files.tables import load
from explorer.model import edits
from explorer.model.column_edits import (
    rename_column,
    select_columns,
    set_dimensions,
    use_exact_labels,
)
from explorer.model.experiment import Experiment
from explorer.model.view import Document
from explorer.text import InputError

FISH = """id,caught by,length,width,mass,fish,lake
9001,Ann Lee,14.5,3.25,81.5,pike,north
9002,Bo Chen,11.25,2.5,NA,carp,north
9003,Cy Diaz,16.5,NA,99.5,pike,south
9004,Di Rao,9.5,2.25,40.5,carp,south
9005,Ed Kim,15.5,3.75,90.5,Pike,north
9006,Flo Ng,10.5,2.75,45.5,carp,south
"""
TEST = "fish,mass,length,width\npike,85.5,15.25,3.5\ncarp,42.5,10.25,2.125\n"


@pytest.fixture
def experiment(tmp_path):
    (tmp_path / "fish.csv").write_text(FISH)
    (tmp_path / "t.csv").write_text(TEST)
    return Experiment(load([tmp_path / "fish.csv"], label="fish", test=tmp_path / "t.csv").data)


def get_rows(samples):
    return [
        (*point, samples.classes[c])
        for point, c in zip(samples.points.tolist(), samples.codes, strict=True)
    ]


def reopen(experiment, path):
    documents.save(Document(experiment), path)
    return documents.load(path).experiment


def test_another_axis_keeps_class_names_priors_and_the_test_set(experiment):
    experiment = edits.set_priors(edits.rename_class(experiment, 1, "狗鱼"), (0.25, 0.75))
    experiment = edits.set_values(edits.choose(experiment, "knn"), k=3)
    changed = select_columns(experiment, y="mass")
    data = changed.data
    assert (data.classes, data.priors, changed.estimator.k) == (("carp", "狗鱼"), (0.25, 0.75), 3)
    assert get_rows(data.placed)[:2] == [(14.5, 81.5, "狗鱼"), (16.5, 99.5, "狗鱼")]
    assert get_rows(data.test) == [(15.25, 85.5, "狗鱼"), (10.25, 42.5, "carp")]
    assert data.origin.skipped_rows == (3,)


def test_a_length_in_the_old_units_is_reset(experiment):
    changed = select_columns(edits.set_values(experiment, h=0.5, window="box"), x="mass")
    assert (changed.estimator.h, changed.estimator.window) == ("silverman", "box")


def test_taking_the_other_axis_swaps_them(experiment):
    origin = select_columns(experiment, x="width").data.origin
    assert (origin.x, origin.y) == ("width", "length")


def test_an_unused_y_costs_no_rows_and_returns(experiment):
    one_dimensional = set_dimensions(experiment, 1)
    assert (len(one_dimensional.data), one_dimensional.data.origin.skipped_rows) == (6, ())
    data = set_dimensions(one_dimensional, 2).data
    assert get_rows(data.placed) == get_rows(experiment.data.placed)
    assert get_rows(data.test) == get_rows(experiment.data.test)


def test_a_test_set_that_lacks_a_column_returns_with_the_next_choice(experiment):
    by_lake = select_columns(experiment, label="lake", x="id")
    assert (by_lake.data.classes, by_lake.data.test) == (("north", "south"), None)
    assert "Test set t.csv: There is no column “id”." in map(str, by_lake.data.origin.notices)
    back = select_columns(by_lake, label="fish", x="length")
    assert get_rows(back.data.test) == get_rows(experiment.data.test)


def test_edited_samples_carry_over(experiment):
    experiment = edits.remove_samples(experiment, np.array([0]))
    experiment = edits.move_samples(experiment, np.array([1]), np.array([[8.0, 2.0]]))
    experiment = edits.relabel_samples(experiment, np.array([3]), 1)
    experiment = edits.add_samples(experiment, np.array([[20.0, 5.0]]), 0)
    by_mass = select_columns(experiment, y="mass")
    expected = [(16.5, 99.5, "pike"), (8, 40.5, "carp"), (15.5, 90.5, "pike"), (10.5, 45.5, "pike")]
    assert (get_rows(by_mass.data.placed), by_mass.data.origin.edited) == (expected, True)
    assert get_rows(select_columns(by_mass, y="width").data.placed) == get_rows(
        experiment.data.placed
    )


def test_a_removed_class_does_not_return_with_its_skipped_rows(experiment):
    data = select_columns(edits.remove_class(experiment, 1), y="mass").data
    assert get_rows(data.placed) == [(9.5, 40.5, "carp"), (10.5, 45.5, "carp")]
    assert get_rows(data.test) == [(10.25, 42.5, "carp")]


def test_a_class_added_to_unlabelled_samples_carries_over(experiment):
    experiment = edits.add_class(select_columns(experiment, label=None))
    experiment = edits.relabel_samples(experiment, np.array([0]), 1)
    assert set_dimensions(experiment, 1).data.placed.codes.tolist() == [1, 0, 0, 0, 0, 0]


def test_a_table_whose_samples_were_all_erased(experiment):
    experiment = set_dimensions(experiment, 1)
    erased = edits.remove_samples(experiment, np.arange(len(experiment.data)))
    assert set_dimensions(erased, 2).data.dimensions == 2
    with pytest.raises(InputError, match="no samples"):
        select_columns(erased, x="mass")


def test_merged_spellings_can_be_split(experiment):
    data = use_exact_labels(experiment).data
    assert dict(zip(data.classes, data.placed.counts.tolist(), strict=True)) == {
        "carp": 3,
        "Pike": 1,
        "pike": 1,
    }


def test_a_renamed_column_keeps_its_test_column(experiment):
    renamed = rename_column(rename_column(experiment, "length", " 体长  (cm) "), "fish", "kind")
    data = select_columns(renamed, y="mass").data
    assert (data.origin.x, data.origin.label) == ("体长 (cm)", "kind")
    assert get_rows(data.test)[0] == (15.25, 85.5, "pike")
    for name in ("mass", " "):
        with pytest.raises(InputError):
            rename_column(experiment, "length", name)


def test_a_reopened_document_offers_the_other_columns(experiment, tmp_path):
    experiment = edits.pin(edits.remove_samples(experiment, np.array([0])))
    reopened = reopen(experiment, tmp_path / "a.density")
    assert reopened.data.table.column_names == ["length", "width", "mass", "fish", "lake"]
    assert reopened.pins == (reopened.setup,)
    for changes in ({"y": "mass"}, {"label": "lake"}):
        actual, expected = (select_columns(e, **changes).data for e in (reopened, experiment))
        assert (get_rows(actual.placed), actual.origin) == (
            get_rows(expected.placed),
            expected.origin,
        )
        assert get_rows(actual.test) == get_rows(expected.test)


def test_identifiers_and_names_are_saved_only_while_in_use(experiment, tmp_path):
    documents.save(Document(experiment), tmp_path / "a.density")
    text = (tmp_path / "a.density").read_text()
    assert not any(secret in text for secret in ("Ann", "caught by", '"id"'))
    reopened = reopen(select_columns(experiment, x="id"), tmp_path / "a.density")
    assert select_columns(reopened, y="mass").data.placed.points[0].tolist() == [9001, 81.5]


def test_a_document_keeps_the_columns_in_use_first(experiment, tmp_path, monkeypatch):
    monkeypatch.setattr("explorer.model.table.MAX_SAVED_CELLS", 1)
    reopened = reopen(select_columns(experiment, label="lake"), tmp_path / "a.density")
    assert reopened.data.table.column_names == ["length", "width", "mass", "lake"]


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("lines", []),
        ("sample_rows", ["YwAAAA=="]),
        ("sample_rows", None),
        ("columns", []),
        ("file_codes", ["not Base64"]),
    ],
)
def test_a_damaged_table_is_refused(experiment, tmp_path, key, value):
    path = tmp_path / "a.density"
    documents.save(Document(experiment), path)
    content = json.loads(path.read_text())
    content["tables"][0][key] = value
    path.write_text(json.dumps(content))
    with pytest.raises(InputError, match="damaged"):
        documents.load(path)
