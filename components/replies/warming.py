"""Computing the opening screens and the lessons' steps before anyone asks for them."""

import logging
import threading
import time
from collections.abc import Iterator

from ..lessons.model import Library
from ..lessons.navigation import Place, screen_at
from ..runtime.preparing import PREPARATION
from ..runtime.work import Reply, Work
from ..state.spec import Spec
from ..tasks import TASKS, WELCOME, scene_of, spec_of
from .channels import Services, answer

log = logging.getLogger(__name__)


def screens(library: Library) -> Iterator[Spec]:
    yield spec_of(WELCOME)
    yield from (
        spec_of(WELCOME | {"count": count, "centres": "", "widths": ""}) for count in range(2, 6)
    )  # Play
    yield from (spec_of({"task": task}) for task in TASKS)
    for name, lesson in library.lessons.items():
        for number, step in enumerate(lesson.steps[: 1 if lesson.is_assignment else None], 1):
            yield screen_at(library, Place(lesson=name, step=number))
            if step.answer_spec or step.solution:
                yield screen_at(library, Place(lesson=name, step=number, answer=True))


def warm(services: Services, library: Library | None) -> None:
    """Ask as a page would, so that visitors take their turns as they would beside any other.

    Without a `library`, only the opening screens are computed, and nothing is logged.
    """

    def finish(channel: str, request: Reply) -> None:
        while (reply := answer(services, channel, request)).get("more"):
            time.sleep(reply.get("wait", 0) / 1000)

    start, specs = time.monotonic(), list(screens(library or Library()))
    PREPARATION.is_done(wait=True)
    for spec in specs:
        finish("settle", {"query": spec.query, "panel": ""})
        for panel in TASKS[spec.task].panels.values():
            if panel.name in spec.views or panel.is_always_open(scene_of(spec, Work(services.resources))):
                finish("settle", {"query": spec.query, "panel": panel.name})
    if library:
        log.info("Warm: %d screens in %.1f s.", len(specs), time.monotonic() - start)


def warm_in_background(services: Services, selection: str, lessons: bool = True) -> None:
    """Warm the lessons that ABF_WARM_UP selects. Call this after a fork, which no thread survives."""
    if selection == "none":
        return
    library = services.library
    if selection != "all":
        names = {name.strip() for name in selection.split(",")}
        for name in sorted(names - library.lessons.keys()):
            log.warning('ABF_WARM_UP names "%s", which is not a lesson.', name)
        library = Library({name: lesson for name, lesson in library.lessons.items() if name in names})
    threading.Thread(
        target=warm, args=(services, library if lessons else None), name="warming", daemon=True
    ).start()
