"""List the sentences that lack a translation, and the translations that nothing uses.

python tools/translations.py              # list both, with each sentence's place in the code
python tools/translations.py --add FILE   # take in a JSON object {English: Chinese}, then tidy
python tools/translations.py --tidy       # drop the unused translations and sort the rest
"""

import argparse
import ast
import json
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CATALOGUE = ROOT / "assets" / "translations" / "zh.json"


@cache
def nodes():
    """Every node of the product's code, with its file."""
    return [
        (path.relative_to(ROOT).as_posix(), node)
        for path in sorted((ROOT / "explorer").rglob("*.py"))
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
    ]


def _name(node):
    return getattr(node, "id", None) or getattr(node, "attr", None)


def first_arguments():
    """The place and first argument of each call of `tr`, `Message`, `InputError` or a subclass."""
    classes = [node for _, node in nodes() if isinstance(node, ast.ClassDef)]
    makers, found = set(), {"tr", "Message", "InputError"}
    while found - makers:
        makers |= found
        found = {each.name for each in classes if makers & set(map(_name, each.bases))}
    calls = [
        (file, node.lineno, node.args[0])
        for file, node in nodes()
        if isinstance(node, ast.Call) and node.args and _name(node.func) in makers
    ]
    return [(f"{file}:{line}", first) for file, line, first in sorted(calls, key=lambda c: c[:2])]


def templates():
    """Each English sentence, with the places that use it."""
    places = {}
    for place, first in first_arguments():
        if isinstance(first, ast.Constant):
            places.setdefault(first.value, []).append(place)
    return places


def read(path=CATALOGUE):
    return json.loads(path.read_text("utf-8"))


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--add", type=Path, metavar="FILE")
    parser.add_argument("--tidy", action="store_true")
    options = parser.parse_args()
    used, catalogue = templates(), read() | (read(options.add) if options.add else {})
    for template in sorted(catalogue.keys() - used.keys()):
        print("unused", json.dumps(template, ensure_ascii=False))
    for template, places in used.items():
        if template not in catalogue:
            print("missing", *places, json.dumps(template, ensure_ascii=False))
    if options.add or options.tidy:
        kept = {template: catalogue[template] for template in sorted(used) if template in catalogue}
        text = json.dumps(kept, ensure_ascii=False, indent=1)
        CATALOGUE.write_text(text + "\n", "utf-8", newline="\n")


if __name__ == "__main__":
    main()
