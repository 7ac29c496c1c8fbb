"""Settings of the whole interpreter that suit a server. Only the server commands make them."""

import ctypes
import platform
import sys

from threadpoolctl import threadpool_limits

SWITCH_SECONDS = 0.003  # a request waits this long for a computing thread, at each of its system calls
M_ARENA_MAX = -8  # glibc's number for this option


def prepare_for_threads() -> None:
    threadpool_limits(1)  # the matrices are small, and requests already run side by side
    sys.setswitchinterval(SWITCH_SECONDS)
    if platform.libc_ver()[0] == "glibc":  # or each thread's heap keeps the memory of its largest upload
        ctypes.CDLL(None).mallopt(M_ARENA_MAX, 2)
