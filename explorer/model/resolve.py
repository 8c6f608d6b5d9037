"""From requested settings to a fit with effective ones, and notices of what was adjusted."""

import threading
from dataclasses import replace
from functools import lru_cache

from explorer.core.estimator import Estimator
from explorer.core.fit import Fit
from explorer.model.data import UNLIKE_SPREADS
from explorer.model.experiment import Setup
from explorer.text import Message


def resolve(setup: Setup) -> Fit:
    """The fit; `fit.estimator` holds the effective values. Call it off the window's thread."""
    lock, found = _slot(setup)
    with lock:  # every stage asks at once, and one cross-validation is enough
        if not found:
            data = setup.data
            found.append(setup.estimator.fit(data.samples, data.priors, setup.standardize))
    return found[0]


@lru_cache(maxsize=6)
def _slot(setup: Setup) -> tuple[threading.Lock, list[Fit]]:
    return threading.Lock(), []


def holding_slow_rules(setup: Setup, effective: Estimator) -> Setup:
    """The setup with each slow rule replaced by its last answer, for the length of a drag."""
    estimator = setup.estimator
    if type(effective) is not type(estimator):
        return setup
    held = {
        name: getattr(effective, name)
        for name, parameter in estimator.parameters().items()
        if (rule := parameter.options.get(getattr(estimator, name))) and rule.slow
    }
    return replace(setup, estimator=estimator.with_values(**held)) if held else setup


def notices(setup: Setup) -> tuple[Message, ...]:
    """What the user should know about the samples and the fit."""
    fit, data = resolve(setup), setup.data
    if not len(fit.samples):
        return (Message("There are no samples yet."),)
    found = [
        Message("Class {name} has no samples.", name=name)
        for name, count in zip(data.classes, fit.samples.counts, strict=True)
        if not count
    ]
    if len(fit.samples) == 1:
        found.append(Message("There is only one sample."))
    elif not fit.samples.spread.any():
        found.append(Message("All samples are equal."))
    elif not fit.samples.spread.all():
        found.append(Message("The samples do not vary along one axis."))
    if data.origin.edited:
        found.append(Message("Edited: the samples differ from {name}.", name=data.origin.name))
    if data.source is not None and data.truth is None:
        found.append(Message("The source does not describe these axes and classes; it is unused."))
    if data.truth is not None:
        found += data.truth.notices
    loaded = (each for each in data.origin.notices if setup.standardize or each != UNLIKE_SPREADS)
    return (*data.reading_notices, *loaded, *found, *fit.notices)
