"""The density of a child variable given its parent."""
