"""The probe: the working behind the estimate at one point."""

from explorer.text import Message
from explorer.ui.feature import Feature, Toggle
from explorer.ui.probe.layer import Probe
from explorer.ui.probe.working import Working

FEATURE = Feature(
    layers=[Probe],
    panels=[Working],
    toggles=[
        Toggle(
            "probe",
            Message("Probe and its working"),
            Message("Show the arithmetic behind the estimate at one point."),
            listed=False,
            order=1,
        )
    ],
)
