"""A lesson: steps, each a state of the app with a few sentences about it. Data only."""

from dataclasses import dataclass

from explorer.model.tools import Tool
from explorer.model.view import Document
from explorer.text import language


@dataclass(frozen=True)
class Words:
    """Plain text in each language. `{name}` stands for a live figure."""

    en: str = ""
    zh: str = ""

    def shown(self) -> str:
        """In the current language, or else in whichever was written."""
        return str(getattr(self, language())) or self.en or self.zh


@dataclass(frozen=True)
class Step:
    document: Document
    text: Words = Words()
    answer: Words = Words()  # waits behind Reveal
    revealed: Document | None = None  # the state that Reveal moves to
    formula: str = ""  # LaTeX
    controls: frozenset[str] | None = None  # panels, parameters and show_ boxes; None for all
    tool: Tool | None = None  # the mouse tool; None for `get_initial_tool`

    @property
    def asks(self) -> bool:
        return bool(self.answer.shown()) or self.revealed is not None


@dataclass(frozen=True)
class Lesson:
    title: Words
    steps: tuple[Step, ...]
