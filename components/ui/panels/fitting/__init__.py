"""Fitting a curve: the main plot, and the choice of a family and a size."""
