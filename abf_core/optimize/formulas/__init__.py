"""Fitting a typed formula: the choices before and after the shared search."""
