"""The reply to the user's changes: the screen with as many of them as can be drawn."""

from collections.abc import Iterable
from dataclasses import dataclass

from markupsafe import Markup

from abf_core.errors import InputError
from abf_core.expression import ExpressionError

from ..lessons.model import Library
from ..runtime.work import Backlog, Reply, Work
from ..state.scene import Scene
from ..tasks import scene_of, spec_of, spec_of_link
from ..ui.markup import join, tag
from .changes import LESSON_ACTIONS, patch_for
from .requests import Change, MainRequest
from .screens import main_screen

ROUNDS = 3  # a formula may wait for one end of the domain, and that end for the other
AS_GIVEN = tuple(LESSON_ACTIONS)  # these set a whole screen, which is refused and not mended
FORMULA_FIELDS = ("expression", "model", "shape")


def main_reply(request: MainRequest, work: Work, library: Library) -> Reply:
    """`refused` numbers the changes that were left out, and `message` says why of the first."""
    changes = ChangeFilter(request, work, library)
    with Backlog().attempt():
        return changes.best_reply()
    return {"more": True, "progress": changes.scene.progress if changes.scene else 0}


@dataclass
class ChangeFilter:
    """Draws a request's link with one selection of its changes after another."""

    request: MainRequest
    work: Work
    library: Library
    scene: Scene | None = None  # the last one that was tried
    target_chosen: int = -1  # the last drawn change that chose a target, without typing it

    def best_reply(self) -> Reply:
        changes = self.request.changes
        try:
            return self.draw(range(len(changes))) | {"message": Markup()}
        except InputError as error:
            first, errors = error, dict.fromkeys(range(len(changes)), error)
        reply = self._one_by_one(errors) if len(changes) > 1 else {}
        if not reply:
            try:
                reply = self.draw([])
            except InputError:
                return {"message": join(str(first)), "refused": list(errors)}
        # Typed text gives way to a target that is chosen after it.
        refused = [k for k in errors if k > self.target_chosen or not changes[k].typed]
        message = _message(errors[refused[0]], changes[refused[0]]) if refused else Markup()
        return reply | {"message": message, "refused": refused}

    def _one_by_one(self, errors: dict[int, InputError]) -> Reply:
        """Takes from `errors` each change that can join those that were taken before it."""
        reply: Reply = {}
        for _ in range(ROUNDS):
            before = len(errors)
            for number in list(errors):
                try:
                    reply = self.draw(
                        k for k in range(len(self.request.changes)) if k == number or k not in errors
                    )
                    del errors[number]
                except InputError as error:
                    errors[number] = error
            if len(errors) == before:
                break
        return reply

    def draw(self, numbers: Iterable[int]) -> Reply:
        self.scene, chosen = scene_of(spec_of_link(self.request.query), self.work), -1
        for number in numbers:
            change = self.request.changes[number]
            patch = patch_for(self.library, self.scene, change.control, change.value)
            chosen = number if "target" in patch and not change.typed else chosen
            before, self.scene = self.scene, scene_of(spec_of(self.scene.spec.chosen | patch), self.work)
            if change.control not in AS_GIVEN and (mending := self.scene.mending(before)):
                self.scene = scene_of(self.scene.spec.changed(mending), self.work)
        reply, self.target_chosen = main_screen(self.scene, self.library), chosen
        return reply


def _message(error: InputError, change: Change) -> Markup:
    """The error in words and, for a typed formula, the place that it points at."""
    if not isinstance(error, ExpressionError) or change.control not in FORMULA_FIELDS:
        return join(str(error))
    text, at = str(change.value).strip(), error.position
    place = tag(
        "code", text[max(at - 25, 0) : at], tag("mark", text[at : at + 1] or " "), text[at + 1 : at + 25]
    )
    return join(str(error), " ", place)
