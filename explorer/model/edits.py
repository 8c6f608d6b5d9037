"""Every change to an experiment, as a function that returns a new one."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from explorer.core.arrays import Floats, Indices
from explorer.core.decision import normalised_priors
from explorer.core.estimator import Estimator
from explorer.core.parameters import Kind, Parameter, usable
from explorer.core.samples import Samples
from explorer.core.sources import Source
from explorer.model.data import Data, Origin, class_name
from explorer.model.experiment import Experiment
from explorer.text import InputError

MAX_PINS = 4


def choose(experiment: Experiment, name: str) -> Experiment:
    return replace(experiment, chosen=name)


def set_values(experiment: Experiment, **values: Any) -> Experiment:
    """Set parameters of the chosen estimator."""
    changed = experiment.estimator.with_values(**values)
    return replace(
        experiment,
        estimators=tuple(changed if e.name == changed.name else e for e in experiment.estimators),
    )


def pin(experiment: Experiment) -> Experiment:
    """Keep the present estimate in view. Beyond `MAX_PINS` the oldest goes."""
    others = tuple(each for each in experiment.pins if each != experiment.setup)
    return replace(experiment, pins=(*others, experiment.setup)[-MAX_PINS:])


def unpin(experiment: Experiment) -> Experiment:
    return replace(experiment, pins=())


def set_data(experiment: Experiment, **changes: Any) -> Experiment:
    """Set fields of `Data`."""
    return replace(experiment, data=replace(experiment.data, **changes))


def mark_edited(experiment: Experiment) -> Experiment:
    """Record that the samples differ from the file or data set they were loaded from, if any."""
    origin = experiment.data.origin
    return set_data(experiment, origin=replace(origin, edited=True)) if origin.name else experiment


def set_priors(experiment: Experiment, priors: tuple[float, ...] | None) -> Experiment:
    if priors is not None:
        priors = tuple(normalised_priors(priors, len(experiment.data.classes)).tolist())
    return set_data(experiment, priors=priors)


def set_standardize(experiment: Experiment, standardize: bool) -> Experiment:
    """Change the units of h, and carry lengths over so that the picture stays recognisable."""
    shown = experiment.data.shown
    ratio = shown.typical_length(standardize) / shown.typical_length(experiment.standardize)
    estimators = tuple(
        estimator.with_values(
            **{
                name: usable(value * ratio)
                for name, value in estimator.values().items()
                if estimator.parameters()[name].is_length and isinstance(value, float)
            }
        )
        for estimator in experiment.estimators
    )
    return replace(experiment, standardize=standardize, estimators=estimators)


def reset_parameters(
    experiment: Experiment, is_kept: Callable[[Parameter], bool]
) -> tuple[Estimator, ...]:
    """The estimators with default values, except for the parameters that satisfy `is_kept`."""
    return tuple(
        type(estimator)().with_values(
            **{
                name: value
                for name, value in estimator.values().items()
                if is_kept(estimator.parameters()[name])
            }
        )
        for estimator in experiment.estimators
    )


def start_over(experiment: Experiment, data: Data, standardize: bool = False) -> Experiment:
    """New data. The estimator and its choices stay; numbers that suited the old data do not."""
    estimators = reset_parameters(experiment, lambda parameter: parameter.kind is Kind.CHOICE)
    return Experiment(data, experiment.chosen, estimators, standardize)


def use_source(experiment: Experiment, source: Source, n: int = 200) -> Experiment:
    return start_over(experiment, Data(source.dimensions, source=source, n=n))


def add_samples(experiment: Experiment, points: Floats, class_index: int) -> Experiment:
    """Add points (n, d). In 1-D, a hidden second coordinate is set to the mean of the others."""
    stored = _editable(experiment.data)
    added = np.empty((len(points), stored.dimensions))
    if stored.dimensions > points.shape[1]:
        added[:, 1] = stored.points[:, 1].mean() if len(stored) else 0.0
    added[:, : points.shape[1]] = points
    codes = np.concatenate([stored.codes, np.full(len(points), class_index)])
    return _place(experiment, np.concatenate([stored.points, added]), codes)


def move_samples(experiment: Experiment, rows: Indices, points: Floats) -> Experiment:
    stored = _editable(experiment.data)
    moved = stored.take(rows).points.copy()
    moved[:, : points.shape[1]] = points
    return mark_edited(set_data(experiment, placed=stored.moved(rows, moved)))


def relabel_samples(experiment: Experiment, rows: Indices, class_index: int) -> Experiment:
    stored = experiment.data.stored
    if (stored.codes[rows] == class_index).all():
        return experiment
    codes = stored.codes.copy()
    codes[rows] = class_index
    return _place(experiment, stored.points, codes)


def remove_samples(experiment: Experiment, rows: Indices) -> Experiment:
    if not len(rows):
        return experiment
    stored = experiment.data.stored
    kept = np.ones(len(stored), np.bool_)
    kept[rows] = False
    if (table := experiment.data.table) is not None:
        experiment = set_data(experiment, table=table.keep_samples(kept))
    return _place(experiment, stored.points.compress(kept, axis=0), stored.codes[kept])


def clear(experiment: Experiment) -> Experiment:
    """Remove every sample, with the source and test set that went with them. Classes stay."""
    data = experiment.data
    empty = Samples.coded(np.empty((0, data.dimensions)), np.empty(0, np.intp), data.classes)
    axes = Origin(x=data.origin.x, y=data.origin.y)
    return replace(experiment, data=Data(data.dimensions, empty, priors=data.priors, origin=axes))


def add_class(experiment: Experiment) -> Experiment:
    data, count = experiment.data, len(experiment.data.classes)
    names = (class_name(index) for index in range(count, 2 * count + 1))
    classes = (*data.classes, next(name for name in names if name not in data.classes))
    placed = Samples.coded(data.stored.points, data.stored.codes, classes)
    return set_priors(
        set_data(experiment, placed=placed), data.priors and (*data.priors, 1 / count)
    )


def rename_class(experiment: Experiment, index: int, name: str) -> Experiment:
    data, name = experiment.data, " ".join(name.split())
    old = data.classes[index]
    if name == old:
        return experiment
    if not name:
        raise InputError("A class needs a name.")
    taken = {*data.classes, *(data.test.classes if data.test else ())} - {old}
    if name.casefold() in {other.casefold() for other in taken}:
        raise InputError("There is already a class called {name}.", name=name)

    def renamed(classes: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(name if each == old else each for each in classes)

    def relabelled(samples: Samples | None) -> Samples | None:
        if samples is None:
            return None
        return Samples.coded(samples.points, samples.codes, renamed(samples.classes))

    source = data.source and replace(data.source, classes=renamed(data.source.classes))
    return set_data(
        experiment,
        placed=relabelled(data.placed),
        test=relabelled(data.test),
        source=source,
        table=data.table and data.table.rename_class(data.origin.label, old, name),
        test_table=data.test_table and data.test_table.rename_class(data.origin.label, old, name),
    )


def remove_class(experiment: Experiment, index: int) -> Experiment:
    """Remove a class from the samples, the test set and the source."""
    data = experiment.data
    if len(data.classes) == 1:
        raise InputError("The last class cannot be removed.")
    name, source = data.classes[index], data.source
    if source is not None and name in source.classes:
        alone = len(source.classes) == 1
        source = None if alone else source.without_class(source.classes.index(name))
    priors = data.priors and data.priors[:index] + data.priors[index + 1 :]
    table = data.table and data.table.keep_samples(data.stored.codes != index)
    changed = set_data(
        experiment,
        placed=_without_class(data.stored, name),
        test=data.test and _without_class(data.test, name),
        source=source,
        table=table and table.remove_class(data.origin.label, name),
        test_table=data.test_table and data.test_table.remove_class(data.origin.label, name),
    )
    if data.stored.counts[index]:
        changed = mark_edited(changed)
    return set_priors(changed, priors if priors and any(priors) else None)


def _without_class(samples: Samples, name: str) -> Samples | None:
    if name not in samples.classes:
        return samples
    if len(samples.classes) == 1:
        return None
    index = samples.classes.index(name)
    kept = samples.codes != index
    codes = samples.codes[kept]
    classes = samples.classes[:index] + samples.classes[index + 1 :]
    return Samples.coded(samples.points[kept], codes - (codes > index), classes)


def _editable(data: Data) -> Samples:
    return data.stored.in_dimensions(max(data.dimensions, data.stored.dimensions))


def _place(experiment: Experiment, points: Floats, codes: Indices) -> Experiment:
    samples = Samples.coded(points, codes, experiment.data.classes)
    return mark_edited(set_data(experiment, placed=samples))
