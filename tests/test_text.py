import math

import pytest

from explorer.text import number, position


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (0.401220, "0.4012"),
        (-2.5, "−2.5"),
        (-0.0, "0"),
        (9999.7, "10000"),
        (123456.7, "123457"),
        (1.2e-7, "1.2×10⁻⁷"),
        (3e12, "3×10¹²"),
        (math.inf, "∞"),
        (math.nan, "–"),
    ],
)
def test_numbers_are_set_as_in_a_textbook(value, text):
    assert number(value) == text


def test_a_position_keeps_its_steps_at_any_offset():
    assert position(1700000002.25, 0.01) == "1700000002.25"
    assert position(3.14159, 0.01) == "3.14"
