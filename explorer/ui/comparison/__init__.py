"""Estimators held against each other: pinned on the canvas, or side by side."""

from explorer.ui.comparison.pins import Pins
from explorer.ui.comparison.side_by_side import SideBySide
from explorer.ui.feature import Feature

FEATURE = Feature(layers=[Pins], pages=[SideBySide])
