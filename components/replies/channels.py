"""The kinds of request. The browser keeps one of each in flight, so the main plot never waits for a panel."""

import logging
import traceback
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from pydantic import ValidationError

from ..lessons.model import Library
from ..runtime.scheduler import Priority
from ..runtime.work import Busy, Reply, Resources, TableNeeded, Work
from .main_plot import main_reply
from .panels import panel_reply, settle_reply
from .requests import MainRequest, PanelRequest, Request, SettleRequest, UploadRequest
from .uploads import upload_reply

BUSY_WAIT_MS = 500
log = logging.getLogger(__name__)


class Services(NamedTuple):
    """What a server needs to answer requests."""

    resources: Resources
    library: Library


class Channel(NamedTuple):
    """`Work.answer` explains the last two."""

    kind: type[Request]
    reply_to: Callable[[Any, Work, Library], Reply]
    priority: Priority = Priority.BACKGROUND
    patience: float | None = None


CHANNELS = {
    "main": Channel(MainRequest, main_reply, Priority.URGENT, patience=2),
    "panel": Channel(PanelRequest, panel_reply),
    "settle": Channel(SettleRequest, settle_reply, Priority.SPARE),
    "upload": Channel(UploadRequest, upload_reply, patience=10),  # sending it again is dear
}


def answer(services: Services, name: str, data: Any) -> Reply:
    channel = CHANNELS[name]
    try:
        request = channel.kind.model_validate(data)
        work = Work(services.resources, request.keys, request.table)
        job = repr((name, request.model_dump(exclude={"keys", "table", "contents"})))
        reply_to = partial(channel.reply_to, request, work, services.library)
        reply = work.answer(job, reply_to, channel.priority, channel.patience)
        if work.preparing:
            reply = reply | {"preparing": True, "wait": BUSY_WAIT_MS}
    except Busy:
        reply = {"more": True, "wait": BUSY_WAIT_MS}
    except TableNeeded as needed:
        reply = {"need": str(needed)}
    except ValidationError:
        reply = {"message": "The server could not read the page's request. Reload the page."}
    except Exception as error:
        log_failure(error)
        reply = {"message": "The server failed on this request. Try other settings."}
    return reply


def log_failure(error: BaseException) -> None:
    """An exception's text may quote a student's data, so only its type and place are logged."""
    log.error("%s\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__)))
