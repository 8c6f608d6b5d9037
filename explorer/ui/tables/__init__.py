"""Opening tables, and the samples as a table."""

from explorer.ui.feature import Feature
from explorer.ui.tables.column_menus import ColumnMenus
from explorer.ui.tables.commands import TableCommands
from explorer.ui.tables.panel import TOGGLE, ChosenSamples, SamplesPanel

FEATURE = Feature(
    layers=[ChosenSamples, ColumnMenus],
    panels=[SamplesPanel],
    toggles=[TOGGLE],
    services=[TableCommands],
)
