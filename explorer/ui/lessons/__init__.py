"""Lessons: following them, and writing them."""

from explorer.ui.feature import Feature
from explorer.ui.lessons.author import Author
from explorer.ui.lessons.card import Card
from explorer.ui.lessons.guide import Guide

FEATURE = Feature(panels=[Card], services=[Guide, Author])
