"""A sample of one variable, and its kernel estimate."""
