"""Fits of the families to points: their results, their ranking and their validation."""
