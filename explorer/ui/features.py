"""Every feature of the window."""

import importlib
import pkgutil
from functools import cache

import explorer.ui
from explorer.ui.feature import Feature, Toggle


@cache
def features() -> list[Feature]:
    packages = pkgutil.iter_modules(explorer.ui.__path__, "explorer.ui.")
    modules = [importlib.import_module(info.name) for info in packages if info.ispkg]
    return [module.FEATURE for module in modules if hasattr(module, "FEATURE")]


def toggles() -> list[Toggle]:
    found = [toggle for feature in features() for toggle in feature.toggles]
    return sorted(found, key=lambda toggle: toggle.order)
