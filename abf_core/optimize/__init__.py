"""The optimisers: linear least squares, IRLS, the interior-point method, and the nonlinear search."""
