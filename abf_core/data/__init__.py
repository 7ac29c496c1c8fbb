"""The data of a fit, and the transformed views of it that the optimisers work on."""
