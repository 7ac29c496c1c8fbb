"""The mathematics of the teaching views."""
