"""The best shape for a piece, and the best places to cut a domain."""
