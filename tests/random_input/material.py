"""What there is to type, paste and open: good, degenerate and damaged."""

import json
import shutil

import numpy as np

from explorer.core.estimators import estimator_types
from explorer.core.gallery import gallery
from explorer.files import documents, lessons
from explorer.files.tables import load
from explorer.model.data import Data
from explorer.model.experiment import Experiment
from explorer.model.view import DEFAULT_LAYERS, Document, View
from explorer.resources import ASSETS
from explorer.ui.features import toggles

NUMBERS = ("1", "2", "3", "5", "7", "12", "40", "0.05", "0.3", "0.5", "0.9", "2.5", "-1", "1, 2")
SILLY = (
    *("", " ", "0", "-0", "1e-9", "1e9", "1e-99", "1e99", "-1e100", "1e-320", "1e400", "9" * 30),
    *("NaN", "inf", "-inf", "1,5", "1,2,3", "1e99,-1e99", "１２", "−3", "½", "²", "50%", "1_0"),
    *("cv", "auto", "sqrt", "scott", "abc", "<b>x</b>", "a&b", "{x}", "%1", "=1+1", "[*]", "类别"),
    *("$x^2$", "$$\\frac{1}{$$", "$$\\sum_i x_i$$", "{", "{h}", "**", "\\", "ω₁", "😀", "w" * 120),
)


def _rows(points, labels=None, header="", delimiter=","):
    rows = [[repr(float(x)) for x in np.atleast_1d(point)] for point in points]
    if labels is not None:
        rows = [[*row, str(label)] for row, label in zip(rows, labels, strict=True)]
    return header + "".join(delimiter.join(row) + "\n" for row in rows)


def tables():
    """Text by name."""
    rng = np.random.default_rng(0)
    codes = np.arange(36) % 3
    cloud, names = rng.normal(size=(36, 2)) + codes[:, None], np.array(["a", "b", "c"])[codes]
    shapes = {
        "cloud": cloud,
        "offset": cloud + 1e9,
        "tiny": cloud * 1e-60,
        "huge": cloud * 1e99,
        "unlike": cloud * [1e-4, 1e6],
        "lattice": cloud.round(),
        "equal": np.full((36, 2), 2.5),
        "zeros": np.zeros((36, 2)),
        "collinear": cloud[:, :1] * [1, 2],
        "level": cloud * [1, 0],
        "outlier": np.vstack([cloud[1:], [1e12, -1e12]]),
        "last_digit": 1 + (cloud > 1) * 2.0**-52,
    }
    found = {}
    for name, points in shapes.items():
        found[f"{name}_classes"] = _rows(points, names, "x,y,class\n")
        found[f"{name}_line"] = _rows(points[:, 0])
    return found | {
        "unlabelled": _rows(cloud, delimiter="\t"),
        "line_classes": _rows(cloud[:, 0], names, "x;class\n", ";"),
        "one": "3.5\n",
        "two": "x,y,class\n0,0,a\n1,1,b\n",
        "lonely": _rows(cloud, ["b"] + ["a"] * 35, "x,y,class\n"),
        "twelve": _rows(cloud, [f"c{i % 12}" for i in range(36)], "x,y,class\n"),
        "too_many": _rows(cloud, [f"c{i}" for i in range(36)], "x,y,class\n"),
        "markup": _rows(cloud, np.array(["<b>&", "{0}", "类别"])[codes], "<i>x,长度 $,class\n"),
        "wide": _rows(rng.normal(size=(36, 5)), names, "p,q,r,s,t,class\n"),
        "counts": "height,count\n150-155,2\n155-160,0\n160-165,7\n",
        "survey": "id,sex,smokes,h,w,age\n"
        + "".join(
            f"{i},{'FfM'[i % 3]},{i % 2},{160.5 + i},{'' if i == 4 else 70.5 - i},{i * i}\n"
            for i in range(12)
        ),
        "test_codes": _rows(cloud[:9], codes[:9], "x,y,class\n"),
        "gaps": "x,y,class\n1,2,a\n,3,b\n4,?,a\n5,6,\n7,8,b\n1e999,1,a\n2,2,b\n",
        "labels": "\n".join(names),
        "header": "x,y\n",
        "words": "no numbers here\nnor here\n",
        "empty": "",
    }


def _places(value):
    """Each (container, key) of a JSON value; of a long list, only the first few."""
    keys = value if isinstance(value, dict) else range(min(len(value), 3))
    for key in keys:
        yield value, key
        if isinstance(value[key], dict | list):
            yield from _places(value[key])


class Material:
    """Every file is inside `folder`."""

    def __init__(self, folder):
        self.folder, self.tables, self._named = folder, tables(), 0
        folder.mkdir(parents=True)
        for name, text in self.tables.items():
            (folder / f"{name}.csv").write_text(text, "utf-8")
        for path in sorted(ASSETS.glob("lessons/*.lesson"))[::5]:
            shutil.copy(path, folder)
        self.documents = [s.document for each in lessons.bundled().values() for s in each.steps]
        for number, document in enumerate(self.documents[::6]):
            documents.save(document, folder / f"step {number}{documents.SUFFIX}")
        self._shapes = sorted([*folder.glob("*_classes.csv"), *folder.glob("*_line.csv")])
        self._lasting = set(folder.iterdir())

    def document(self, rng):
        """A lesson's step, or any table or source with any estimator and many layers."""
        if rng.random() < 0.2:
            return rng.choice(self.documents)
        if rng.random() < 0.3:
            source = rng.choice(list(gallery().values())).source
            data = Data(source.dimensions, source=source, n=rng.choice([1, 2, 5, 30, 100]))
        else:
            data = load([rng.choice(self._shapes)]).data
        layers = DEFAULT_LAYERS | {each.name for each in toggles() if rng.random() < 0.35}
        experiment = Experiment(data, rng.choice(list(estimator_types())))
        return Document(experiment, View(layers=layers))

    def new_path(self, rng):
        self._named += 1
        return self.folder / f"{rng.choice(['work', 'h=0.5', '张 三'])} {self._named}"

    def list_saved_files(self):
        """Return the files that the application has written since the last `tidy`."""
        return sorted(set(self.folder.glob("[!.]*")) - self._lasting)

    def file(self, rng):
        """One that was made here or that the app has saved, and now and then a damaged copy."""
        suffix = rng.choice([".csv", ".csv", ".csv", documents.SUFFIX, lessons.SUFFIX])
        path = rng.choice(sorted(self.folder.glob(f"[!.]*{suffix}")))
        if rng.random() < 0.75:
            return path
        content, damaged = bytearray(path.read_bytes()), self.folder / f".damaged{suffix}"
        if suffix != ".csv" and rng.random() < 0.8:
            value = json.loads(content)
            holder, key = rng.choice(list(_places(value)))
            holder[key] = rng.choice([None, 0, -1, 1, 7, 0.5, 1e-99, 1e99, 1e300, "x", [], {}])
            content = json.dumps(value).encode()
        elif content:
            at = rng.randrange(len(content))
            content[at : rng.choice([at + 1, None])] = rng.randbytes(rng.randrange(3))
        damaged.write_bytes(content)
        return damaged

    def tidy(self):
        for path in set(self.folder.iterdir()) - self._lasting:
            path.unlink()
