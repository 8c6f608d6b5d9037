"""Fast ways to add up Parzen windows.

A *sum* is Σ φ((x − x_i)/h) / φ(0) over one class, so that a lone sample gives 1 at its own place.
`widths` is h along each axis in the data's own units, (d,).
"""
