"""One estimator a file. A file placed here is found and offered everywhere."""

import importlib
import pkgutil
from functools import cache

from explorer.core.estimator import Estimator


@cache
def estimator_types() -> dict[str, type[Estimator]]:
    """Every estimator by name, in the order that the window lists them."""
    found = [
        value
        for info in pkgutil.iter_modules(__path__, f"{__name__}.")
        for value in vars(importlib.import_module(info.name)).values()
        if isinstance(value, type) and issubclass(value, Estimator)
        if value.__module__ == info.name
    ]
    return {kind.name: kind for kind in sorted(found, key=lambda kind: kind.order)}
