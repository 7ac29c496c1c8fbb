"""How a request computes: in time slices, from the cache, and in turn with other requests."""
