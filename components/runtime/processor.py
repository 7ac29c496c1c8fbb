"""What depends on the kind of processor: the last digits of results, and the compiled search."""

import os
import platform
from importlib.metadata import version

PORTABLE, WIDE = "generic", "x86-64-v3"  # the image holds the search compiled for both


def arithmetic() -> str:
    """Names all that decides rounding. A search that rounds differently may end in another minimum."""
    import numpy as np  # not at the top: the servers set numpy's environment after importing this module
    from threadpoolctl import threadpool_info

    kernels = sorted(
        {str(library.get("architecture")) for library in threadpool_info() if "architecture" in library}
    )
    libraries = [version(name) for name in ("numpy", "scipy", "numba")]
    system = platform.python_version(), platform.machine(), platform.libc_ver()
    vectors = np.show_config(mode="dicts")["SIMD Extensions"].get("found")
    return repr((system, libraries, kernels, vectors, os.environ.get("NUMBA_CPU_NAME")))


def use_widest_build() -> None:
    """Where numba is told to use portable code, as in the image, take the faster build if this host can."""
    if os.environ.get("NUMBA_CPU_NAME") == PORTABLE:
        from llvmlite.binding import get_host_cpu_features

        features = get_host_cpu_features()
        if all(features.get(name) for name in ("avx2", "bmi", "bmi2", "f16c", "fma", "lzcnt", "movbe")):
            os.environ.update(NUMBA_CPU_NAME=WIDE, NUMBA_CPU_FEATURES="")
