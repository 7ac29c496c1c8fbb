"""The views of several inputs, and of networks of any depth."""
