"""python -m tools.screenshots: redraw docs/images from the real window. Needs Pillow."""

import gc
import os
import tempfile
from dataclasses import replace
from pathlib import Path

from PIL import Image

from explorer.core import source_named
from explorer.files import lessons
from explorer.model import edits
from explorer.model.examples import six_samples
from explorer.model.view import Document
from explorer.text import set_language
from explorer.ui.app import application
from explorer.ui.lessons.guide import Guide
from explorer.ui.shell.appearance import presenter_look
from tests.driver import Driver

IMAGES = Path(__file__).resolve().parent.parent / "docs" / "images"
SIZE = (1280, 720)


def picture(app):
    return Image.fromarray(app.settle().pixels(app.window))


def two_classes():
    experiment = edits.use_source(six_samples().experiment, source_named("ripley"), 250)
    return Document(replace(experiment, chosen="knn", probe=(0.1, 0.5)))


def animation(app):
    """Drag h over the six samples, then k over two classes."""
    frames = [picture(app)]

    def record():
        frames.append(picture(app))

    for start, end in ((0.5, 0.3), (0.3, 0.72), (0.72, 0.5)):
        app.slide("h", start, end, steps=5, during=record)
    app.session.open(two_classes())
    app.settle()
    for start, end in ((0.0, 0.85), (0.85, 0.5)):
        app.slide("k", start, end, steps=8, during=record)
    pauses = [900, *[170] * 14, 900, *[330] * 15, 1500]
    frames[0].save(
        IMAGES / "tour.gif", save_all=True, append_images=frames[1:], duration=pauses, loop=0
    )


def stills(app):
    app.session.open(six_samples())
    app.session.set_tool("add")  # as on a first start
    app.canvas.setFocus()
    picture(app).save(IMAGES / "first-screen.png", optimize=True)
    set_language("zh")
    app.window.restyle(app.session.look)
    app.session.open(two_classes())
    picture(app).save(IMAGES / "chinese.png", optimize=True)
    set_language("en")
    app.window.restyle(presenter_look(*SIZE))
    app.window.service(Guide).begin(lessons.find("cover-hart"))
    picture(app).save(IMAGES / "presenter.png", optimize=True)


if __name__ == "__main__":
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    application()
    gc.disable()  # a worker must never finalise a widget
    with tempfile.TemporaryDirectory() as folder:
        driver = Driver.open(six_samples(), SIZE, Path(folder))
        animation(driver)
        stills(driver)
        driver.shut()
