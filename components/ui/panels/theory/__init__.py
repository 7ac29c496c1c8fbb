"""Views of approximation and of learning theory: rates, kernels, penalties and sample sizes."""
