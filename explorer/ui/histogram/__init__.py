"""What only the histogram has: an origin to drag, and cells that stay empty."""

from explorer.ui.feature import Feature
from explorer.ui.histogram.cells import Cells
from explorer.ui.histogram.origin import Origin

FEATURE = Feature(layers=[Origin], panels=[Cells])
