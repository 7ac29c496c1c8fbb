"""Loading the nonlinear search, or after an installation compiling it, without holding up the page."""

import threading
import time

from abf_core import prepare

LOADING_SECONDS = 2.0  # requests wait this long for a search that is only being read from disk


class Preparation:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._thread: threading.Thread | None = None
        self._began = 0.0

    def is_done(self, wait: bool = False) -> bool:
        """The first call starts it, so call this in the process that will serve."""
        with self._lock:
            if self._thread is None:
                self._thread = threading.Thread(target=prepare, name="preparing", daemon=True)
                self._began = time.monotonic()
                self._thread.start()
        self._thread.join(None if wait else max(self._began + LOADING_SECONDS - time.monotonic(), 0))
        return not self._thread.is_alive()


PREPARATION = Preparation()  # compiled code belongs to the whole process
