"""The compiled back end: a step solver for Levenberg-Marquardt that numba compiles once for all models.

`optimize/objective.py` is its only caller. Nothing here allocates memory or checks an index: every array
belongs to the `SolverState` that a function is given. Only `constants` and `structs` import without numba.
"""
