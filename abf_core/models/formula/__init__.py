"""A typed formula as a separable model."""
