"""The data sets that come with the program."""

__lazy_modules__ = ["explorer.files.tables"]

from dataclasses import dataclass, replace
from pathlib import Path

from explorer.files.tables import Loaded, TableSet, read_table
from explorer.model.selection import Roles, select_samples
from explorer.resources import ASSETS
from explorer.text import Message


@dataclass(frozen=True)
class Dataset:
    name: str  # of its file
    title: Message
    credit: Message
    columns: tuple[Message, ...]  # as in its header

    @property
    def path(self) -> Path:
        return ASSETS / "datasets" / f"{self.name}.csv"

    def load(self) -> Loaded:
        parsed = read_table(self.path)
        pairs = zip(parsed.columns, self.columns, strict=True)
        table = TableSet.combine([parsed]).table
        roles = TableSet(table).infer_roles().roles
        titles = {column.name: str(title) for column, title in pairs}
        columns = tuple(replace(column, name=titles[column.name]) for column in table.columns)
        table = replace(table, columns=columns, file_names=(str(self.title),), credit=self.credit)
        x, y, label = (titles.get(name or "") for name in (roles.x, roles.y, roles.label))
        assert x is not None
        return Loaded(select_samples(table, Roles(x, y, label)))


DATASETS = (
    Dataset(
        "faithful",
        Message("Old Faithful"),
        Message("Data: Azzalini and Bowman (1990), Härdle (1991); from plotnine (MIT)."),
        (Message("eruption (min)"), Message("waiting (min)")),
    ),
    Dataset(
        "iris",
        Message("Iris"),
        Message("Data: Anderson (1935), Fisher (1936); from scikit-learn (BSD)."),
        (
            Message("sepal length (cm)"),
            Message("sepal width (cm)"),
            Message("petal length (cm)"),
            Message("petal width (cm)"),
            Message("species"),
        ),
    ),
    Dataset(
        "penguins",
        Message("Palmer penguins"),
        Message("Data: Gorman, Williams and Fraser (2014); Horst, Hill and Gorman (2020); CC0."),
        (
            Message("bill length (mm)"),
            Message("bill depth (mm)"),
            Message("flipper length (mm)"),
            Message("body mass (g)"),
            Message("island"),
            Message("sex"),
            Message("species"),
        ),
    ),
)
