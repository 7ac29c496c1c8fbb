"""The models whose parameters are searched. Each describes itself, and knows no optimiser."""
