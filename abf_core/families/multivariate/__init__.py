"""Families of several inputs. Each is a function from the number of inputs to a `Family`."""
