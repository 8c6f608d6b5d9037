"""Figures, plots and the marks drawn on them."""
