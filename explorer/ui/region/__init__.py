"""k/(NV): counting samples in a region, and the conditions under which that converges."""

from explorer.text import Message
from explorer.ui.feature import Feature, Toggle
from explorer.ui.region.conditions import Conditions
from explorer.ui.region.layer import RegionLayer
from explorer.ui.region.panels import Binomial, Counting

FEATURE = Feature(
    layers=[RegionLayer],
    panels=[Counting, Binomial],
    pages=[Conditions],
    toggles=[
        Toggle(
            "region",
            Message("Count in a region: k/(NV)"),
            Message("Drag a region, and see the estimate that its count gives."),
            listed=False,
            order=2,
        )
    ],
)
