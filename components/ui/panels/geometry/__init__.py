"""Bases as vectors: projections, orthogonality and conditioning."""
