"""The main plot: its axes, its tools, and the layers that features draw on it."""
