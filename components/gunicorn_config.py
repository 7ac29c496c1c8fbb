"""gunicorn's settings. Use `gunicorn -c python:abf_dashboard.gunicorn_config`, or gunicorn.conf.py."""

import gc
import logging
import os
import sys
from pathlib import Path
from typing import Any

from .runtime.processor import use_widest_build
from .web.interpreter import prepare_for_threads
from .web.listening import CannotListen, listen
from .web.settings import default_workers, read_settings

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # before numpy starts a thread for each core of the host
use_widest_build()
_settings = read_settings()

wsgi_app = f"{__package__}.server:create_app()"
bind = (
    f"[{_settings.host}]:{_settings.port}" if ":" in _settings.host else f"{_settings.host}:{_settings.port}"
)
preload_app = True  # the workers inherit the imports and the embedded cache
worker_class = "gthread"
workers = _settings.workers or default_workers()
threads = 256  # a slow download holds one; scheduler.py limits how many compute
worker_connections = 2000
keepalive = 75  # longer than a proxy keeps an idle connection
graceful_timeout = 5  # Docker kills after 10 s
limit_request_line = 0  # its largest limit is a quarter of the longest link
worker_tmp_dir = "/dev/shm" if Path("/dev/shm").is_dir() else None  # writable under a read-only root
control_socket_disable = True


def on_starting(arbiter: Any) -> None:
    logging.basicConfig(level=logging.INFO, format="[%(asctime)s] [%(process)d] [%(levelname)s] %(message)s")
    arbiter.log.error_log.addFilter(_without_addresses)
    if not {"GUNICORN_FD", "LISTEN_FDS"} & set(os.environ):  # unless the socket is handed down
        ports = [address for address in arbiter.cfg.address if isinstance(address, tuple) and address[1]]
        for host, port in ports:
            _check_free(host, port)
        # Linux then deals out the connections. Otherwise one worker takes most of a class that comes at once.
        arbiter.cfg.set("reuse_port", sys.platform == "linux" and ports == arbiter.cfg.address)
    gc.freeze()  # the workers' collections then leave the inherited pages shared


def on_reload(arbiter: Any) -> None:
    """SIGHUP resets the settings. If the first process holds no socket, each worker must make its own."""
    arbiter.cfg.set("reuse_port", not arbiter.LISTENERS)


def post_worker_init(worker: Any) -> None:
    from .replies.warming import warm_in_background  # not at the top: numpy must come after the setting above

    prepare_for_threads()
    server = getattr(worker.wsgi, "server", worker.wsgi)
    warm_in_background(server.extensions["services"], _settings.warm_up, lessons=worker.age == 1)


def _check_free(host: str, port: int) -> None:
    try:
        listen(host, port).close()
    except CannotListen as error:
        raise SystemExit(f"{error} Try another ABF_PORT.") from None


def _without_addresses(record: logging.LogRecord) -> bool:
    """gunicorn quotes the requests that it cannot handle, and a link may hold a student's work."""
    for start in ("Invalid request", "Error handling request"):
        if str(record.msg).startswith(start):
            record.msg, record.args, record.exc_info = f"{start}.", (), None
    return True
