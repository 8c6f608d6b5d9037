"""Known sources in the window: choosing, drawing from and editing them, and showing the truth."""

from explorer.text import Message
from explorer.ui.feature import Feature, Toggle
from explorer.ui.sources import layers
from explorer.ui.sources.commands import SourceCommands
from explorer.ui.sources.editor import EditorPanel, HandlesLayer
from explorer.ui.sources.panels import EDITING, SourcePanel
from explorer.ui.sources.priors import PriorsPanel

FEATURE = Feature(
    layers=[layers.TruthLayer, layers.BayesBoundaryLayer, layers.BayesAreaLayer, HandlesLayer],
    panels=[SourcePanel, PriorsPanel, EditorPanel],
    services=[SourceCommands],
    toggles=[
        Toggle(
            "truth",
            Message("True density"),
            Message("The source's own density, dashed."),
            lambda each: layers.has_truth(each) and not layers.has_class_contours(each),
            order=40,
        ),
        Toggle(
            "true_contours",
            Message("True density"),
            Message("Dashed contours that hold 50% and 90% of each class of the source."),
            layers.has_class_contours,
            order=40,
        ),
        Toggle(
            "bayes_boundary",
            Message("Bayes boundary"),
            Message("Where the best possible rule changes from one class to another."),
            layers.has_bayes_rule,
            order=41,
        ),
        Toggle(
            "bayes_area",
            Message("Area that is P*"),
            Message("Shade what even the Bayes rule gets wrong. The shaded area is P*."),
            layers.has_bayes_area,
            order=42,
        ),
        Toggle(
            EDITING,
            Message("Source editor"),
            Message("Change the source: drag its means and spreads, or add components."),
            layers.has_truth,
            order=43,
            listed=False,
        ),
    ],
)
