"""The mouse tools of the main plot."""

from typing import Literal

from explorer.model.data import Data

Tool = Literal["pan", "add", "spray", "move", "erase"]


def get_initial_tool(data: Data) -> Tool:
    """Return the tool for newly loaded `data`: one that cannot edit, unless `data` is empty."""
    return "pan" if len(data) else "add"
