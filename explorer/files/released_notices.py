"""Notices that released documents may hold, and that no code makes today.

A document stores a notice by its English template, which must stay in the translation catalogue.
"""

from explorer.text import Message

VERSION_1_NOTICES = (
    Message("No sample has the class {names}."),
    Message("{file} was read as the test set."),
    Message("“{name}” was not used: it has another length."),
    Message("“{name}” was taken for row numbers and passed over."),
)
