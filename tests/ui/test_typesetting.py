import pytest

from explorer.ui.typesetting import typeset

pytestmark = pytest.mark.usefixtures("qapp")


def places(formula):
    return {text: (x, y, size) for x, y, size, text in typeset(formula).texts}


def test_a_fraction_is_centred_on_its_bar():
    box, found = typeset(r"\frac{1}{234}"), places(r"\frac{1}{234}")
    (((left, bar), (right, _)),) = box.strokes
    assert found["1"][1] < bar < found["234"][1]
    for text, (x, *_) in found.items():
        assert x + typeset(text).width / 2 == pytest.approx((left + right) / 2)


def test_scripts_are_smaller_and_share_a_column():
    found = places("1_{2}^{3}")
    assert found["2"][0] == found["3"][0] == typeset("1").width
    assert found["3"][1] < found["1"][1] < found["2"][1]
    assert found["2"][2] == found["3"][2] < 1


def test_letters_are_italic_but_text_is_left_alone():
    assert list(places(r"h\text{h (x)}")) == ["\N{PLANCK CONSTANT}", "h (x)"]


def test_brackets_grow_round_a_fraction():
    assert not typeset("(1)").strokes
    assert len(typeset(r"(\frac{1}{2})").strokes) == 3


@pytest.mark.parametrize("formula", [r"1\frac{1}", "1}{", "((1", "1_", r"1\unknown"])
def test_a_broken_formula_still_shows_its_start(formula):
    assert "1" in places(formula)
