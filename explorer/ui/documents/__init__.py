"""New, Save, recent files, and the recovery of unsaved work."""

from explorer.ui.documents.service import Documents
from explorer.ui.feature import Feature

FEATURE = Feature(services=[Documents])
