"""The window's own commands: editing, appearance and help."""

from explorer.ui.feature import Feature
from explorer.ui.shell.appearance import Appearance, PresenterKeys
from explorer.ui.shell.editing import Editing
from explorer.ui.shell.help import Help

FEATURE = Feature(panels=[PresenterKeys], services=[Editing, Appearance, Help])
