"""Density Explorer: density estimation and Bayes classification, live."""

__version__ = "1.0.0"
