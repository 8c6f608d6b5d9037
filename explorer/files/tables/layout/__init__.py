"""Finds the table among rows of cells: its header, its orientation and its groups."""
