"""Read by `gunicorn app:server` in this folder."""

from components.gunicorn_config import *  # noqa: F403
