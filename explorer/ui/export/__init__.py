"""Figures and tables out of the window."""

from explorer.ui.export.service import Exports
from explorer.ui.feature import Feature

FEATURE = Feature(services=[Exports])
