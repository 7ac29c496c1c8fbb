"""Data in, and results and links out."""
