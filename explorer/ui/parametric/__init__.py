"""The working of the parametric estimators: likelihood, Bayesian learning and EM's climb."""

from explorer.text import Message
from explorer.ui.feature import Feature, Toggle
from explorer.ui.parametric.beliefs import BeliefLayer
from explorer.ui.parametric.climb import ClimbPanel
from explorer.ui.parametric.estimates import EstimatesPanel
from explorer.ui.parametric.guess import GuessLayer
from explorer.ui.parametric.learning import LearningPanel
from explorer.ui.parametric.likelihood import LikelihoodPanel

FEATURE = Feature(
    layers=[GuessLayer, BeliefLayer],
    panels=[LikelihoodPanel, EstimatesPanel, LearningPanel, ClimbPanel],
    toggles=[
        Toggle(
            "likelihood",
            Message("Likelihood of a guess"),
            Message("Drag a density of your own, and see how likely it makes the samples."),
            lambda experiment: experiment.chosen == "ml",
            order=10,
        ),
        Toggle(
            "learning",
            Message("Prior and posterior of μ"),
            Message("Drag the prior, and watch the samples sharpen the belief about the mean."),
            lambda experiment: experiment.chosen == "bayes",
            order=10,
        ),
    ],
)
