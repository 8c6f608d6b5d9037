"""The convergence grid."""

from explorer.ui.convergence.controls import ConvergenceControls
from explorer.ui.convergence.page import ConvergencePage
from explorer.ui.feature import Feature

FEATURE = Feature(pages=[ConvergencePage], panels=[ConvergenceControls])
