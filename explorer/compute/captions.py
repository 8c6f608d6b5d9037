"""The caption of an exported figure: what it takes to make it again, a setting an item."""

from explorer.compute.convergence import study_of
from explorer.compute.report import describe_data, describe_settings
from explorer.core.estimators.parzen import WINDOW, Parzen
from explorer.model.experiment import Experiment
from explorer.text import tr


def caption(experiment: Experiment, view: str) -> tuple[str, ...]:
    """Some pages choose their own N or estimators, and must not be labelled with the canvas's."""
    data = experiment.data
    name = data.origin.name
    size = [f"N = {len(data)}", tr("{name} (edited)", name=name) if data.origin.edited else name]
    if view == "convergence":
        study = study_of(experiment)
        first = study.columns[0]
        heads, settings = [str(first.title)], describe_data(study.data)
        if isinstance(first, Parzen):
            settings.insert(0, (str(WINDOW.label), str(WINDOW.options[first.window].label)))
    elif view in ("comparison", "conditions"):
        draws_its_own = view == "conditions" and data.truth is not None
        heads, settings = [] if draws_its_own else size, describe_data(data)
    else:
        heads, settings = (
            [str(experiment.estimator.title), *size],
            describe_settings(experiment.setup),
        )
    pairs = (tr("{name}: {value}", name=" ".join(n.split()), value=v) for n, v in settings)
    return (*filter(None, heads), *pairs)
