"""What the canvas shows for k nearest neighbours alone."""

from explorer.compute.neighbours import uses_neighbours
from explorer.text import Message
from explorer.ui.feature import Feature, Toggle
from explorer.ui.neighbours.layers import InfiniteSpikes, VisibleArea, Voronoi

FEATURE = Feature(
    layers=[Voronoi, InfiniteSpikes, VisibleArea],
    toggles=[
        Toggle(
            "voronoi",
            Message("Voronoi cells (k = 1)"),
            Message(
                "Outline the places that are nearest to each sample. "
                "With k = 1, each cell takes its sample's class."
            ),
            uses_neighbours,
            order=11,
        )
    ],
)
