"""Densities learned from a sample."""
