"""Approximating and learning a density."""
