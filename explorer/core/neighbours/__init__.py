"""Exact nearest-neighbour counts: on a line, at points of the plane, and over whole grids."""
